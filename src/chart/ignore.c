#include "ignore.h"

#include <fnmatch.h>

#include "keelson/base/arena_vector.h"

static bool has_open_bracket(const char *pattern)
{
    bool open = false;
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[' || *at == ']')
            open = *at == '[';
    }
    return open;
}

static bool add_rule(Arena *arena, Span line, IgnoreRules *rules, Error *err)
{
    if (line.length == 0 || line.data[0] == '#')
        return true;
    char *pattern = arena_copy(arena, line.data, line.length);
    if (strstr(pattern, "**"))
        return error_set_kind(err, ERROR_INVALID, "\"%s\": ** is not supported here", pattern);
    if (has_open_bracket(pattern))
        return error_set_kind(err, ERROR_INVALID, "\"%s\" lacks a closing ]", pattern);

    IgnoreRule rule = {.negated = *pattern == '!',
                       .only_directories = text_ends_with(pattern, "/")};
    if (rule.only_directories)
        pattern[line.length - 1] = '\0';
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
