#include "answer_cache.h"

#include <string.h>

enum {
    SUBJECT_LIMIT = 32
};

struct CachedAnswers {
    char *asker;
    char *text; /* a fraction of the size of its tree */
};

static CachedAnswers **find(const Repositories *repositories, const char *asker)
{
    VECTOR_EACH (cached, &repositories->answers)
        if (text_equal((*cached)->asker, asker))
            return cached;
    return NULL;
}

static void cached_free(CachedAnswers *cached)
{
    free(cached->asker);
    free(cached->text);
    free(cached);
}

static Json *recall_all(const RepositoryRequest *request)
{
    CachedAnswers **kept = find(request->repositories, request->asker);
    AUTO(Json) all = kept ? json_parse((*kept)->text, strlen((*kept)->text), NULL) : NULL;
    Digest wanted = json_digest(request->wanted);
    return json_text_is(all, wanted.text, "wanted")
               ? TAKE(all)
               : json_build("{'wanted': %s, 'subjects': {}}", wanted.text);
}

Json *answer_cache_get(const RepositoryRequest *request, const char *subject)
{
    AUTO(Json) all = recall_all(request);
    Json *cached = json_detach(json_at(all, "subjects"), subject);
    return cached ? cached : json_object();
}

void answer_cache_put(const RepositoryRequest *request, const char *subject, const Json *cached)
{
    AUTO(Json) all = recall_all(request);
    Json *subjects = json_at(all, "subjects");
    json_remove(subjects, subject);
    if (json_count(subjects) >= SUBJECT_LIMIT)
        json_remove_item(subjects, json_first(subjects));
    json_set(subjects, subject, json_copy(cached));

    repositories_forget(request->repositories, request->asker);
    CachedAnswers *kept = NEW(CachedAnswers);
    *kept = (CachedAnswers){.asker = text_copy(request->asker), .text = json_print(all)};
    VECTOR_PUSH(&request->repositories->answers, kept);
}

void repositories_forget(Repositories *repositories, const char *asker)
{
    CachedAnswers **cached = find(repositories, asker);
    if (!cached)
        return;
    cached_free(*cached);
    *cached = repositories->answers.items[--repositories->answers.count];
}

void repositories_clear(Repositories *repositories)
{
    VECTOR_EACH (cached, &repositories->answers)
        cached_free(*cached);
    free(repositories->answers.items);
    VECTOR_EACH (hold, &repositories->holds)
        free(*hold);
    free(repositories->holds.items);
    free(repositories->lanes.items);
    json_free(repositories->expected);
    json_free(repositories->foreseen);
    *repositories = (Repositories){0};
}
