#include "secret_values.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    SHORTEST_SECRET_KEY = 8
};

/* A salted hash or a cipher leaves nothing to search for. */
static bool is_named_as_secret(const char *key)
{
    static const char *const endings[] = {"password", "passwd", "passphrase", "token"};
    size_t length = strlen(key);
    for (size_t i = 0; i < LENGTH(endings); i++)
        if (length >= strlen(endings[i]) &&
            strcasecmp(key + length - strlen(endings[i]), endings[i]) == 0)
            return true;
    return false;
}

/* Most keys are the chart's own words, which a configuration file in a Secret repeats. */
static bool key_is_secret(const char *key, const SecretContents *texts)
{
    return strlen(key) >= SHORTEST_SECRET_KEY && strpbrk(key, "0123456789") &&
           secret_contents_hold(texts, key);
}

/* As a template prints a number from a million up. */
static char *with_exponent(const Json *number)
{
    for (int digits = 0;; digits++) {
        AUTO(char) text = text_format("%.*e", digits, json_as_number(number));
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == json_as_number(number))
            return TAKE(text);
    }
}

static bool is_secret(const Json *value, const SecretContents *texts)
{
    const char *key = text_or_empty(json_key(value));
    if (key_is_secret(key, texts))
        return true;
    JSON_EACH (item, value)
        if (is_secret(item, texts))
            return true;
    if (json_type(value) != JSON_STRING && json_type(value) != JSON_NUMBER)
        return false;
    AUTO(char) text =
        json_type(value) == JSON_STRING ? text_copy(json_as_text(value)) : json_print(value);
    if (*text && texts->entries.count && is_named_as_secret(key))
        return true;
    AUTO(char) number = json_type(value) == JSON_NUMBER ? with_exponent(value) : NULL;
    return secret_contents_hold(texts, text) || (number && secret_contents_hold(texts, number));
}

Json *secret_values_take(Json *values, const SecretContents *texts)
{
    Json *taken = json_object();
    for (Json *value = json_first(values), *next; value; value = next) {
        next = json_next(value);
        AUTO(char) key = text_copy(json_key(value));
        if (json_type(value) != JSON_OBJECT || key_is_secret(key, texts)) {
            if (is_secret(value, texts))
                json_set(taken, key, json_detach(values, key));
            continue;
        }
        AUTO(Json) inner = secret_values_take(value, texts);
        if (!json_first(inner))
            continue;
        json_set(taken, key, TAKE(inner));
        if (!json_first(value))
            json_remove(values, key);
    }
    return taken;
}
