/* A HelmRelease waits only for HelmReleases, and a ChartRelease only for ChartReleases. So a
 * dependsOn breaks when one of its two ends moves without the other. */
#include "acceptance.h"
#include "api/spec.h"
#include "converters.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/list.h"
#include "keelson/object/ref.h"

typedef struct {
    const char *namespace; /* "" if a file leaves it to kustomize */
    const char *name;
} Name;

static const char unseen_remark[] =
    "Only these files were searched for dependsOn. A HelmRelease elsewhere that depends on one of "
    "these stops being reconciled when that one is deleted. Move it too, or remove the entry first";

static Name name_of(const Json *object)
{
    return (Name){.namespace = json_text(object, "metadata", "namespace"),
                  .name = json_text(object, "metadata", "name")};
}

static Name name_in(const Json *dependency, const Json *holder)
{
    const char *namespace = json_text(dependency, "namespace");
    return (Name){.namespace = *namespace ? namespace : name_of(holder).namespace,
                  .name = json_text(dependency, "name")};
}

static bool is_open(const char *namespace)
{
    return !*namespace || holds_variable(namespace);
}

/* Whether the ChartRelease may be the one for a HelmRelease of this name. */
static bool stands_for(const Json *release, Name wanted)
{
    Name own = name_of(release);
    AUTO(char) name = acceptance_name(wanted.name);
    return text_equal(own.name, name) && (is_open(own.namespace) || is_open(wanted.namespace) ||
                                          text_equal(own.namespace, wanted.namespace));
}

static bool has_moved(const Json *releases, Name wanted)
{
    JSON_EACH (release, releases)
        if (stands_for(release, wanted))
            return true;
    return false;
}

static Json *list_in(Kube *kube, const char *namespace, const char *api_version, const char *kind,
                     KubeFlags flags, Error *err)
{
    SCOPED(KubeResource) resource = {0};
    if (!discovery_find_any_version(kube, api_version, kind, &resource, NULL))
        return json_array();
    AUTO(char) path = kube_path(resource.api_version, resource.plural, namespace, NULL);
    return kube_list_all(kube, path, flags, err);
}

/* Those of every namespace. If they cannot be had, sets `err` and gives what can. */
static Json *find_all(const ImportRequest *request, const char *api_version, const char *kind,
                      KubeFlags flags, Error *err)
{
    AUTO(char) group = api_group_of(api_version);
    Json *found =
        request->files ? NULL : list_in(request->kube, NULL, api_version, kind, flags, err);
    if (!found && !request->files && request->namespace)
        found = list_in(request->kube, request->namespace, api_version, kind, flags, NULL);
    found = found ? found : json_array();
    JSON_EACH (file, request->files)
        JSON_EACH (object, json_at(file, "objects"))
            if (object_is(object, group, kind))
                json_append(found, json_copy(object));
    return found;
}

static void note_needs(Json *result, const Json *releases)
{
    const Json *release = conversion_release_of(result);
    size_t index = 0;
    JSON_EACH (dependency, json_at(release, "spec", "dependsOn")) {
        Name needed = name_in(dependency, release);
        if (!has_moved(releases, needed))
            conversion_add_note(result,
                                "spec.dependsOn[%zu] of this release names %s%s%s, which is not "
                                "imported with it, and no ChartRelease of that name was found. "
                                "A HelmRelease does not count, so this release would wait for "
                                "ever. Move that one first, or remove the entry until it "
                                "has moved",
                                index, needed.namespace, *needed.namespace ? "/" : "", needed.name);
        index++;
    }
}

static bool depends_on(const Json *helm_release, const Json *release)
{
    JSON_EACH (dependency, json_at(helm_release, "spec", "dependsOn"))
        if (stands_for(release, name_in(dependency, helm_release)))
            return true;
    return false;
}

static void note_dependent(const Json *staying, Json *results)
{
    AUTO(char) title = object_title(staying);
    JSON_EACH (result, results)
        if (depends_on(staying, conversion_release_of(result)))
            conversion_add_note(
                result,
                "%s depends on this release, and is not imported with it. A "
                "ChartRelease does not count for Flux, which stops reconciling that "
                "one when this HelmRelease is deleted. Move both, or first remove "
                "the entry from its spec.dependsOn",
                title);
}

void flux_note_dependencies(const ImportRequest *request, Json *report)
{
    Json *results = json_at(report, "releases");
    if (!json_first(results))
        return;
    AUTO(Json) releases = find_all(request, RELEASE_API_VERSION, RELEASE_KIND, KUBE_METADATA, NULL);
    JSON_EACH (result, results)
        json_append(releases, json_build("{'metadata': %j}",
                                         json_at(conversion_release_of(result), "metadata")));
    JSON_EACH (result, results)
        note_needs(result, releases);

    SCOPED(Error) failure = {0};
    AUTO(Json) helm_releases = find_all(request, FLUX_RELEASE_API, "HelmRelease", 0, &failure);
    JSON_EACH (helm_release, helm_releases)
        if (!has_moved(releases, name_of(helm_release)))
            note_dependent(helm_release, results);
    if (request->files)
        json_append(json_at(report, "remarks"), json_string(unseen_remark));
    if (failure.message)
        conversion_add_note(report,
                            "the HelmReleases of other namespaces could not be listed (%s). One "
                            "that depends on an imported release has to move too, or lose that "
                            "entry of spec.dependsOn",
                            failure.message);
}
