#include "listing.h"

#include "keelson/cluster/locate.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/list.h"

static bool list_at(Listing *listing, const Target *target, const KubeResource *kind, Error *err)
{
    AUTO(char) path = kube_path(kind->api_version, kind->plural, listing->namespace, NULL);
    SCOPED(KubeList) list = {.kube = target->kube, .path = path, .flags = KUBE_METADATA};
    for (Json *object; !listing->is_enough && (object = kube_list_next(&list));)
        if (!listing->visit(kind, object, listing->argument, err))
            return false;
    listing->is_forbidden = kube_lacks_right(&list.failure);
    return listing->is_forbidden || kube_list_finish(&list, err);
}

/* Discovery may name a version that has just gone, and one that is not stored needs the conversion
 * webhook. The CRD says which version needs neither; `*api_version` stays NULL if there is none. */
static bool find_readable_version(const Target *target, const KubeResource *kind,
                                  char **api_version, Error *err)
{
    AUTO(char) name = kube_resource_name(kind);
    AUTO(char) path = crd_path(name);
    AUTO(Json) crd = NULL;
    if (!kube_find(target->cluster->kube, path, 0, &crd, err))
        return false;
    if (crd && crd_readable_version(crd))
        *api_version = crd_api_version(crd, crd_readable_version(crd));
    return true;
}

static bool list_again(Listing *listing, const Target *target, Error *failure)
{
    KubeResource kind = *listing->kind;
    AUTO(char) api_version = NULL;
    bool is_unserved = failure->kind == ERROR_NOT_FOUND;
    if (!is_unserved && failure->cause != CAUSE_WEBHOOK_DOWN)
        return false;
    if (!find_readable_version(target, &kind, &api_version, failure))
        return false;
    if (!api_version)
        return is_unserved;
    kind.api_version = api_version;
    return list_at(listing, target, &kind, failure);
}

bool listing_run(Listing *listing, const Target *target, Error *err)
{
    SCOPED(Error) failure = {0};
    if (list_at(listing, target, listing->kind, &failure) || list_again(listing, target, &failure))
        return true;
    error_move(err, &failure);
    return error_wrap(err, "listing %s", listing->kind->plural);
}

static Owner read_owner(const Target *target, const char *namespace, const Json *reference)
{
    const char *api_version = json_text(reference, "apiVersion");
    const char *name = json_text(reference, "kind");
    AUTO(char) group = api_group_of(api_version);
    SCOPED(KubeResource) kind = {0};
    Owner owner = {.uid = text_copy(json_text(reference, "uid")),
                   .kind = text_format("%s/%s", group, name)};
    if (!discovery_find_any_version(target->kube, api_version, name, &kind, NULL))
        return owner;
    owner.is_namespaced = kind.namespaced;
    owner.path = kube_path(kind.api_version, kind.plural, kind.namespaced ? namespace : NULL,
                           json_text(reference, "name"));
    return owner;
}

Bystander listing_read(const Target *target, const KubeResource *kind, const Json *object)
{
    const Json *metadata = json_at(object, "metadata");
    const char *namespace = json_text(metadata, "namespace");
    const char *name = json_text(metadata, "name");
    AUTO(char) resource = kube_resource_name(kind);
    Bystander bystander = {
        .uid = text_copy(json_text(metadata, "uid")),
        .title = text_format("%s %s%s%s", kind->kind, namespace, *namespace ? "/" : "", name),
        .path = kube_path(kind->api_version, kind->plural, namespace, name),
        .is_claim = text_equal(resource, "persistentvolumeclaims."),
    };
    if (crd_index_has(&target->cluster->crds, resource))
        bystander.crd = TAKE(resource);
    bool is_controlled = false;
    JSON_EACH (reference, json_at(metadata, "ownerReferences")) {
        VECTOR_PUSH(&bystander.owners, read_owner(target, namespace, reference));
        is_controlled |= json_is_true(reference, "controller");
    }
    bystander.holds_data = !is_controlled || json_at(metadata, "annotations", ANNOTATION_RETAINED);
    return bystander;
}

Object listing_read_object(const Target *target, const KubeResource *kind, const Json *object)
{
    const Json *metadata = json_at(object, "metadata");
    Object result = {.body =
                         json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'namespace': %s, "
                                    "'name': %s, 'labels': %j}}",
                                    kind->api_version, kind->kind, json_text(metadata, "namespace"),
                                    json_text(metadata, "name"), json_at(metadata, "labels"))};
    if (!object_locate(&result, target, true, NULL))
        object_identify(&result);
    return result;
}
