#include "crds/report.h"

#include "reconcile/status.h"

enum {
    STATUS_FINDINGS = 20,
    EVENT_NOTES = 10,
};

/* Large CRDs take the API server a while, and Ready must not speak for the old chart meanwhile. */
bool crds_report_writing(Reconcile *r, const Revision *revision, const CrdPlan *plan, Error *err)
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

void crds_report_findings(Reconcile *r, const CrdPlan *plan, bool refused)
{
    Json *crds = json_ensure(r->status, "crds");
    json_set(crds, "findings", refused ? findings_to_json(&plan->findings, STATUS_FINDINGS) : NULL);
    json_set_text(crds, "plan", refused ? crd_plan_digest(plan).text : NULL);
}

void crds_report_done(Reconcile *r, const Revision *revision, const CrdPlan *plan)
{
    announce(r, plan);
    record_items(r, revision, plan);
    AUTO(char) message = plan->steps.count
                             ? text_format("%zu CRD%s in order", plan->steps.count,
                                           plan->steps.count == 1 ? " is" : "s are")
                             : text_copy(r->spec->crds.from.count ? "Its providers' CRDs fit"
                                                                  : "The chart has no CRDs");
    status_set_condition(r, CONDITION_CRDS_READY, REASON_SUCCEEDED, message);
}
