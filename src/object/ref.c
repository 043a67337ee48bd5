#include "keelson/object/ref.h"

char *api_group_of(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return text_format("%.*s", slash ? (int)(slash - api_version) : 0, api_version);
}

ObjectRef object_ref_read(const Json *object)
{
    return (ObjectRef){
        .group = api_group_of(json_text(object, "apiVersion")),
        .kind = text_copy(json_text(object, "kind")),
        .namespace = text_copy(json_text(object, "metadata", "namespace")),
        .name = text_copy(json_text(object, "metadata", "name")),
    };
}

bool object_ref_is(const ObjectRef *ref, const char *group, const char *kind)
{
    return text_equal(ref->kind, kind) && text_equal(ref->group, group);
}

bool object_has_keys(const ObjectRef *ref)
{
    return object_ref_is(ref, "", "Secret") || object_ref_is(ref, "", "ConfigMap");
}

char *object_ref_key(const ObjectRef *ref)
{
    return text_format("%s/%s/%s/%s", ref->group, ref->kind, ref->namespace, ref->name);
}

void object_ref_clear(ObjectRef *ref)
{
    free(ref->group);
    free(ref->kind);
    free(ref->namespace);
    free(ref->name);
    *ref = (ObjectRef){0};
}

char *object_key(const Json *object)
{
    SCOPED(ObjectRef) ref = object_ref_read(object);
    return object_ref_key(&ref);
}

char *object_title(const Json *object)
{
    const char *namespace = json_text(object, "metadata", "namespace");
    return text_format("%s %s%s%s", json_text(object, "kind"), namespace, *namespace ? "/" : "",
                       json_text(object, "metadata", "name"));
}

bool object_is(const Json *object, const char *group, const char *kind)
{
    if (!json_text_is(object, kind, "kind"))
        return false;
    AUTO(char) actual = api_group_of(json_text(object, "apiVersion"));
    return text_equal(actual, group);
}

bool object_is_crd(const Json *object)
{
    return object_is(object, "apiextensions.k8s.io", "CustomResourceDefinition");
}
