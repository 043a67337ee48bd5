#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "keelson/json/json.h"

enum {
    DEPTH_LIMIT = 64,
    COPY_LIMIT = 16 << 20, /* about the bytes that anchors and aliases may add */
    VALUE_SIZE = 1000,     /* far more than it takes: it also bounds the lookups of keys */
};

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    Json *anchors;
    size_t copied;
    Error *err;
} Reader;

static Json *read_node(Reader *reader, int depth);

static bool fail(const Reader *reader, const char *problem)
{
    return error_set_kind(reader->err, ERROR_INVALID, "line %zu: %s",
                          reader->event.start_mark.line + 1, problem);
}

static bool advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    return error_set_kind(reader->err, ERROR_INVALID, "line %zu: %s",
                          reader->parser.problem_mark.line + 1, reader->parser.problem);
}

static Json *read_scalar(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return json_string(text);
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return json_boolean(strcasecmp(text, "true") == 0);
    bool is_null = !*text || text_equal(text, "null") || text_equal(text, "~");
    return json_string(is_null ? NULL : text);
}

/* Counts a copy of `json` at `depth` against the limits. */
static bool admit_copy(Reader *reader, const Json *json, int depth)
{
    reader->copied += VALUE_SIZE + strlen(json_as_text(json));
    reader->copied += json_key(json) ? strlen(json_key(json)) : 0;
    if (reader->copied > COPY_LIMIT)
        return fail(reader, "its aliases expand to too much");
    if (depth > DEPTH_LIMIT)
        return fail(reader, "nested too deeply");
    JSON_EACH (item, json)
        if (!admit_copy(reader, item, depth + 1))
            return false;
    return true;
}

static Json *read_alias(Reader *reader, int depth)
{
    const Json *anchored = json_at(reader->anchors, (const char *)reader->event.data.alias.anchor);
    if (!anchored)
        fail(reader, "this alias has no anchor before it");
    return anchored && admit_copy(reader, anchored, depth) ? json_copy(anchored) : NULL;
}

/* The value of "<<": a mapping or a list of them, of which the first to have a key wins. */
static void merge_into(Json *mapping, const Json *merged, bool replaces)
{
    JSON_EACH (item, merged) {
        if (json_type(merged) == JSON_ARRAY)
            merge_into(mapping, item, false);
        else if (replaces || !json_at(mapping, json_key(item)))
            json_set(mapping, json_key(item), json_copy(item));
    }
}

static bool read_member(Reader *reader, Json *mapping, int depth)
{
    AUTO(Json) key = read_node(reader, depth);
    if (!key || !advance(reader))
        return false;
    AUTO(Json) value = read_node(reader, depth);
    if (!value)
        return false;
    if (!text_equal(json_as_text(key), "<<")) {
        json_set(mapping, json_as_text(key), TAKE(value));
        return true;
    }
    /* As in Go's parser, a merge replaces the keys that come before it. */
    AUTO(Json) merged = json_object();
    merge_into(merged, value, false);
    merge_into(mapping, merged, true);
    return true;
}

static bool read_element(Reader *reader, Json *list, int depth)
{
    Json *value = read_node(reader, depth);
    if (value)
        json_append(list, value);
    return value != NULL;
}

static Json *read_container(Reader *reader, int depth)
{
    bool is_mapping = reader->event.type == YAML_MAPPING_START_EVENT;
    AUTO(Json) container = is_mapping ? json_object() : json_array();
    while (advance(reader)) {
        if (reader->event.type == (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            return TAKE(container);
        if (!(is_mapping ? read_member : read_element)(reader, container, depth + 1))
            break;
    }
    return NULL;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                   : event->data.sequence_start.anchor;
}

static Json *read_node(Reader *reader, int depth)
{
    if (depth > DEPTH_LIMIT) {
        fail(reader, "nested too deeply");
        return NULL;
    }
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    AUTO(char) anchor = text_copy((const char *)anchor_of(&reader->event));
    AUTO(Json) node = reader->event.type == YAML_SCALAR_EVENT ? read_scalar(&reader->event)
                                                              : read_container(reader, depth);
    if (node && anchor) {
        if (!admit_copy(reader, node, depth))
            return NULL;
        json_set(reader->anchors, anchor, json_copy(node));
    }
    return TAKE(node);
}

static Json *read_first_document(Reader *reader)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return json_object();
        if (reader->event.type == YAML_MAPPING_START_EVENT ||
            reader->event.type == YAML_SEQUENCE_START_EVENT)
            return read_node(reader, 0);
    }
    return NULL;
}

Json *json_parse_yaml(const Buffer *text, Error *err)
{
    AUTO(Json) anchors = json_object();
    Reader reader = {.anchors = anchors, .err = err};
    if (!yaml_parser_initialize(&reader.parser))
        memory_exhausted();
    yaml_parser_set_input_string(&reader.parser, (const yaml_char_t *)buffer_text(text),
                                 text->length);
    Json *json = read_first_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return json;
}
