/* A Namespace takes everything in it along, so it goes only if all of that is going anyway. */
#include "making.h"

static bool has_object_in(const Manifest *manifest, const char *namespace)
{
    VECTOR_EACH (object, manifest)
        if (text_equal(object->ref.namespace, namespace))
            return true;
    return false;
}

/* What the change set itself leaves there. */
static const char *find_own_use(const Making *making, const char *namespace)
{
    const Desired *desired = making->desired;
    if (making->takes_snapshot && text_equal(namespace, making->spec->snapshot_namespace))
        return "it holds a snapshot";
    if (desired->purpose == PURPOSE_UNINSTALL)
        return NULL;
    bool is_used = has_object_in(&desired->objects, namespace);
    VECTOR_EACH (hook, &desired->hooks)
        is_used |= has_object_in(&hook->objects, namespace);
    return is_used ? "the revision has objects in it" : NULL;
}

/* A namespaced owner that is not among the occupants has gone, or is going. */
static bool goes_with_owners(const Making *making, const Bystander *object, const TextSet *staying)
{
    VECTOR_EACH (owner, &object->owners)
        if (owner->is_namespaced ? text_set_has(staying, owner->uid)
                                 : !text_set_has(&making->going_set, owner->uid))
            return false;
    return object->owners.count > 0;
}

static const Bystander *find_staying(const Making *making, const Bystanders *objects)
{
    SCOPED(TextSet) staying = {0};
    VECTOR_EACH (object, objects)
        if (!text_set_has(&making->going_set, object->uid) &&
            !text_set_has(&making->doomed_crds, object->crd))
            text_set_add(&staying, object->uid);
    for (bool shrinks = true; shrinks;) {
        shrinks = false;
        VECTOR_EACH (object, objects)
            if (!object->is_claim && goes_with_owners(making, object, &staying))
                shrinks |= text_set_remove(&staying, object->uid);
    }
    const Bystander *found = NULL;
    VECTOR_EACH (object, objects)
        if (text_set_has(&staying, object->uid) && (!found || found->owners.count))
            found = object;
    return found;
}

static void retain(Step *step, char *reason)
{
    free(step->reason);
    step->action = STEP_RETAIN;
    step->saves = false;
    step->reason = reason;
}

void making_judge_namespace(Making *making, Step *step)
{
    if (step->action != STEP_DELETE || !object_ref_is(&step->object->ref, "", "Namespace"))
        return;
    const char *use = find_own_use(making, step->object->ref.name);
    if (use) {
        retain(step, text_copy(use));
        return;
    }
    const Sighting *sighting = observed_find(making->observed, step->object->key);
    const Occupants *occupants = observed_occupants(making->observed, sighting_uid(sighting));
    if (!occupants) {
        step->action = STEP_UNDECIDED;
        making_ask(making, (Question){.kind = ASK_OCCUPANTS, .object = step->object});
        return;
    }
    const Bystander *staying = find_staying(making, &occupants->objects);
    if (occupants->failure.message && (!staying || staying->owners.count))
        step_put_off(step, &occupants->failure);
    else if (staying)
        retain(step, text_format("it holds %s", staying->title));
    else if (occupants->unlisted)
        retain(step, text_copy(occupants->unlisted));
    making_note_deletion(making, step);
}
