/* The steps for the objects that a revision renders. */
#include "keelson/object/cause.h"
#include "making.h"

void making_prepare(Making *making)
{
    if (!making_has_wave(making, WAVE_PREPARE))
        return;
    VECTOR_EACH (object, &making->desired->prepared) {
        if (making->desired->only && making->desired->only != object)
            continue;
        Step step = {.wave = WAVE_PREPARE, .object = object};
        Question question = {
            .kind = ASK_CREATION, .object = object, .dry_run = making->spec->dry_runs};
        const Sighting *sighting = making_look(making, question, &step);
        if (sighting && !making_finds_present(making, object, sighting))
            step.action = STEP_CREATE;
        /* The right to create one does not come with the right to read it. */
        if (step.failure.kind == ERROR_FORBIDDEN) {
            error_clear(&step.failure);
            step.action = STEP_CREATE;
        }
        making_add(making, step);
    }
}

/* The server would judge it by the CRD as it is now. */
static bool has_changing_crd(const Making *making, const Object *object)
{
    const CrdPlan *plan = making->desired->crds;
    if (!plan || !object->is_custom)
        return false;
    VECTOR_EACH (crd, &plan->steps)
        if (text_equal(crd->name, object->resource))
            return crd->composed && (crd->change || !crd->live);
    return false;
}

bool making_may_try(const Making *making, const Object *object)
{
    return making->spec->dry_runs && object->serving == SERVING_NOW &&
           !has_changing_crd(making, object);
}

static bool check_usable(const Object *object, Error *err)
{
    if (!*object->ref.name)
        return error_set_kind(err, ERROR_INVALID, "it has no metadata.name");
    return object->serving != SERVING_NONE ||
           error_set(err,
                     "the cluster does not serve %s in %s. Install its CRD first, or turn it off "
                     "in the values",
                     object->ref.kind, json_text(object->body, "apiVersion"));
}

/* A Job must not run twice, so it comes back only if it is known not to have completed. One with a
 * time to live goes by itself. */
static bool may_stay_away(const Object *object, const Sighting *sighting)
{
    if (text_list_has(&object->yielded, "") ||
        json_at(object->body, "spec", "ttlSecondsAfterFinished"))
        return true;
    return object_ref_is(&object->ref, "batch", "Job") && !sighting->was_cut_short;
}

static void decide_repair(Step *step, const Sighting *sighting)
{
    const Ownership *ownership = &sighting->ownership;
    if (sighting->facts.absent) {
        step->action = may_stay_away(step->object, sighting) ? STEP_NONE : STEP_CREATE;
    } else if (sighting->apply.effect != EFFECT_CONTENT) {
        step->action = STEP_NONE;
    } else if (ownership->has_helm_owner && !ownership->is_marked) {
        step->action = STEP_REFUSE;
        error_set_kind(&step->failure, ERROR_CONFLICT,
                       "it has passed to the release %s. Turn it off in this one's values",
                       ownership->holder);
    } else {
        step->action = STEP_CHANGE;
    }
}

static void decide_update(const Making *making, Step *step, const Sighting *sighting)
{
    const Trial *trial = &sighting->apply;
    const char *reason = NULL;
    if (text_set_has(&making->written, step->object->key))
        reason = "an earlier step writes it too";
    else if (step->adopts)
        reason = "it is adopted through spec.takeOwnership";
    else if (sighting->facts.retained)
        reason = "it was retained, and is taken back";
    else if (trial->has_earlier_manager || trial->effect == EFFECT_OWNERS)
        reason = "the release takes over fields of it, or gives some up";
    else if (trial->effect == EFFECT_UNKNOWN)
        reason = "no dry run could tell whether it changes";

    step->reason = text_copy(reason);
    if (trial->effect == EFFECT_CONTENT)
        step->action = STEP_CHANGE;
    else
        step->action = reason ? STEP_APPLY : STEP_NONE;
}

static void decide_write(const Making *making, Step *step, const Sighting *sighting)
{
    const Object *object = step->object;
    if (!making_finds_present(making, object, sighting)) {
        step->action = STEP_CREATE;
        return;
    }
    step->adopts =
        !text_set_has(&making->written, object->key) && !ownership_lets_apply(&sighting->ownership);
    if (!step->adopts || making->spec->take_ownership) {
        decide_update(making, step, sighting);
        return;
    }
    step->action = STEP_REFUSE;
    ownership_refuse(&sighting->ownership, "it exists, and is not this release's", &step->failure);
}

static void refuse_recreation(Step *step, const Step *deletion, const Sighting *sighting,
                              const Error *rejection)
{
    const char *reason = deletion->reason ? deletion->reason
                         : sighting->facts.kept || object_says_keep(deletion->object->body)
                             ? "it has helm.sh/resource-policy: keep"
                             : "it is not this release's yet";
    AUTO(char) title = object_title(deletion->object->body);
    step->action = STEP_REFUSE;
    step->is_rejected = true;
    error_set_kind(&step->failure, ERROR_INVALID,
                   "%s. spec.recreate does not delete %s, because %s. Undo the change, or save "
                   "what it holds and delete it yourself",
                   rejection->message, title, reason);
}

static void decide_recreation(Making *making, Step *step, const Sighting *sighting)
{
    Step deletion = {
        .wave = WAVE_APPLY,
        .object = step->object,
        .occasion = OCCASION_RECREATE,
        .orphans = object_ref_is(&step->object->ref, "apps", "StatefulSet"),
    };
    making_judge_deletions(making, &deletion, 1);
    bool goes = deletion.action == STEP_DELETE || sighting->facts.terminating;
    if (!goes && deletion.action != STEP_UNDECIDED) {
        refuse_recreation(step, &deletion, sighting, &sighting->apply.rejection);
        step_clear(&deletion);
        return;
    }
    step_clear(step);
    *step = deletion;
    if (goes) {
        step->action = STEP_RECREATE;
        text_replace(&step->reason, sighting->apply.rejection.message);
    }
}

/* Those of its kind that are leaving may hold its host, its port or its address. */
static void clear_the_way(Making *making, Step *step, const Error *rejection)
{
    Steps leaving = {0};
    Steps blockers = {0};
    making_list_leaving(making, &leaving);
    VECTOR_EACH (other, &leaving)
        if (other->object->is_recreatable &&
            text_equal(other->object->resource, step->object->resource))
            VECTOR_PUSH(&blockers, (Step){.wave = WAVE_APPLY,
                                          .object = other->object,
                                          .makes_way = true,
                                          .occasion = OCCASION_RECREATE});
    making_judge_deletions(making, blockers.items, blockers.count);

    AUTO(char) title = object_title(step->object->body);
    VECTOR_EACH (blocker, &blockers) {
        if (blocker->action == STEP_REFUSE)
            refuse_recreation(step, blocker, observed_find(making->observed, blocker->object->key),
                              rejection);
        if (blocker->action != STEP_DELETE && blocker->action != STEP_UNDECIDED &&
            !blocker->is_terminating) {
            step_clear(blocker);
            continue;
        }
        blocker->reason = text_format("it is in the way of %s", title);
        making_add(making, *blocker);
        text_set_add(&making->cleared_kinds, step->object->resource);
    }
    free(leaving.items);
    free(blockers.items);
}

/* What spec.recreate may do about a rejection. A webhook may be what forbids a change. */
static void decide_cure(Making *making, Step *step, const Sighting *sighting)
{
    const Trial *trial = &sighting->apply;
    KubeCause cause = trial->rejection.cause;
    bool is_taken = cause == CAUSE_DENIED || cause == CAUSE_ALLOCATED;
    bool needs_replacing =
        cause == CAUSE_IMMUTABLE || (cause == CAUSE_DENIED && trial->is_valid_as_new);
    if (step->action == STEP_CREATE && is_taken)
        clear_the_way(making, step, &trial->rejection);
    else if (step->action != STEP_CREATE && needs_replacing && step->object->is_recreatable &&
             !text_set_has(&making->made, step->object->key))
        decide_recreation(making, step, sighting);
}

static Step decide(Making *making, Object *object)
{
    Step step = {.wave = WAVE_APPLY, .object = object};
    if (!check_usable(object, &step.failure)) {
        step.action = STEP_REFUSE;
        return step;
    }
    Question question = {
        .kind = ASK_APPLY, .object = object, .dry_run = making_may_try(making, object)};
    const Sighting *sighting = making_look(making, question, &step);
    if (sighting && making->desired->purpose == PURPOSE_REPAIR) {
        decide_repair(&step, sighting);
    } else if (sighting) {
        decide_write(making, &step, sighting);
        if (step.action != STEP_REFUSE)
            decide_cure(making, &step, sighting);
    }
    return step;
}

void making_apply(Making *making)
{
    const Desired *desired = making->desired;
    if (!making_has_wave(making, WAVE_APPLY))
        return;
    if (desired->only) {
        making_add(making, decide(making, desired->only));
        return;
    }
    VECTOR_EACH (object, &desired->objects)
        making_add(making, decide(making, object));
}
