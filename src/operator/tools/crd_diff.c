/* `keelson crds diff`. */
#include "keelson/base/built_in.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/files.h"
#include "plan/planner.h"
#include "revision/extract.h"

static Json *find_nothing(const Json *query, void *argument, Error *err)
{
    (void)query;
    (void)argument;
    (void)err;
    return json_object();
}

static Json *recall_nothing(const Json *question, void *argument, Error *err)
{
    (void)question;
    (void)argument;
    (void)err;
    return json_build("{'objects': [], 'origins': {}}");
}

Json *crds_of_chart(const Buffer *archive, const Buffer *values, size_t values_count, Error *err)
{
    SCOPED(TextList) apis = {0};
    AUTO(Kube) kube = kube_open_files(DEFAULT_KUBE_VERSION, &apis, err);
    if (!kube)
        return NULL;
    discovery_list_apis(kube, &apis);
    RenderRequest request = {.archive = archive,
                             .values = values,
                             .values_count = values_count,
                             .name = "release-name",
                             .namespace = "default",
                             .revision = 1,
                             .kube_version = DEFAULT_KUBE_VERSION,
                             .apis = &apis,
                             .makes_cheap_keys = true,
                             .lookup = find_nothing,
                             .recall = recall_nothing};
    SCOPED(Rendering) rendering = {0};
    SCOPED(CrdBundle) bundle = {0};
    if (!renderer_render(&request, &rendering, err))
        return NULL;
    VECTOR_EACH (document, &rendering.documents)
        crds_extract(document, &bundle);
    if (!crd_bundle_validate(&bundle, err))
        return NULL;
    Json *crds = json_array();
    VECTOR_EACH (entry, &bundle)
        json_append(crds, TAKE(entry->crd));
    return crds;
}

static const Json *find_crd(const Json *crds, const char *name)
{
    JSON_EACH (crd, crds)
        if (text_equal(crd_name(crd), name))
            return crd;
    return NULL;
}

/* The old one is taken to have objects in the version that it stores. */
static Json *compare_one(const Json *old, const Json *new)
{
    bool is_same =
        old && text_equal(crd_definition_digest(old).text, crd_definition_digest(new).text);
    Json *item = json_build("{'name': %s, 'action': %s}", crd_name(new),
                            !old      ? "Created"
                            : is_same ? "Unchanged"
                                      : "Updated");
    AUTO(Json) live = is_same ? NULL : json_copy(old);
    if (live)
        json_set(live, "status", json_build("{'storedVersions': [%s]}", crd_storage_version(old)));
    AUTO(CrdChange) change = live ? crd_change_make(live, new) : NULL;
    plan_describe_crd_change(item, change);
    return item;
}

Json *crds_compare(const Json *before, const Json *after)
{
    Json *items = json_array();
    JSON_EACH (crd, after)
        json_append(items, compare_one(find_crd(before, crd_name(crd)), crd));
    JSON_EACH (crd, before)
        if (!find_crd(after, crd_name(crd)))
            json_append(items, json_build("{'name': %s, 'action': 'Dropped', 'changes': []}",
                                          crd_name(crd)));
    return items;
}
