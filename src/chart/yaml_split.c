#include "keelson/chart/yaml_split.h"

static bool is_blank(char character)
{
    return character && strchr(" \t\n\f\r", character);
}

static Span without_leading_space(Span text)
{
    Span trimmed = span_trim(text);
    return span_from(text, trimmed.length ? (size_t)(trimmed.data - text.data) : text.length);
}

static Span after_separator(Span text)
{
    size_t start = strlen("---");
    while (start < text.length && is_blank(text.data[start]))
        start++;
    return span_from(text, start);
}

Span yaml_split_start_rendered(Span text)
{
    text = without_leading_space(text);
    return span_starts_with(text, span_of("---")) ? span_from(text, strlen("---")) : text;
}

bool yaml_split_next_rendered(Span *rest, Span *document)
{
    while (rest->length > 0) {
        size_t separator = span_find(*rest, span_of("\n---"));
        bool is_last = separator == SPAN_NOT_FOUND;
        *document = without_leading_space(is_last ? *rest : span_slice(*rest, 0, separator + 1));
        *rest = span_from(*rest, is_last ? rest->length : separator + strlen("\n---"));
        if (document->length > 0)
            return true;
    }
    return false;
}

Span yaml_split_next_in_stream(Span *rest)
{
    if (span_starts_with(*rest, span_of("---"))) {
        Span after = *rest;
        Span trailer = span_trim(span_from(span_take(&after, '\n'), strlen("---")));
        *rest = trailer.length == 0 || trailer.data[0] == '#' ? after : after_separator(*rest);
    }
    if (span_starts_with(*rest, span_of("---")))
        return span_slice(*rest, 0, 0);
    size_t end = span_find(*rest, span_of("\n---"));
    if (end == SPAN_NOT_FOUND)
        end = rest->length - span_ends_with(*rest, span_of("\n"));
    Span document = span_slice(*rest, 0, end);
    *rest = span_from(*rest, end + (end < rest->length));
    return document;
}
