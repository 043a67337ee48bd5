#include "keelson/object/stored_form.h"

#include <limits.h>

#include "keelson/object/ref.h"

enum {
    /* Only a custom resource is ever merged by its managedFields. */
    BUILT_IN_DEPTH = 2
};

static bool says_nothing(const Json *member, bool is_custom)
{
    static const char *const maps[] = {"annotations", "data", "labels", "nodeSelector",
                                       "resources"};
    JsonType type = json_type(member);
    if (is_custom || json_first(member) || (type != JSON_OBJECT && type != JSON_ARRAY))
        return type == JSON_NULL;
    for (size_t i = 0; i < LENGTH(maps); i++)
        if (text_equal(json_key(member), maps[i]))
            return true;
    return type == JSON_ARRAY;
}

static void prune(Json *json, bool is_custom)
{
    for (Json *item = json_first(json), *next; item; item = next) {
        next = json_next(item);
        prune(item, is_custom);
        if (json_type(json) == JSON_OBJECT && says_nothing(item, is_custom))
            json_remove_item(json, item);
    }
}

void stored_form_prune(Json *object, bool is_custom)
{
    if (!object_is_crd(object))
        prune(object, is_custom);
}

/* A list whose items all have a name is taken to be keyed by it. */
static Json *fields_of(const Json *value, int depth)
{
    Json *fields = json_object();
    JSON_EACH (item, depth > 0 ? value : NULL) {
        const char *name = json_text(item, "name");
        AUTO(Json) keys = json_type(value) == JSON_ARRAY ? json_build("{'name': %s}", name) : NULL;
        AUTO(char) printed = keys ? json_print(keys) : NULL;
        AUTO(char) key = text_format("%s:%s", keys ? "k" : "f", keys ? printed : json_key(item));
        if (keys && (!*name || json_at(fields, key))) {
            json_free(fields);
            return json_object();
        }
        json_set(fields, key, fields_of(item, depth - 1));
    }
    return fields;
}

void stored_form_settle(Json *object, const char *manager, bool is_custom)
{
    Json *metadata = json_at(object, "metadata");
    Json *fields = fields_of(object, is_custom ? INT_MAX : BUILT_IN_DEPTH);
    json_remove(fields, "f:apiVersion");
    json_remove(fields, "f:kind");
    AUTO(Json) owned = json_build("{'labels': %j, 'annotations': %j}", json_at(metadata, "labels"),
                                  json_at(metadata, "annotations"));
    json_set(fields, "f:metadata", fields_of(owned, BUILT_IN_DEPTH));
    json_set(metadata, "managedFields",
             json_build("[{'manager': %s, 'operation': 'Apply', 'apiVersion': %s}]", manager,
                        json_text(object, "apiVersion")));
    json_set(json_first(json_at(metadata, "managedFields")), "fieldsV1", fields);
    if (object_is(object, "", "PersistentVolumeClaim") || object_is(object, "", "PersistentVolume"))
        json_set(object, "status", json_build("{'phase': 'Bound'}"));
}
