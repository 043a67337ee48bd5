#include "given_keys.h"

#include <ctype.h>
#include <string.h>

static bool is_key_at(const char *text, const char *at, size_t length)
{
    int before = at > text ? (unsigned char)at[-1] : ' ';
    const char *after = at + length;
    if (isalnum(before) || strchr("_-.", before))
        return false;
    if (before == '/')
        return strchr("/\"' ,}\r\n", *after) != NULL;
    after += *after == '"' || *after == '\'';
    return after[strspn(after, " ")] == ':';
}

static Json *mark_text(const char *text, const char *key)
{
    SCOPED(Buffer) marked = {0};
    size_t length = strlen(key);
    const char *rest = text;
    for (const char *at; (at = strstr(rest, key)); rest = at + length)
        buffer_printf(&marked, "%.*s%s", (int)(at + length - rest), rest,
                      is_key_at(text, at, length) ? KEY_MARK : "");
    buffer_append_text(&marked, rest);
    return json_string(buffer_text(&marked));
}

Json *given_keys_mark(const Json *given, const char *key)
{
    JsonType type = json_type(given);
    if (type == JSON_STRING && *key)
        return mark_text(json_as_text(given), key);
    if (type != JSON_OBJECT && type != JSON_ARRAY)
        return json_copy(given);
    Json *copy = type == JSON_OBJECT ? json_object() : json_array();
    JSON_EACH (item, given) {
        if (type == JSON_ARRAY) {
            json_append(copy, given_keys_mark(item, key));
            continue;
        }
        AUTO(char) name =
            text_format("%s%s", json_key(item), text_equal(json_key(item), key) ? KEY_MARK : "");
        json_set(copy, name, given_keys_mark(item, key));
    }
    return copy;
}

static bool find_from(const Json *node, const Trail *trail, size_t depth, const char *suffix)
{
    if (!node || depth == trail->nodes.count)
        return node != NULL;
    if (json_type(trail->nodes.items[depth - 1]) == JSON_ARRAY) {
        JSON_EACH (entry, node)
            if (find_from(entry, trail, depth + 1, suffix))
                return true;
        return false;
    }
    AUTO(char) name = text_format("%s%s", json_key(trail->nodes.items[depth]),
                                  depth + 1 == trail->nodes.count ? suffix : "");
    return find_from(json_at(node, name), trail, depth + 1, suffix);
}

bool given_keys_find(const Json *object, const Trail *trail, const char *suffix)
{
    return find_from(object, trail, 1, suffix);
}
