#include "keelson/json/diff.h"

typedef struct {
    Buffer path;
    JsonDifference *report;
    void *argument;
} Diff;

static void compare(Diff *diff, const Json *before, const Json *after);

static void compare_member(Diff *diff, const char *key, const Json *before, const Json *after)
{
    size_t length = diff->path.length;
    buffer_printf(&diff->path, "%s%s", length ? "." : "", key);
    compare(diff, json_at(before, key), json_at(after, key));
    buffer_truncate(&diff->path, length);
}

static void compare_elements(Diff *diff, const Json *before, const Json *after)
{
    size_t length = diff->path.length;
    for (size_t index = 0; before || after; index++) {
        buffer_printf(&diff->path, "[%zu]", index);
        compare(diff, before, after);
        buffer_truncate(&diff->path, length);
        before = json_next(before);
        after = json_next(after);
    }
}

static void compare(Diff *diff, const Json *before, const Json *after)
{
    JsonType type = json_type(before) == json_type(after) ? json_type(before) : JSON_MISSING;
    if (type == JSON_ARRAY) {
        compare_elements(diff, json_first(before), json_first(after));
    } else if (type == JSON_OBJECT) {
        JSON_EACH (member, before)
            compare_member(diff, json_key(member), before, after);
        JSON_EACH (member, after)
            if (!json_at(before, json_key(member)))
                compare_member(diff, json_key(member), before, after);
    } else if (!json_equal(before, after)) {
        diff->report(buffer_text(&diff->path), before, after, diff->argument);
    }
}

void json_diff(const Json *before, const Json *after, JsonDifference *report, void *argument)
{
    Diff diff = {.report = report, .argument = argument};
    compare(&diff, before, after);
    buffer_clear(&diff.path);
}
