/* The Secrets and ConfigMaps of a render, and the places in their data. */
#include <ctype.h>

#include "keelson/base/base64.h"
#include "keelson/value/json.h"
#include "state.h"

enum {
    DIGEST_LENGTH = 40 /* of the shortest, in hexadecimal */
};

/* Of two with one key, the first wins, as on the API server. */
static const char *const sections[] = {"stringData", "data", "binaryData"};

static Map *map_at(const Map *map, const char *key)
{
    Value value = map_get(map, key);
    return value_kind(value) == KIND_MAP ? value.map : NULL;
}

static Span text_at(const Map *map, const char *key)
{
    Value value = map_get(map, key);
    return value_kind(value) == KIND_STRING ? value.string : span_of("");
}

Map *objects_identity(Arena *arena, Map *object)
{
    const Map *metadata = map_at(object, "metadata");
    Map *identity = map_new(arena);
    map_put(identity, "apiVersion", value_string(arena, text_at(object, "apiVersion")));
    map_put(identity, "kind", value_string(arena, text_at(object, "kind")));
    map_put(identity, "namespace", value_string(arena, text_at(metadata, "namespace")));
    map_put(identity, "name", value_string(arena, text_at(metadata, "name")));
    return identity;
}

static Map *read_holder(Arena *arena, Span json)
{
    Value object;
    if (!text_holds(json, span_of("\"apiVersion\":\"v1\"")) ||
        !(text_holds(json, span_of("\"Secret\"")) || text_holds(json, span_of("\"ConfigMap\""))))
        return NULL;
    if (!json_read(arena, json, NUMBERS_EXACT, &object, NULL) || value_kind(object) != KIND_MAP)
        return NULL;
    Span kind = text_at(object.map, "kind");
    bool is_holder = span_is(text_at(object.map, "apiVersion"), "v1") &&
                     (span_is(kind, "Secret") || span_is(kind, "ConfigMap"));
    return is_holder ? object.map : NULL;
}

void objects_sort(Round *round)
{
    Arena *arena = round->trace.arena;
    VECTOR_EACH (json, &round->rendered.objects) {
        Map *object = read_holder(arena, *json);
        if (object)
            ARENA_PUSH(arena, &round->holders,
                       (Holder){object, objects_identity(round->keeper->arena, object)});
        else
            ARENA_PUSH(arena, &round->others, *json);
    }
}

const Holder *objects_counterpart(const Round *round, const Holder *holder, const Round *other)
{
    if (round->holders.count == other->holders.count)
        return &other->holders.items[holder - round->holders.items];
    VECTOR_EACH (candidate, &other->holders)
        if (value_equal(value_map(candidate->identity), value_map(holder->identity)))
            return candidate;
    return NULL;
}

bool objects_recall(Keeper *keeper, Map *identity, List *earlier, Error *err)
{
    Value answer;
    if (!keeper->host.recall(keeper->host.context, identity, &answer, err))
        return false;
    Value objects = map_get(answer.map, "objects");
    *earlier = value_kind(objects) == KIND_LIST ? objects.list : (List){0};
    return true;
}

static bool is_encoded(const Map *object, const char *section)
{
    return text_equal(section, "binaryData") ||
           (text_equal(section, "data") && span_is(text_at(object, "kind"), "Secret"));
}

static Span text_of_key(Arena *arena, const Map *object, const char *section, Span key)
{
    const Value *value = map_find(map_at(object, section), key);
    return value ? trace_text_of(arena, *value) : span_of("");
}

/* The key may have moved to another section. */
static Span find_earlier(Arena *arena, List forms, Span key, bool wants_encoded)
{
    for (size_t i = 0; i < forms.count * LENGTH(sections); i++) {
        Value form = forms.items[i / LENGTH(sections)];
        const Map *object = value_kind(form) == KIND_MAP ? form.map : NULL;
        const char *section = sections[i % LENGTH(sections)];
        Span text = text_of_key(arena, object, section, key);
        SCOPED(Buffer) converted = {0};
        if (!text.length)
            continue;
        if (is_encoded(object, section) == wants_encoded)
            return text;
        if (wants_encoded)
            base64_encode(&converted, text.data, text.length);
        else
            base64_decode(&converted, text.data, text.length);
        return value_string(arena, span_of_buffer(&converted)).string;
    }
    return span_of("");
}

bool objects_list_places(Keeper *keeper, const Holder *holder, const Holder *other, Places *places,
                         Error *err)
{
    Arena *arena = keeper->arena;
    List forms = {0};
    for (size_t i = 0; i < LENGTH(sections); i++) {
        MAP_EACH (entry, map_at(holder->object, sections[i])) {
            Place place = {.key = entry->key,
                           .text = trace_text_of(arena, entry->value),
                           .other = text_of_key(arena, other->object, sections[i], entry->key)};
            if (!place.other.length || span_equal(place.text, place.other))
                continue;
            if (!places->count && !objects_recall(keeper, holder->identity, &forms, err))
                return false;
            AUTO(char) title = text_format("the key %s of %s %s", entry->key.data,
                                           text_at(holder->identity, "kind").data,
                                           text_at(holder->identity, "name").data);
            place.title = value_text(arena, title).string;
            place.earlier =
                find_earlier(arena, forms, entry->key, is_encoded(holder->object, sections[i]));
            ARENA_PUSH(arena, places, place);
        }
    }
    return true;
}

static void write_shape(Buffer *shape, const Spans *objects)
{
    VECTOR_EACH (json, objects) {
        bool is_quoted = false;
        for (size_t i = 0; i < json->length; i++) {
            char byte = json->data[i];
            if (byte == '\\')
                i++;
            else if (byte == '"')
                is_quoted = !is_quoted;
            else if (!is_quoted && strchr("{}[],", byte))
                buffer_append_byte(shape, byte);
        }
    }
}

bool objects_have_same_shape(const Spans *a, const Spans *b)
{
    SCOPED(Buffer) first = {0};
    SCOPED(Buffer) second = {0};
    write_shape(&first, a);
    write_shape(&second, b);
    return span_equal(span_of_buffer(&first), span_of_buffer(&second));
}

static bool differs_only_in_digests(Span a, Span b)
{
    for (size_t at = 0; a.length == b.length && at < a.length;) {
        size_t run = 0;
        while (at + run < a.length && isxdigit((unsigned char)a.data[at + run]) &&
               isxdigit((unsigned char)b.data[at + run]))
            run++;
        size_t length = run ? run : 1;
        if (run < DIGEST_LENGTH && memcmp(a.data + at, b.data + at, length) != 0)
            return false;
        at += length;
    }
    return a.length == b.length;
}

bool objects_differ_only_in_digests(const Round *a, const Round *b)
{
    if (a->holders.count != b->holders.count || a->others.count != b->others.count)
        return false;
    for (size_t i = 0; i < a->holders.count; i++)
        if (!value_equal(value_map(a->holders.items[i].object),
                         value_map(b->holders.items[i].object)))
            return false;
    for (size_t i = 0; i < a->others.count; i++)
        if (!differs_only_in_digests(a->others.items[i], b->others.items[i]))
            return false;
    return true;
}
