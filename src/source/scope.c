#include "keelson/source/scope.h"

#include <string.h>

#include "keelson/base/base64.h"
#include "keelson/object/encryption.h"

static const Json *find_given(const SourceScope *scope, const char *kind, const char *name)
{
    JSON_EACH (given, scope->given) {
        const char *namespace = json_text(given, "metadata", "namespace");
        if (json_text_is(given, kind, "kind") && json_text_is(given, name, "metadata", "name") &&
            (!*namespace || text_equal(namespace, scope->namespace)))
            return given;
    }
    return NULL;
}

bool source_is_given_encrypted(const SourceScope *scope, const char *kind, const char *name)
{
    return object_is_encrypted(find_given(scope, kind, name));
}

Json *source_read_object(const SourceScope *scope, const char *kind, const char *name, Error *err)
{
    const Json *given = find_given(scope, kind, name);
    if (given && !object_is_encrypted(given))
        return json_copy(given);
    AUTO(char) path = kube_path("v1", text_equal(kind, "Secret") ? "secrets" : "configmaps",
                                scope->namespace, name);
    Json *object = NULL;
    if (kube_find(scope->kube, path, 0, &object, err) && !object)
        error_set_kind(err, ERROR_NOT_FOUND, "%s %s/%s does not exist%s", kind, scope->namespace,
                       name, given ? " in the cluster, and is encrypted in the files" : "");
    if (object && scope->saw)
        scope->saw(object, scope->argument);
    return object;
}

bool source_read_key(const Json *object, const char *key, Buffer *value)
{
    bool is_secret = json_text_is(object, "Secret", "kind");
    const Json *plain = json_at(object, is_secret ? "stringData" : "data", key);
    const Json *encoded = json_at(object, is_secret ? "data" : "binaryData", key);
    if (plain)
        buffer_append_text(value, json_as_text(plain));
    return plain ||
           (encoded && base64_decode(value, json_as_text(encoded), strlen(json_as_text(encoded))));
}
