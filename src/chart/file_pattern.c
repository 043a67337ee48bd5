#include "file_pattern.h"

#include <ctype.h>

/* Returns the place of the character, which is one further if it has a backslash before it. */
static const char *add_literal(Buffer *out, const char *at)
{
    at += *at == '\\' && at[1];
    if (ispunct((unsigned char)*at))
        buffer_append_byte(out, '\\');
    buffer_append_byte(out, *at);
    return at;
}

static const char *after_character(const char *at)
{
    do
        at++;
    while ((*at & 0xC0) == 0x80);
    return at;
}

/* A class is one range or else a list of characters. `at` follows the "[". Returns the place of
 * the "]", or NULL. */
static const char *add_class(Buffer *out, const char *at)
{
    bool negated = *at == '!';
    const char *first = at + negated;
    if (!*first)
        return NULL;
    const char *dash = *after_character(first) == '-' ? after_character(first) : NULL;
    buffer_append_text(out, negated ? "[^" : "[");
    for (at = first; *at && *at != ']'; at++) {
        if (at == dash)
            buffer_append_byte(out, '-');
        else
            at = add_literal(out, at);
    }
    buffer_append_byte(out, ']');
    bool is_complete = dash ? dash[1] && after_character(dash + 1) == at : at != first;
    return *at && is_complete ? at : NULL;
}

Regex *file_pattern_compile(const char *pattern)
{
    SCOPED(Buffer) out = {0};
    size_t open_groups = 0;
    buffer_append_text(&out, "(?s)^");
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '*' && at[1] == '*') {
            buffer_append_text(&out, ".*");
            at++;
        } else if (*at == '*' || *at == '?') {
            buffer_append_text(&out, *at == '*' ? "[^/]*" : "[^/]");
        } else if (*at == '[') {
            if (!(at = add_class(&out, at + 1)))
                return NULL;
        } else if (*at == '{') {
            buffer_append_text(&out, "(?:");
            open_groups++;
        } else if (open_groups > 0 && (*at == ',' || *at == '}')) {
            buffer_append_byte(&out, *at == ',' ? '|' : ')');
            open_groups -= *at == '}';
        } else {
            at = add_literal(&out, at);
        }
    }
    span_append_fill(&out, ')', open_groups);
    buffer_append_byte(&out, '$');
    return regex_compile(span_of_buffer(&out), NULL);
}
