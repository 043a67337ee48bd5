/* A change set as the result shows it. */
#include "planner.h"

static Json *name_object(const char *action, const Object *object)
{
    const char *prefix = json_text(object->body, "metadata", "generateName");
    return json_build("{'action': %s, 'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s}",
                      action, json_text(object->body, "apiVersion"), object->ref.kind,
                      object->ref.namespace, *object->ref.name ? object->ref.name : prefix);
}

static void add_step(PlanPass *pass, const Step *step)
{
    AUTO(Json) named = name_object(step_action_name(step->action), step->object);
    Json *item = json_build("{'wave': %s}", wave_name(step->wave));
    json_merge(item, named);
    json_set_text(item, "reason",
                  step->action == STEP_UNDECIDED ? step->failure.message : step->reason);
    if (step->saves)
        json_set(item, "saved", json_boolean(true));
    json_append(json_at(pass->result, "steps"), item);
}

static void add_note(PlanPass *pass, const Step *step, const char *words, const char *cause)
{
    AUTO(char) title = object_title(step->object->body);
    VECTOR_PUSH(&pass->notes, text_format("%s %s: %s", title, words, cause));
}

/* NULL for a step that `objects` does not show. */
static const char *word_for(const Step *step, Purpose purpose)
{
    if (step->action == STEP_DELETE)
        return purpose == PURPOSE_UNINSTALL ? "Delete" : "Prune";
    bool is_shown = step->action != STEP_APPLY && step->action != STEP_UNDECIDED &&
                    (step->action != STEP_CHANGE || step->wave == WAVE_APPLY);
    return is_shown ? step_action_name(step->action) : NULL;
}

static void add_object(PlanPass *pass, const Plan *plan, const Step *step)
{
    const Sighting *sighting = observed_find(&plan->observed, step->object->key);
    const char *word = word_for(step, plan->desired.purpose);
    if (!word)
        return;
    Json *item = name_object(word, step->object);
    if (step->action == STEP_RETAIN)
        json_set_text(item, "reason", step->reason);
    if (step->saves)
        json_set(item, "saved", json_boolean(true));
    if (step->action == STEP_CHANGE || step->action == STEP_RECREATE)
        json_set(item, "fields",
                 plan_describe_fields(pass, sighting->live, sighting->apply.result));
    json_append(json_at(pass->result, "objects"), item);
}

static void add_hook(PlanPass *pass, const Plan *plan, const Step *step)
{
    if (step->ends_hook || step->object != step->hook->objects.items)
        return;
    json_append(json_at(pass->result, "hooks"),
                json_build("{'event': %s, 'kind': %s, 'name': %s}",
                           wave_event(step->wave, plan->desired.purpose),
                           json_text(step->hook->entry, "kind"),
                           json_text(step->hook->entry, "name")));
}

/* An upgrade's CRD has its item already, as dropped. */
static void add_retiree(PlanPass *pass, const Step *step)
{
    const char *name = step->object->ref.name;
    if (!step->retiree->is_owned || step->action == STEP_UNDECIDED)
        return;
    Json *items = json_ensure_array(json_ensure(pass->result, "crds"), "items");
    if (!json_find(items, "name", name))
        json_append(items, json_build("{'name': %s, 'action': %s}", name,
                                      step->action == STEP_DELETE ? "Deleted" : "Kept"));
    Json *item = json_find(items, "name", name);
    if (step->action == STEP_DELETE)
        json_set(item, "objects", json_number((int64_t)step->other_objects));
    else
        json_set_text(item, "reason", step->reason);
}

/* An object whose CRD is still to come has no path yet. NULL if it has no name either. */
static char *path_of(const Object *object)
{
    if (object->path || !object->resource || !*object->ref.name)
        return text_copy(object->path);
    AUTO(char) plural = text_format("%.*s", (int)strcspn(object->resource, "."), object->resource);
    return kube_path(json_text(object->body, "apiVersion"), plural, object->ref.namespace,
                     object->ref.name);
}

/* For the releases that are planned next. */
static void note_write(PlanPass *pass, const Plan *plan, const Step *step)
{
    const Object *object = step->object;
    const Sighting *sighting = observed_find(&plan->observed, object->key);
    AUTO(char) path = path_of(object);
    if (!path || step->action == STEP_RETAIN || step->action == STEP_UNDECIDED)
        return;
    const Trial *trial = step->wave == WAVE_APPLY ? &sighting->apply : &sighting->creation;
    const Json *written = trial->result ? trial->result : trial->body;
    if (step->action == STEP_DELETE || written)
        VECTOR_PUSH(&pass->writes,
                    (Write){.path = TAKE(path),
                            .object = step->action == STEP_DELETE ? NULL : json_copy(written)});
}

void plan_describe_changes(PlanPass *pass, const Plan *plan)
{
    VECTOR_EACH (step, &plan->changes.steps) {
        if (step->hook)
            add_hook(pass, plan, step);
        if (step->action == STEP_NONE)
            continue;
        if (!step->retiree && step->wave != WAVE_CRDS)
            note_write(pass, plan, step);
        if (pass->planner->installs)
            continue;
        add_step(pass, step);
        if (step->doubt)
            add_note(pass, step, "would be rejected now, which the steps before it may change",
                     step->doubt);
        if (step->action == STEP_UNDECIDED)
            add_note(pass, step, "is decided on when its turn comes, since a look has failed",
                     step->failure.message);
        if (step->retiree)
            add_retiree(pass, step);
        else if (step->wave != WAVE_CRDS && !step->hook)
            add_object(pass, plan, step);
    }
}

void plan_announce_retired(Cluster *cluster, const Plan *plan)
{
    VECTOR_EACH (step, &plan->changes.steps)
        if (step->retiree && step->action == STEP_DELETE)
            plan_announce_crd(cluster, step->object->body, NULL, true);
}
