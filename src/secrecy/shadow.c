#include "keelson/secrecy/shadow.h"

#include "contrast.h"
#include "keelson/value/json.h"
#include "witness.h"

enum {
    TEXTS_LIMIT = 96 << 10 /* the bytes of each list, since a Helm record has to hold them */
};

typedef struct {
    Arena arena;
    Render render;
    Error failure;
    SecretTexts given; /* the secrets, and what functions have made of them on the way */
    TextList public_keys;
    bool is_complete; /* it has come as far as the real render */
    bool fails_alike;
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    render_clear(&attempt->render);
    arena_clear(&attempt->arena);
    error_clear(&attempt->failure);
    secret_texts_clear(&attempt->given);
    text_list_clear(&attempt->public_keys);
    *attempt = (Attempt){0};
}
DEFINE_SCOPED(Attempt, attempt_clear)

static Witness *witness_of(const Render *real)
{
    return real->engine.observer ? real->engine.observer->context : NULL;
}

static bool has_secrets(const Shadow *shadow)
{
    const Witness *witness = witness_of(shadow->real);
    return witness ? witness_saw_secret(witness) : shadow->public_config != NULL;
}

static void add_keys(TextSet *words, Value value)
{
    Map *map = value_kind(value) == KIND_MAP ? value.map : NULL;
    MAP_EACH (entry, map) {
        words_add(words, entry->key);
        add_keys(words, entry->value);
    }
    for (size_t i = 0; value_kind(value) == KIND_LIST && i < value.list.count; i++)
        add_keys(words, value.list.items[i]);
}

static void add_chart_words(TextSet *words, const Chart *chart)
{
    words_add(words, span_of(chart->name));
    words_add(words, chart->schema);
    add_keys(words, value_map(chart->values));
    VECTOR_EACH (file, &chart->templates)
        words_add(words, file->content);
    VECTOR_EACH (subchart, &chart->subcharts)
        add_chart_words(words, *subchart);
}

static void run(const Shadow *shadow, Attempt *attempt, StandIns *stand_ins)
{
    Map *config = shadow->real->config;
    Witness *witness = witness_of(shadow->real);
    Render *render = &attempt->render;
    render->arena = &attempt->arena;
    stand_ins->public_keys = &attempt->public_keys;
    render->config = stand_in_for_config(stand_ins, config,
                                         shadow->public_config ? shadow->public_config : config);
    stand_ins->public_keys = NULL;
    if (!witness) {
        attempt->is_complete = true;
        return;
    }
    render->engine.observer = witness_guide(witness, stand_ins);
    bool succeeded = shadow->render(shadow->context, render, &attempt->failure);
    attempt->fails_alike = witness_saw_same_failure(witness);
    attempt->is_complete = succeeded || attempt->fails_alike;
    witness_add_unreached(witness, stand_ins);
}

static void cast(const Shadow *shadow, Attempt *attempt)
{
    SCOPED(TextSet) words = {0};
    words_add(&words, shadow->public_keys);
    if (shadow->real->chart)
        add_chart_words(&words, shadow->real->chart);
    StandIns stand_ins = {.arena = &attempt->arena,
                          .likeness = LIKENESS_FAR,
                          .public_words = &words,
                          .originals = &attempt->given};
    run(shadow, attempt, &stand_ins);
    if (attempt->is_complete)
        return;
    attempt_clear(attempt);
    stand_ins.likeness = LIKENESS_NEAR;
    run(shadow, attempt, &stand_ins);
}

/* Those of the release as it would be without its secrets. */
static void add_public_words(TextSet *words, const Render *real, const Attempt *attempt)
{
    words_add(words, span_of(real->release_name));
    words_add(words, span_of(real->namespace));
    VECTOR_EACH (document, &attempt->render.documents) {
        words_add(words, span_of(document->source));
        VECTOR_EACH (object, &document->objects)
            words_add(words, *object);
    }
}

static Value list_texts(Arena *arena, const SecretTexts *texts, const TextSet *public_words,
                        const TextSet *listed)
{
    Value own = value_list(arena, &type_list, 0);
    Value common = value_list(arena, &type_list, 0);
    size_t bytes = 0;
    VECTOR_EACH (text, &texts->texts) {
        if (text_set_has(listed, *text) || (bytes += strlen(*text)) > TEXTS_LIMIT)
            continue;
        bool is_common = words_cover(public_words, span_of(*text));
        value_list_push(arena, is_common ? &common : &own, value_text(arena, *text));
    }
    Map *lists = map_new(arena);
    map_put(lists, "texts", own);
    map_put(lists, "common", common);
    return value_map(lists);
}

static Value value_of_json(Arena *arena, const Json *json)
{
    AUTO(char) text = json_print(json);
    Value value;
    return json_read(arena, value_text(arena, text).string, NUMBERS_EXACT, &value, NULL)
               ? value
               : VALUE_NIL;
}

Value shadow_describe(const Shadow *shadow, Arena *arena)
{
    const Render *real = shadow->real;
    Map *found = map_new(arena);
    if (!has_secrets(shadow)) {
        map_put(found, "places", value_map(map_new(arena)));
        return value_map(found);
    }
    SCOPED(Attempt) attempt = {0};
    cast(shadow, &attempt);
    SCOPED(SecretTexts) rendered = {0};
    SCOPED(TextSet) public_words = {0};
    AUTO(Json) places = json_object();
    if (attempt.is_complete) {
        contrast_documents(&real->documents, &attempt.render.documents, places, &rendered);
        map_put(found, "places", value_of_json(arena, places));
    }
    add_public_words(&public_words, real, &attempt);
    map_put(found, "rendered", list_texts(arena, &rendered, &public_words, &(TextSet){0}));
    map_put(found, "given", list_texts(arena, &attempt.given, &public_words, &rendered.known));
    AUTO(char) keys = text_list_join(&attempt.public_keys, " ");
    map_put(found, "publicKeys", value_text(arena, keys));
    map_put(found, "inNotes", value_bool(!span_equal(real->notes, attempt.render.notes)));
    if (shadow->public_config)
        map_put(found, "publicConfig",
                value_map(config_without_secrets(arena, real->config, shadow->public_config)));
    return value_map(found);
}

char *shadow_hide_failure(const Shadow *shadow, const char *message)
{
    if (!has_secrets(shadow))
        return text_copy(message);
    SCOPED(Attempt) attempt = {0};
    cast(shadow, &attempt);
    return attempt.fails_alike ? contrast_mask(message, attempt.failure.message)
                               : secret_texts_hide(&attempt.given, message);
}
