#include <yaml.h>

#include "keelson/json/json.h"

enum {
    DEPTH_LIMIT = 64
};

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    Error *err;
} Reader;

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
    if (text_equal(text, "true") || text_equal(text, "false"))
        return json_boolean(text_equal(text, "true"));
    bool is_null = !*text || text_equal(text, "null") || text_equal(text, "~");
    return json_string(is_null ? NULL : text);
}

static Json *read_node(Reader *reader, int depth)
{
    yaml_event_type_t type = reader->event.type;
    if (type == YAML_SCALAR_EVENT)
        return read_scalar(&reader->event);
    if (type == YAML_ALIAS_EVENT || depth > DEPTH_LIMIT) {
        error_set_kind(reader->err, ERROR_INVALID, "line %zu: %s",
                       reader->event.start_mark.line + 1,
                       depth > DEPTH_LIMIT ? "nested too deeply" : "write this alias out in full");
        return NULL;
    }

    bool is_mapping = type == YAML_MAPPING_START_EVENT;
    AUTO(Json) container = is_mapping ? json_object() : json_array();
    while (advance(reader)) {
        if (reader->event.type == (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            return TAKE(container);
        AUTO(Json) key = is_mapping ? read_node(reader, depth + 1) : NULL;
        if (is_mapping && !(key && advance(reader)))
            return NULL;
        Json *value = read_node(reader, depth + 1);
        if (!value)
            return NULL;
        if (is_mapping)
            json_set(container, json_as_text(key), value);
        else
            json_append(container, value);
    }
    return NULL;
}

static Json *read_first_document(Reader *reader)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return json_object();
        if (reader->event.type == YAML_MAPPING_START_EVENT)
            return read_node(reader, 0);
    }
    return NULL;
}

Json *json_parse_yaml(const Buffer *text, Error *err)
{
    Reader reader = {.err = err};
    if (!yaml_parser_initialize(&reader.parser))
        memory_exhausted();
    yaml_parser_set_input_string(&reader.parser, (const yaml_char_t *)buffer_text(text),
                                 text->length);
    Json *json = read_first_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return json;
}
