/* A release and a cluster made of literals, from which a change set's questions are answered. */
#pragma once

#include "keelson/changes/change_set.h"
#include "keelson/object/cause.h"
#include "unit.h"

/* Objects are written "Kind/name". A Widget is a custom resource, and an object's UID is its name.
 */
typedef struct {
    Desired desired;
    ChangeSpec spec;
    Json *live;    /* by name */
    Json *entries; /* of the hooks */
    Json *trials;  /* by name: {effect} or {kind, cause, message} */
    Error list_failure;
    Observed observed;
    ChangeSet changes;
} World;

static inline World world_make(Purpose purpose)
{
    return (World){
        .desired = {.purpose = purpose, .waves = ~WAVE_BIT(WAVE_TESTS), .occasion = "uid/2"},
        .spec = {.release = {.name = "app", .namespace = "ns", .storage_namespace = "ns"},
                 .snapshot_namespace = "ns",
                 .retain = RETAIN_CUSTOM_RESOURCES,
                 .dry_runs = true},
        .live = json_object(),
        .entries = json_array(),
        .trials = json_object(),
    };
}

static inline void world_clear(World *world)
{
    changes_clear(&world->changes);
    observed_clear(&world->observed);
    manifest_clear(&world->desired.objects);
    manifest_clear(&world->desired.earlier);
    hooks_clear(&world->desired.hooks);
    retirees_clear(&world->desired.retirees);
    target_selectors_clear(&world->spec.disposable);
    json_free(world->live);
    json_free(world->entries);
    json_free(world->trials);
    error_clear(&world->list_failure);
}
DEFINE_SCOPED(World, world_clear)

static inline Object world_object(const char *title)
{
    const char *name = strchr(title, '/') + 1;
    AUTO(char) kind = text_format("%.*s", (int)(name - title - 1), title);
    bool is_custom = text_equal(kind, "Widget");
    const char *api_version = is_custom                         ? "example.com/v1"
                              : text_equal(kind, "Job")         ? "batch/v1"
                              : text_equal(kind, "StatefulSet") ? "apps/v1"
                                                                : "v1";
    Object object = {
        .body =
            json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s, 'namespace': %s}}",
                       api_version, kind, name, text_equal(kind, "Namespace") ? "" : "ns"),
        .path = text_copy(title),
        .resource = text_copy(is_custom ? "widgets.example.com" : kind),
        .is_custom = is_custom,
    };
    object_identify(&object);
    return object;
}

static inline Object *world_add(Manifest *manifest, const char *title)
{
    VECTOR_PUSH(manifest, world_object(title));
    return &manifest->items[manifest->count - 1];
}

/* Puts an object in the cluster that nobody has marked. Borrowed. */
static inline Json *world_put(World *world, const char *title)
{
    SCOPED(Object) object = world_object(title);
    Json *live = TAKE(object.body);
    json_set_text(json_at(live, "metadata"), "uid", object.ref.name);
    json_set(json_at(live, "metadata"), "managedFields", json_build("[{'manager': 'helm'}]"));
    json_set(world->live, object.ref.name, live);
    return live;
}

/* The same for one that the deployed revision has. */
static inline Json *world_deploy(World *world, const char *title)
{
    Json *live = world_put(world, title);
    release_mark(&world->spec.release, live);
    world_add(&world->desired.earlier, title);
    return live;
}

static inline void world_own(Json *live, const char *owner, bool controls)
{
    json_append(json_ensure_array(json_at(live, "metadata"), "ownerReferences"),
                json_build("{'uid': %s, 'controller': %b}", owner, controls));
}

/* Somebody else sets a field of it. */
static inline void world_edit(Json *live)
{
    json_append(json_at(live, "metadata", "managedFields"),
                json_build("{'manager': 'kubectl', 'fieldsV1': {'f:spec': {'f:note': {}}}}"));
}

/* `events` and `policies` are lists with commas. */
static inline void world_hook(World *world, const char *title, const char *events,
                              const char *policies)
{
    SCOPED(TextList) event_list = {0};
    SCOPED(TextList) policy_list = {0};
    text_list_split(&event_list, events, ',');
    text_list_split(&policy_list, policies, ',');
    Hook hook = {.entry = json_object(), .position = world->desired.hooks.count};
    json_set(hook.entry, "events", json_strings(&event_list));
    json_set(hook.entry, "delete_policies", json_strings(&policy_list));
    json_append(world->entries, hook.entry);
    world_add(&hook.objects, title);
    VECTOR_PUSH(&world->desired.hooks, hook);
}

static inline void world_reject(World *world, const char *name, ErrorKind kind, KubeCause cause)
{
    json_set(world->trials, name, json_build("{'kind': %d, 'cause': %d}", kind, cause));
}

static inline void world_foresee(World *world, const char *name, Effect effect)
{
    json_set(world->trials, name, json_build("{'effect': %d}", effect));
}

static inline Bystander world_bystander(const Json *live)
{
    Bystander bystander = {
        .uid = text_copy(json_text(live, "metadata", "uid")),
        .title = object_title(live),
        .crd = json_text_is(live, "Widget", "kind") ? text_copy("widgets.example.com") : NULL,
        .is_claim = json_text_is(live, "PersistentVolumeClaim", "kind"),
        .holds_data = true,
    };
    JSON_EACH (owner, json_at(live, "metadata", "ownerReferences")) {
        bystander.holds_data &= !json_is_true(owner, "controller");
        VECTOR_PUSH(&bystander.owners, (Owner){.uid = text_copy(json_text(owner, "uid")),
                                               .kind = text_copy(json_text(owner, "kind")),
                                               .is_namespaced = true});
    }
    return bystander;
}

static inline void world_try(const World *world, const Question *question, Trial *trial)
{
    const Json *given = json_at(world->trials, question->object->ref.name);
    trial->is_made = true;
    if (!question->dry_run)
        return;
    trial->effect = given ? (Effect)json_integer(given, "effect") : EFFECT_NONE;
    if (!json_at(given, "cause"))
        return;
    error_set_kind(&trial->rejection, (ErrorKind)json_integer(given, "kind"), "the server says no");
    trial->rejection.cause = (int)json_integer(given, "cause");
    trial->is_invalid_as_new = trial->rejection.cause == CAUSE_VALIDATION;
}

static inline void world_look(World *world, const Question *question)
{
    const Object *object = question->object;
    const Json *live = json_at(world->live, object->ref.name);
    Sighting *sighting = observed_note(&world->observed, object->key);
    if (!sighting->identity) {
        const Json *run = json_at(live, "metadata", "annotations", ANNOTATION_HOOK_RUN);
        sighting->identity =
            json_build("{'metadata': {'uid': %s}}", json_text(live, "metadata", "uid"));
        sighting->facts = object_facts_read(object, live);
        sighting->ownership = ownership_read(&world->spec.release, object, live);
        sighting->hook_run = run ? text_copy(json_as_text(run)) : NULL;
    }
    if (question->kind == ASK_APPLY)
        world_try(world, question, &sighting->apply);
    else if (question->kind == ASK_CREATION)
        world_try(world, question, &sighting->creation);
    else if (question->kind == ASK_DELETION)
        world_try(world, question, &sighting->deletion);
}

static inline void world_search(World *world, const Question *question)
{
    Observed *observed = &world->observed;
    if (world->list_failure.message) {
        error_copy(&observed->search_failure, &world->list_failure);
        return;
    }
    JSON_EACH (live, observed->searched.entries ? NULL : world->live) {
        if (!json_at(live, "metadata", "ownerReferences"))
            continue;
        Bystander dependent = world_bystander(live);
        if (dependent.is_claim) {
            AUTO(char) title = text_format("PersistentVolumeClaim/%s", json_key(live));
            dependent.volume = NEW(Object);
            *dependent.volume = world_object(title);
            world_look(world, &(Question){.kind = ASK_OBJECT, .object = dependent.volume});
        }
        VECTOR_PUSH(&observed->dependents, dependent);
    }
    text_set_add(&observed->searched, question->object->ref.name);
}

static inline void world_count(World *world, const Object *object)
{
    Occupants occupants = {.of = text_copy(object->ref.name)};
    JSON_EACH (live, world->live)
        if (object_is_crd(object->body)
                ? json_text_is(live, "Widget", "kind")
                : json_text_is(live, object->ref.name, "metadata", "namespace"))
            VECTOR_PUSH(&occupants.objects, world_bystander(live));
    VECTOR_PUSH(&world->observed.occupants, occupants);
}

static inline void world_answer(World *world, const Question *question)
{
    if (question->kind == ASK_DEPENDENTS)
        world_search(world, question);
    else if (question->kind == ASK_OCCUPANTS)
        world_count(world, question->object);
    else
        world_look(world, question);
}

/* The steps that do something, as "Apply Create a, Delete Delete b saved". */
static inline char *world_plan(World *world)
{
    do {
        changes_clear(&world->changes);
        world->changes = changes_make(&world->observed, &world->desired, &world->spec);
        VECTOR_EACH (question, &world->changes.questions)
            world_answer(world, question);
    } while (world->changes.questions.count);

    Buffer text = {0};
    VECTOR_EACH (step, &world->changes.steps)
        if (step->action != STEP_NONE)
            buffer_printf(&text, "%s%s %s %s%s", text.length ? ", " : "", wave_name(step->wave),
                          step_action_name(step->action), step->object->ref.name,
                          step->saves ? " saved" : "");
    return buffer_take(&text);
}

#define assert_steps(world, wanted)            \
    do {                                       \
        AUTO(char) steps_ = world_plan(world); \
        assert_string_equal(steps_, (wanted)); \
    } while (0)

/* After assert_steps(). */
#define assert_refused(world, words)                                                     \
    do {                                                                                 \
        SCOPED(Error) err_ = {0};                                                        \
        assert_false(changes_check(&(world)->changes, (world)->desired.purpose, &err_)); \
        assert_contains(err_.message, (words));                                          \
    } while (0)
