#include "crds/phase.h"

#include "crds/inspect.h"
#include "crds/observe.h"
#include "crds/snapshot.h"
#include "crds/windows.h"
#include "crds/write.h"
#include "reconcile/status.h"

enum {
    STATUS_FINDINGS = 20,
    EVENT_NOTES = 10,
};

void crd_phase_known_names(const Reconcile *r, TextList *names)
{
    crd_index_names(&r->shared->crds, r->spec->key, names);
    JSON_EACH (item, json_at(r->status, "crds", "items"))
        if (json_text_is(item, r->spec->key, "owner"))
            text_list_add_once(names, json_text(item, "name"));
}

bool crd_phase_explain_render(Reconcile *r, Error *err)
{
    if (r->reason == REASON_RENDER_FAILED)
        windows_check_providers_exist(r, err);
    return false;
}

static bool check_none_terminating(const CrdPlan *plan, Error *err)
{
    VECTOR_EACH (step, &plan->steps)
        if (step->entry && json_at(step->live, "metadata", "deletionTimestamp"))
            return error_set_kind(err, ERROR_UNAVAILABLE,
                                  "CRD %s is being deleted (Terminating). Keelson creates it again "
                                  "once it is gone; if it "
                                  "stays, look for objects of it that wait for a finalizer",
                                  step->name);
    return true;
}

/* Carrying out a plan changes its digest, so the status remembers an approval that was honoured. */
static bool is_approved(const Reconcile *r, const CrdPlan *plan)
{
    const Json *honoured = json_at(r->status, "crds", "approved");
    const char *approve = r->spec->crds.approve;
    if (!*approve || !crd_plan_is_approvable(plan))
        return false;
    if (text_equal(approve, crd_plan_digest(plan).text))
        return true;
    if (!json_text_is(honoured, approve, "plan") ||
        !json_text_is(honoured, crd_plan_goal(plan).text, "goal"))
        return false;
    VECTOR_EACH (finding, &plan->findings)
        if (!json_has_text(json_at(honoured, "crds"), finding->crd))
            return false;
    return true;
}

bool crd_phase_plan(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err)
{
    const char *version = json_text(revision->entry, "chart", "version");
    if (!windows_check_providers(r, version, err) || !crds_observe(r, revision, plan, err))
        return false;
    if (crd_plan_has_conflict(plan))
        return crd_plan_explain(plan, err) || reconcile_fail(r, REASON_CRD_CONFLICT, err);
    if (!check_none_terminating(plan, err) || !windows_check_plan(r, version, plan, err))
        return false;
    if (!crds_inspect(r, plan, err))
        return false;
    if (plan->findings.count && !is_approved(r, plan))
        return crd_plan_explain(plan, err) || reconcile_fail(r, REASON_CRD_CHANGE_UNSAFE, err);
    return crds_dry_run(r, plan, err) ||
           reconcile_fail(
               r, err->kind == ERROR_CONFLICT ? REASON_PROGRESSING : reconcile_failure_reason(r),
               err);
}

/* An approved plan destroys nothing that has not been saved. A pass that goes on with it saves the
 * objects again under the same id, unless a migration may already have taken fields from them. */
static bool honour_approval(Reconcile *r, const CrdPlan *plan, Error *err)
{
    Json *crds = json_ensure(r->status, "crds");
    if (!plan->findings.count) {
        json_remove(crds, "approved");
        return true;
    }
    bool is_untouched = text_equal(r->spec->crds.approve, crd_plan_digest(plan).text);
    AUTO(Json) approved = json_copy(json_at(crds, "approved"));
    if (!json_text_is(approved, r->spec->crds.approve, "plan")) {
        json_free(approved);
        approved =
            json_build("{'plan': %s, 'goal': %s, 'snapshot': %s, 'crds': []}",
                       r->spec->crds.approve, crd_plan_goal(plan).text, snapshot_id_new().text);
    }
    VECTOR_EACH (step, &plan->steps) {
        if (!findings_name_crd(&plan->findings, step->name))
            continue;
        if (!json_has_text(json_at(approved, "crds"), step->name))
            json_append(json_at(approved, "crds"), json_string(step->name));
        if (step->change && (is_untouched || !step->change->moves_to) &&
            !snapshot_take(r, json_text(approved, "snapshot"), step->live, step->change, err))
            return reconcile_fail(r, REASON_CRD_CHANGE_UNSAFE, err);
    }
    if (json_equal(approved, json_at(crds, "approved")))
        return true;
    json_set(crds, "approved", TAKE(approved));
    return status_progress(r, err, "Carrying out the approved plan %s", r->spec->crds.approve);
}

/* Large CRDs take the API server a while, and Ready must not speak for the old chart meanwhile. */
static bool report_writing(Reconcile *r, const Revision *revision, const CrdPlan *plan, Error *err)
{
    VECTOR_EACH (step, &plan->steps) {
        if (revision->is_new && step->composed) {
            status_set_condition(r, CONDITION_CRDS_READY, REASON_PROGRESSING,
                                 "Applying the chart's CRDs");
            return status_progress(r, err, "Applying the chart's CRDs");
        }
    }
    return true;
}

static void announce_notes(Reconcile *r, const CrdStep *step, bool warnings)
{
    SCOPED(TextList) notes = {0};
    size_t count = 0;
    VECTOR_EACH (note, &step->change->notes)
        if ((warnings ? check_is_warning(note->check) : note->check == CHECK_FIELD_REMOVED) &&
            count++ < EVENT_NOTES)
            VECTOR_PUSH(&notes, text_format("%s%s%s %s", warnings ? check_name(note->check) : "",
                                            warnings ? " " : "", note->version, note->path));
    AUTO(char) list = text_list_join(&notes, ", ");
    if (count && warnings)
        reconcile_event(r, EVENT_WARNING, "CRDChangeUnchecked",
                        "CRD %s has %zu change%s that Keelson cannot judge against objects: %s",
                        step->name, count, PLURAL(count), list);
    else if (count)
        reconcile_event(r, EVENT_NORMAL, "CRDFieldsRemoved", "CRD %s loses %zu field%s: %s",
                        step->name, count, PLURAL(count), list);
}

static void announce(Reconcile *r, const CrdPlan *plan)
{
    SCOPED(TextList) written = {0};
    VECTOR_EACH (step, &plan->steps) {
        if (step->composed && step->action != CRD_UNCHANGED)
            VECTOR_PUSH(&written, text_format("%s %s", crd_action_name(step->action), step->name));
        if (step->change) {
            announce_notes(r, step, false);
            announce_notes(r, step, true);
        }
    }
    AUTO(char) list = text_list_join(&written, ", ");
    if (written.count)
        reconcile_event(r, EVENT_NORMAL, "CRDsApplied", "%s", list);
}

Json *crd_step_to_json(const CrdStep *step)
{
    Json *item =
        json_build("{'name': %s, 'action': %s}", step->name, crd_action_name(step->action));
    json_set_text(item, "bundleVersion", *step->bundle_version ? step->bundle_version : NULL);
    json_set_text(item, "owner", *step->owner ? step->owner : NULL);
    json_set_text(item, "uid", *step->uid ? step->uid : NULL);
    return item;
}

/* A pass that finds nothing to do leaves the action that brought the CRD to where it is. */
static void record_items(Reconcile *r, const Revision *revision, const CrdPlan *plan)
{
    AUTO(Json) items = json_array();
    VECTOR_EACH (step, &plan->steps) {
        Json *item = crd_step_to_json(step);
        const Json *earlier = json_find(json_at(r->status, "crds", "items"), "name", step->name);
        const char *action = json_text(earlier, "action");
        bool was_written = text_equal(action, "Created") || text_equal(action, "Updated") ||
                           text_equal(action, "Adopted");
        if (step->action == CRD_UNCHANGED && was_written && !revision->is_new)
            json_set_text(item, "action", action);
        json_append(items, item);
    }
    json_set(json_ensure(r->status, "crds"), "items", plan->steps.count ? TAKE(items) : NULL);
}

static void record_findings(Reconcile *r, const CrdPlan *plan, bool refused)
{
    Json *crds = json_ensure(r->status, "crds");
    json_set(crds, "findings", refused ? findings_to_json(&plan->findings, STATUS_FINDINGS) : NULL);
    json_set_text(crds, "plan", refused ? crd_plan_digest(plan).text : NULL);
}

static void note_unmigrated(Reconcile *r, const CrdPlan *plan)
{
    VECTOR_EACH (step, &plan->steps) {
        bool flips =
            step->change && crd_has_webhook(step->composed) &&
            !text_equal(crd_storage_version(step->composed), crd_storage_version(step->live));
        if (step->entry && text_equal(step->owner, r->spec->key) &&
            (flips || crd_awaits_conversion(step->live)))
            text_list_add(&r->unmigrated, step->name);
    }
}

static bool lock_crds(Reconcile *r, const CrdBundle *bundle, Error *err)
{
    SCOPED(TextList) names = {0};
    crd_phase_known_names(r, &names);
    VECTOR_EACH (entry, bundle)
        text_list_add_once(&names, crd_name(entry->crd));
    windows_list_provided(r, &names);
    return reconcile_lock(r, &names, err);
}

bool crd_phase_run(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(CrdPlan) plan = {0};
    if (!lock_crds(r, &revision->bundle, err))
        return false;
    bool passed = crd_phase_plan(r, revision, &plan, err);
    record_findings(r, &plan, !passed && plan.findings.count);
    if (!passed)
        return status_fail_condition(r, CONDITION_CRDS_READY, err);

    /* The last chance to refuse with nothing written. */
    if (revision->is_new && !revision_check(r, revision, err))
        return false;
    if (!honour_approval(r, &plan, err) || !report_writing(r, revision, &plan, err) ||
        !crds_write(r, &plan, err))
        return status_fail_condition(r, CONDITION_CRDS_READY, err);

    announce(r, &plan);
    note_unmigrated(r, &plan);
    record_items(r, revision, &plan);
    AUTO(char) message = plan.steps.count
                             ? text_format("%zu CRD%s in order", plan.steps.count,
                                           plan.steps.count == 1 ? " is" : "s are")
                             : text_copy(r->spec->crds.from.count ? "Its providers' CRDs fit"
                                                                  : "The chart has no CRDs");
    status_set_condition(r, CONDITION_CRDS_READY, REASON_SUCCEEDED, message);
    return true;
}
