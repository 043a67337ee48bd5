#include "keelson/object/first_status.h"

#include <strings.h>

Json *first_status_expected(const Json *version)
{
    const Json *schema = json_at(version, "schema", "openAPIV3Schema", "properties", "status");
    JSON_EACH (column, json_at(version, "additionalPrinterColumns"))
        if (strcasecmp(json_text(column, "name"), "Ready") == 0 &&
            text_starts_with(json_text(column, "jsonPath"), ".status"))
            return schema ? json_copy(schema) : json_object();
    return NULL;
}

/* `inherited` is what the default of a field above has in this place. */
static bool is_written(const Json *value, const Json *schema, const Json *inherited)
{
    const Json *fallback = inherited ? inherited : json_at(schema, "default");
    if (!value || json_type(value) == JSON_NULL)
        return false;
    if (json_type(value) != JSON_OBJECT)
        return !fallback || !json_equal(value, fallback);
    JSON_EACH (member, value) {
        const char *key = json_key(member);
        if (is_written(member, json_at(schema, "properties", key), json_at(fallback, key)))
            return true;
    }
    return false;
}

bool first_status_is_written(const Json *object, const Json *schema)
{
    return is_written(json_at(object, "status"), schema, NULL);
}
