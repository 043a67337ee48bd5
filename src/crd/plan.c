#include "keelson/crd/plan.h"

#include "keelson/crd/ownership_labels.h"

enum {
    EXPLAINED_FINDINGS = 3,
    EXPLAINED_CONFLICTS = 200,
};

static void describe_outcome(CrdStep *step, const Json *crd)
{
    CrdOwnership ownership = crd_ownership(crd);
    step->owner = *ownership.owner_name
                      ? text_format("%s/%s", ownership.owner_namespace, ownership.owner_name)
                      : text_copy("");
    step->uid = text_copy(json_text(crd, "metadata", "uid"));
    step->bundle_version = crd_label_version(ownership.version);
}

static char *describe_holder(const Json *live, const CrdFacts *facts)
{
    CrdOwnership ownership = crd_ownership(live);
    if (facts->owner_exists)
        return text_format("belongs to ChartRelease %s/%s", ownership.owner_namespace,
                           ownership.owner_name);
    if (*ownership.chart)
        return text_format("was left by chart %s",
                           *ownership.origin ? ownership.origin : ownership.chart);
    if (*ownership.helm_release)
        return text_format("belongs to Helm release %s/%s", ownership.helm_namespace,
                           ownership.helm_release);
    if (crd_other_manager(live))
        return text_format("is managed by %s", crd_other_manager(live));
    return text_copy("was installed by somebody else");
}

void crd_plan_add(CrdPlan *plan, const CrdClaimant *claimant, const CrdEntry *entry, Json *live,
                  const CrdFacts *facts)
{
    CrdDecision decision = crd_decide(claimant, live, facts);
    CrdStep step = {text_copy(crd_name(entry->crd)), entry, live, .action = decision.action};
    if (decision.claim != CRD_CLAIM_NOTHING)
        step.composed = crd_compose(claimant, entry, live, facts, decision.claim);
    describe_outcome(&step, step.composed ? step.composed : live);
    if (!*step.bundle_version && facts->same_definition)
        text_replace(&step.bundle_version, claimant->version);

    if (live && decision.claim == CRD_CLAIM_DEFINITION && !facts->same_definition)
        step.change = crd_change_make(live, step.composed);
    else if (live && step.composed && !crd_ownership_differs(step.composed, live))
        json_free(TAKE(step.composed));

    if (decision.action == CRD_CONFLICT) {
        AUTO(char) holder = describe_holder(live, facts);
        findings_get(&plan->findings, step.name, "", "", CHECK_CONFLICT)->detail =
            text_format("it %s and differs from the chart's", holder);
    }
    if (step.change && step.change->recreates) {
        const Inspection *reason = step.change->inspections.items;
        findings_get(&plan->findings, step.name, "", "", reason->check)->detail =
            text_copy(reason->detail);
    }
    VECTOR_PUSH(&plan->steps, step);
}

void crd_plan_add_dropped(CrdPlan *plan, const CrdClaimant *claimant, Json *live)
{
    CrdStep step = {text_copy(crd_name(live)), .live = live,
                    .action = crd_decide_unshipped(claimant, live)};
    describe_outcome(&step, live);
    VECTOR_PUSH(&plan->steps, step);
}

bool crd_plan_has_conflict(const CrdPlan *plan)
{
    VECTOR_EACH (step, &plan->steps)
        if (step->action == CRD_CONFLICT)
            return true;
    return false;
}

bool crd_plan_is_approvable(const CrdPlan *plan)
{
    VECTOR_EACH (finding, &plan->findings)
        if (!finding_is_approvable(finding))
            return false;
    return true;
}

static Digest digest_lines(TextList *lines)
{
    text_list_sort(lines);
    AUTO(char) joined = text_list_join(lines, "\n");
    return digest_of_text(joined);
}

Digest crd_plan_goal(const CrdPlan *plan)
{
    SCOPED(TextList) lines = {0};
    VECTOR_EACH (step, &plan->steps)
        if (step->entry)
            VECTOR_PUSH(&lines, text_format("%s %s", step->name,
                                            crd_definition_digest(step->entry->crd).text));
    return digest_lines(&lines);
}

Digest crd_plan_digest(const CrdPlan *plan)
{
    SCOPED(TextList) lines = {0};
    text_list_add(&lines, crd_plan_goal(plan).text);
    VECTOR_EACH (step, &plan->steps)
        if (step->live)
            VECTOR_PUSH(&lines,
                        text_format("%s %s", step->name, crd_definition_digest(step->live).text));
    VECTOR_EACH (finding, &plan->findings) {
        AUTO(char) line =
            text_format("%s %s %s %s%s", finding->crd, finding->version, finding->path,
                        check_name(finding->check), finding->rule ? finding->rule : "");
        text_list_add_once(&lines, line);
    }
    return digest_lines(&lines);
}

static const char *way_out_without_approval(const CrdPlan *plan)
{
    if (crd_plan_has_conflict(plan))
        return "Set spec.crds.existing to Skip to leave such a CRD as it is, or to Overwrite to "
               "replace it";
    VECTOR_EACH (finding, &plan->findings)
        if (finding->check == CHECK_UNVERIFIABLE)
            return "Keelson changes a CRD only when it can read and check the objects; it will try "
                   "again";
    return "Save and delete the objects first, or keep the present chart version";
}

bool crd_plan_explain(const CrdPlan *plan, Error *err)
{
    SCOPED(Buffer) message = {0};
    size_t limit = crd_plan_has_conflict(plan) ? EXPLAINED_CONFLICTS : EXPLAINED_FINDINGS;
    bool by_schema = true;
    for (size_t i = 0; i < plan->findings.count && i < limit; i++) {
        const Finding *finding = &plan->findings.items[i];
        AUTO(char) text = finding_message(finding);
        buffer_printf(&message, "CRD %s: %s. ", finding->crd, text);
        by_schema = by_schema && !finding->detail;
    }
    if (plan->findings.count > limit)
        buffer_printf(&message, "There are %zu more findings; `keelson plan` lists them. ",
                      plan->findings.count - limit);
    if (crd_plan_is_approvable(plan))
        buffer_printf(&message, "%s, or set spec.crds.approve: %s",
                      by_schema ? "Change those objects" : "Undo the change",
                      crd_plan_digest(plan).text);
    else
        buffer_append_text(&message, way_out_without_approval(plan));
    return error_set_kind(err, ERROR_INVALID, "%s", buffer_text(&message));
}

void crd_plan_clear(CrdPlan *plan)
{
    VECTOR_EACH (step, &plan->steps) {
        free(step->name);
        crd_change_free(step->change);
        json_free(step->live);
        json_free(step->composed);
        free(step->owner);
        free(step->uid);
        free(step->bundle_version);
    }
    free(plan->steps.items);
    findings_clear(&plan->findings);
    error_clear(&plan->obstacle);
    *plan = (CrdPlan){0};
}
