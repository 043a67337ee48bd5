#include "keelson/json/yaml_write.h"

#include <ctype.h>
#include <strings.h>
#include <yaml.h>

/* What YAML 1.1 takes for something else than a string, besides numbers and dates. */
static const char *const keywords[] = {"",     "y",     "n",    "yes", "no", "on", "off",
                                       "true", "false", "null", "~",   "<<", "="};

static bool is_duration(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits && text[digits] && strchr("hms", text[digits]);
}

static yaml_scalar_style_t style_of(const char *text)
{
    if (strchr(text, '\n'))
        return YAML_LITERAL_SCALAR_STYLE;
    for (size_t i = 0; i < LENGTH(keywords); i++)
        if (strcasecmp(text, keywords[i]) == 0)
            return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    bool may_be_number = isdigit((unsigned char)*text) || strchr("+-.", *text);
    return may_be_number && !is_duration(text) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                               : YAML_ANY_SCALAR_STYLE;
}

static bool emit_scalar(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style)
{
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, true,
                                        true, style) &&
           yaml_emitter_emit(emitter, &event);
}

static bool emit_node(yaml_emitter_t *emitter, const Json *json);

static bool emit_container(yaml_emitter_t *emitter, const Json *json, bool is_mapping)
{
    yaml_event_t event;
    if (is_mapping)
        yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE);
    else
        yaml_sequence_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE);
    if (!yaml_emitter_emit(emitter, &event))
        return false;
    JSON_EACH (item, json)
        if ((is_mapping && !emit_scalar(emitter, json_key(item), style_of(json_key(item)))) ||
            !emit_node(emitter, item))
            return false;
    (is_mapping ? yaml_mapping_end_event_initialize : yaml_sequence_end_event_initialize)(&event);
    return yaml_emitter_emit(emitter, &event);
}

static bool emit_node(yaml_emitter_t *emitter, const Json *json)
{
    JsonType type = json_type(json);
    if (type == JSON_OBJECT || type == JSON_ARRAY)
        return emit_container(emitter, json, type == JSON_OBJECT);
    if (type == JSON_STRING)
        return emit_scalar(emitter, json_as_text(json), style_of(json_as_text(json)));
    AUTO(char) text = json_print(json);
    return emit_scalar(emitter, text, YAML_PLAIN_SCALAR_STYLE);
}

static int append_output(void *out, unsigned char *bytes, size_t length)
{
    buffer_append(out, bytes, length);
    return true;
}

bool json_write_yaml(Buffer *out, const Json *json, Error *err)
{
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        memory_exhausted();
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    yaml_event_t event;
    bool written = yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
                   yaml_emitter_emit(&emitter, &event) &&
                   yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) &&
                   yaml_emitter_emit(&emitter, &event) && emit_node(&emitter, json) &&
                   yaml_document_end_event_initialize(&event, true) &&
                   yaml_emitter_emit(&emitter, &event) && yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    return written || error_set_kind(err, ERROR_INVALID, "a string is not UTF-8, or holds U+0000");
}
