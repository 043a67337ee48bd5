#include "ignore.h"

#include <fnmatch.h>

#include "keelson/base/arena_vector.h"

/* Copies one character of a class, or one end of a range, so that fnmatch takes it literally. */
static bool copy_member(Buffer *out, const char **at)
{
    if (!**at || **at == '-' || **at == ']')
        return false;
    *at += **at == '\\';
    if (!**at)
        return false;
    buffer_append_byte(out, '\\');
    buffer_append_byte(out, *(*at)++);
    return true;
}

/* Copies from a "[" up to its "]". Only "^" negates a class, and none has a name. */
static bool copy_class(Buffer *out, const char **at)
{
    buffer_append_byte(out, *(*at)++);
    if (**at == '^')
        buffer_append_byte(out, *(*at)++);
    do {
        if (!copy_member(out, at))
            return false;
        if (**at != '-')
            continue;
        buffer_append_byte(out, *(*at)++);
        if (!copy_member(out, at))
            return false;
    } while (**at != ']');
    return true;
}

/* Respells a pattern of Go's for fnmatch. False if it is malformed. */
static bool respell(Buffer *out, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\')
            buffer_append_byte(out, *at++);
        else if (*at == '[' && !copy_class(out, &at))
            return false;
        if (!*at)
            return false;
        buffer_append_byte(out, *at);
    }
    return true;
}

static bool add_rule(Arena *arena, Span line, IgnoreRules *rules, Error *err)
{
    if (line.length == 0 || line.data[0] == '#')
        return true;
    char *pattern = arena_copy(arena, line.data, line.length);
    if (strstr(pattern, "**"))
        return error_set_kind(err, ERROR_INVALID, "\"%s\": ** is not supported here", pattern);
    SCOPED(Buffer) respelled = {0};
    if (!respell(&respelled, pattern))
        return error_set_kind(err, ERROR_INVALID, "\"%s\" has an unfinished [...], range or \\",
                              pattern);
    pattern = arena_copy(arena, respelled.data, respelled.length);

    IgnoreRule rule = {.negated = *pattern == '!',
                       .only_directories = text_ends_with(pattern, "/")};
    if (rule.only_directories)
        pattern[respelled.length - 1] = '\0';
    pattern += rule.negated;
    rule.whole_path = strchr(pattern, '/');
    rule.pattern = pattern + (*pattern == '/');
    ARENA_PUSH(arena, rules, rule);
    return true;
}

bool ignore_parse(Arena *arena, const char *text, IgnoreRules *rules, Error *err)
{
    SCOPED(TextList) lines = {0};
    text_list_split(&lines, text, '\n');
    text_list_add(&lines, "templates/.?*");
    VECTOR_EACH (line, &lines)
        if (!add_rule(arena, span_trim(span_of(*line)), rules, err))
            return false;
    return true;
}

/* Unlike in Git, "!PATTERN" brings nothing back: it leaves out whatever does not match. */
bool ignore_matches(const IgnoreRules *rules, const char *path, bool is_directory)
{
    VECTOR_EACH (rule, rules) {
        const char *subject = rule->whole_path ? path : basename(path);
        bool matches = (is_directory || !rule->only_directories) &&
                       fnmatch(rule->pattern, subject, FNM_PATHNAME) == 0;
        if (matches != rule->negated)
            return true;
    }
    return false;
}
