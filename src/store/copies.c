#include "copies.h"

#include <stdlib.h>

#include "keelson/object/field_managers.h"
#include "keelson/object/ref.h"

/* The ways in which another edit can be like this one. Each is about the same field. */
typedef enum {
    SAME_OBJECT_AND_VALUE,
    SAME_OBJECT_AND_AUTHOR,
    SAME_AUTHOR_AND_VALUE,
    LIKENESSES,
} Likeness;

typedef struct CopyQuestion {
    uint64_t digest[2];
    uint32_t first_snapshot; /* that has such an edit; 0 for none */
    uint32_t last_id;
    uint32_t ids; /* how many have one */
} CopyQuestion;

static uint64_t read_hex(const char *digits)
{
    AUTO(char) word = text_format("%.16s", digits);
    return strtoull(word, NULL, 16);
}

static CopyQuestion make_question(const Json *object, const Edit *edit, Likeness likeness)
{
    AUTO(char) key = likeness == SAME_AUTHOR_AND_VALUE ? NULL : object_key(object);
    AUTO(char) author = likeness == SAME_OBJECT_AND_VALUE ? NULL : edit_author(edit);
    AUTO(Json) subject = json_build("[%s, %s]", key, author);
    json_append(subject, json_strings(edit->path));
    if (likeness != SAME_OBJECT_AND_AUTHOR)
        json_append(subject, json_copy(edit->value));
    Digest digest = json_digest(subject);
    const char *digits = digest.text + strlen("sha256:");
    return (CopyQuestion){.digest = {read_hex(digits), read_hex(digits + 16)}};
}

static int compare_questions(const void *first, const void *second)
{
    const CopyQuestion *a = first;
    const CopyQuestion *b = second;
    return memcmp(a->digest, b->digest, sizeof a->digest);
}

static CopyQuestion *find(const Copies *copies, const Json *object, const Edit *edit,
                          Likeness likeness)
{
    if (!copies->questions.count)
        return NULL;
    CopyQuestion wanted = make_question(object, edit, likeness);
    return bsearch(&wanted, copies->questions.items, copies->questions.count, sizeof wanted,
                   compare_questions);
}

typedef struct {
    Copies *copies;
    const Json *object;
} Visit;

static void ask_about_edit(const Edit *edit, void *argument)
{
    Visit *visit = argument;
    for (Likeness likeness = 0; likeness < LIKENESSES; likeness++)
        VECTOR_PUSH(&visit->copies->questions, make_question(visit->object, edit, likeness));
}

void copies_ask(Copies *copies, const Json *object)
{
    edits_visit(object, ask_about_edit, &(Visit){copies, object});
}

void copies_forget(Copies *copies, size_t count)
{
    copies->questions.count = count;
    copies->questions.capacity = count + 1;
    copies->questions.items =
        memory_resize(copies->questions.items, count + 1, sizeof(CopyQuestion));
}

/* Of equal questions, every search finds the same one. */
void copies_begin_snapshot(Copies *copies, bool has_new_id)
{
    if (!copies->snapshot && copies->questions.count)
        qsort(copies->questions.items, copies->questions.count, sizeof(CopyQuestion),
              compare_questions);
    copies->snapshot++;
    copies->id += has_new_id;
}

static void note_edit(const Edit *edit, void *argument)
{
    Visit *visit = argument;
    for (Likeness likeness = 0; likeness < LIKENESSES; likeness++) {
        CopyQuestion *question = find(visit->copies, visit->object, edit, likeness);
        if (!question)
            continue;
        if (!question->first_snapshot)
            question->first_snapshot = visit->copies->snapshot;
        question->ids += question->last_id != visit->copies->id;
        question->last_id = visit->copies->id;
    }
}

void copies_note(Copies *copies, const Json *object)
{
    edits_visit(object, note_edit, &(Visit){copies, object});
}

static bool is_in_newer(const Copies *copies, const CopyQuestion *question)
{
    return question && question->first_snapshot && question->first_snapshot < copies->snapshot;
}

static bool is_default(const Copies *copies, const CopyQuestion *question)
{
    return question && question->ids >= COPIES_OF_A_DEFAULT + (question->last_id == copies->id);
}

bool copies_have(const Copies *copies, const Json *object, const Edit *edit)
{
    if (is_in_newer(copies, find(copies, object, edit, SAME_OBJECT_AND_VALUE)) ||
        is_in_newer(copies, find(copies, object, edit, SAME_OBJECT_AND_AUTHOR)))
        return true;
    return !field_manager_is_users_tool(edit->manager) &&
           is_default(copies, find(copies, object, edit, SAME_AUTHOR_AND_VALUE));
}

size_t copies_size(const Copies *copies)
{
    return copies->questions.capacity * sizeof(CopyQuestion);
}

void copies_clear(Copies *copies)
{
    free(TAKE(*copies).questions.items);
}
