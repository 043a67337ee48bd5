/* A pass over a release that is deleted. */
#include "crds/retire.h"
#include "deploy/uninstall.h"
#include "keelson/kube/list.h"
#include "pass/rights.h"
#include "plan.h"

static const char *const departure_names[] = {
    [DEPARTURE_UNINSTALL] = "Uninstall",
    [DEPARTURE_ORPHAN] = "Orphan",
    [DEPARTURE_ORPHAN_WITH_ALL] = "Orphan",
    [DEPARTURE_HAND_OVER] = "HandOver",
};

static bool describe_objects(PlanPass *pass, const Manifest *objects, TextSet *deleted, Error *err)
{
    SCOPED(RemovalPlan) plan = {.release = &pass->r->target, .occasion = OCCASION_UNINSTALL};
    if (!removal_plan_make(&plan, objects->items, objects->count, err))
        return false;
    plan_describe_removals(pass, &plan, "Delete");
    VECTOR_EACH (removal, &plan.removals)
        if (verdict_deletes(&removal->verdict))
            text_set_add(deleted, json_text(removal->identity, "metadata", "uid"));
    return true;
}

static bool count_remaining(Reconcile *r, const Json *crd, const TextSet *deleted, size_t *count,
                            Error *err)
{
    AUTO(char) path = crd_objects_path(crd, crd_readable_version(crd));
    SCOPED(KubeList) list = {.kube = r->target.kube, .path = path, .flags = KUBE_METADATA};
    for (Json *object; (object = kube_list_next(&list));)
        *count += !text_set_has(deleted, json_text(object, "metadata", "uid"));
    return kube_list_finish(&list, err);
}

static bool describe_crd(PlanPass *pass, const Json *crd, OnDelete policy, const TextSet *deleted,
                         Error *err)
{
    AUTO(char) reason = NULL;
    size_t count = 0;
    if (!crds_reason_to_keep(pass->r, crd, policy, &reason, err))
        return false;
    if (!reason && !count_remaining(pass->r, crd, deleted, &count, err))
        return false;
    if (count && policy != ON_DELETE_DELETE)
        reason = text_copy("it has objects");

    Json *item =
        json_build("{'name': %s, 'action': %s}", crd_name(crd), reason ? "Kept" : "Deleted");
    json_set(item, reason ? "reason" : "objects",
             reason ? json_string(reason) : json_number((int64_t)count));
    json_append(json_ensure_array(json_ensure(pass->result, "crds"), "items"), item);
    if (!reason)
        plan_announce_crd(pass->planner, crd, NULL, true);
    return true;
}

static bool describe_crds(PlanPass *pass, OnDelete policy, const TextSet *deleted, Error *err)
{
    Reconcile *r = pass->r;
    SCOPED(TextList) names = {0};
    reconcile_list_own_crds(r->cluster, &r->reporter, &names);
    text_list_sort(&names);
    VECTOR_EACH (name, &names) {
        AUTO(char) path = crd_path(*name);
        AUTO(Json) crd = NULL;
        if (!kube_find(r->target.kube, path, 0, &crd, err))
            return error_wrap(err, "reading CRD %s", *name);
        if (crd_is_owned_by(crd, r->spec->namespace, r->spec->name) &&
            !describe_crd(pass, crd, policy, deleted, err))
            return error_wrap(err, "CRD %s", *name);
    }
    return true;
}

bool plan_deletion(PlanPass *pass, Error *err)
{
    Reconcile *r = pass->r;
    SCOPED(Uninstall) u = {.r = r};
    SCOPED(TextSet) deleted = {0};
    pass->changes = true;
    if (!uninstall_observe(&u, err))
        return false;
    json_set_text(pass->result, "deletion", departure_names[u.departure.kind]);
    if (u.departure.successor) {
        AUTO(char) successor = rights_describe_release(&r->home, u.departure.successor);
        json_set_text(pass->result, "successor", successor);
    }
    if (u.departure.kind != DEPARTURE_UNINSTALL)
        return describe_crds(pass, ON_DELETE_KEEP, &deleted, err);

    plan_describe_hooks(pass, u.departure.loses_access ? NULL : u.record, "delete");
    if (!describe_objects(pass, &u.custom_resources, &deleted, err) ||
        !describe_objects(pass, &u.other_objects, &deleted, err))
        return false;
    return describe_crds(pass, uninstall_crd_policy(&u), &deleted, err);
}
