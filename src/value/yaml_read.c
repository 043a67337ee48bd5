#include "keelson/value/yaml.h"

#include "encoding.h"
#include "keelson/base/base64.h"
#include "keelson/value/map.h"
#include "keelson/value/rune.h"
#include "yaml_dialect.h"
#include "yaml_quick.h"
#include "yaml_scalar.h"

#define TAG_PREFIX "tag:yaml.org,2002:"

enum {
    REREAD_LIMIT = 32 << 20 /* the bytes read and made in attempts that end in a respelling */
};

typedef struct {
    Arena *arena;
    NumberMode numbers;
    Error *err;
    yaml_parser_t parser;
    yaml_event_t event;
    Map *anchors;   /* name to a list of the value and its size; nil while it is being read */
    size_t values;  /* read so far, with those that aliases stand for */
    size_t aliased; /* the latter alone */
} Reader;

static void reader_clear(Reader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}
DEFINE_SCOPED(Reader, reader_clear)

static void reader_open(Reader *reader, Span text)
{
    if (!yaml_parser_initialize(&reader->parser))
        memory_exhausted();
    const char *bytes = text.length ? text.data : "";
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)bytes, text.length);
}

/* The line is the one that Helm names, which for a misplaced token is the line before it. */
static bool advance(Reader *reader)
{
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(parser, &reader->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR)
        memory_exhausted();
    size_t line = parser->problem_mark.line;
    if (line == 0)
        return error_set_kind(reader->err, ERROR_INVALID, "yaml: %s", parser->problem);
    return error_set_kind(reader->err, ERROR_INVALID, "yaml: line %zu: %s",
                          line + (parser->error == YAML_SCANNER_ERROR), parser->problem);
}

static bool fail_here(const Reader *reader, const char *problem)
{
    return error_set_kind(reader->err, ERROR_INVALID, "yaml: line %zu: %s",
                          reader->event.start_mark.line + 1, problem);
}

static Span scalar_text(const Reader *reader)
{
    return (Span){(const char *)reader->event.data.scalar.value, reader->event.data.scalar.length};
}

static bool has_tag(const Reader *reader, const char *tag)
{
    const char *own = (const char *)reader->event.data.scalar.tag;
    return own && strcmp(own, tag) == 0;
}

static bool read_binary(Reader *reader, Value *value)
{
    SCOPED(Buffer) bytes = {0};
    SCOPED(Buffer) text = {0};
    if (!base64_decode(&bytes, scalar_text(reader).data, scalar_text(reader).length))
        return error_set_kind(reader->err, ERROR_INVALID,
                              "yaml: !!binary value contains invalid base64 data");
    rune_append_valid(&text, span_of_buffer(&bytes));
    *value = value_string(reader->arena, span_of_buffer(&text));
    return true;
}

static bool read_tagged_scalar(Reader *reader, Value *value)
{
    static const char *const tags[] = {
        [KIND_NIL] = TAG_PREFIX "null",    [KIND_BOOL] = TAG_PREFIX "bool",
        [KIND_INT] = TAG_PREFIX "int",     [KIND_UINT] = TAG_PREFIX "int",
        [KIND_FLOAT] = TAG_PREFIX "float",
    };
    if (has_tag(reader, TAG_PREFIX "binary"))
        return read_binary(reader, value);
    Span text = scalar_text(reader);
    bool wants_resolved =
        has_tag(reader, TAG_PREFIX "timestamp") && !yaml_scalar_is_timestamp(text);
    for (size_t i = 0; i < LENGTH(tags); i++)
        wants_resolved |= has_tag(reader, tags[i]);
    if (!wants_resolved) {
        *value = value_string(reader->arena, text);
        return true;
    }
    bool resolved = yaml_scalar_resolve(text, value);
    if (resolved && has_tag(reader, tags[KIND_FLOAT]))
        *value = encoding_widen(*value);
    const char *found = resolved ? tags[value_kind(*value)] : TAG_PREFIX "str";
    return has_tag(reader, found) ||
           error_set_kind(reader->err, ERROR_INVALID,
                          "yaml: line %zu: cannot decode a !!%s as a !!%s",
                          reader->event.start_mark.line + 1, found + strlen(TAG_PREFIX),
                          reader->event.data.scalar.tag + strlen(TAG_PREFIX));
}

static bool read_scalar(Reader *reader, Value *value)
{
    if (reader->event.data.scalar.tag)
        return read_tagged_scalar(reader, value);
    if (!reader->event.data.scalar.plain_implicit ||
        !yaml_scalar_resolve(scalar_text(reader), value))
        *value = value_string(reader->arena, scalar_text(reader));
    return true;
}

/* An alias is a copy, so that a change to one of its uses leaves the others alone. */
static bool read_alias(Reader *reader, Value *value)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Value *anchor = map_find(reader->anchors, span_of(name));
    if (!anchor)
        return error_set_kind(reader->err, ERROR_INVALID, "yaml: unknown anchor '%s' referenced",
                              name);
    if (!anchor->type)
        return error_set_kind(reader->err, ERROR_INVALID, "yaml: anchor '%s' value contains itself",
                              name);
    reader->values += anchor->list.items[1].natural;
    reader->aliased += anchor->list.items[1].natural;
    if (reader->aliased > YAML_ALIAS_LIMIT)
        return error_set_kind(reader->err, ERROR_LIMIT,
                              "yaml: aliases expand past the limit of %d values", YAML_ALIAS_LIMIT);
    return value_copy(reader->arena, anchor->list.items[0], value, reader->err);
}

static bool read_node(Reader *reader, Value *value, int depth);

/* Reads the node that starts at the present event as a value, which a key is not. */
static bool read_value(Reader *reader, Value *value, int depth)
{
    if (!read_node(reader, value, depth))
        return false;
    if (reader->numbers == NUMBERS_AS_FLOAT)
        *value = encoding_widen(*value);
    return encoding_check_number(*value, reader->err);
}

static bool read_sequence(Reader *reader, Value *list, int depth)
{
    *list = value_list(reader->arena, &type_list, 0);
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        Value item = VALUE_NIL;
        if (!read_value(reader, &item, depth + 1))
            return false;
        value_list_push(reader->arena, list, item);
    }
    return false;
}

/* Merged keys replace those written before them. In a list of maps, the first wins. */
static bool read_merge(Reader *reader, Map *map, int depth)
{
    Value merged = VALUE_NIL;
    if (!advance(reader))
        return false;
    bool several = reader->event.type == YAML_SEQUENCE_START_EVENT;
    if (!read_node(reader, &merged, depth))
        return false;
    List sources = several ? merged.list : (List){&merged, 1};
    for (size_t i = sources.count; i-- > 0;) {
        if (value_kind(sources.items[i]) != KIND_MAP)
            return error_set_kind(reader->err, ERROR_INVALID,
                                  "yaml: map merge requires map or sequence of maps as the value");
        MAP_EACH (entry, sources.items[i].map)
            map_set(map, entry->key, entry->value);
    }
    return true;
}

static bool read_entry(Reader *reader, Map *map, int depth)
{
    if (reader->event.type == YAML_SCALAR_EVENT && span_is(scalar_text(reader), "<<") &&
        (reader->event.data.scalar.plain_implicit || has_tag(reader, TAG_PREFIX "merge")))
        return read_merge(reader, map, depth);
    Value key = VALUE_NIL;
    Value value = VALUE_NIL;
    if (!read_node(reader, &key, depth))
        return false;
    if (value_kind(key) != KIND_UINT)
        key = yaml_scalar_as_string(reader->arena, key);
    if (value_kind(key) != KIND_STRING)
        return fail_here(reader, "invalid map key");
    if (!advance(reader) || !read_value(reader, &value, depth))
        return false;
    map_set(map, key.string, value);
    return true;
}

static bool read_mapping(Reader *reader, Value *mapping, int depth)
{
    *mapping = value_map(map_new(reader->arena));
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!read_entry(reader, mapping->map, depth + 1))
            return false;
    }
    return false;
}

static bool read_content(Reader *reader, Value *value, int depth)
{
    reader->values++;
    if (reader->event.type == YAML_SCALAR_EVENT)
        return read_scalar(reader, value);
    if (reader->event.type == YAML_SEQUENCE_START_EVENT)
        return read_sequence(reader, value, depth);
    return read_mapping(reader, value, depth);
}

static bool read_node(Reader *reader, Value *value, int depth)
{
    if (!encoding_check_depth(depth, reader->err))
        return false;
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, value);
    /* Every event that starts a node has its anchor in the same place. */
    const char *anchor = (const char *)reader->event.data.scalar.anchor;
    if (!anchor)
        return read_content(reader, value, depth);

    if (!reader->anchors)
        reader->anchors = map_new(reader->arena);
    Span name = value_text(reader->arena, anchor).string;
    size_t before = reader->values;
    map_set(reader->anchors, name, VALUE_NIL);
    if (!read_content(reader, value, depth))
        return false;
    Value record = value_list(reader->arena, &type_list, 2);
    record.list.items[0] = *value;
    record.list.items[1] = value_uint64(reader->values - before);
    map_set(reader->anchors, name, record);
    return true;
}

static bool read_first_document(Reader *reader, Value *document)
{
    while (reader->event.type == YAML_NO_EVENT || reader->event.type == YAML_STREAM_START_EVENT)
        if (!advance(reader))
            return false;
    return reader->event.type == YAML_STREAM_END_EVENT ||
           (advance(reader) && read_value(reader, document, 0) && advance(reader));
}

bool yaml_read_events(Arena *arena, Span text, NumberMode numbers, Value *value, Error *err)
{
    SCOPED(Buffer) respelled = {0};
    for (size_t reread = 0;;) {
        SCOPED(Error) problem = {0};
        SCOPED(Buffer) next = {0};
        SCOPED(Reader) reader = {.arena = arena, .numbers = numbers, .err = &problem};
        reader_open(&reader, text);
        Value found = VALUE_NIL;
        if (read_first_document(&reader, &found)) {
            *value = found;
            return true;
        }
        reread += text.length + reader.values * sizeof(MapEntry);
        if (reread > REREAD_LIMIT || !yaml_dialect_respell(&next, text, &reader.parser))
            return error_move(err, &problem);
        buffer_clear(&respelled);
        respelled = TAKE(next);
        text = span_of_buffer(&respelled);
    }
}

bool yaml_read(Arena *arena, Span text, NumberMode numbers, Value *value, Error *err)
{
    Value found;
    if (!yaml_quick_read(arena, text, numbers, &found))
        return yaml_read_events(arena, text, numbers, value, err);
    *value = found;
    return true;
}
