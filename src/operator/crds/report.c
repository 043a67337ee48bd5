#include "crds/report.h"

#include "pass/report.h"

enum {
    STATUS_FINDINGS = 20,
    EVENT_NOTES = 10,
};

/* Large CRDs take the API server a while, and Ready must not speak for the old chart meanwhile. */
bool crds_report_writing(Reporter *reporter, const Revision *revision, const CrdPlan *plan,
                         Error *err)
{
    VECTOR_EACH (step, &plan->steps) {
        if (revision_is_new(revision) && step->composed) {
            report_condition(reporter, CONDITION_CRDS_READY, REASON_PROGRESSING,
                             "Applying the chart's CRDs");
            return report_progress(reporter, err, "Applying the chart's CRDs");
        }
    }
    return true;
}

static char *describe_note(const SchemaNote *note, bool with_check)
{
    Buffer text = {0};
    if (with_check)
        buffer_printf(&text, "%s ", check_name(note->check));
    buffer_printf(&text, "%s %s", note->version, note->path);
    if (note->unchecked)
        buffer_printf(&text, " (%s)", note->unchecked);
    return buffer_take(&text);
}

static void announce_notes(Reporter *reporter, const CrdStep *step, bool warnings)
{
    SCOPED(TextList) notes = {0};
    size_t count = 0;
    VECTOR_EACH (note, &step->change->notes) {
        bool is_wanted =
            warnings ? schema_note_is_warning(note) : note->check == CHECK_FIELD_REMOVED;
        if (is_wanted && count++ < EVENT_NOTES)
            VECTOR_PUSH(&notes, describe_note(note, warnings));
    }
    AUTO(char) list = text_list_join(&notes, ", ");
    if (count && warnings)
        report_event(reporter, EVENT_WARNING, "CRDChangeUnchecked",
                     "CRD %s has %zu change%s that Keelson cannot rule on, and lets pass: %s",
                     step->name, count, PLURAL(count), list);
    else if (count)
        report_event(reporter, EVENT_NORMAL, "CRDFieldsRemoved", "CRD %s loses %zu field%s: %s",
                     step->name, count, PLURAL(count), list);
}

static void announce(Reporter *reporter, const CrdPlan *plan)
{
    SCOPED(TextList) written = {0};
    VECTOR_EACH (step, &plan->steps) {
        if (step->composed && step->action != CRD_UNCHANGED)
            VECTOR_PUSH(&written, text_format("%s %s", crd_action_name(step->action), step->name));
        if (step->change) {
            announce_notes(reporter, step, false);
            announce_notes(reporter, step, true);
        }
    }
    AUTO(char) list = text_list_join(&written, ", ");
    if (written.count)
        report_event(reporter, EVENT_NORMAL, "CRDsApplied", "%s", list);
}

/* Borrowed from the step. */
static CrdItem item_of(const CrdStep *step)
{
    return (CrdItem){.name = step->name,
                     .action = step->action,
                     .bundle_version = step->bundle_version,
                     .owner = step->owner,
                     .uid = step->uid};
}

Json *crd_step_to_json(const CrdStep *step)
{
    CrdItem item = item_of(step);
    item.uid = NULL;
    return shape_write(&crd_item_shape, &item);
}

/* A pass that finds nothing to do leaves the action that brought the CRD to where it is. */
static void record_items(Reporter *reporter, const Revision *revision, const CrdPlan *plan)
{
    CrdItems items = {0};
    VECTOR_EACH (step, &plan->steps) {
        const CrdItem *earlier = crd_items_find(&reporter->status.crds.items, step->name);
        bool was_written =
            earlier && (earlier->action == CRD_CREATED || earlier->action == CRD_UPDATED ||
                        earlier->action == CRD_ADOPTED);
        CrdItem borrowed = item_of(step);
        if (step->action == CRD_UNCHANGED && was_written && !revision_is_new(revision))
            borrowed.action = earlier->action;
        CrdItem item = {0};
        shape_copy(&crd_item_shape, &item, &borrowed);
        VECTOR_PUSH(&items, item);
    }
    crd_items_clear(&reporter->status.crds.items);
    reporter->status.crds.items = items;
}

bool crds_report_is_unsaved(const Reporter *reporter)
{
    AUTO(Json) status = status_to_json(&reporter->status);
    return !json_equal(json_at(status, "crds", "items"),
                       json_at(reporter->saved.json, "crds", "items"));
}

void crds_report_findings(Reporter *reporter, const CrdPlan *plan, bool refused)
{
    CrdStatus *crds = &reporter->status.crds;
    json_free(crds->findings);
    free(crds->plan);
    crds->findings = refused ? findings_to_json(&plan->findings, STATUS_FINDINGS) : NULL;
    crds->plan = refused ? text_copy(crd_plan_digest(plan).text) : NULL;
}

void crds_report_written(Reporter *reporter, const Revision *revision, const CrdPlan *plan)
{
    announce(reporter, plan);
    record_items(reporter, revision, plan);
}

void crds_report_done(Reporter *reporter, const Revision *revision, const CrdPlan *plan)
{
    crds_report_written(reporter, revision, plan);
    AUTO(char) message = plan->steps.count
                             ? text_format("%zu CRD%s in order", plan->steps.count,
                                           plan->steps.count == 1 ? " is" : "s are")
                             : text_copy(reporter->spec->crds.from.count ? "Its providers' CRDs fit"
                                                                         : "The chart has no CRDs");
    report_condition(reporter, CONDITION_CRDS_READY, REASON_SUCCEEDED, message);
}
