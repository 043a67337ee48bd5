#include "contrast.h"

#include <ctype.h>

#include "keelson/base/base64.h"

enum {
    SHORTEST_PART = 3 /* a shorter one is found only with the text around it */
};

/* Moves past the next word, and gives it in lower case; NULL if there is none. */
static char *take_word(Span text, size_t *start, size_t *end)
{
    for (*start = *end; *start < text.length && !is_word_byte(text.data[*start]);)
        ++*start;
    for (*end = *start; *end < text.length && is_word_byte(text.data[*end]);)
        ++*end;
    if (*start == *end)
        return NULL;
    char *word = memory_new(*end - *start + 1);
    for (size_t i = *start; i < *end; i++)
        word[i - *start] = (char)tolower((unsigned char)text.data[i]);
    return word;
}

void words_add(TextSet *words, Span text)
{
    size_t start = 0, end = 0;
    for (char *word; (word = take_word(text, &start, &end)); free(word))
        text_set_add(words, word);
}

bool words_cover(const TextSet *words, Span text)
{
    size_t start = 0, end = 0, count = 0, known = 0;
    for (char *word; (word = take_word(text, &start, &end)); free(word)) {
        count++;
        known += text_set_has(words, word);
    }
    return count && known == count;
}

/* The bytes that both have at either end, less any word of `real` that they would cut. */
static void measure_margins(Span real, Span shadow, size_t *head, size_t *tail)
{
    size_t shorter = real.length < shadow.length ? real.length : shadow.length;
    for (*head = 0; *head < shorter && real.data[*head] == shadow.data[*head];)
        ++*head;
    for (*tail = 0; *head + *tail < shorter &&
                    real.data[real.length - 1 - *tail] == shadow.data[shadow.length - 1 - *tail];)
        ++*tail;
    while (*head && is_word_byte(real.data[*head - 1]))
        --*head;
    while (*tail && is_word_byte(real.data[real.length - *tail]))
        --*tail;
}

/* A flag for each byte of `real`. The signs beside a word that differs may be the secret's too, so
 * they go with it unless the neighbour is public. */
static char *flag_differences(Span real, Span shadow)
{
    char *flags = memory_new(real.length + 1);
    size_t head = 0, tail = 0;
    if (span_equal(real, shadow))
        return flags;
    measure_margins(real, shadow, &head, &tail);
    SCOPED(TextSet) public = {0};
    words_add(&public, span_slice(shadow, head, shadow.length - tail));

    Span rest = span_slice(real, 0, real.length - tail);
    size_t start = head, end = head, gap = head;
    bool follows_secret = true;
    for (char *word; (word = take_word(rest, &start, &end)); free(word)) {
        bool is_secret = !text_set_has(&public, word);
        size_t from = follows_secret ? gap : start;
        memset(flags + from, is_secret, end - from);
        follows_secret = is_secret;
        gap = end;
    }
    memset(flags + gap, follows_secret, rest.length - gap);
    return flags;
}

void contrast_texts(Span real, Span shadow, SecretTexts *texts)
{
    AUTO(char) flags = flag_differences(real, shadow);
    for (size_t start = 0; start < real.length; start++) {
        size_t length = strlen(flags + start);
        if (!length)
            continue;
        AUTO(char) part = text_format("%.*s", (int)length, real.data + start);
        secret_texts_add(texts, part);
        if (length < SHORTEST_PART && !memchr(real.data, '\n', real.length))
            secret_texts_add(texts, real.data);
        start += length;
    }
}

char *contrast_mask(const char *real, const char *shadow)
{
    AUTO(char) flags = flag_differences(span_of(real), span_of(shadow));
    return secret_mask(real, flags);
}

typedef struct {
    Buffer path;
    Json *paths;
    SecretTexts *texts;
    bool is_secret; /* the object is one */
} Walk;

static void contrast_scalars(const Walk *walk, const Json *real, const Json *shadow)
{
    AUTO(char) number = json_type(real) == JSON_NUMBER ? json_print(real) : NULL;
    const char *text = number ? number : json_as_text(real);
    const char *other = json_as_text(shadow);
    contrast_texts(span_of(text), span_of(other), walk->texts);

    const char *path = buffer_text(&walk->path);
    bool is_encoded =
        walk->is_secret ? text_starts_with(path, "data.") : text_starts_with(path, "binaryData.");
    SCOPED(Buffer) plain = {0};
    SCOPED(Buffer) other_plain = {0};
    if (!is_encoded || !base64_decode(&plain, text, strlen(text)))
        return;
    base64_decode(&other_plain, other, strlen(other));
    contrast_texts(span_of(buffer_text(&plain)), span_of(buffer_text(&other_plain)), walk->texts);
}

static void compare(Walk *walk, const Json *real, const Json *shadow);

static const Json *next_stranger(const Json *member, const Json *real)
{
    while (member && json_at(real, json_key(member)))
        member = json_next(member);
    return member;
}

/* A key that the shadow lacks is there under another name, if at all. */
static void compare_members(Walk *walk, const Json *real, const Json *shadow)
{
    size_t length = walk->path.length;
    const Json *stranger = shadow ? next_stranger(json_first(shadow), real) : NULL;
    JSON_EACH (member, real) {
        const char *key = json_key(member);
        const Json *counterpart = json_at(shadow, key);
        buffer_printf(&walk->path, "%s%s", length ? "." : "", key);
        if (!counterpart) {
            contrast_texts(span_of(key), span_of(stranger ? json_key(stranger) : ""), walk->texts);
            counterpart = stranger;
            stranger = stranger ? next_stranger(json_next(stranger), real) : NULL;
        }
        compare(walk, member, counterpart);
        buffer_truncate(&walk->path, length);
    }
}

static void compare_items(Walk *walk, const Json *real, const Json *shadow)
{
    size_t length = walk->path.length;
    size_t index = 0;
    const Json *counterpart = json_first(shadow);
    JSON_EACH (item, real) {
        buffer_printf(&walk->path, "[%zu]", index++);
        compare(walk, item, counterpart);
        buffer_truncate(&walk->path, length);
        counterpart = json_next(counterpart);
    }
}

static void compare(Walk *walk, const Json *real, const Json *shadow)
{
    JsonType type = json_type(real);
    bool is_container = type == JSON_OBJECT || type == JSON_ARRAY;
    bool is_alike = type == json_type(shadow);
    if (!is_container && json_equal(real, shadow))
        return;
    Json *paths = walk->paths;
    if (paths && !(is_container && is_alike))
        json_append(TAKE(walk->paths), json_string(buffer_text(&walk->path)));
    if (type == JSON_OBJECT)
        compare_members(walk, real, is_alike ? shadow : NULL);
    else if (type == JSON_ARRAY)
        compare_items(walk, real, is_alike ? shadow : NULL);
    else
        contrast_scalars(walk, real, shadow);
    walk->paths = paths;
}

static void contrast_objects(Span real_text, const Span *shadow_text, Json *places,
                             SecretTexts *texts)
{
    AUTO(Json) real = json_parse(real_text.data, real_text.length, NULL);
    AUTO(Json) shadow =
        shadow_text ? json_parse(shadow_text->data, shadow_text->length, NULL) : NULL;
    AUTO(char) key =
        text_format("%s/%s", json_text(real, "kind"), json_text(real, "metadata", "name"));
    Walk walk = {.paths = json_ensure_array(places, key),
                 .texts = texts,
                 .is_secret = json_text_is(real, "Secret", "kind")};
    compare(&walk, real, shadow);
    buffer_clear(&walk.path);
}

typedef struct {
    const Document *document;
    Span text;
    bool is_paired;
} Candidate;

typedef VECTOR(Candidate) Candidates;

static Candidates list_objects(const Documents *documents)
{
    Candidates all = {0};
    VECTOR_EACH (document, documents)
        VECTOR_EACH (object, &document->objects)
            VECTOR_PUSH(&all, (Candidate){.document = document, .text = *object});
    return all;
}

static const Span *pair(Candidate *real, const Candidates *shadows, bool must_equal)
{
    VECTOR_EACH (shadow, shadows) {
        if (shadow->is_paired || !text_equal(shadow->document->source, real->document->source) ||
            !text_equal(shadow->document->kind, real->document->kind) ||
            (must_equal && !span_equal(shadow->text, real->text)))
            continue;
        real->is_paired = shadow->is_paired = true;
        return &shadow->text;
    }
    return NULL;
}

/* A name may depend on a secret, so objects are paired by their order in a template. */
void contrast_documents(const Documents *real, const Documents *shadow, Json *places,
                        SecretTexts *texts)
{
    Candidates reals = list_objects(real);
    Candidates shadows = list_objects(shadow);
    VECTOR_EACH (object, &reals)
        pair(object, &shadows, true);
    VECTOR_EACH (object, &reals)
        if (!object->is_paired)
            contrast_objects(object->text, pair(object, &shadows, false), places, texts);
    free(reals.items);
    free(shadows.items);
}
