/* What deleting a Namespace or a CRD would take with it. */
#include "keelson/cluster/look.h"
#include "listing.h"

enum {
    OCCUPANT_SIZE = 768
};

typedef struct {
    const Target *target;
    const char *namespace;
    Occupants *occupants;
    TextSet known; /* the UIDs of the objects that a step bears on */
    KubeResources kinds;
} Census;

static void census_clear(Census *census)
{
    text_set_clear(&census->known);
    kube_resources_clear(&census->kinds);
}
DEFINE_SCOPED(Census, census_clear)

/* One kind's part of it. */
typedef struct {
    Census *census;
    Listing listing;
} Count;

static bool keep(Census *census, const KubeResource *kind, const Json *object, Error *err)
{
    Bystanders *objects = &census->occupants->objects;
    VECTOR_PUSH(objects, listing_read(census->target, kind, object));
    return memory_budget_cover(census->target->budget, objects->count * OCCUPANT_SIZE, err);
}

/* Endpoints have no owner reference, and go with their Service all the same. */
static bool is_put_by_kubernetes(const char *resource, const Json *metadata)
{
    const char *name = json_text(metadata, "name");
    if (text_equal(resource, "endpoints."))
        return json_find(json_at(metadata, "managedFields"), "manager", "kube-controller-manager");
    return (text_equal(resource, "serviceaccounts.") && text_equal(name, "default")) ||
           (text_equal(resource, "configmaps.") && text_equal(name, "kube-root-ca.crt"));
}

static bool is_own_record(const ReleaseName *release, const Json *metadata)
{
    const Json *labels = json_at(metadata, "labels");
    bool is_record =
        json_text_is(labels, "helm", "owner") && json_text_is(labels, release->name, "name");
    return json_text_is(metadata, release->storage_namespace, "namespace") &&
           (is_record || json_text_is(labels, release->name, LABEL_BUNDLE_OF));
}

/* No step deletes a hook that has no policy for that, or what crds/ holds. */
static bool is_own_leftover(const Target *target, const KubeResource *kind, const Json *object)
{
    if (!release_created(&target->release, object))
        return false;
    SCOPED(Object) hook = listing_read_object(target, kind, object);
    SCOPED(ObjectFacts) facts = object_facts_read(&hook, object);
    bool holds_data = object_may_be_volume(&hook.ref) || object_facts_show_data(&facts) ||
                      object_facts_show_irreplaceable(&facts, 0) || facts.filler;
    return !holds_data && !facts.retained && !facts.kept;
}

static bool visit_in_namespace(const KubeResource *kind, const Json *object, void *argument,
                               Error *err)
{
    Count *count = argument;
    const Target *target = count->census->target;
    const Json *metadata = json_at(object, "metadata");
    AUTO(char) resource = kube_resource_name(kind);
    if (json_at(metadata, "deletionTimestamp") || is_put_by_kubernetes(resource, metadata) ||
        is_own_record(&target->release, metadata) || is_own_leftover(target, kind, object))
        return true;
    count->listing.is_enough = !json_first(json_at(metadata, "ownerReferences")) &&
                               !text_set_has(&count->census->known, json_text(metadata, "uid"));
    return keep(count->census, kind, object, err);
}

/* A failure is kept, since another kind may still show that the Namespace has to stay. */
static bool count_kind(size_t index, void *argument, Error *err)
{
    Census *census = argument;
    Occupants *occupants = census->occupants;
    const KubeResource *kind = &census->kinds.items[index];
    Count count = {.census = census};
    count.listing = (Listing){.kind = kind,
                              .namespace = census->namespace,
                              .visit = visit_in_namespace,
                              .argument = &count};
    SCOPED(Error) failure = {0};
    if (text_equal(kind->kind, "Event") && !strchr(kind->api_version, '/'))
        return true;
    if (text_starts_with(kind->api_version, "events.k8s.io/"))
        return true;
    if (!listing_run(&count.listing, census->target, &failure))
        error_move(failure.kind == ERROR_CANCELLED ? err : &occupants->failure, &failure);
    if (count.listing.is_forbidden && !occupants->unlisted)
        occupants->unlisted =
            text_format("its objects of the kind %s cannot be listed", kind->kind);
    return !err->message;
}

/* The objects of a CRD that serves no version are still stored. */
static bool check_crd_is_listed(const Census *census, const char *name, Error *err)
{
    const Target *target = census->target;
    SCOPED(KubeResource) kind = {0};
    AUTO(char) path = crd_path(name);
    AUTO(Json) crd = NULL;
    if (discovery_find_crd(target->kube, name, &kind, NULL))
        return true;
    if (!kube_find(target->cluster->kube, path, 0, &crd, err))
        return false;
    if (json_text_is(crd, "Namespaced", "spec", "scope") && !crd_readable_version(crd))
        text_replace(&census->occupants->unlisted,
                     "the cluster has a CRD that is not served, so its objects cannot be listed");
    return true;
}

static bool count_namespace(Census *census, Error *err)
{
    SCOPED(TextList) crds = {0};
    if (!discovery_refresh(census->target->kube, err))
        return false;
    crd_index_names(&census->target->cluster->crds, NULL, &crds);
    VECTOR_EACH (crd, &crds)
        if (!check_crd_is_listed(census, *crd, err))
            return false;
    discovery_list_stored(census->target->kube, &census->kinds, &census->occupants->failure);
    return task_each(census->kinds.count, target_list_width(census->target), count_kind, census,
                     err);
}

static bool visit_of_crd(const KubeResource *kind, const Json *object, void *argument, Error *err)
{
    Census *census = argument;
    if (text_set_has(&census->known, json_text(object, "metadata", "uid")))
        return keep(census, kind, object, err);
    census->occupants->others++;
    return true;
}

static bool count_crd(Census *census, const Json *crd, Error *err)
{
    SCOPED(KubeResource) kind = {
        .api_version = crd_api_version(crd, crd_readable_version(crd)),
        .kind = text_copy(json_text(crd, "spec", "names", "kind")),
        .plural = text_copy(json_text(crd, "spec", "names", "plural")),
    };
    Listing listing = {.kind = &kind, .visit = visit_of_crd, .argument = census};
    if (!listing_run(&listing, census->target, err))
        return false;
    if (listing.is_forbidden)
        census->occupants->unlisted =
            text_format("the release may not list %s in all namespaces", kind.plural);
    return true;
}

bool look_for_occupants(const Target *target, const Object *object, const Observed *observed,
                        Occupants *occupants, Error *err)
{
    AUTO(char) name = text_copy(object->ref.name);
    SCOPED(Census) census = {.target = target, .namespace = name, .occupants = occupants};
    for (const Sighting *sighting = observed->sightings; sighting; sighting = sighting->hh.next)
        text_set_add(&census.known, sighting_uid(sighting));
    VECTOR_EACH (dependent, &observed->dependents)
        text_set_add(&census.known, dependent->uid);
    text_set_add_all(&census.known, &observed->gone);
    return object_is_crd(object->body) ? count_crd(&census, object->body, err)
                                       : count_namespace(&census, err);
}
