#include "keelson/operator/import.h"

#include "acceptance.h"
#include "api/spec.h"
#include "converters.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/list.h"
#include "keelson/object/ref.h"

typedef struct {
    ImportTools tool;
    const char *api_version; /* any version of the group will do */
    const char *kind;
    void (*convert)(Conversion *c, const Json *object);
    const char *(*missing_part)(const Json *object);                 /* may be NULL */
    void (*note_others)(const ImportRequest *request, Json *report); /* may be NULL */
} Converter;

typedef struct {
    const ImportRequest *request;
    Json *report;
    ReleaseSchema *schema;
} Run;

static const Converter converters[] = {
    {IMPORT_FLUX, FLUX_RELEASE_API, "HelmRelease", flux_convert, flux_missing_part,
     flux_note_dependencies},
    {IMPORT_K3S, K3S_API, "HelmChart", k3s_convert, NULL, NULL},
};

const char *const import_kinds[] = {"HelmRelease", "HelmRepository",  "OCIRepository",
                                    "HelmChart",   "HelmChartConfig", "Kustomization",
                                    "Component",   RELEASE_KIND,      NULL};

static const char takeover_remark[] =
    "A takeover is an upgrade, so the chart's upgrade hooks run. Pods restart if their template "
    "has the revision, the time, a random text or the checksum of a generated Secret; `keelson "
    "plan` shows what would change. Notes name the settings that differ. For the defaults that "
    "differ, see the manual's page on moving to Keelson";

static bool is_wanted(const ImportRequest *request, const Converter *converter, const Json *object)
{
    AUTO(char) group = api_group_of(converter->api_version);
    const char *namespace = json_text(object, "metadata", "namespace");
    return object_is(object, group, converter->kind) &&
           (!request->name || json_text_is(object, request->name, "metadata", "name")) &&
           (!request->namespace || !*namespace || text_equal(namespace, request->namespace));
}

static Json *convert_object(const ImportRequest *request, const Converter *converter,
                            const Json *file, const Json *object, Json *remarks, Error *err)
{
    const char *name = json_text(object, "metadata", "name");
    const char *namespace = json_text(object, "metadata", "namespace");
    if (!*name || json_type(json_at(object, "spec")) != JSON_OBJECT) {
        error_set_kind(err, ERROR_INVALID, "a %s lacks metadata.name or spec", converter->kind);
        return NULL;
    }
    SCOPED(Conversion) c = conversion_begin(
        request, *namespace || !request->namespace ? namespace : request->namespace, name);
    c.file = file;
    c.remarks = remarks;
    converter->convert(&c, object);
    AUTO(char) title = object_title(object);
    AUTO(char) from = json_is_true(file, "inFolder")
                          ? text_format("%s in %s", title, json_text(file, "path"))
                          : text_copy(title);
    return conversion_finish(&c, from, object, err);
}

static bool skip(const Json *file, const Json *object, const char *cause, Json *report)
{
    AUTO(char) title = object_title(object);
    AUTO(char) note =
        text_format("%s%sskipped %s: %s", json_text(file, "path"), file ? ": " : "", title, cause);
    json_append(json_at(report, "notes"), json_string(note));
    return true;
}

/* One faulty resource does not stop the import of a folder. */
static bool import_object(const Run *run, const Converter *converter, const Json *file,
                          const Json *object, Error *err)
{
    const ImportRequest *request = run->request;
    Json *report = run->report;
    if (!is_wanted(request, converter, object))
        return true;
    const char *missing = converter->missing_part ? converter->missing_part(object) : NULL;
    if (missing || files_is_patch(file)) {
        AUTO(char) cause =
            text_format("%s, so it is an overlay for another. Write it for that one's ChartRelease",
                        missing ? missing : "a kustomization lists its file as a patch");
        return skip(file, object, cause, report);
    }
    SCOPED(Error) failure = {0};
    AUTO(Json) release =
        convert_object(request, converter, file, object, json_at(report, "remarks"), &failure);
    if (!release)
        return json_is_true(file, "inFolder") ? skip(file, object, failure.message, report)
                                              : error_move(err, &failure);
    AUTO(char) refusal = NULL;
    if (request->is_move && !acceptance_fit(run->schema, release, &refusal, err))
        return false;
    if (refusal) {
        AUTO(char) cause = text_format("the API server would refuse its ChartRelease: %s. Change "
                                       "that in the %s, and import it again",
                                       refusal, converter->kind);
        return skip(file, object, cause, report);
    }
    AUTO(char) key = object_key(object);
    json_set_text(release, "key", key);
    json_set_text(release, "file", json_text(file, "path"));
    json_append(json_at(report, "releases"), TAKE(release));
    return true;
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

static bool import_all(const Run *run, const Converter *converter, Error *err)
{
    const ImportRequest *request = run->request;
    JSON_EACH (file, request->files)
        JSON_EACH (object, json_at(file, "objects"))
            if (!import_object(run, converter, file, object, err))
                return false;
    if (request->files)
        return true;
    AUTO(Json) listed = list_objects(request, converter, err);
    JSON_EACH (object, listed)
        if (!import_object(run, converter, NULL, object, err))
            return false;
    return listed != NULL;
}

Json *import_releases(const ImportRequest *request, Error *err)
{
    AUTO(Json) report =
        json_build("{'releases': [], 'notes': [], 'remarks': [%s]}", takeover_remark);
    if (request->tools & IMPORT_HELM)
        return helm_import(request, json_at(report, "releases"), err) ? TAKE(report) : NULL;
    if (!request->files && !discovery_refresh(request->kube, err))
        return NULL;
    files_mark_patches(request->files);
    SCOPED(ReleaseSchema) schema = {0};
    Run run = {.request = request, .report = report, .schema = &schema};
    for (size_t i = 0; i < LENGTH(converters); i++) {
        if (!(request->tools & converters[i].tool))
            continue;
        if (!import_all(&run, &converters[i], err))
            return NULL;
        if (request->is_move && converters[i].note_others)
            converters[i].note_others(request, report);
    }
    files_note_surroundings(request, json_at(report, "notes"));
    return TAKE(report);
}
