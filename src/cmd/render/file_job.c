#include "file_job.h"

#include <ctype.h>

#include "frames.h"
#include "keelson/base/variables.h"
#include "keelson/chart/yaml_split.h"
#include "keelson/value/json.h"
#include "keelson/value/map.h"
#include "keelson/value/yaml.h"
#include "yaml_lines.h"

#define SUBSTITUTE_MARK "kustomize.toolkit.fluxcd.io/substitute"

typedef struct {
    Arena *arena;
    Map *question;
    Map *unset; /* the variables of the document in hand that have no value */
} Reading;

static Map *map_at(const Map *map, const char *key)
{
    return value_as_map(map_get(map, key));
}

/* It fits wherever a DNS label does. */
static const char *placeholder_for(Arena *arena, const char *name)
{
    AUTO(char) text = text_format("placeholder-%s", name);
    for (char *at = text; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    return value_text(arena, text).string.data;
}

static const char *look_up(const char *name, bool has_default, void *argument)
{
    Reading *reading = argument;
    const Value *value = map_find(map_at(reading->question, "variables"), span_of(name));
    if (value && value_kind(*value) == KIND_STRING)
        return value->string.data;
    if (!value && has_default)
        return NULL;
    map_set(reading->unset, value_text(reading->arena, name).string, value_bool(true));
    return value_is_true(map_get(reading->question, "placeholders"))
               ? placeholder_for(reading->arena, name)
               : NULL;
}

static bool takes_variables(const Reading *reading, Span text, Value object)
{
    const Map *metadata = value_kind(object) == KIND_MAP ? map_at(object.map, "metadata") : NULL;
    Value disabled = value_string_borrowed(span_of("disabled"));
    return map_at(reading->question, "variables") && memchr(text.data, '$', text.length) &&
           !value_equal(map_get(map_at(metadata, "labels"), SUBSTITUTE_MARK), disabled) &&
           !value_equal(map_get(map_at(metadata, "annotations"), SUBSTITUTE_MARK), disabled);
}

static bool substitute(Reading *reading, const char *text, Map *document, Error *err)
{
    SCOPED(Buffer) substituted = {0};
    Value value;
    reading->unset = map_new(reading->arena);
    if (!variables_substitute(&substituted, text, look_up, reading, err))
        return false;
    Span kept = value_string(reading->arena, span_of_buffer(&substituted)).string;
    if (!yaml_read(reading->arena, kept, NUMBERS_EXACT, &value, NULL))
        return error_set(err, "it is no YAML once its variables are substituted");
    map_put(document, "value", value);
    map_put(document, "unset", value_map(reading->unset));
    return true;
}

/* A document that fails only by its variables keeps its value, which says what it is. */
static Map *read_document(Reading *reading, Span text, size_t line)
{
    Arena *arena = reading->arena;
    Map *document = map_new(arena);
    AUTO(char) ended = text_format("%.*s\n", SPAN_FORMAT(text));
    Value whole = value_text(arena, ended), value;
    SCOPED(Error) failure = {0};
    if (value_is_true(map_get(reading->question, "texts")))
        map_put(document, "text", whole);
    if (!yaml_read(arena, whole.string, NUMBERS_EXACT, &value, &failure)) {
        line += yaml_lines_explain(whole.string, &failure);
    } else {
        line += yaml_lines_before_content(text);
        map_put(document, "value", value);
        if (takes_variables(reading, text, value))
            substitute(reading, ended, document, &failure);
    }
    if (failure.message)
        map_put(document, "error", value_text(arena, failure.message));
    map_put(document, "line", value_int((int64_t)line));
    return document;
}

static const char *find_bad_encoding(Span text)
{
    if (memchr(text.data, '\0', text.length))
        return "it is UTF-16 or binary; save it as UTF-8";
    /* Documents are told apart at line feeds, so all but the first would go missing. */
    if (span_find(text, span_of("\r---")) != SPAN_NOT_FOUND)
        return "its lines end in CR alone; save it with LF or CRLF";
    return NULL;
}

static Value read_documents(Reading *reading, Span text)
{
    Arena *arena = reading->arena;
    Value documents = value_list(arena, &type_list, 0);
    const char *fault = find_bad_encoding(text);
    if (fault) {
        Map *document = map_new(arena);
        map_put(document, "error", value_text(arena, fault));
        map_put(document, "line", value_int(1));
        value_list_push(arena, &documents, value_map(document));
        return documents;
    }
    size_t line = 1;
    const char *counted = text.data;
    for (Span rest = text; rest.length > 0;) {
        Span document = yaml_split_next_in_stream(&rest);
        for (; counted < document.data; counted++)
            line += *counted == '\n';
        if (span_trim(document).length > 0)
            value_list_push(arena, &documents, value_map(read_document(reading, document, line)));
    }
    return documents;
}

static bool answer(Arena *arena, Span asked, Error *err)
{
    Value question;
    Frame file;
    if (!json_read(arena, asked, NUMBERS_EXACT, &question, err) ||
        !frame_receive(arena, &file, err))
        return false;
    Reading reading = {.arena = arena, .question = value_as_map(question)};
    Span text = span_without_bom(file.payload);
    Map *done = map_new(arena);
    if (map_find(reading.question, span_of("keys")))
        map_put(done, "line", value_int((int64_t)yaml_lines_find(text, reading.question)));
    else
        map_put(done, "documents", read_documents(&reading, text));
    return frame_send_json(FRAME_DONE, done, err);
}

bool file_job_run(Span question, Error *err)
{
    for (Frame next = {.payload = question};; next.payload.data = NULL) {
        SCOPED(Arena) arena = {0};
        if (!next.payload.data && !frame_receive(&arena, &next, err))
            return false;
        if (!answer(&arena, next.payload, err))
            return false;
    }
}
