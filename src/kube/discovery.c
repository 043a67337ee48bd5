#include "keelson/kube/discovery.h"

#include <string.h>

#include "connection.h"
#include "keelson/base/text_set.h"
#include "keelson/kube/failure.h"
#include "keelson/object/ref.h"

#define ACCEPT_DISCOVERY "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"

static const char *const root_paths[] = {"/api", "/apis"};

void kube_resource_clear(KubeResource *resource)
{
    free(resource->api_version);
    free(resource->kind);
    free(resource->plural);
    *resource = (KubeResource){0};
}

void kube_resources_clear(KubeResources *resources)
{
    VECTOR_EACH (resource, resources)
        kube_resource_clear(resource);
    free(TAKE(*resources).items);
}

KubeResource kube_resource_copy(const KubeResource *row)
{
    KubeResource copy = *row;
    copy.api_version = text_copy(row->api_version);
    copy.kind = text_copy(row->kind);
    copy.plural = text_copy(row->plural);
    return copy;
}

char *kube_resource_name(const KubeResource *resource)
{
    AUTO(char) group = api_group_of(resource->api_version);
    return text_format("%s.%s", resource->plural, group);
}

void discovery_root_clear(DiscoveryRoot *root)
{
    VECTOR_EACH (resource, &root->resources)
        kube_resource_clear(resource);
    free(root->resources.items);
    free(root->etag);
    *root = (DiscoveryRoot){0};
}

static void add_version(DiscoveryRoot *root, const char *group, const Json *version)
{
    AUTO(char) api_version =
        text_format("%s%s%s", group, *group ? "/" : "", json_text(version, "version"));
    if (json_text_is(version, "Stale", "freshness"))
        VECTOR_PUSH(&root->resources, (KubeResource){.api_version = text_copy(api_version)});
    JSON_EACH (resource, json_at(version, "resources")) {
        bool namespaced = json_text_is(resource, "Namespaced", "scope");
        const char *kind = json_text(resource, "responseKind", "kind");
        const Json *verbs = json_at(resource, "verbs");
        if (*kind)
            VECTOR_PUSH(&root->resources,
                        (KubeResource){.api_version = text_copy(api_version),
                                       .kind = text_copy(kind),
                                       .plural = text_copy(json_text(resource, "resource")),
                                       .namespaced = namespaced,
                                       .is_deletable = json_has_text(verbs, "list") &&
                                                       json_has_text(verbs, "delete")});
        /* Charts see these kinds in .Capabilities, but no object has them. */
        JSON_EACH (part, json_at(resource, "subresources"))
            if (!json_text_is(part, kind, "responseKind", "kind"))
                VECTOR_PUSH(
                    &root->resources,
                    (KubeResource){.api_version = text_copy(api_version),
                                   .kind = text_copy(json_text(part, "responseKind", "kind")),
                                   .namespaced = namespaced});
    }
}

typedef struct {
    Kube *own;
    DiscoveryAnswer answer;
} Refresh;

static void refresh_clear(Refresh *refresh)
{
    kube_free(refresh->own);
    for (size_t i = 0; i < LENGTH(root_paths); i++) {
        discovery_root_clear(&refresh->answer.roots[i]);
        free(refresh->answer.sent_etags[i]);
    }
    json_free(refresh->answer.services);
}
DEFINE_SCOPED(Refresh, refresh_clear)

static bool fetch_root(size_t index, void *argument, Error *err)
{
    Refresh *refresh = argument;
    const char *etag = refresh->answer.sent_etags[index];
    KubeRequest request = {"GET", root_paths[index], ACCEPT_DISCOVERY, .etag = etag};
    AUTO(HttpTransfer) transfer = request_open(refresh->own, &request, err);
    SCOPED(Buffer) body = {0};
    if (!transfer || !http_read_all(transfer, &body, err))
        return false;
    if (http_status(transfer) == 304)
        return true;
    AUTO(Json) list = json_parse_buffer(&body, NULL);
    if (!json_text_is(list, "APIGroupDiscoveryList", "kind"))
        return error_set(
            err, "the API server lacks aggregated discovery; Kubernetes 1.30 or later is needed");

    DiscoveryRoot *root = &refresh->answer.roots[index];
    root->etag = text_copy(http_header(transfer, "ETag"));
    JSON_EACH (group, json_at(list, "items"))
        JSON_EACH (version, json_at(group, "versions"))
            add_version(root, json_text(group, "metadata", "name"), version);
    return true;
}

/* The roots and the pending APIs change together, with no wait between them. */
bool discovery_accept(Kube *kube, DiscoveryAnswer *answer)
{
    Connection *connection = kube->connection;
    if (answer->number < connection->refresh_accepted)
        return true;
    for (size_t i = 0; i < LENGTH(root_paths); i++)
        if (!answer->roots[i].etag && !text_equal(answer->sent_etags[i], connection->roots[i].etag))
            return false;
    connection->refresh_accepted = answer->number;
    for (size_t i = 0; i < LENGTH(root_paths); i++) {
        if (!answer->roots[i].etag)
            continue;
        discovery_root_clear(&connection->roots[i]);
        connection->roots[i] = TAKE(answer->roots[i]);
    }
    if (answer->services)
        pending_apis_update(kube, answer->services);
    return true;
}

static bool fetch_answer(Refresh *refresh, Error *err)
{
    Connection *connection = refresh->own->connection;
    DiscoveryAnswer *answer = &refresh->answer;
    answer->number = ++connection->refreshes_begun;
    for (size_t i = 0; i < LENGTH(root_paths); i++)
        answer->sent_etags[i] = text_copy(connection->roots[i].etag);
    if (!task_each(LENGTH(root_paths), LENGTH(root_paths), fetch_root, refresh, err))
        return false;
    bool changed = answer->roots[0].etag || answer->roots[1].etag;
    if (!changed && !pending_apis_await_any(&connection->pending_apis))
        return true;
    answer->services = api_services_list(refresh->own, err);
    return answer->services != NULL;
}

static bool refresh_all(Kube *kube, Error *err)
{
    for (;;) {
        SCOPED(Refresh) refresh = {.own = kube_as(kube, NULL, NULL)};
        if (!fetch_answer(&refresh, err))
            return false;
        if (discovery_accept(kube, &refresh.answer))
            return true;
    }
}

bool discovery_refresh(Kube *kube, Error *err)
{
    Milliseconds began = clock_now();
    if (kube->connection->overlay)
        return true; /* the cache holds what has been announced */
    free(TAKE(kube->connection->server_version));
    if (!refresh_all(kube, err))
        return error_wrap(err, "discovering the cluster's APIs");
    if (began > kube->connection->refreshed)
        kube->connection->refreshed = began;
    return true;
}

Milliseconds discovery_refreshed(const Kube *kube)
{
    return kube->connection->refreshed;
}

void discovery_list_apis(const Kube *kube, TextList *apis)
{
    const char *previous = NULL;
    for (size_t i = 0; i < LENGTH(root_paths); i++) {
        VECTOR_EACH (row, &kube->connection->roots[i].resources) {
            if (!text_equal(row->api_version, previous))
                text_list_add(apis, row->api_version);
            if (row->kind)
                VECTOR_PUSH(apis, text_format("%s/%s", row->api_version, row->kind));
            previous = row->api_version;
        }
    }
}

static bool list_stored(const Kube *kube, bool any_scope, KubeResources *resources, Error *err)
{
    SCOPED(TextSet) seen = {0};
    const char *silent = NULL;
    for (size_t i = 0; i < LENGTH(root_paths); i++) {
        VECTOR_EACH (row, &kube->connection->roots[i].resources) {
            bool is_wanted = row->is_deletable && row->plural && (row->namespaced || any_scope);
            AUTO(char) name = is_wanted ? kube_resource_name(row) : NULL;
            if (!row->kind)
                silent = row->api_version;
            if (name && text_set_add(&seen, name))
                VECTOR_PUSH(resources, kube_resource_copy(row));
        }
    }
    return !silent || kube_fail(err, (KubeFailure){ERROR_UNAVAILABLE, CAUSE_API_DOWN},
                                "the API %s does not answer", silent);
}

bool discovery_list_stored(const Kube *kube, KubeResources *resources, Error *err)
{
    return list_stored(kube, false, resources, err);
}

bool discovery_list_all_stored(const Kube *kube, KubeResources *resources, Error *err)
{
    return list_stored(kube, true, resources, err);
}

bool discovery_has_api(const Kube *kube, const char *api)
{
    for (size_t i = 0; i < LENGTH(root_paths); i++) {
        VECTOR_EACH (row, &kube->connection->roots[i].resources) {
            if (!text_starts_with(api, row->api_version))
                continue;
            const char *rest = api + strlen(row->api_version);
            if (!*rest || (*rest == '/' && text_equal(rest + 1, row->kind)))
                return true;
        }
    }
    return false;
}

ApiState discovery_state_of(const Kube *kube, const char *api)
{
    if (discovery_has_api(kube, api))
        return API_SERVED;
    if (strchr(api, '/') && pending_apis_match(&kube->connection->pending_apis, api))
        return API_PENDING;
    for (size_t i = 0; i < LENGTH(root_paths); i++)
        VECTOR_EACH (row, &kube->connection->roots[i].resources)
            if (!row->kind && text_starts_with(api, row->api_version) &&
                api[strlen(row->api_version)] == '/')
                return API_SILENT;
    return API_ABSENT;
}

char *discovery_server_version(Kube *kube, Error *err)
{
    char **known = &kube->connection->server_version;
    if (*known)
        return text_copy(*known);
    AUTO(Kube) own = kube_as(kube, NULL, NULL);
    AUTO(Json) version = kube_get(own, "/version", 0, err);
    if (!version)
        return NULL;
    text_replace(known, json_text(version, "gitVersion"));
    return text_copy(*known);
}

/* Members that are NULL match anything. */
typedef struct {
    const char *api_version;
    const char *group;
    const char *kind;
    const char *plural;
} Query;

static bool in_scope(const KubeResource *row, const Query *query)
{
    if (query->api_version)
        return text_equal(row->api_version, query->api_version);
    if (!query->group || !*query->group)
        return !strchr(row->api_version, '/');
    return text_starts_with(row->api_version, query->group) &&
           row->api_version[strlen(query->group)] == '/';
}

static bool find(const Kube *kube, const Query *query, KubeResource *resource, Error *err)
{
    const char *scope = query->api_version ? query->api_version : query->group;
    const char *silent = pending_apis_match(&kube->connection->pending_apis, scope);
    for (size_t i = 0; i < LENGTH(root_paths); i++) {
        VECTOR_EACH (row, &kube->connection->roots[i].resources) {
            if (!in_scope(row, query))
                continue;
            if (!row->kind)
                silent = row->api_version;
            bool named = query->kind ? text_equal(row->kind, query->kind)
                                     : text_equal(row->plural, query->plural);
            if (named && row->plural) {
                *resource = kube_resource_copy(row);
                return true;
            }
        }
    }
    if (kube->connection->files && query->api_version && query->kind &&
        files_assume(kube, query->api_version, query->kind, resource))
        return true;
    if (silent)
        error_set_kind(err, ERROR_UNAVAILABLE, "the API %s does not answer", silent);
    else
        error_set_kind(err, ERROR_NOT_FOUND, "the cluster does not serve %s in %s",
                       query->kind ? query->kind : query->plural, scope);
    if (err)
        err->cause = silent ? CAUSE_API_DOWN : CAUSE_NOT_SERVED;
    return false;
}

bool discovery_find(const Kube *kube, const char *api_version, const char *kind,
                    KubeResource *resource, Error *err)
{
    return find(kube, &(Query){.api_version = api_version, .kind = kind}, resource, err);
}

bool discovery_find_plural(const Kube *kube, const char *api_version, const char *plural,
                           KubeResource *resource, Error *err)
{
    return find(kube, &(Query){.api_version = api_version, .plural = plural}, resource, err);
}

bool discovery_find_any_version(const Kube *kube, const char *api_version, const char *kind,
                                KubeResource *resource, Error *err)
{
    AUTO(char) group = api_group_of(api_version);
    return discovery_find(kube, api_version, kind, resource, NULL) ||
           find(kube, &(Query){.group = group, .kind = kind}, resource, err);
}

bool discovery_find_crd(const Kube *kube, const char *name, KubeResource *resource, Error *err)
{
    const char *dot = strchrnul(name, '.');
    AUTO(char) plural = text_format("%.*s", (int)(dot - name), name);
    return find(kube, &(Query){.group = *dot ? dot + 1 : dot, .plural = plural}, resource, err);
}
