#include "keelson/object/body.h"

#include "keelson/base/base64.h"
#include "keelson/object/ref.h"

static char *encode(const char *text)
{
    SCOPED(Buffer) bytes = {0};
    for (const char *nul; (nul = strstr(text, JSON_NUL)); text = nul + strlen(JSON_NUL)) {
        buffer_append(&bytes, text, (size_t)(nul - text));
        buffer_append_byte(&bytes, '\0');
    }
    buffer_append_text(&bytes, text);
    Buffer encoded = {0};
    base64_encode(&encoded, buffer_text(&bytes), bytes.length);
    return buffer_take(&encoded);
}

/* What is not text is left for the server to refuse. */
static bool is_map_of_texts(const Json *map)
{
    JSON_EACH (member, map)
        if (json_type(member) != JSON_STRING && json_type(member) != JSON_NULL)
            return false;
    return json_type(map) == JSON_OBJECT || json_type(map) == JSON_NULL || !map;
}

static void fold_string_data(Json *secret)
{
    if (!is_map_of_texts(json_at(secret, "stringData")) ||
        !is_map_of_texts(json_at(secret, "data")))
        return;
    AUTO(Json) strings = json_detach(secret, "stringData");
    JSON_EACH (entry, strings) {
        AUTO(char) encoded = encode(json_as_text(entry));
        json_set_text(json_ensure(secret, "data"), json_key(entry), encoded);
    }
}

void body_normalise(Json *body)
{
    static const char *const servers[] = {"creationTimestamp", "generation", "managedFields",
                                          "resourceVersion",   "selfLink",   "uid"};
    for (size_t i = 0; i < LENGTH(servers); i++)
        json_remove(json_at(body, "metadata"), servers[i]);
    if (object_is(body, "", "Secret"))
        fold_string_data(body);
}

char *body_pointer(const Json *body, const char *pointer)
{
    static const char folded[] = "/stringData";
    if (object_is(body, "", "Secret") && text_starts_with(pointer, folded))
        return text_format("/data%s", pointer + strlen(folded));
    return text_copy(pointer);
}

bool body_lost_empty_map(const Json *body, const Json *before, const Json *after)
{
    if (!json_first(before))
        return false;
    if (!json_first(body))
        return json_type(body) == JSON_OBJECT && json_type(after) != JSON_OBJECT;
    bool is_list = json_type(body) == JSON_ARRAY;
    JSON_EACH (item, body) {
        const char *name = is_list ? json_text(item, "name") : json_key(item);
        if (json_type(item) != JSON_OBJECT && json_type(item) != JSON_ARRAY)
            continue;
        if (is_list ? body_lost_empty_map(item, json_find(before, "name", name),
                                          json_find(after, "name", name))
                    : body_lost_empty_map(item, json_at(before, name), json_at(after, name)))
            return true;
    }
    return false;
}
