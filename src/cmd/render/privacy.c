#include "privacy.h"

#include "keelson/base/base64.h"
#include "keelson/value/format.h"
#include "keelson/value/json.h"

enum {
    /* Hiding anything shorter would wreck line numbers and words, and protect nothing. */
    SHORTEST_SECRET = 4
};

typedef struct {
    Span message;
    char *hidden; /* a flag for each byte of the message */
    const Chart *chart;
} Redaction;

static bool span_holds(Span span, Span text)
{
    return span.data && span_find(span, text) != SPAN_NOT_FOUND;
}

static bool files_hold(const ChartFiles *files, Span text)
{
    VECTOR_EACH (file, files)
        if (span_holds(span_of(file->name), text) || span_holds(file->content, text))
            return true;
    return false;
}

static bool chart_holds(const Chart *chart, Span text)
{
    if (span_holds(span_of(chart->name), text) || span_holds(chart->schema, text) ||
        files_hold(&chart->templates, text))
        return true;
    VECTOR_EACH (subchart, &chart->subcharts)
        if (chart_holds(*subchart, text))
            return true;
    return false;
}

static void hide(Redaction *redaction, Span text)
{
    if (text.length < SHORTEST_SECRET || !span_holds(redaction->message, text) ||
        (redaction->chart && chart_holds(redaction->chart, text)))
        return;
    for (size_t start = 0, found;
         (found = span_find(span_from(redaction->message, start), text)) != SPAN_NOT_FOUND;
         start += found + text.length)
        memset(redaction->hidden + start + found, true, text.length);
}

static void hide_formatted(Redaction *redaction, const char *format, Value value, size_t margin)
{
    SCOPED(Buffer) text = {0};
    if (format_printf(&text, span_of(format), &value, 1, NULL))
        hide(redaction, span_slice(span_of_buffer(&text), margin, text.length - margin));
}

static void hide_string(Redaction *redaction, Value value)
{
    SCOPED(TextList) lines = {0};
    text_list_split(&lines, value.string.data, '\n');
    VECTOR_EACH (line, &lines)
        hide(redaction, span_trim(span_of(*line)));
    hide_formatted(redaction, "%q", value, strlen("\""));

    SCOPED(Buffer) encoded = {0};
    base64_encode(&encoded, value.string.data, value.string.length);
    hide(redaction, span_of_buffer(&encoded));
    buffer_truncate(&encoded, 0);
    json_write_string(&encoded, value.string, JSON_ESCAPE_HTML);
    hide(redaction, span_slice(span_of_buffer(&encoded), 1, encoded.length - 1));
}

static void hide_value(Redaction *redaction, Value value)
{
    switch (value_kind(value)) {
    case KIND_MAP:
        MAP_EACH (entry, value.map)
            hide_value(redaction, entry->value);
        break;
    case KIND_LIST:
        for (size_t i = 0; i < value.list.count; i++)
            hide_value(redaction, value.list.items[i]);
        break;
    case KIND_STRING:
        hide_string(redaction, value);
        break;
    case KIND_FLOAT:
        hide_formatted(redaction, "%v", value, 0);
        hide_formatted(redaction, "%.0f", value, 0);
        break;
    default:
        break;
    }
}

/* The YAML reader quotes what it stumbles on, which no parsed value can then vouch for. */
static void hide_yaml_excerpts(Redaction *redaction)
{
    static const char *const problems[] = {"yaml: unknown anchor '", "yaml: anchor '"};
    for (size_t i = 0; i < LENGTH(problems); i++) {
        const char *problem = strstr(redaction->message.data, problems[i]);
        const char *open = problem ? strchr(problem, '\'') : NULL;
        const char *close = open ? strrchr(open + 1, '\'') : NULL;
        if (close)
            hide(redaction, (Span){open + 1, (size_t)(close - open - 1)});
    }
}

char *privacy_redact(const char *message, Map *values, const Chart *chart)
{
    AUTO(char) hidden = memory_new(strlen(message));
    Redaction redaction = {span_of(message), hidden, chart};
    hide_value(&redaction, value_map(values));
    hide_yaml_excerpts(&redaction);
    SCOPED(Buffer) out = {0};
    for (size_t i = 0; message[i]; i++) {
        if (!hidden[i])
            buffer_append_byte(&out, message[i]);
        else if (i == 0 || !hidden[i - 1])
            buffer_append_text(&out, "[redacted]");
    }
    return buffer_take(&out);
}
