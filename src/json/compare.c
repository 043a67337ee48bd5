/* cJSON_Compare takes time exponential in depth, so comparing is done here. */
#include <cJSON.h>
#include <math.h>
#include <string.h>

#include "keelson/json/json.h"

/* Past 2^53 a double cannot tell neighbouring integers apart, but their text can. */
static const char *long_integer_text(const Json *number)
{
    bool exact = cJSON_IsRaw(number) && fabs(number->valuedouble) >= 0x1p53 &&
                 fabs(number->valuedouble) <= 0x1p63 && !strpbrk(number->valuestring, ".eE");
    return exact ? number->valuestring : NULL;
}

static bool numbers_equal(const Json *a, const Json *b)
{
    if (long_integer_text(a) && long_integer_text(b))
        return text_equal(a->valuestring, b->valuestring);
    return a->valuedouble == b->valuedouble;
}

static bool containers_equal(const Json *a, const Json *b)
{
    if (json_count(a) != json_count(b))
        return false;
    const Json *beside = json_first(b);
    JSON_EACH (item, a) {
        bool aligned = cJSON_IsArray(a) || text_equal(json_key(item), json_key(beside));
        if (!json_equal(item, aligned ? beside : json_at(b, json_key(item))))
            return false;
        beside = json_next(beside);
    }
    return true;
}

bool json_equal(const Json *a, const Json *b)
{
    if (!a || !b)
        return a == b;
    if (json_type(a) != json_type(b))
        return false;
    switch (json_type(a)) {
    case JSON_BOOLEAN:
        return json_as_boolean(a) == json_as_boolean(b);
    case JSON_NUMBER:
        return numbers_equal(a, b);
    case JSON_STRING:
        return text_equal(a->valuestring, b->valuestring);
    default:
        return containers_equal(a, b);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(json_key(*(const Json *const *)a), json_key(*(const Json *const *)b));
}

/* Digests are stored in the cluster, so this encoding cannot change. */
static void write_canonical(Buffer *out, const Json *json)
{
    JsonType type = json_type(json);
    buffer_append_byte(out, "-nbdsao"[type]);
    if (type == JSON_BOOLEAN)
        buffer_append_byte(out, json_as_boolean(json) ? '1' : '0');
    else if (type == JSON_STRING || (type == JSON_NUMBER && long_integer_text(json)))
        buffer_append_text(out, json->valuestring);
    else if (type == JSON_NUMBER)
        buffer_printf(out, "%.17g", json->valuedouble);

    VECTOR(const Json *) items = {0};
    JSON_EACH (item, json)
        VECTOR_PUSH(&items, item);
    if (type == JSON_OBJECT && items.count > 1)
        qsort(items.items, items.count, sizeof *items.items, compare_keys);
    VECTOR_EACH (item, &items) {
        const char *key = type == JSON_OBJECT ? json_key(*item) : "";
        buffer_append_byte(out, ',');
        buffer_append(out, key, strlen(key) + 1);
        write_canonical(out, *item);
    }
    free(items.items);
    buffer_append_byte(out, '\0');
}

Digest json_digest(const Json *json)
{
    SCOPED(Buffer) canonical = {0};
    write_canonical(&canonical, json);
    return digest_of(canonical.data, canonical.length);
}
