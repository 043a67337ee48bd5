#include "decide/read_before.h"

#include <string.h>

#include "keelson/base/text_set.h"
#include "keelson/store/record.h"

enum {
    SHORTEST_SIGN = 3,  /* a shorter text is in any manifest */
    SEARCH_LIMIT = 200, /* the values that the manifests are searched for */
};

static const Json *follow(const Json *values, const Json *keys)
{
    JSON_EACH (key, keys) {
        if (json_type(key) == JSON_STRING) {
            values = json_at(values, json_as_text(key));
            continue;
        }
        values = json_type(values) == JSON_ARRAY ? json_first(values) : NULL;
        for (int64_t i = json_as_integer(key); values && i > 0; i--)
            values = json_next(values);
    }
    return values;
}

/* A list that was never looked at stands for all that it holds. */
static bool is_listed(const TextSet *paths, const char *path)
{
    for (const char *at = path; (at = strchr(at, '[')); at++) {
        AUTO(char) list = text_format("%.*s", (int)(at - path), path);
        if (text_set_has(paths, list))
            return true;
    }
    return text_set_has(paths, path);
}

static bool has_lost_text(const Json *value, const Json *deployed, const Json *next)
{
    AUTO(char) number = json_type(value) == JSON_NUMBER ? json_print(value) : NULL;
    const char *text = number ? number : json_as_text(value);
    return strlen(text) >= SHORTEST_SIGN && strstr(json_text(deployed, "manifest"), text) &&
           !strstr(json_text(next, "manifest"), text);
}

void read_before_mark(Json *unused, const Json *deployed, const Json *next)
{
    const Json *list = json_at(deployed, RECORD_UNUSED_VALUES);
    SCOPED(TextSet) unread = {0};
    JSON_EACH (item, list)
        text_set_add(&unread, json_text(item, "path"));

    size_t searches = 0;
    JSON_EACH (item, unused) {
        const Json *keys = json_at(item, "keys");
        const Json *value = follow(json_at(deployed, "config"), keys);
        bool was_read = false;
        if (list && (value || follow(json_at(deployed, RECORD_SECRECY, "withheld"), keys)))
            was_read = !is_listed(&unread, json_text(item, "path"));
        else if (value && !json_is_true(item, "known") &&
                 follow(json_at(deployed, "chart", "values"), keys))
            was_read = true;
        else if (value && ++searches <= SEARCH_LIMIT)
            was_read = has_lost_text(value, deployed, next);
        json_set(item, "readBefore", json_boolean(was_read));
    }
}
