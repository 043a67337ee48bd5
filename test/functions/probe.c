/* Renders many templates in one process, for the tests that compare the engine with Helm.
 *
 * Reads {"values": YAML text, "templates": [text, ...]} on standard input. Writes a line for each
 * template: "ok" and its output, or "error" and the message, in base64. */
#include <stdio.h>

#include "keelson/base/base64.h"
#include "keelson/base/file.h"
#include "keelson/template/engine.h"
#include "keelson/value/json.h"
#include "keelson/value/map.h"
#include "keelson/value/yaml.h"

static bool render(Span template, Value shared_values, Buffer *out, Error *err)
{
    SCOPED(Arena) arena = {0};
    AUTO(Engine) engine = engine_new(&arena, NULL);
    Value values;
    if (!value_copy(&arena, shared_values, &values, err))
        return false;
    Map *dot = map_new(&arena);
    map_put(dot, "Values", values);
    return engine_parse(engine, "case", template, err) &&
           engine_render(engine, "case", value_map(dot), out, err);
}

int main(void)
{
    SCOPED(Arena) arena = {0};
    SCOPED(Buffer) input = {0};
    SCOPED(Error) err = {0};
    Value job;
    Value values;
    engine_preload();
    if (!file_read(&input, "-", VALUE_TEXT_LIMIT, &err) ||
        !json_read(&arena, span_of_buffer(&input), NUMBERS_EXACT, &job, &err) ||
        !yaml_read(&arena, map_get(job.map, "values").string, NUMBERS_AS_FLOAT, &values, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    List templates = map_get(job.map, "templates").list;
    for (size_t i = 0; i < templates.count; i++) {
        SCOPED(Buffer) out = {0};
        SCOPED(Buffer) line = {0};
        bool rendered = render(templates.items[i].string, values, &out, &err);
        Span result = rendered ? span_of_buffer(&out) : span_of(err.message);
        base64_encode(&line, result.data, result.length);
        printf("%s %s\n", rendered ? "ok" : "error", buffer_text(&line));
    }
    return 0;
}
