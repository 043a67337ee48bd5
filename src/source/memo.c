#include "memo.h"

#include <string.h>

struct Memo {
    char *asker;
    char *text; /* a fraction of the size of its tree */
};

static Memo **find(const Repositories *repositories, const char *asker)
{
    VECTOR_EACH (memo, &repositories->memos)
        if (text_equal((*memo)->asker, asker))
            return memo;
    return NULL;
}

static void memo_free(Memo *memo)
{
    free(memo->asker);
    free(memo->text);
    free(memo);
}

Json *memo_recall(const RepositoryRequest *request)
{
    Memo **kept = find(request->repositories, request->asker);
    AUTO(Json) memo = kept ? json_parse((*kept)->text, strlen((*kept)->text), NULL) : NULL;
    Digest wanted = json_digest(request->wanted);
    return json_text_is(memo, wanted.text, "wanted") ? TAKE(memo)
                                                     : json_build("{'wanted': %s}", wanted.text);
}

void memo_keep(const RepositoryRequest *request, const Json *memo)
{
    repositories_forget(request->repositories, request->asker);
    Memo *kept = NEW(Memo);
    *kept = (Memo){text_copy(request->asker), json_print(memo)};
    VECTOR_PUSH(&request->repositories->memos, kept);
}

void repositories_forget(Repositories *repositories, const char *asker)
{
    Memo **memo = find(repositories, asker);
    if (!memo)
        return;
    memo_free(*memo);
    *memo = repositories->memos.items[--repositories->memos.count];
}

void repositories_clear(Repositories *repositories)
{
    VECTOR_EACH (memo, &repositories->memos)
        memo_free(*memo);
    free(repositories->memos.items);
    *repositories = (Repositories){0};
}
