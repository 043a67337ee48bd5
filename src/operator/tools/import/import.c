#include "converters.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/list.h"
#include "keelson/release/manifest.h"

typedef struct {
    ImportTools tool;
    const char *api_version; /* any version of the group will do */
    const char *kind;
    void (*convert)(Conversion *c, const Json *object);
} Converter;

static const Converter converters[] = {
    {IMPORT_FLUX, FLUX_RELEASE_API, "HelmRelease", flux_convert},
    {IMPORT_K3S, K3S_API, "HelmChart", k3s_convert},
};

static bool is_wanted(const ImportRequest *request, const Converter *converter, const Json *object)
{
    AUTO(char) group = api_group_of(converter->api_version);
    const char *namespace = json_text(object, "metadata", "namespace");
    return object_is(object, group, converter->kind) &&
           (!request->name || json_text_is(object, request->name, "metadata", "name")) &&
           (!request->namespace || !*namespace || text_equal(namespace, request->namespace));
}

static bool convert_object(const ImportRequest *request, const Converter *converter,
                           const Json *object, Json *results, Error *err)
{
    const char *name = json_text(object, "metadata", "name");
    const char *namespace = json_text(object, "metadata", "namespace");
    if (!*name || json_type(json_at(object, "spec")) != JSON_OBJECT)
        return error_set_kind(err, ERROR_INVALID, "a %s lacks metadata.name or spec",
                              converter->kind);
    SCOPED(Conversion) c = conversion_begin(
        request, *namespace || !request->namespace ? namespace : request->namespace, name);
    converter->convert(&c, object);
    AUTO(char) title = object_title(object);
    Json *result = conversion_finish(&c, title, object, err);
    if (result)
        json_append(results, result);
    return result != NULL;
}

/* A tool that is not installed has no objects. */
static Json *list_objects(const ImportRequest *request, const Converter *converter, Error *err)
{
    SCOPED(KubeResource) resource = {0};
    if (!discovery_find_any_version(request->kube, converter->api_version, converter->kind,
                                    &resource, NULL))
        return json_array();
    AUTO(char) path = kube_path(resource.api_version, resource.plural, request->namespace, NULL);
    return kube_list_all(request->kube, path, 0, err);
}

static bool convert_all(const ImportRequest *request, const Converter *converter, Json *results,
                        Error *err)
{
    AUTO(Json) listed = request->given ? NULL : list_objects(request, converter, err);
    if (!request->given && !listed)
        return false;
    JSON_EACH (object, request->given ? request->given : listed)
        if (is_wanted(request, converter, object) &&
            !convert_object(request, converter, object, results, err))
            return false;
    return true;
}

Json *import_releases(const ImportRequest *request, Error *err)
{
    AUTO(Json) results = json_array();
    if (request->tools & IMPORT_HELM)
        return helm_import(request, results, err) ? TAKE(results) : NULL;
    if (!request->given && !discovery_refresh(request->kube, err))
        return NULL;
    for (size_t i = 0; i < LENGTH(converters); i++)
        if (request->tools & converters[i].tool &&
            !convert_all(request, &converters[i], results, err))
            return NULL;
    return TAKE(results);
}
