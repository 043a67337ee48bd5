#include "keelson/cluster/readiness.h"

#include <stdlib.h>

#include "keelson/cluster/diagnosis.h"
#include "keelson/cluster/health.h"
#include "keelson/crd/definition.h"
#include "keelson/object/first_status.h"

/* No watch tells of a workload's pods, so they are looked at in rounds, which grow rarer. */
#define FIRST_ROUND SECONDS(1)

enum {
    NAMED_LIMIT = 3
};

typedef struct {
    const Target *target;
    Awaited *awaited;
    Subscription subscription;
    bool is_round;
    bool polls; /* some object's changes would go untold */
} Wait;

static void wait_clear(Wait *wait)
{
    subscription_clear(&wait->subscription);
}
DEFINE_SCOPED(Wait, wait_clear)

static void awaited_object_clear(AwaitedObject *object)
{
    free(object->path);
    free(object->title);
    tracker_clear(&object->tracker);
    free(object->state);
    free(object->root_cause);
}

void awaited_clear(Awaited *awaited)
{
    VECTOR_EACH (object, &awaited->objects)
        awaited_object_clear(object);
    free(awaited->objects.items);
    json_free(awaited->statuses);
    json_free(awaited->failed);
    *awaited = (Awaited){0};
}

static char *kind_of(const Json *live)
{
    return text_format("%s %s", json_text(live, "apiVersion"), json_text(live, "kind"));
}

/* The index may not have a CRD yet that this revision has brought. */
static bool may_be_custom(const Cluster *cluster, const Json *live, const char *resource)
{
    AUTO(char) group = api_group_of(json_text(live, "apiVersion"));
    return strchr(group, '.') &&
           (!text_ends_with(group, ".k8s.io") || crd_index_has(&cluster->crds, resource));
}

/* With Keelson's own rights, since a release's account need not be able to read CRDs. */
static bool learn_kind(const Cluster *cluster, Awaited *awaited, const char *resource,
                       const Json *live, Error *err)
{
    AUTO(char) kind = kind_of(live);
    if (json_at(awaited->statuses, kind) || !may_be_custom(cluster, live, resource))
        return true;
    AUTO(char) path = crd_path(resource);
    AUTO(Json) crd = NULL;
    if (!kube_find(cluster->kube, path, 0, &crd, err))
        return false;
    Json *schema = first_status_expected(crd_version(crd, crd_version_name_of(live)));
    if (!awaited->statuses)
        awaited->statuses = json_object();
    json_set(awaited->statuses, kind, schema ? schema : json_boolean(false));
    return true;
}

static bool lacks_first_status(const Awaited *awaited, const Json *live)
{
    AUTO(char) kind = kind_of(live);
    const Json *schema = json_at(awaited->statuses, kind);
    return json_type(schema) == JSON_OBJECT && !first_status_is_written(live, schema);
}

/* The one place where a live object is judged. */
static bool judge(const Target *target, const Awaited *awaited, const Json *live,
                  Readiness *readiness, Buffer *cause, Error *err)
{
    const Json *check = awaited->hook_event ? NULL : health_check_for(target, live);
    if (check)
        return health_check_judge(target, check, live, readiness, cause, err);
    *readiness = (awaited->hook_event ? readiness_of_hook : readiness_of)(live, cause);
    if (*readiness == READINESS_PROGRESSING && diagnosis_awaits_consumer(target->kube, live))
        *readiness = READINESS_READY;
    if (*readiness == READINESS_READY && lacks_first_status(awaited, live)) {
        *readiness = READINESS_PROGRESSING;
        buffer_append_text(cause, "its controller has not written a status yet");
    }
    return true;
}

bool readiness_judge(const Target *target, const Json *live, Readiness *readiness, Buffer *cause,
                     Error *err)
{
    return judge(target, &(Awaited){0}, live, readiness, cause, err);
}

bool readiness_note(const Target *target, Awaited *awaited, const Object *object, const Json *live,
                    Error *err)
{
    if (target->applied && !awaited->hook_event)
        subscription_note(target->applied, object->path, live);
    if (awaited->is_unwanted || (readiness_awaits_person(live) && !health_check_for(target, live)))
        return true;
    if (!awaited->hook_event && !learn_kind(target->cluster, awaited, object->resource, live, err))
        return false;
    SCOPED(Buffer) cause = {0};
    Readiness readiness = READINESS_READY;
    if (!judge(target, awaited, live, &readiness, &cause, err))
        return false;
    if (readiness != READINESS_READY)
        VECTOR_PUSH(&awaited->objects,
                    (AwaitedObject){
                        .path = text_copy(object->path),
                        .title = object_title(live),
                        .tracker = readiness_runs_to_end(live) ? tracker_begin(live) : (Tracker){0},
                        .state = text_copy(buffer_text(&cause)),
                    });
    return true;
}

static Json *read_object(Wait *wait, AwaitedObject *object, bool *deleted, Error *err)
{
    Kube *kube = wait->target->kube;
    subscription_expect(&wait->subscription, object->path);
    Json *live = object->tracker.uid
                     ? tracker_read(&object->tracker, kube, object->path, deleted, err)
                     : kube_get(kube, object->path, 0, err);
    if (live)
        subscription_note(&wait->subscription, object->path, live);
    else if (err->kind == ERROR_NOT_FOUND && !object->tracker.uid)
        error_set_kind(err, ERROR_NOT_FOUND, "it was deleted before it was ready");
    return live;
}

static char *describe(const AwaitedObject *object)
{
    return object->root_cause ? text_format("%s; %s", object->state, object->root_cause)
                              : text_copy(object->state);
}

/* A Job's pods may be deleted as it fails, so what they said before is kept. */
static bool fail_object(Wait *wait, AwaitedObject *object, Json *live, Error *err)
{
    wait->awaited->failed = live;
    AUTO(char) root_cause = diagnosis_find_cause(wait->target->kube, live);
    if (root_cause)
        text_replace(&object->root_cause, root_cause);
    AUTO(char) cause = describe(object);
    return error_set(err, "%s", cause);
}

static bool look_at(Wait *wait, AwaitedObject *object, bool is_named, Error *err)
{
    SCOPED(Error) failure = {0};
    bool deleted = false;
    AUTO(Json) live = read_object(wait, object, &deleted, &failure);
    if (!live && failure.kind != ERROR_UNAVAILABLE)
        return error_move(err, &failure);
    if (!live) {
        text_replace(&object->state, failure.message);
        return true;
    }

    SCOPED(Buffer) cause = {0};
    Readiness readiness = READINESS_PROGRESSING;
    if (!judge(wait->target, wait->awaited, live, &readiness, &cause, err))
        return false;
    text_replace(&object->state, readiness == READINESS_READY ? NULL : buffer_text(&cause));
    if (readiness == READINESS_FAILED)
        return fail_object(wait, object, TAKE(live), err);
    if (object->state && deleted)
        return error_set(err, "it was deleted before it finished");
    if (object->state && wait->is_round && is_named) {
        free(object->root_cause);
        object->root_cause = diagnosis_find_cause(wait->target->kube, live);
    }
    return true;
}

static void drop_ready(Awaited *awaited)
{
    size_t kept = 0;
    VECTOR_EACH (object, &awaited->objects) {
        if (object->state)
            awaited->objects.items[kept++] = *object;
        else
            awaited_object_clear(object);
    }
    awaited->objects.count = kept;
}

static bool name_in_error(const Awaited *awaited, const AwaitedObject *object, Error *err)
{
    if (awaited->hook_event)
        return error_wrap(err, "the %s hook %s", awaited->hook_event, object->title);
    return error_wrap(err, "%s%s", object->title, awaited->failed ? " failed" : "");
}

static bool look_at_changed(Wait *wait, Error *err)
{
    const Subscription *subscription = &wait->subscription;
    size_t unready = 0;
    wait->polls = false;
    VECTOR_EACH (object, &wait->awaited->objects) {
        bool is_known = subscription_covers(subscription, object->path) &&
                        subscription_change(subscription, object->path) == CHANGE_NONE;
        if ((wait->is_round || !is_known) && !look_at(wait, object, unready < NAMED_LIMIT, err))
            return name_in_error(wait->awaited, object, err);
        unready += object->state != NULL;
        wait->polls |= object->state && !subscription_covers(subscription, object->path);
    }
    drop_ready(wait->awaited);
    return true;
}

static char *summarise(const Awaited *awaited)
{
    Buffer text = {0};
    if (awaited->hook_event)
        buffer_printf(&text, "the %s hook ", awaited->hook_event);
    for (size_t i = 0; i < awaited->objects.count && i < NAMED_LIMIT; i++) {
        AUTO(char) cause = describe(&awaited->objects.items[i]);
        buffer_printf(&text, "%s%s (%s)", i ? ", " : "", awaited->objects.items[i].title, cause);
    }
    if (awaited->objects.count > NAMED_LIMIT)
        buffer_printf(&text, " and %zu more", awaited->objects.count - NAMED_LIMIT);
    return buffer_take(&text);
}

static void on_change(ObjectChange change, void *argument)
{
    (void)change;
    const Target *target = ((const Wait *)argument)->target;
    target->host->wake(target->argument);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const AwaitedObject *)a)->path, ((const AwaitedObject *)b)->path);
}

static Milliseconds time_to_next_round(Milliseconds waited)
{
    if (waited / 2 < FIRST_ROUND)
        return FIRST_ROUND;
    return waited / 2 < TRACKER_PERIOD ? waited / 2 : TRACKER_PERIOD;
}

bool readiness_await(const Target *target, Awaited *awaited, Error *err)
{
    if (!awaited->objects.count)
        return true;
    qsort(awaited->objects.items, awaited->objects.count, sizeof(AwaitedObject), compare_paths);
    SCOPED(Wait) wait = {.target = target, .awaited = awaited};
    wait.subscription = (Subscription){
        .watches = &target->cluster->watches, .notify = on_change, .argument = &wait};
    Milliseconds began = clock_now();
    Milliseconds next_round = began + FIRST_ROUND;
    for (PollTimer timer = target_begin_wait(target);;) {
        Milliseconds now = clock_now();
        bool is_last = now >= timer.deadline;
        wait.is_round = now >= next_round || is_last;
        if (!look_at_changed(&wait, err))
            return false;
        if (!awaited->objects.count)
            return true;
        if (wait.is_round)
            next_round = clock_now() + time_to_next_round(now - began);

        AUTO(char) summary = summarise(awaited);
        if (is_last)
            return target_time_out(target, summary, err);
        if (!target_pause(target, &timer, summary, wait.polls ? 0 : next_round, err))
            return false;
    }
}
