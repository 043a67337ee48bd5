#include "plan_findings.h"

#include "plan_lines.h"

/* Takes `text` over. */
static void add(PlanFindings *findings, Danger danger, const char *label, const Json *place,
                char *text)
{
    VECTOR_PUSH(findings,
                (PlanFinding){.danger = danger, .label = label, .text = text, .place = place});
}

static bool has_action(const Json *item, const char *action)
{
    return json_text_is(item, action, "action");
}

static bool is_deleted(const Json *item)
{
    return has_action(item, "Delete") || has_action(item, "Prune") || has_action(item, "Deleted") ||
           (has_action(item, "Dropped") && json_at(item, "objects"));
}

static void add_verdict(PlanFindings *findings, const Json *plan)
{
    const char *reason = json_text(plan, "reason");
    bool is_error = json_text_is(plan, "error", "result");
    if (json_at(plan, "message"))
        add(findings, is_error ? DANGER_ERROR : DANGER_REFUSAL, is_error ? "Error" : "Refused",
            plan, text_format("%s%s%s", reason, *reason ? ": " : "", json_text(plan, "message")));
    JSON_EACH (finding, json_at(plan, "crds", "findings")) {
        AUTO(char) text =
            text_format("CRD %s: %s", json_text(finding, "crd"), json_text(finding, "message"));
        Danger danger = json_at(plan, "message") ? DANGER_REFUSAL : DANGER_DELETION;
        if (!strstr(json_text(plan, "message"), json_text(finding, "message")))
            add(findings, danger, "Harms", plan, text_copy(text));
        JSON_EACH (place, json_at(finding, "places")) {
            add(findings, danger, "Harms", place, text_copy(text));
            findings->items[findings->count - 1].is_repeated = true;
        }
    }
}

static void add_losses(PlanFindings *findings, const Json *plan)
{
    JSON_EACH (item, json_at(plan, "crds", "items"))
        if (is_deleted(item))
            add(findings, DANGER_DELETION, "Deletes", plan,
                text_format("CRD %s", json_text(item, "name")));
    JSON_EACH (object, json_at(plan, "objects"))
        if (has_action(object, "Recreate"))
            add(findings, DANGER_DELETION, "Recreates", plan, plan_object_title(object));
    JSON_EACH (object, json_at(plan, "objects"))
        if (is_deleted(object))
            add(findings, DANGER_DELETION, "Deletes", plan, plan_object_title(object));
    JSON_EACH (difference, json_at(plan, "flux"))
        add(findings, strstr(json_as_text(difference), "delete") ? DANGER_DELETION : DANGER_WARNING,
            "Under Flux", plan, text_copy(json_as_text(difference)));
}

static void add_warnings(PlanFindings *findings, const Json *plan)
{
    JSON_EACH (object, json_at(plan, "objects"))
        if (has_action(object, "Retain"))
            add(findings, DANGER_WARNING, "Retains", plan, plan_object_title(object));
    JSON_EACH (warning, json_at(plan, "warnings"))
        add(findings, DANGER_WARNING, "Warning", plan, text_copy(json_as_text(warning)));
    JSON_EACH (value, json_at(plan, "unusedValues")) {
        const char *hint = json_text(value, "hint");
        if (json_is_true(value, "readBefore") || *hint)
            add(findings, DANGER_WARNING,
                json_is_true(value, "readBefore") ? "No longer read" : "Not read",
                json_at(value, "file") ? value : plan,
                text_format("%s%s%s%s", json_text(value, "path"), *hint ? " (did you mean " : "",
                            hint, *hint ? "?)" : ""));
    }
}

PlanFindings plan_findings_make(const Json *plan)
{
    PlanFindings findings = {0};
    add_verdict(&findings, plan);
    add_losses(&findings, plan);
    add_warnings(&findings, plan);
    return findings;
}

void plan_findings_clear(PlanFindings *findings)
{
    VECTOR_EACH (finding, findings)
        free(finding->text);
    free(TAKE(*findings).items);
}

Danger plan_danger(const Json *plan)
{
    SCOPED(PlanFindings) findings = plan_findings_make(plan);
    Danger danger = json_text_is(plan, "unchanged", "result") ? DANGER_NONE : DANGER_CHANGE;
    VECTOR_EACH (finding, &findings)
        danger = finding->danger < danger ? finding->danger : danger;
    return danger;
}

PlanCounts plan_count(const Json *plan)
{
    PlanCounts counts = {0};
    const Json *lists[] = {json_at(plan, "objects"), json_at(plan, "crds", "items")};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        JSON_EACH (item, lists[i]) {
            bool is_remade = has_action(item, "Recreate");
            counts.created +=
                has_action(item, "Create") || has_action(item, "Created") || is_remade;
            counts.changed += has_action(item, "Change") || has_action(item, "Updated") ||
                              json_first(json_at(item, "changes"));
            counts.deleted += is_deleted(item) || is_remade;
            counts.retained += has_action(item, "Retain") || has_action(item, "Kept") ||
                               (has_action(item, "Dropped") && !is_deleted(item));
        }
    }
    return counts;
}
