/* A dry run or a look sees the cluster before any step. This tells which of their failures will
 * still hold when their own step's turn comes. */
#include "keelson/changes/rejection.h"
#include "making.h"

/* What the steps that come before the one in hand do. Those of WAVE_APPLY all count for each other,
 * since an apply that has to wait is tried again. */
typedef struct {
    const Making *making;
    RevisionEffects effects;
    TextSet changed_namespaces;
    TextSet written; /* keys */
    TextList new_names;
    bool deletes;
} Before;

static void before_clear(Before *before)
{
    text_set_clear(&before->changed_namespaces);
    text_set_clear(&before->written);
    text_list_clear(&before->new_names);
}
DEFINE_SCOPED(Before, before_clear)

static void count_in(Before *before, const Step *step)
{
    const ObjectRef *ref = &step->object->ref;
    bool is_new = step->action == STEP_CREATE || step->action == STEP_RECREATE;
    bool changes = is_new || step->action == STEP_CHANGE || step->action == STEP_UNDECIDED;
    before->deletes |= step_deletes(step);
    if (step->hook)
        revision_effects_add_hook(&before->effects, ref->kind);
    else
        revision_effects_add(&before->effects, ref->kind, changes || step_deletes(step));
    if (step->wave != WAVE_APPLY)
        text_set_add(&before->written, step->object->key);
    if (is_new && *ref->name)
        text_list_add(&before->new_names, ref->name);
    if ((changes || step->hook) && object_ref_is(ref, "", "Namespace"))
        text_set_add(&before->changed_namespaces, ref->name);
}

/* Labels repeat the release's name, which many of its objects have, so they are passed over. */
static bool refers_to(const Json *json, const char *name)
{
    JSON_EACH (item, json) {
        const char *key = text_or_empty(json_key(item));
        if (!text_equal(key, "metadata") && !text_equal(key, "matchLabels") &&
            refers_to(item, name))
            return true;
    }
    return text_equal(json_as_text(json), name);
}

static bool names_new_object(const Before *before, const Step *step, const Error *rejection)
{
    bool passed_itself = step->action != STEP_CREATE || step->wave != WAVE_APPLY;
    VECTOR_EACH (name, &before->new_names) {
        if (text_equal(step->object->ref.name, *name) && !passed_itself)
            passed_itself = true;
        else if (refers_to(step->object->body, *name) || strstr(rejection->message, *name))
            return true;
    }
    return false;
}

static bool is_final(const Before *before, const Step *step, const Trial *trial)
{
    const Object *object = step->object;
    bool is_denied = trial->rejection.cause == CAUSE_DENIED;
    Rejection rejection = {
        .kind = trial->rejection.kind,
        .cause = trial->rejection.cause,
        .exists = !observed_find(before->making->observed, object->key)->facts.absent,
        .is_custom = object->is_custom,
        /* What is deleted before a hook is created may free a quota for it. */
        .starts_afresh = trial->has_earlier_manager ||
                         text_set_has(&before->written, object->key) ||
                         (step->hook && is_denied && (before->deletes || step_deletes(step))),
        .namespace_changes = text_set_has(&before->changed_namespaces, object->ref.namespace),
        .names_new_object = is_denied && names_new_object(before, step, &trial->rejection),
    };
    if (step->hook && rejection.cause == CAUSE_ALLOCATED && before->deletes)
        return false;
    RejectionVerdict verdict = rejection_judge(&rejection, &before->effects);
    if (verdict == REJECTION_FINAL_IF_INVALID_AS_NEW)
        return trial->is_invalid_as_new;
    return verdict == REJECTION_FINAL;
}

static void name_way_out(const Object *object, Error *failure)
{
    if (object_ref_is(&object->ref, "", "PersistentVolumeClaim"))
        error_append(failure, ". Undo the change: spec.recreate replaces a bound claim only if "
                              "spec.disposable lists it too");
    else
        error_append(
            failure,
            ". To have it deleted and made anew, add {kind: %s, name: %s} to spec.recreate",
            object->ref.kind, object->ref.name);
}

static void judge_write(const Before *before, Step *step, const Trial *trial)
{
    KubeCause cause = trial->rejection.cause;
    bool has_way = step->action == STEP_CREATE &&
                   (cause == CAUSE_DENIED || cause == CAUSE_ALLOCATED) &&
                   text_set_has(&before->making->cleared_kinds, step->object->resource);
    if (!trial->rejection.message || has_way)
        return;
    if (!trial->is_final && !is_final(before, step, trial)) {
        step->doubt = cause == CAUSE_NO_DRY_RUN || cause == CAUSE_NO_NAMESPACE
                          ? NULL
                          : text_copy(trial->rejection.message);
        return;
    }
    step->action = STEP_REFUSE;
    step->is_rejected = true;
    error_copy(&step->failure, &trial->rejection);
    if (cause == CAUSE_IMMUTABLE && !step->hook && step->wave == WAVE_APPLY)
        name_way_out(step->object, &step->failure);
}

static bool lacks_right_for_good(const Before *before, const Error *failure)
{
    return failure->kind == ERROR_FORBIDDEN && failure->cause == CAUSE_OTHER &&
           !before->effects.changes_rights && !before->effects.runs_code;
}

/* Admission control often allows a deletion only after other steps. */
static void judge_deletion(const Before *before, Step *step, const Error *rejection)
{
    if (lacks_right_for_good(before, rejection)) {
        step->action = STEP_REFUSE;
        step->is_rejected = true;
        error_copy(&step->failure, rejection);
    } else if (rejection->cause != CAUSE_NO_DRY_RUN && rejection->kind != ERROR_CONFLICT) {
        step->doubt = text_copy(rejection->message);
    }
}

static void judge(const Before *before, Step *step)
{
    const Sighting *sighting = observed_find(before->making->observed, step->object->key);
    if (!sighting || step->action == STEP_REFUSE || step->ends_hook)
        return;
    if (step->action == STEP_UNDECIDED) {
        if (step->wave != WAVE_TESTS && lacks_right_for_good(before, &step->failure))
            step->action = STEP_REFUSE;
    } else if (step->action == STEP_DELETE) {
        judge_deletion(before, step, &sighting->deletion.rejection);
    } else if (step->wave == WAVE_APPLY && step->action != STEP_RECREATE) {
        judge_write(before, step, &sighting->apply);
    } else if ((step->hook || step->wave == WAVE_PREPARE) && step->action != STEP_NONE) {
        judge_write(before, step, &sighting->creation);
    }
}

void making_judge_rejections(Making *making)
{
    SCOPED(Before) before = {.making = making};
    bool has_applies = false;
    VECTOR_EACH (step, &making->changes->steps) {
        if (step->wave == WAVE_APPLY && !has_applies) {
            has_applies = true;
            VECTOR_EACH (other, &making->changes->steps)
                if (other->wave == WAVE_APPLY)
                    count_in(&before, other);
        }
        judge(&before, step);
        if (step->wave != WAVE_APPLY)
            count_in(&before, step);
    }
}
