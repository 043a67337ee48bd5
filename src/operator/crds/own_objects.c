#include "own_objects.h"

#include "keelson/cluster/locate.h"
#include "keelson/object/field_managers.h"
#include "keelson/object/local_merge.h"
#include "pass/records.h"

void own_objects_clear(OwnObjects *own)
{
    manifest_clear(&own->earlier);
}

void future_clear(Future *future)
{
    json_free(future->as_applied);
}

static Object *find_rendered(const OwnObjects *own, const Manifest *manifest, const Json *live)
{
    const char *name = json_text(live, "metadata", "name");
    const char *namespace = json_text(live, "metadata", "namespace");
    VECTOR_EACH (object, manifest) {
        if (!json_text_is(object->body, name, "metadata", "name") ||
            !object_is(object->body, json_text(own->crd, "spec", "group"), json_text(live, "kind")))
            continue;
        const char *written = json_text(object->body, "metadata", "namespace");
        if (!*namespace ||
            text_equal(namespace, *written ? written : own->r->target.release.namespace))
            return object;
    }
    return NULL;
}

/* Behind a conversion webhook, fields at one version say nothing about those at another. */
static bool has_one_shape(const OwnObjects *own, const Json *live, const Json *rendered)
{
    const char *api_version = json_text(live, "apiVersion");
    if (!crd_has_webhook(own->crd))
        return true;
    JSON_EACH (entry, json_at(live, "metadata", "managedFields"))
        if (!json_text_is(entry, api_version, "apiVersion") && !json_at(entry, "subresource"))
            return false;
    return json_text_is(rendered, api_version, "apiVersion");
}

static bool has_moved_out_of_templates(const OwnObjects *own, const Json *live)
{
    JSON_EACH (hook, json_at(own->revision->record->content, "hooks"))
        if (json_text_is(hook, json_text(live, "kind"), "kind") &&
            json_text_is(hook, json_text(live, "metadata", "name"), "name"))
            return true;
    return find_rendered(own, &own->revision->crds_folder, live) != NULL;
}

static bool foresee_prune(OwnObjects *own, const Json *live, Future *future, Error *err)
{
    const HistoryEntry *entry = &own->revision->entry;
    Object *object = find_rendered(own, &own->earlier, live);
    if (!object || has_moved_out_of_templates(own, live) ||
        !object_locate(object, &own->r->target, true, NULL))
        return true;
    SCOPED(Plan) plan = {
        .target = &own->r->target,
        .desired = {.purpose = PURPOSE_UPGRADE,
                    .waves = WAVES_THAT_DELETE,
                    .earlier = {.items = object, .count = 1},
                    .looked_up = &entry->looked_up,
                    .is_unrequested = entry->unrequested},
        .spec = {.release = own->r->target.release, .retain = own->r->spec->retain},
    };
    if (!plan_make(&plan, err))
        return false;
    VECTOR_EACH (step, &plan.changes.steps) {
        if (step->failure.message)
            return error_copy(err, &step->failure);
        future->is_pruned =
            (step->action == STEP_DELETE || step->is_terminating) &&
            !object_facts_show_data(&observed_find(&plan.observed, object->key)->facts);
    }
    return true;
}

/* The API server cannot dry-run an apply under a CRD that it lacks yet. */
static Json *foresee_apply(const OwnObjects *own, const Json *live, const Json *rendered)
{
    if (!has_one_shape(own, live, rendered) || !local_merge_is_affordable(rendered, live))
        return NULL;
    const Object *earlier = find_rendered(own, &own->earlier, live);
    Legacy legacy = {.manifest = earlier && earlier->from_predecessor ? earlier->body : NULL,
                     .is_custom = true};
    AUTO(Json) settled = field_managers_settle(live, &legacy);
    const Json *entries = settled ? settled : json_at(live, "metadata", "managedFields");
    SCOPED(LocalMerge) merge = local_merge_make(rendered, live, entries);
    Json *applied = local_merge_result(&merge);
    json_remove(json_at(applied, "metadata"), "managedFields");
    json_set(applied, "status", json_copy(json_at(live, "status")));
    return applied;
}

static bool takes_over(const Reporter *reporter)
{
    VECTOR_EACH (entry, &reporter->status.history)
        if (!entry_is_own(entry))
            return true;
    return false;
}

static bool load_earlier(OwnObjects *own, Error *err)
{
    if (!own->has_earlier)
        own->has_earlier = records_collect_objects(&own->r->ledger, own->revision->entry.revision,
                                                   &own->earlier, err);
    return own->has_earlier;
}

bool own_objects_foresee(OwnObjects *own, const Json *live, Future *future, Error *err)
{
    if (!release_owns(&own->r->target.release, live))
        return true;
    const Object *rendered = find_rendered(own, &own->revision->manifest, live);
    if ((!rendered || takes_over(&own->r->reporter)) && !load_earlier(own, err))
        return false;
    if (!rendered)
        return foresee_prune(own, live, future, err);
    future->as_applied = foresee_apply(own, live, rendered->body);
    return true;
}
