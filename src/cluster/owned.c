#include "keelson/cluster/owned.h"

#include "sweep.h"

/* It goes upwards, in rounds: from the kinds that matter to the kinds of their owners. */
typedef struct {
    const Target *target;
    const OwnedScope *scope;
    TextSet named;  /* "API-VERSION/KIND" of the owners seen so far */
    TextSet queued; /* "PLURAL.GROUP" */
    KubeResources round;
    KubeResources next_round;
} Walk;

static void walk_clear(Walk *walk)
{
    text_set_clear(&walk->named);
    text_set_clear(&walk->queued);
    kube_resources_clear(&walk->round);
    kube_resources_clear(&walk->next_round);
}
DEFINE_SCOPED(Walk, walk_clear)

/* `failure` is that of the search for `kind` in discovery. What is not served, the garbage
 * collector does not see either. */
static bool queue(Walk *walk, KubeResource *kind, Error *failure, Error *err)
{
    if (failure->message)
        return failure->kind == ERROR_NOT_FOUND || error_move(err, failure);
    AUTO(char) name = kube_resource_name(kind);
    bool is_wanted = !walk->scope->only || text_set_has(walk->scope->only, name);
    if (is_wanted && text_set_add(&walk->queued, name))
        VECTOR_PUSH(&walk->next_round, TAKE(*kind));
    return true;
}

static bool queue_kind(Walk *walk, const char *api_version, const char *name, Error *err)
{
    AUTO(char) key = text_format("%s/%s", api_version, name);
    SCOPED(KubeResource) kind = {0};
    SCOPED(Error) failure = {0};
    if (!text_set_add(&walk->named, key))
        return true;
    discovery_find_any_version(walk->target->kube, api_version, name, &kind, &failure);
    return queue(walk, &kind, &failure, err);
}

static bool queue_crds(Walk *walk, Error *err)
{
    VECTOR_EACH (crd, walk->scope->crds) {
        SCOPED(KubeResource) kind = {0};
        SCOPED(Error) failure = {0};
        discovery_find_crd(walk->target->kube, *crd, &kind, &failure);
        if (!queue(walk, &kind, &failure, err))
            return false;
    }
    return true;
}

static bool visit(const KubeResource *kind, const Json *object, void *argument, Error *err)
{
    Walk *walk = argument;
    const Json *references = json_at(object, "metadata", "ownerReferences");
    if (!json_first(references) || json_at(object, "metadata", "deletionTimestamp"))
        return true;
    JSON_EACH (owner, references)
        if (!queue_kind(walk, json_text(owner, "apiVersion"), json_text(owner, "kind"), err))
            return false;
    return walk->scope->visit(kind, object, walk->scope->argument, err);
}

bool owned_walk(const Target *target, const OwnedScope *scope, Error *err)
{
    SCOPED(Walk) walk = {.target = target, .scope = scope};
    if (!queue_kind(&walk, "v1", "PersistentVolumeClaim", err) || !queue_crds(&walk, err))
        return false;
    if (scope->cluster_wide && !queue_kind(&walk, "v1", "PersistentVolume", err))
        return false;
    OwnedScope upwards = *scope;
    upwards.visit = visit;
    upwards.argument = &walk;
    while (walk.next_round.count) {
        kube_resources_clear(&walk.round);
        walk.round = TAKE(walk.next_round);
        if (!sweep_run(target, &upwards, &walk.round, err))
            return false;
    }
    return true;
}
