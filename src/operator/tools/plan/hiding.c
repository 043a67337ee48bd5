/* The last step of a result: no text in it shows a secret, but for the members listed here. */
#include "planner.h"

/* Keelson's own words, the user's, and values that are hidden already. */
static const char *const left_alone[] = {
    "release", "result", "action", "wave", "event",  "kind",  "apiVersion", "deletion", "chart",
    "route",   "plan",   "digest", "hint", "before", "after", "change",     "previous",
};
static const char *const names[] = {"name", "namespace", "path", "crd", "version"};

static bool is_among(const char *key, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(key, keys[i]))
            return true;
    return false;
}

void plan_hide_secrets(const SecretTexts *secrets, Json *container)
{
    for (Json *item = json_first(container), *next; item; item = next) {
        next = json_next(item);
        const char *key = json_type(container) == JSON_OBJECT ? json_key(item) : NULL;
        if (is_among(key, left_alone, LENGTH(left_alone)))
            continue;
        plan_hide_secrets(secrets, item);
        if (json_type(item) != JSON_STRING)
            continue;
        AUTO(char) hidden = is_among(key, names, LENGTH(names))
                                ? secret_texts_hide_in_field(secrets, json_as_text(item))
                                : secret_texts_hide(secrets, json_as_text(item));
        if (key)
            json_set_text(container, key, hidden);
        else
            json_replace_item(container, item, json_string(hidden));
    }
}
