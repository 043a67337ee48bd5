#include "keelson/kube/files.h"

#include "address.h"
#include "built_in.h"
#include "files_state.h"
#include "keelson/base/semver.h"
#include "keelson/object/body.h"
#include "keelson/object/ref.h"
#include "keelson/object/stored_form.h"
#include "overlay_state.h"

#define HELM "helm"
#define OTHER_MANAGER "kubectl"

static DiscoveryRoot *groups_of(const Kube *kube)
{
    return &kube->connection->roots[1];
}

/* Charts see it, and no object has it until one is stored. */
static void add_named_api(Kube *kube, const char *api)
{
    const char *slash = strrchr(api, '/');
    bool has_kind = slash && slash[1] >= 'A' && slash[1] <= 'Z';
    char *api_version = has_kind ? text_format("%.*s", (int)(slash - api), api) : text_copy(api);
    text_set_add(&kube->connection->files->named_apis, api_version);
    VECTOR_PUSH(&groups_of(kube)->resources,
                (KubeResource){.api_version = api_version,
                               .kind = text_copy(has_kind ? slash + 1 : ""),
                               .is_assumed = true});
}

Kube *kube_open_files(const char *version, const TextList *apis, Error *err)
{
    Semver parsed;
    if (!semver_parse(&parsed, version, err))
        return NULL;
    Kube *kube = kube_new();
    Connection *connection = kube->connection;
    connection->overlay = NEW(Overlay);
    connection->files = NEW(Files);
    connection->files->minor = (int)parsed.minor;
    SCOPED(Buffer) spelt = {0};
    semver_print(&spelt, &parsed);
    connection->server_version = text_format("v%s", spelt.data);

    KubeResources built_in = {0};
    built_in_list(connection->files->minor, &built_in);
    VECTOR_EACH (row, &built_in)
        VECTOR_PUSH(&connection->roots[0].resources, TAKE(*row));
    kube_resources_clear(&built_in);
    VECTOR_EACH (api, apis)
        add_named_api(kube, *api);
    return kube;
}

static void shelf_remove(Shelf *shelf, Stored *stored)
{
    HASH_DEL(shelf->objects, stored);
    free(stored->key);
    json_free(stored->object);
    free(stored);
}

/* Takes the objects off, and hands them over. */
static Json *shelf_empty(Shelf *shelf)
{
    Json *objects = json_array();
    Stored *stored = shelf->objects;
    HASH_CLEAR(hh, shelf->objects);
    while (stored) {
        Stored *next = stored->hh.next;
        json_append(objects, stored->object);
        free(stored->key);
        free(stored);
        stored = next;
    }
    return objects;
}

void files_free(Files *files)
{
    if (!files)
        return;
    Shelf *shelf = files->shelves;
    HASH_CLEAR(hh, files->shelves);
    while (shelf) {
        Shelf *next = shelf->hh.next;
        json_free(shelf_empty(shelf));
        free(shelf->kind);
        free(shelf);
        shelf = next;
    }
    text_set_clear(&files->named_apis);
    text_set_clear(&files->expected);
    free(files);
}

static Shelf *shelf_of(Files *files, const char *group, const char *kind)
{
    AUTO(char) key = text_format("%s/%s", group, kind);
    Shelf *shelf = NULL;
    HASH_FIND_STR(files->shelves, key, shelf);
    if (shelf)
        return shelf;
    shelf = NEW(Shelf);
    shelf->kind = TAKE(key);
    HASH_ADD_KEYPTR(hh, files->shelves, shelf->kind, strlen(shelf->kind), shelf);
    return shelf;
}

Shelf *files_shelf(Files *files, const KubeResource *resource)
{
    AUTO(char) group = api_group_of(resource->api_version);
    return shelf_of(files, group, resource->kind);
}

static Stored *find_stored(const Shelf *shelf, const char *namespace, const char *name)
{
    AUTO(char) key = text_format("%s/%s", namespace, name);
    Stored *stored = NULL;
    HASH_FIND_STR(shelf->objects, key, stored);
    return stored;
}

Json *shelf_find(const Shelf *shelf, const char *namespace, const char *name)
{
    const Stored *stored = find_stored(shelf, namespace, name);
    return stored ? stored->object : NULL;
}

/* Takes `object` over. */
static const Json *shelf_put(Shelf *shelf, Json *object)
{
    const char *namespace = json_text(object, "metadata", "namespace");
    const char *name = json_text(object, "metadata", "name");
    Stored *stored = find_stored(shelf, namespace, name);
    if (!stored) {
        stored = NEW(Stored);
        stored->key = text_format("%s/%s", namespace, name);
        HASH_ADD_KEYPTR(hh, shelf->objects, stored->key, strlen(stored->key), stored);
    }
    json_free(stored->object);
    stored->object = object;
    return object;
}

static bool is_defined(const Kube *kube, const char *group, const char *kind)
{
    AUTO(char) key = text_format("%s/%s", group, kind);
    VECTOR_EACH (row, &groups_of(kube)->resources) {
        AUTO(char) its_group = text_equal(row->kind, kind) ? api_group_of(row->api_version) : NULL;
        if (!row->is_assumed && text_equal(its_group, group))
            return true;
    }
    return text_set_has(&kube->connection->files->expected, key);
}

/* The kind stands in for the plural, which nothing tells. */
bool files_assume(const Kube *kube, const char *api_version, const char *kind,
                  KubeResource *resource)
{
    const Files *files = kube->connection->files;
    AUTO(char) group = api_group_of(api_version);
    bool is_built_in = built_in_has_group(group);
    if (is_built_in && !files->serves_any_version && !text_set_has(&files->named_apis, api_version))
        return false;
    if (is_built_in && built_in_find(api_version, kind, NULL, resource))
        return true;
    if (!*kind || is_defined(kube, group, kind))
        return false;
    *resource = (KubeResource){.api_version = text_copy(api_version),
                               .kind = text_copy(kind),
                               .plural = text_copy(kind),
                               .namespaced = !text_starts_with(kind, "Cluster"),
                               .is_deletable = true,
                               .is_assumed = !is_built_in};
    return true;
}

bool files_locate(const Kube *kube, const char *path, KubeResource *resource, Error *err)
{
    SCOPED(KubeAddress) address = kube_address_read(path);
    AUTO(char) api_version =
        text_format("%s%s%s", address.group, *address.group ? "/" : "", address.version);
    if (*address.plural >= 'A' && *address.plural <= 'Z')
        return discovery_find(kube, api_version, address.plural, resource, err);
    return discovery_find_plural(kube, api_version, address.plural, resource, NULL) ||
           built_in_find(api_version, NULL, address.plural, resource) ||
           error_set_kind(err, ERROR_NOT_FOUND, "%s is not served in %s", address.plural,
                          api_version);
}

static void serve(Kube *kube, const KubeResource *resource)
{
    if (!resource->is_assumed)
        return;
    VECTOR_EACH (row, &groups_of(kube)->resources)
        if (text_equal(row->plural, resource->plural) &&
            text_equal(row->api_version, resource->api_version))
            return;
    VECTOR_PUSH(&groups_of(kube)->resources, kube_resource_copy(resource));
}

/* Its objects may be here already, from when its scope was a guess. */
static void define(Files *files, const Json *crd)
{
    const Json *spec = json_at(crd, "spec");
    Shelf *shelf = shelf_of(files, json_text(spec, "group"), json_text(spec, "names", "kind"));
    shelf->has_webhook = json_text_is(spec, "Webhook", "conversion", "strategy");
    AUTO(Json) objects = json_text_is(spec, "Cluster", "scope") ? shelf_empty(shelf) : NULL;
    for (Json *object; (object = json_shift(objects));) {
        json_remove(json_at(object, "metadata"), "namespace");
        shelf_put(shelf, object);
    }
}

const Json *files_store(Kube *kube, const KubeResource *resource, Json *stored, const char *manager)
{
    Files *files = kube->connection->files;
    Shelf *shelf = files_shelf(files, resource);
    AUTO(char) group = api_group_of(resource->api_version);
    if (!json_text_is(stored, "helm.sh/release.v1", "type"))
        stored_form_prune(stored, !built_in_has_group(group));
    Json *metadata = json_ensure(stored, "metadata");
    const Json *earlier =
        shelf_find(shelf, json_text(metadata, "namespace"), json_text(metadata, "name"));
    AUTO(char) serial = text_format("%d", ++files->uids);
    json_set_text(metadata, "uid", earlier ? json_text(earlier, "metadata", "uid") : serial);
    json_set_text(metadata, "resourceVersion", serial);
    stored_form_settle(stored, manager, !built_in_has_group(group));
    if (object_is_crd(stored))
        define(files, stored);
    serve(kube, resource);
    return shelf_put(shelf, stored);
}

void files_announce(Kube *kube, const char *path, Json *announced)
{
    AUTO(Json) object = announced;
    SCOPED(KubeResource) resource = {0};
    SCOPED(KubeAddress) address = kube_address_read(path);
    if (!files_locate(kube, path, &resource, NULL))
        return;
    Shelf *shelf = files_shelf(kube->connection->files, &resource);
    Stored *stored = find_stored(shelf, address.namespace, address.name);
    if (object)
        files_store(kube, &resource, TAKE(object), HELM);
    else if (stored)
        shelf_remove(shelf, stored);
}

static bool find_kind_of(Kube *kube, const Json *object, KubeResource *resource)
{
    return discovery_find_any_version(kube, json_text(object, "apiVersion"),
                                      json_text(object, "kind"), resource, NULL);
}

static const char *namespace_for(const KubeResource *resource, const Json *object,
                                 const char *usual)
{
    const char *own = json_text(object, "metadata", "namespace");
    return !resource->namespaced ? "" : *own ? own : usual;
}

static bool is_releases(const Json *stored)
{
    return json_find(json_at(stored, "metadata", "managedFields"), "manager", HELM) != NULL;
}

void files_put(Kube *kube, const Json *object, const char *namespace)
{
    SCOPED(KubeResource) resource = {0};
    if (!find_kind_of(kube, object, &resource))
        return;
    const char *own = namespace_for(&resource, object, namespace);
    if (is_releases(shelf_find(files_shelf(kube->connection->files, &resource), own,
                               json_text(object, "metadata", "name"))))
        return;
    AUTO(Json) placed = json_copy(object);
    body_normalise(placed);
    json_set_text(json_ensure(placed, "metadata"), "namespace", *own ? own : NULL);
    files_store(kube, &resource, TAKE(placed), OTHER_MANAGER);
}

void files_remove(Kube *kube, const Json *object, const char *namespace)
{
    SCOPED(KubeResource) resource = {0};
    if (!find_kind_of(kube, object, &resource))
        return;
    Shelf *shelf = files_shelf(kube->connection->files, &resource);
    Stored *stored = find_stored(shelf, namespace_for(&resource, object, namespace),
                                 json_text(object, "metadata", "name"));
    if (stored && !is_releases(stored->object))
        shelf_remove(shelf, stored);
}

void files_serve_kind_of(Kube *kube, const Json *object)
{
    SCOPED(KubeResource) resource = {0};
    if (find_kind_of(kube, object, &resource))
        serve(kube, &resource);
}

void files_serve_any_version(Kube *kube, bool any)
{
    kube->connection->files->serves_any_version = any;
}

void files_expect_crd(Kube *kube, const Json *crd)
{
    Files *files = kube->connection->files;
    AUTO(char) key = text_format("%s/%s", json_text(crd, "spec", "group"),
                                 json_text(crd, "spec", "names", "kind"));
    if (files && !crd)
        text_set_clear(&files->expected);
    if (!files || !crd)
        return;
    text_set_add(&files->expected, key);
    VECTOR_EACH (row, &groups_of(kube)->resources) {
        AUTO(char) group = row->is_assumed ? api_group_of(row->api_version) : NULL;
        if (json_text_is(crd, group, "spec", "group") &&
            json_text_is(crd, row->kind, "spec", "names", "kind"))
            free(TAKE(row->plural));
    }
}
