#include "decide/shown.h"

#include <string.h>

#include "keelson/json/diff.h"

static bool is_within(const char *path, const char *place)
{
    size_t length = strlen(place);
    return !length || (text_starts_with(path, place) && strchr(".[", path[length]));
}

static bool is_hidden_place(const Secrecy *secrecy, const char *path)
{
    if (secrecy->is_unknown || (secrecy->is_secret && !is_within(path, "metadata.labels")))
        return true;
    JSON_EACH (place, secrecy->places)
        if (is_within(path, json_as_text(place)))
            return true;
    return false;
}

/* The API server may have copied it, or moved it to another place in a list. */
static bool holds_secret(const Secrecy *secrecy, const Json *value)
{
    AUTO(char) number = json_type(value) == JSON_NUMBER ? json_print(value) : NULL;
    const char *text = number ? number : json_as_text(value);
    AUTO(char) hidden = secret_texts_hide_in_field(secrecy->texts, text);
    return !text_equal(text, hidden);
}

static Json *shown_value(const Secrecy *secrecy, const char *path, const Json *value);

static Json *shown_items(const Secrecy *secrecy, const char *path, const Json *items)
{
    Json *shown = json_array();
    size_t index = 0;
    JSON_EACH (item, items) {
        AUTO(char) own = text_format("%s[%zu]", path, index++);
        json_append(shown, shown_value(secrecy, own, item));
    }
    return shown;
}

static Json *shown_members(const Secrecy *secrecy, const char *path, const Json *members)
{
    Json *shown = json_object();
    JSON_EACH (member, members) {
        AUTO(char) own = text_format("%s%s%s", path, *path ? "." : "", json_key(member));
        AUTO(char) key = secret_texts_hide_in_field(secrecy->texts, json_key(member));
        json_set(shown, key, shown_value(secrecy, own, member));
    }
    return shown;
}

static Json *shown_value(const Secrecy *secrecy, const char *path, const Json *value)
{
    if (!value)
        return NULL;
    if (is_hidden_place(secrecy, path) || holds_secret(secrecy, value))
        return json_string(SHOWN_MASK);
    if (json_type(value) == JSON_ARRAY)
        return shown_items(secrecy, path, value);
    return json_type(value) == JSON_OBJECT ? shown_members(secrecy, path, value) : json_copy(value);
}

typedef struct {
    const Secrecy *before;
    const Secrecy *after;
    Json *fields;
} FieldDiff;

static void add_field(const char *path, const Json *before, const Json *after, void *argument)
{
    const FieldDiff *diff = argument;
    Json *field = json_build("{'path': %s}", path);
    json_set(field, "before", shown_value(diff->before, path, before));
    json_set(field, "after", shown_value(diff->after, path, after));
    json_append(diff->fields, field);
}

Json *shown_fields(const Secrecy *of_before, const Json *before, const Secrecy *of_after,
                   const Json *after)
{
    FieldDiff diff = {.before = of_before, .after = of_after, .fields = json_array()};
    json_diff(before, after, add_field, &diff);
    return diff.fields;
}
