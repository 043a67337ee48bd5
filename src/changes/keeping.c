/* What a change set has to know and do so that volumes, and what they need, stay. */
#include "keelson/object/references.h"
#include "making.h"

static bool may_be_data(const Object *object)
{
    return !object_has_keys(&object->ref) && !object_ref_is(&object->ref, "", "Namespace");
}

static bool claims_volume(const Making *making, const Object *object)
{
    return (object_ref_is(&object->ref, "", "PersistentVolumeClaim") ||
            json_first(json_at(object->body, "spec", "volumeClaimTemplates"))) &&
           !target_selectors_match(&making->spec->disposable, object->body);
}

/* It goes by the objects as rendered, or as they stay, so that the answer is the same when some of
 * them have been deleted. */
static bool leaves_data(const Making *making, const Object *object)
{
    const Sighting *sighting = observed_find(making->observed, object->key);
    if (target_selectors_match(&making->spec->disposable, object->body))
        return false;
    if (object_ref_is(&object->ref, "apps", "StatefulSet"))
        return claims_volume(making, object);
    if (!sighting)
        return false;
    return object_facts_show_irreplaceable(&sighting->facts, making->spec->retain) ||
           object_facts_show_data(&sighting->facts) ||
           (sighting->facts.retained && may_be_data(object));
}

bool making_note_left_data(Making *making, const Step *steps, size_t count)
{
    bool was_known = making->leaves_data;
    for (const Step *step = steps; step < steps + count; step++)
        making->leaves_data |=
            step->spared.count || (step->action == STEP_RETAIN && may_be_data(step->object));
    return making->leaves_data && !was_known;
}

void making_survey_leaving(Making *making, const Steps *leaving)
{
    const Desired *desired = making->desired;
    if (!leaving->count)
        return;
    VECTOR_EACH (step, leaving)
        making->leaves_data |= leaves_data(making, step->object);
    VECTOR_EACH (object, &desired->objects) {
        making->leaves_data |= claims_volume(making, object);
        references_list(object, &making->referred_to);
    }
    VECTOR_EACH (hook, &desired->hooks)
        VECTOR_EACH (object, &hook->objects)
            references_list(object, &making->referred_to);
}

bool making_finds_volume(const Making *making, const Bystander *dependent)
{
    const Object *volume = dependent->volume;
    if (!volume || target_selectors_match(&making->spec->disposable, volume->body))
        return false;
    return observed_find(making->observed, volume->key)->facts.volume != NULL;
}

/* A StatefulSet's controller would make itself their owner again. */
void making_spare_volumes(Making *making, const Step *deletion)
{
    if (!deletion->spared.count)
        return;
    if (observed_find(making->observed, deletion->object->key)->facts.deletes_its_claims)
        making_add(making, (Step){.wave = deletion->wave,
                                  .action = STEP_CHANGE,
                                  .object = deletion->object,
                                  .occasion = deletion->occasion,
                                  .reason = text_copy("its claims are to stay")});
    AUTO(char) owner = object_title(deletion->object->body);
    VECTOR_EACH (dependent, &deletion->spared) {
        Step step = {.wave = deletion->wave,
                     .action = STEP_RETAIN,
                     .object = (*dependent)->volume,
                     .occasion = deletion->occasion,
                     .detaches = true};
        const Sighting *sighting =
            making_look(making, (Question){.kind = ASK_OBJECT, .object = step.object}, &step);
        if (sighting)
            step.reason =
                text_format("%s, and would have gone with %s", sighting->facts.volume, owner);
        making_add(making, step);
    }
}
