#include "keelson/changes/observed.h"

void trial_clear(Trial *trial)
{
    error_clear(&trial->rejection);
    text_list_clear(&trial->dropped);
    free(trial->fields);
    free(trial->managers);
    json_free(trial->body);
    json_free(trial->result);
    *trial = (Trial){0};
}

const char *sighting_uid(const Sighting *sighting)
{
    return json_text(sighting->identity, "metadata", "uid");
}

static void sighting_free(Sighting *sighting)
{
    free(sighting->key);
    error_clear(&sighting->failure);
    json_free(sighting->identity);
    json_free(sighting->live);
    object_facts_clear(&sighting->facts);
    ownership_clear(&sighting->ownership);
    free(sighting->hook_run);
    free(sighting->hook_created);
    free(sighting->unsaveable);
    trial_clear(&sighting->apply);
    trial_clear(&sighting->creation);
    trial_clear(&sighting->deletion);
    free(sighting);
}

void bystander_clear(Bystander *bystander)
{
    free(bystander->uid);
    free(bystander->title);
    free(bystander->path);
    free(bystander->crd);
    if (bystander->volume)
        object_clear(bystander->volume);
    free(bystander->volume);
    VECTOR_EACH (owner, &bystander->owners) {
        free(owner->uid);
        free(owner->kind);
        free(owner->path);
    }
    free(bystander->owners.items);
    *bystander = (Bystander){0};
}

static void bystanders_clear(Bystanders *bystanders)
{
    VECTOR_EACH (bystander, bystanders)
        bystander_clear(bystander);
    free(TAKE(*bystanders).items);
}

Sighting *observed_find(const Observed *observed, const char *key)
{
    Sighting *sighting = NULL;
    HASH_FIND_STR(observed->sightings, key, sighting);
    return sighting;
}

const Occupants *observed_occupants(const Observed *observed, const char *uid)
{
    VECTOR_EACH (occupants, &observed->occupants)
        if (text_equal(occupants->of, uid))
            return occupants;
    return NULL;
}

Sighting *observed_note(Observed *observed, const char *key)
{
    Sighting *sighting = observed_find(observed, key);
    if (sighting)
        return sighting;
    sighting = NEW(Sighting);
    sighting->key = text_copy(key);
    HASH_ADD_KEYPTR(hh, observed->sightings, sighting->key, strlen(key), sighting);
    return sighting;
}

void observed_forget_surroundings(Observed *observed)
{
    text_set_clear(&observed->searched);
    bystanders_clear(&observed->dependents);
    error_clear(&observed->search_failure);
    VECTOR_EACH (occupants, &observed->occupants) {
        free(occupants->of);
        bystanders_clear(&occupants->objects);
        free(occupants->unlisted);
        error_clear(&occupants->failure);
    }
    free(TAKE(observed->occupants).items);
}

void observed_clear(Observed *observed)
{
    Sighting *sighting = observed->sightings;
    HASH_CLEAR(hh, observed->sightings);
    while (sighting) {
        Sighting *next = sighting->hh.next;
        sighting_free(sighting);
        sighting = next;
    }
    observed_forget_surroundings(observed);
    text_list_clear(&observed->gone);
}
