/* The steps for the CRDs that a release lets go of. */
#include "making.h"

static const Retiree *find_retiree(const Making *making, const char *crd)
{
    VECTOR_EACH (retiree, &making->desired->retirees)
        if (text_equal(retiree->crd.ref.name, crd))
            return retiree;
    return NULL;
}

bool making_owns_crd(const Making *making, const char *crd)
{
    const Retiree *retiree = find_retiree(making, crd);
    return retiree && retiree->is_owned;
}

bool making_dooms_crd(const Making *making, const char *crd)
{
    const Retiree *retiree = find_retiree(making, crd);
    return retiree && retiree->may_delete_objects && !retiree->keep_reason;
}

char *retiree_kind(const Object *crd)
{
    return text_format("%s/%s", json_text(crd->body, "spec", "group"),
                       json_text(crd->body, "spec", "names", "kind"));
}

/* What the CRD itself owns goes with it, and so does what any of its objects owns. */
static void collect(const Making *making, Step *step, const char *uid)
{
    AUTO(char) kind = retiree_kind(step->object);
    SCOPED(TextSet) seen = {0};
    SCOPED(TextList) roots = {0};
    text_list_add(&roots, uid);
    VECTOR_EACH (dependent, &making->observed->dependents)
        VECTOR_EACH (owner, &dependent->owners)
            if (text_equal(owner->kind, kind) && text_set_add(&seen, owner->uid))
                text_list_add(&roots, owner->uid);

    SCOPED(OwnerGraph) graph = making_graph(making);
    VECTOR_EACH (root, &roots)
        owner_graph_doom(&graph, *root);
    VECTOR_EACH (root, &roots)
        step_collect(step, &graph, *root);
}

static void disown(Step *step, const char *reason)
{
    step->action = STEP_DISOWN;
    step->reason = text_copy(reason);
}

static void decide_by_objects(Making *making, Step *step, const Sighting *sighting)
{
    const Occupants *occupants = observed_occupants(making->observed, sighting_uid(sighting));
    if (!occupants) {
        step->action = STEP_UNDECIDED;
        making_ask(making, (Question){.kind = ASK_OCCUPANTS, .object = step->object});
        return;
    }
    step->other_objects = occupants->others;
    VECTOR_EACH (object, &occupants->objects)
        step->other_objects += !text_set_has(&making->going_set, object->uid) ||
                               text_set_has(&making->going_late, object->uid);

    bool deletes_objects = step->retiree->may_delete_objects;
    if (occupants->failure.message)
        step_put_off(step, &occupants->failure);
    else if (occupants->unlisted && deletes_objects)
        step_put_off(step, &(Error){.kind = ERROR_FORBIDDEN, .message = occupants->unlisted});
    else if (occupants->unlisted)
        disown(step, "its objects cannot be listed");
    else if (step->other_objects && !deletes_objects)
        disown(step, "it has objects");
    else
        step->action = STEP_DELETE;
    step->saves = step->action == STEP_DELETE && deletes_objects &&
                  (occupants->others || occupants->objects.count);
}

static const Bystander *find_volume(const Making *making, const Step *step)
{
    VECTOR_EACH (dependent, &step->collected)
        if (!text_set_has(&making->going_set, (*dependent)->uid) &&
            making_finds_volume(making, *dependent))
            return *dependent;
    return NULL;
}

static Step decide(Making *making, Retiree *retiree)
{
    Step step = {
        .wave = WAVE_RETIRE_CRDS,
        .object = &retiree->crd,
        .retiree = retiree,
        .occasion = OCCASION_RETIRE,
    };
    const Sighting *sighting =
        making_look(making, (Question){.kind = ASK_OBJECT, .object = step.object}, &step);
    if (!sighting)
        return step;
    step.is_terminating = sighting->facts.terminating;
    if (step.is_terminating || sighting->facts.absent)
        text_set_add(&making->doomed_crds, step.object->ref.name);
    if (step.is_terminating || sighting->facts.absent || sighting->is_left)
        return step;
    if (retiree->keep_reason)
        disown(&step, retiree->keep_reason);
    else if (making_knows_dependents(making, &step, sighting))
        decide_by_objects(making, &step, sighting);
    if (step.action != STEP_DELETE)
        return step;

    collect(making, &step, sighting_uid(sighting));
    const Bystander *volume = making->spec->purges ? NULL : find_volume(making, &step);
    if (volume) {
        step.action = STEP_DISOWN;
        step.saves = false;
        step.reason = text_format("the garbage collector would delete %s with it", volume->title);
        return step;
    }
    VECTOR_EACH (dependent, &step.collected)
        step.saves |= (*dependent)->crd != NULL;
    making->takes_snapshot |= step.saves && (step.other_objects || step.collected.count);
    VECTOR_EACH (dependent, &step.collected)
        making_note_going(making, (*dependent)->uid);
    text_set_add(&making->doomed_crds, step.object->ref.name);
    return step;
}

void making_retire(Making *making, Steps *steps)
{
    VECTOR_EACH (retiree, &making->desired->retirees)
        VECTOR_PUSH(steps, decide(making, retiree));
}
