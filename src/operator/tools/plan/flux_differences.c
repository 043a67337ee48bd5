/* A HelmRelease is planned as Keelson would run it. Until it has moved, Flux runs it. */
#include "planner.h"

static void say(PlanPass *pass, char *text)
{
    AUTO(char) said = text;
    json_append(json_ensure_array(pass->result, "flux"), json_string(said));
}

static void compare_step(PlanPass *pass, const Plan *plan, const Step *step)
{
    const Json *body = step->object->body;
    const Sighting *sighting = observed_find(&plan->observed, step->object->key);
    if (object_says_keep(body) || (sighting && sighting->facts.kept))
        return;
    AUTO(char) title = object_title(body);
    /* Only a CRD from the templates has Helm's annotations. */
    if (step->retiree && step->action != STEP_DELETE && release_owns(&plan->spec.release, body))
        say(pass,
            text_format("Flux would delete %s with all its objects; Keelson keeps it", title));
    else if (!step->retiree && step->action == STEP_RETAIN)
        say(pass, text_format("Flux would delete %s, which Keelson retains", title));
}

static void compare_crds(PlanPass *pass, const CrdPlan *crds)
{
    const char *policy = json_text(pass->proposal->original, "spec", "upgrade", "crds");
    SCOPED(TextList) left = {0};
    VECTOR_EACH (step, &crds->steps) {
        bool is_written = step->entry && step->composed && (step->change || !step->live);
        /* With no policy, Flux adds new CRDs, although its manual names Skip as the default. */
        bool flux_writes =
            text_equal(policy, "CreateReplace") || (!step->live && !text_equal(policy, "Skip"));
        if (is_written && !step->entry->templated && !flux_writes)
            text_list_add(&left, step->name);
    }
    AUTO(char) names = text_list_join(&left, ", ");
    if (left.count)
        say(pass, text_format("Flux would leave the chart's crds/ folder alone, since "
                              "spec.upgrade.crds is not CreateReplace: %s",
                              names));
}

static void compare_generated(PlanPass *pass, const HistoryEntry *entry)
{
    VECTOR_EACH (key, &entry->generated.secrets)
        if (!text_list_has(&entry->looked_up, *key))
            say(pass, text_format("Flux would make the generated values in Secret %s anew; Keelson "
                                  "keeps them",
                                  *key + strlen("/Secret/")));
}

void plan_describe_flux(PlanPass *pass, const Plan *plan, const Revision *revision,
                        const CrdPlan *crds)
{
    VECTOR_EACH (step, &plan->changes.steps)
        compare_step(pass, plan, step);
    if (!revision || !revision_is_new(revision) || revision->entry.operation != OPERATION_UPGRADE)
        return;
    compare_crds(pass, crds);
    compare_generated(pass, &revision->entry);
    if (crds->findings.count || pass->r->reporter.status.pending.digest)
        say(pass, text_copy("Flux makes no such check, and would go ahead"));
}
