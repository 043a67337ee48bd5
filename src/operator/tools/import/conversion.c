#include "conversion.h"

#include <stdarg.h>
#include <string.h>

#include "api/spec.h"
#include "keelson/base/semver.h"
#include "keelson/json/yaml_write.h"
#include "keelson/kube/discovery.h"

/* Labels and annotations with these in their keys are the bookkeeping of other tools. */
static const char *const foreign_key_parts[] = {"toolkit.fluxcd.io/name",
                                                "toolkit.fluxcd.io/checksum",
                                                "reconcile.fluxcd.io/requestedAt",
                                                "reconcile.fluxcd.io/forceAt",
                                                "reconcile.fluxcd.io/resetAt",
                                                "resourceset.fluxcd.controlplane.io/",
                                                "cattle.io/",
                                                "kubectl.kubernetes.io/",
                                                "meta.helm.sh/",
                                                "app.kubernetes.io/managed-by"};

Conversion conversion_begin(const ImportRequest *request, const char *namespace, const char *name)
{
    return (Conversion){.request = request,
                        .name = name,
                        .namespace = namespace,
                        .spec = json_build("{'chart': {}}"),
                        .objects = json_array(),
                        .notes = json_array(),
                        .kept = json_array()};
}

void conversion_clear(Conversion *c)
{
    json_free(c->spec);
    json_free(c->objects);
    json_free(c->notes);
    json_free(c->kept);
    error_clear(&c->failure);
}

static Json *new_object(const Conversion *c, const char *api_version, const char *kind,
                        const char *name)
{
    Json *object = json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s}}",
                              api_version, kind, name);
    json_set_text(json_at(object, "metadata"), "namespace", *c->namespace ? c->namespace : NULL);
    return object;
}

static bool is_foreign(const char *key)
{
    for (size_t i = 0; i < LENGTH(foreign_key_parts); i++)
        if (key && strstr(key, foreign_key_parts[i]))
            return true;
    return !key;
}

static void copy_metadata(Json *release, const Json *original, const char *section)
{
    JSON_EACH (entry, json_at(original, "metadata", section))
        if (!is_foreign(json_key(entry)))
            json_set(json_ensure(release, "metadata", section), json_key(entry), json_copy(entry));
}

Json *conversion_finish(Conversion *c, const char *title, const Json *original, Error *err)
{
    if (c->failure.message) {
        error_move(err, &c->failure);
        return NULL;
    }
    Json *release = new_object(c, RELEASE_API_VERSION, RELEASE_KIND, c->name);
    copy_metadata(release, original, "labels");
    copy_metadata(release, original, "annotations");
    json_set(release, "spec", TAKE(c->spec));
    json_append(c->objects, release);
    Json *result = json_build("{'from': %s}", title);
    json_set(result, "notes", TAKE(c->notes));
    json_set(result, "objects", TAKE(c->objects));
    return result;
}

Json *conversion_release_of(const Json *result)
{
    return json_find(json_at(result, "objects"), "kind", RELEASE_KIND);
}

Json *conversion_keep(Conversion *c, Json *json)
{
    if (json)
        json_append(c->kept, json);
    return json;
}

__attribute__((format(printf, 2, 0))) static void append_note(Json *notes, const char *format,
                                                              va_list arguments)
{
    SCOPED(Buffer) note = {0};
    buffer_vprintf(&note, format, arguments);
    json_append(notes, json_string(buffer_text(&note)));
}

void conversion_note(Conversion *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_note(c->notes, format, arguments);
    va_end(arguments);
}

void conversion_add_note(Json *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_note(json_at(result, "notes"), format, arguments);
    va_end(arguments);
}

Error *conversion_first_failure(Conversion *c)
{
    return c->failure.message ? NULL : &c->failure;
}

void conversion_remark(Conversion *c, const char *remark)
{
    if (!json_has_text(c->remarks, remark))
        json_append(c->remarks, json_string(remark));
}

Found conversion_find(Conversion *c, const Json *from, const char *api_version, const char *kind,
                      const char *namespace, const char *name)
{
    AUTO(char) group = api_group_of(api_version);
    if (c->request->files)
        return files_find_nearest(
            c->request->files, from,
            &(Wanted){.group = group, .kind = kind, .namespace = namespace, .name = name});
    SCOPED(KubeResource) resource = {0};
    SCOPED(Error) failure = {0};
    if (!*name || c->failure.message)
        return (Found){0};
    if (!discovery_find_any_version(c->request->kube, api_version, kind, &resource, &failure)) {
        if (error_may_pass(&failure))
            error_move(&c->failure, &failure);
        return (Found){0};
    }
    AUTO(char) path = kube_path(resource.api_version, resource.plural, namespace, name);
    Json *object = NULL;
    kube_find(c->request->kube, path, 0, &object, &c->failure);
    return (Found){.object = conversion_keep(c, object)};
}

Json *conversion_add_configmap(Conversion *c, const char *suffix)
{
    AUTO(char) name = text_format("%s-%s", c->name, suffix);
    Json *configmap = new_object(c, "v1", "ConfigMap", name);
    json_append(c->objects, configmap);
    return configmap;
}

void conversion_await_chart(Conversion *c, const char *cause)
{
    AUTO(char) name = text_format("%s-chart", c->name);
    json_set(c->spec, "chart", json_build("{'configMap': {'name': %s}}", name));
    conversion_note(c,
                    "%s. Set spec.chart.repository, or make the chart's ConfigMap with `keelson "
                    "pack CHART --name %s`",
                    cause, name);
}

Json *conversion_set_repository(Conversion *c, const char *url, const char *chart)
{
    /* Where Keelson has a name, others take a path below the registry's URL. */
    const char *slash = text_starts_with(url, "oci://") ? strrchr(chart, '/') : NULL;
    AUTO(char) folder = slash ? text_format("%s%s%.*s", url, text_ends_with(url, "/") ? "" : "/",
                                            (int)(slash - chart), chart)
                              : text_copy(url);
    const char *host = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
    if (host == url || host[strcspn(host, "/@")] == '@' || strpbrk(url, "?#")) {
        conversion_await_chart(c, "the repository's URL is not carried over: Keelson takes a "
                                  "scheme, a host and a path, and the login from a Secret");
        return conversion_keep(c, json_object());
    }
    json_set(
        c->spec, "chart",
        json_build("{'repository': {'url': %s, 'name': %s}}", folder, slash ? slash + 1 : chart));
    return json_at(c->spec, "chart", "repository");
}

Json *conversion_set_artifact(Conversion *c, const char *url)
{
    const char *slash = strrchr(url, '/');
    AUTO(char) folder = text_format("%.*s", slash ? (int)(slash - url) : 0, url);
    return conversion_set_repository(c, folder, slash ? slash + 1 : url);
}

bool conversion_is_pinned(const Json *repository)
{
    const char *version = json_text(repository, "version");
    const char *dot = strchr(version, '.');
    return json_at(repository, "digest") ||
           (dot && strchr(dot + 1, '.') && semver_parse(&(Semver){0}, version, NULL));
}

char *conversion_take_key(const char **path)
{
    Buffer key = {0};
    const char *at = *path;
    for (; *at && *at != '.'; at++) {
        at += *at == '\\' && at[1];
        buffer_append_byte(&key, *at);
    }
    *path = at;
    return buffer_take(&key);
}

static bool holds_null(const Json *json)
{
    JSON_EACH (item, json)
        if (holds_null(item))
            return true;
    return json_type(json) == JSON_NULL;
}

Json *conversion_yaml(Conversion *c, const Json *json)
{
    SCOPED(Buffer) text = {0};
    json_write_yaml(&text, json, conversion_first_failure(c));
    return json_string(buffer_text(&text));
}

void conversion_set_values(Conversion *c, const Json *values)
{
    if (!json_count(values) && !field_is_variable(values))
        return;
    if (holds_null(values))
        json_set(c->spec, "valuesYAML", conversion_yaml(c, values));
    else
        json_set(c->spec, "values", json_copy(values));
}
