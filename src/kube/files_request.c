/* How a cluster of files answers a request. */
#include "address.h"
#include "built_in.h"
#include "files_state.h"
#include "keelson/json/selector.h"
#include "keelson/kube/failure.h"
#include "keelson/object/estimate.h"
#include "keelson/object/immutable.h"
#include "keelson/object/ref.h"
#include "keelson/object/stored_form.h"

typedef struct {
    Kube *kube;
    const KubeRequest *request;
    KubeAddress address;
    KubeResource resource;
    Shelf *shelf;
} Exchange;

static void exchange_clear(Exchange *exchange)
{
    kube_address_clear(&exchange->address);
    kube_resource_clear(&exchange->resource);
}
DEFINE_SCOPED(Exchange, exchange_clear)

static bool wants_metadata(const KubeRequest *request)
{
    return request->accept && strstr(request->accept, "PartialObjectMetadata");
}

static Json *show(const Exchange *exchange, const Json *object)
{
    if (wants_metadata(exchange->request))
        return json_build("{'metadata': %j}", json_at(object, "metadata"));
    Json *shown = json_copy(object);
    json_set_text(shown, "apiVersion", exchange->resource.api_version);
    return shown;
}

static Json *list(const Exchange *exchange, Error *err)
{
    const char *query = strstr(exchange->request->path, "labelSelector=");
    const char *value = query ? strchr(query, '=') + 1 : NULL;
    AUTO(char) wanted = value ? http_unescape(value, strcspn(value, "&")) : NULL;
    SCOPED(Selector) selector = {0};
    if (wanted && !selector_parse(&selector, wanted, err))
        return NULL;
    const char *namespace = exchange->address.namespace;
    bool needs_version = exchange->shelf->has_webhook && !wants_metadata(exchange->request);
    Json *page = json_build("{'metadata': {}, 'items': []}");
    for (const Stored *stored = exchange->shelf->objects; stored; stored = stored->hh.next) {
        const Json *metadata = json_at(stored->object, "metadata");
        if ((!*namespace || json_text_is(metadata, namespace, "namespace")) &&
            selector_matches(&selector, json_at(metadata, "labels")) &&
            (!needs_version ||
             json_text_is(stored->object, exchange->resource.api_version, "apiVersion")))
            json_append(json_at(page, "items"), show(exchange, stored->object));
    }
    return page;
}

static Json *get(const Exchange *exchange, Error *err)
{
    const KubeAddress *address = &exchange->address;
    const Json *object = shelf_find(exchange->shelf, address->namespace, address->name);
    if (!object)
        error_set_kind(err, ERROR_NOT_FOUND, "%s \"%s\" not found", address->resource,
                       address->name);
    return object ? show(exchange, object) : NULL;
}

static void warn_of_deprecation(const Exchange *exchange)
{
    const KubeResource *resource = &exchange->resource;
    SCOPED(KubeResource) unused = {0};
    const BuiltInApi *api =
        strstr(resource->api_version, "beta")
            ? built_in_find(resource->api_version, resource->kind, NULL, &unused)
            : NULL;
    if (api && exchange->request->remarks &&
        api->deprecated <= exchange->kube->connection->files->minor)
        VECTOR_PUSH(&exchange->request->remarks->warnings,
                    text_format("%s %s is deprecated since Kubernetes 1.%d, and is gone in 1.%d",
                                resource->api_version, resource->kind, api->deprecated,
                                api->removed));
}

/* A release's object has no other writer, so an apply leaves exactly its body. */
static Json *try_apply(const Exchange *exchange, const Json *body, const Json *live, Error *err)
{
    static const char *const servers[] = {"uid", "resourceVersion", "managedFields"};
    AUTO(char) group = api_group_of(exchange->resource.api_version);
    AUTO(Json) result = json_copy(body);
    stored_form_prune(result, !built_in_has_group(group));
    if (!json_find(json_at(live, "metadata", "managedFields"), "manager", "helm")) {
        AUTO(Json) shown = show(exchange, live);
        Json *merged = estimate_overlay(result, shown);
        json_free(result);
        result = merged ? merged : TAKE(shown);
    }
    for (size_t i = 0; i < LENGTH(servers); i++)
        json_set(json_at(result, "metadata"), servers[i],
                 json_copy(json_at(live, "metadata", servers[i])));
    AUTO(char) fields = immutable_list_changed(live, result);
    if (!*fields)
        return TAKE(result);
    kube_fail(err, (KubeFailure){ERROR_INVALID, CAUSE_IMMUTABLE},
              "%s cannot be changed in place (it is immutable)", fields);
    return NULL;
}

static Json *answer_write(const Exchange *exchange, Error *err)
{
    const KubeRequest *request = exchange->request;
    if (text_equal(request->method, "DELETE"))
        return json_object();
    if (!strstr(request->path, "dryRun=All")) {
        Json *body = json_copy(request->object);
        if (exchange->resource.namespaced)
            json_set_text(json_ensure(body, "metadata"), "namespace", exchange->address.namespace);
        return show(exchange, files_store(exchange->kube, &exchange->resource, body, "keelson"));
    }
    warn_of_deprecation(exchange);
    const Json *live =
        shelf_find(exchange->shelf, exchange->address.namespace, exchange->address.name);
    return live && text_equal(request->method, "PATCH")
               ? try_apply(exchange, request->object, live, err)
               : show(exchange, request->object);
}

Json *files_answer(Kube *kube, const KubeRequest *request, Error *err)
{
    SCOPED(Exchange) exchange = {
        .kube = kube, .request = request, .address = kube_address_read(request->path)};
    if (text_equal(exchange.address.plural, "selfsubjectaccessreviews"))
        return json_build("{'status': {'allowed': true}}");
    if (!files_locate(kube, request->path, &exchange.resource, err))
        return NULL;
    exchange.shelf = files_shelf(kube->connection->files, &exchange.resource);
    if (!text_equal(request->method, "GET"))
        return answer_write(&exchange, err);
    return (*exchange.address.name ? get : list)(&exchange, err);
}
