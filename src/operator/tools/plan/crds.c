/* A CRD plan as the result shows it, and as the next release will find it. */
#include "crds/report.h"
#include "keelson/kube/overlay.h"
#include "planner.h"

void plan_describe_crd_change(Json *item, const CrdChange *change)
{
    Json *notes = json_ensure_array(item, "changes");
    if (!change)
        return;
    VECTOR_EACH (note, &change->notes)
        json_append(
            notes,
            json_build("{'version': %s, 'path': %s, 'change': %s, 'checked': %b, 'warning': %b}",
                       note->version, note->path, check_name(note->check), note->risky,
                       schema_note_is_warning(note)));
    if (change->moves_storage)
        json_set_text(item, "migratesTo", change->moves_to);
}

bool plan_change_may_harm(const Json *change)
{
    static const Check harmful[] = {CHECK_VERSION_REMOVED, CHECK_STORED_VERSION, CHECK_SCOPE,
                                    CHECK_KIND};
    for (size_t i = 0; i < LENGTH(harmful); i++)
        if (json_text_is(change, check_name(harmful[i]), "change"))
            return true;
    return json_is_true(change, "checked");
}

static Json *describe_step(const CrdStep *step)
{
    Json *item = crd_step_to_json(step);
    plan_describe_crd_change(item, step->change);
    return item;
}

Json *plan_describe_crds(const Planner *planner, const CrdPlan *plan, bool *changes)
{
    Json *crds = json_build("{'items': []}");
    if (plan->findings.count || !planner->has_only_files)
        json_set_text(crds, "plan", crd_plan_digest(plan).text);
    json_set(crds, "findings", findings_to_json(&plan->findings, SIZE_MAX));
    VECTOR_EACH (step, &plan->steps) {
        json_append(json_at(crds, "items"), describe_step(step));
        *changes = *changes || step->composed || step->action == CRD_DROPPED;
    }
    return crds;
}

void plan_announce_crd(Cluster *cluster, const Json *live, Json *crd, bool redefines)
{
    Kube *kube = cluster->kube;
    const Json *known = crd ? crd : live;
    AUTO(char) path = crd_path(crd_name(known));
    if (crd) {
        json_set(crd, "status",
                 json_build("{'conditions': [{'type': 'Established', 'status': 'True'}],"
                            " 'storedVersions': [%s]}",
                            crd_storage_version(crd)));
        crd_index_put(&cluster->crds, crd);
    } else {
        crd_index_remove(&cluster->crds, crd_name(live));
    }
    if (redefines)
        overlay_announce_apis(kube, known, !crd, live ? crd_readable_version(live) : NULL);
    overlay_announce(kube, path, crd);
}

void plan_announce_crds(Cluster *cluster, CrdPlan *plan)
{
    VECTOR_EACH (step, &plan->steps)
        if (step->composed)
            plan_announce_crd(cluster, step->live, TAKE(step->composed),
                              step->change || !step->live);
}
