/* Finds the retained objects that no ChartRelease lists any more. */
#include <stdlib.h>

#include "api/spec.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/list.h"
#include "keelson/loop/task.h"
#include "keelson/object/marks.h"
#include "keelson/object/ref.h"
#include "keelson/operator/tools.h"

enum {
    WIDTH = 8
};

typedef struct {
    Kube *kube;
    const LeftoversRequest *request;
    KubeResources kinds;
    TextSet listed; /* the keys of the objects in a ChartRelease's status */
    Json *found;    /* the rows, by a key that sorts them */
    TextList forbidden;
} Search;

static void search_clear(Search *search)
{
    kube_resources_clear(&search->kinds);
    text_set_clear(&search->listed);
    json_free(search->found);
    text_list_clear(&search->forbidden);
}
DEFINE_SCOPED(Search, search_clear)

/* One list. */
typedef struct {
    const KubeResource *kind;
    const char *namespace; /* NULL for all */
    const char *selector;  /* or NULL */
    KubeFlags flags;
    void (*take)(Search *search, const KubeResource *kind, const Json *item);
} Query;

/* The built-in groups that have a dot, as a CRD's must. Not everybody may list the CRDs. */
static const char *const built_in_groups[] = {
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
};

/* Custom resources and claims may have been retained with the annotation alone. */
static bool may_lack_label(const KubeResource *kind)
{
    AUTO(char) group = api_group_of(kind->api_version);
    for (size_t i = 0; i < LENGTH(built_in_groups); i++)
        if (text_equal(group, built_in_groups[i]))
            return false;
    return strchr(group, '.') || text_equal(kind->kind, "PersistentVolumeClaim");
}

/* As kubectl takes it. */
static char *resource_of(const KubeResource *kind)
{
    return strchr(kind->api_version, '/') ? kube_resource_name(kind) : text_copy(kind->plural);
}

/* `row` is an item of status.retained, or one of ours. */
static char *key_of(const Json *row)
{
    AUTO(char) group = api_group_of(json_text(row, "apiVersion"));
    return text_format("%s/%s/%s/%s", json_text(row, "kind"), group, json_text(row, "namespace"),
                       json_text(row, "name"));
}

static void take_release(Search *search, const KubeResource *kind __attribute__((unused)),
                         const Json *release)
{
    JSON_EACH (item, json_at(release, "status", "retained")) {
        AUTO(char) key = key_of(item);
        text_set_add(&search->listed, key);
    }
}

static Json *read_release(const Json *object)
{
    AUTO(char) holder = marks_read_holder(object);
    const char *slash = holder ? strchr(holder, '/') : NULL;
    AUTO(char) namespace =
        text_format("%.*s", slash ? (int)(slash - holder) : 0, slash ? holder : "");
    const char *label = json_text(object, "metadata", "labels", LABEL_RETAINED_FROM);
    return json_build("{'namespace': %s, 'name': %s}", namespace, slash ? slash + 1 : label);
}

static bool is_wanted(const LeftoversRequest *request, const Json *row)
{
    if (request->release && !json_text_is(row, request->release, "release", "name"))
        return false;
    return !request->namespace || json_text_is(row, request->namespace, "namespace") ||
           json_text_is(row, request->namespace, "release", "namespace");
}

static void take_object(Search *search, const KubeResource *kind, const Json *object)
{
    const Json *reason = json_at(object, "metadata", "annotations", ANNOTATION_RETAINED);
    if (!reason)
        return;
    AUTO(char) resource = resource_of(kind);
    AUTO(Json) release = read_release(object);
    AUTO(Json) row = json_build(
        "{'apiVersion': %s, 'kind': %s, 'resource': %s, 'namespace': %s, 'name': %s, "
        "'release': %j, 'reason': %s}",
        kind->api_version, kind->kind, resource, json_text(object, "metadata", "namespace"),
        json_text(object, "metadata", "name"), release, json_as_text(reason));
    AUTO(char) key = key_of(row);
    if (!is_wanted(search->request, row) || text_set_has(&search->listed, key))
        return;
    AUTO(char) order =
        text_format("%s %s %s", json_text(release, "namespace"), json_text(release, "name"), key);
    json_set(search->found, order, TAKE(row));
}

/* A missing right is no failure: it leaves `*allowed` as it was. */
static bool run_query(Search *search, const Query *query, bool *allowed, Error *err)
{
    const KubeResource *kind = query->kind;
    AUTO(char) path = kube_path(kind->api_version, kind->plural, query->namespace, NULL);
    if (query->selector)
        kube_path_add(&path, "labelSelector", query->selector);
    SCOPED(KubeList) list = {.kube = search->kube, .path = path, .flags = query->flags};
    for (Json *item; (item = kube_list_next(&list));)
        query->take(search, kind, item);
    SCOPED(Error) failure = {0};
    if (kube_list_finish(&list, &failure))
        *allowed = true;
    else if (!kube_lacks_right(&failure))
        return error_move(err, &failure);
    return true;
}

/* A release may have objects in other namespaces, so `wide` asks in all of them. `narrow` asks in
 * the request's namespace, if that was refused or asked for less. */
static bool run_queries(Search *search, const Query *wide, const Query *narrow, Error *err)
{
    AUTO(char) resource = resource_of(wide->kind);
    bool allowed = false;
    if (!run_query(search, wide, &allowed, err))
        return error_wrap(err, "listing %s", resource);
    bool adds = !allowed || !text_equal(narrow->selector, wide->selector);
    if (narrow->namespace && adds && !run_query(search, narrow, &allowed, err))
        return error_wrap(err, "listing %s", resource);
    if (!allowed)
        text_list_add_once(&search->forbidden, resource);
    return true;
}

static bool search_kind(size_t index, void *argument, Error *err)
{
    Search *search = argument;
    const KubeResource *kind = &search->kinds.items[index];
    Query narrow = {.kind = kind,
                    .namespace = kind->namespaced ? search->request->namespace : NULL,
                    .selector = may_lack_label(kind) ? NULL : LABEL_RETAINED_FROM,
                    .flags = KUBE_METADATA,
                    .take = take_object};
    Query wide = narrow;
    if (narrow.namespace) {
        wide.namespace = NULL;
        wide.selector = LABEL_RETAINED_FROM;
    }
    return run_queries(search, &wide, &narrow, err);
}

/* What was retained outlives Keelson's own CRD. */
static bool read_statuses(Search *search, Error *err)
{
    SCOPED(KubeResource) kind = {0};
    SCOPED(Error) failure = {0};
    if (!discovery_find(search->kube, RELEASE_API_VERSION, RELEASE_KIND, &kind, &failure))
        return failure.kind == ERROR_NOT_FOUND || error_move(err, &failure);
    Query wide = {.kind = &kind, .take = take_release};
    Query narrow = {.kind = &kind, .namespace = search->request->namespace, .take = take_release};
    return run_queries(search, &wide, &narrow, err);
}

Json *leftovers_list(Kube *kube, const LeftoversRequest *request, TextList *forbidden, Error *err)
{
    SCOPED(Search) search = {.kube = kube, .request = request, .found = json_object()};
    if (!discovery_refresh(kube, err) || !discovery_list_all_stored(kube, &search.kinds, err))
        return NULL;
    if (!read_statuses(&search, err))
        return NULL;
    if (!task_each(search.kinds.count, WIDTH, search_kind, &search, err))
        return NULL;

    SCOPED(TextList) order = {0};
    JSON_EACH (row, search.found)
        text_list_add(&order, json_key(row));
    text_list_sort(&order);
    Json *rows = json_array();
    VECTOR_EACH (key, &order)
        json_append(rows, json_detach(search.found, *key));
    text_list_sort(&search.forbidden);
    *forbidden = TAKE(search.forbidden);
    return rows;
}
