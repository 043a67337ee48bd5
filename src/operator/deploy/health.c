#include "health.h"

#include "keelson/cluster/diagnosis.h"
#include "keelson/cluster/health.h"
#include "keelson/cluster/locate.h"
#include "keelson/cluster/readiness.h"
#include "pass/records.h"
#include "pass/report.h"
#include "revision/secret_values.h"
#include "state/release_watches.h"

/* No watch tells of a workload's pods, so they are looked at in rounds, which grow rarer. */
#define FIRST_ROUND SECONDS(2)
#define LONGEST_ROUND MINUTES(1)
#define RETRY_DELAY SECONDS(10)

enum {
    NAMED_LIMIT = 3
};

static HealthWatch *watch_of(const Reconcile *r)
{
    return &release_watches_of(r->worker.job)->health;
}

static bool was_deleted_by_hook(const HistoryEntry *entry, const Object *object)
{
    JSON_EACH (pointers, entry->hook_changes)
        if (secret_mask_fits(json_key(pointers), object->key) && json_has_text(pointers, ""))
            return true;
    return false;
}

bool health_begin(Reconcile *r, Revision *revision, Error *err)
{
    HealthWatch *watch = watch_of(r);
    if (!r->spec->wait ||
        (watch->revision == revision->entry.revision && !r->worker.job->unsettled))
        return true;
    if (!revision_parse(&r->target, revision, err))
        return false;
    manifest_locate(&revision->manifest, &r->target, NULL);
    SCOPED(TextSet) present = {0};
    if (watch->revision != revision->entry.revision)
        health_watch_begin(watch, revision->entry.revision);
    VECTOR_EACH (object, &watch->objects)
        text_set_add(&present, object->path);
    health_doubt(r);
    VECTOR_EACH (object, &revision->manifest) {
        bool has_status = object->is_custom || readiness_is_watched(object->body) ||
                          health_check_for(&r->target, object->body);
        if (!has_status || !object->path || !text_set_add(&present, object->path))
            continue;
        VECTOR_PUSH(&watch->objects,
                    (WatchedObject){
                        .path = text_copy(object->path),
                        .title = object_title(object->body),
                        .may_go = readiness_runs_to_end(object->body) ||
                                  was_deleted_by_hook(history_latest(r->ledger.history), object),
                    });
    }
    return true;
}

void health_end(Reconcile *r)
{
    health_watch_begin(watch_of(r), 0);
    status_remove_condition(&r->reporter.status, CONDITION_HEALTHY);
}

void health_doubt(const Reconcile *r)
{
    VECTOR_EACH (object, &watch_of(r)->objects)
        object->is_known = false;
}

static void note_trouble(WatchedObject *object, const char *trouble, bool is_down)
{
    if (!object->trouble)
        object->troubled_since = clock_now();
    text_replace(&object->trouble, trouble);
    object->is_down = is_down;
    object->is_known = true;
}

static bool look_at(const Target *target, HealthWatch *watch, WatchedObject *object, bool is_named,
                    Error *err)
{
    AUTO(Json) live = NULL;
    SCOPED(Buffer) cause = {0};
    Readiness readiness = READINESS_READY;
    object->is_known = false;
    subscription_expect(&watch->subscription, object->path);
    if (!kube_find(target->kube, object->path, 0, &live, err))
        return false;
    subscription_note(&watch->subscription, object->path, live);
    if (!live) {
        note_trouble(object, object->may_go ? NULL : "it is missing", !object->may_go);
        return true;
    }
    if (!readiness_judge(target, live, &readiness, &cause, err))
        return false;
    bool is_ready = readiness == READINESS_READY;
    AUTO(char) root_cause = !is_ready && is_named ? diagnosis_find_cause(target->kube, live) : NULL;
    if (root_cause)
        buffer_printf(&cause, "; %s", root_cause);
    note_trouble(object, is_ready ? NULL : buffer_text(&cause),
                 !is_ready && (readiness == READINESS_FAILED || readiness_is_outage(live)));
    return true;
}

static void look_again_by(HealthWatch *watch, Milliseconds time)
{
    if (time < watch->next_look)
        watch->next_look = time;
}

/* Tells whether all are known. */
static bool look_at_stale(const Target *target, HealthWatch *watch)
{
    size_t troubled = 0;
    bool are_known = true;
    watch->next_look = NEVER;
    VECTOR_EACH (object, &watch->objects) {
        SCOPED(Error) failure = {0};
        if (health_watch_is_stale(watch, object) &&
            !look_at(target, watch, object, troubled < NAMED_LIMIT, &failure) &&
            error_may_pass(&failure))
            look_again_by(watch, clock_now() + RETRY_DELAY);
        troubled += object->trouble != NULL;
        are_known &= object->is_known;
    }
    health_watch_count_look(watch, troubled > 0);
    return are_known;
}

/* What is only not ready has `timeout` to get well, unless the release is unhealthy already. */
static char *list_troubles(HealthWatch *watch, Milliseconds timeout, bool is_unhealthy)
{
    Buffer text = {0};
    size_t count = 0;
    Milliseconds now = clock_now();
    VECTOR_EACH (object, &watch->objects) {
        Milliseconds lasted = now - object->troubled_since;
        if (!object->trouble)
            continue;
        if (!object->is_down && lasted < timeout && !is_unhealthy) {
            look_again_by(watch, object->troubled_since + timeout);
            continue;
        }
        Milliseconds round = lasted / 2 < FIRST_ROUND ? FIRST_ROUND : lasted / 2;
        look_again_by(watch, now + (round < LONGEST_ROUND ? round : LONGEST_ROUND));
        if (count++ < NAMED_LIMIT)
            buffer_printf(&text, "%s%s (%s)", text.length ? ", " : "", object->title,
                          object->trouble);
    }
    if (count > NAMED_LIMIT)
        buffer_printf(&text, " and %zu more", count - NAMED_LIMIT);
    return buffer_take(&text);
}

/* A pod's message may quote one. */
static bool recall_secrets(Reconcile *r)
{
    AUTO(Record) record = NULL;
    SCOPED(Error) ignored = {0};
    if (!records_load(&r->ledger, history_latest(r->ledger.history), &record, &ignored))
        return false;
    secret_values_recall(&r->home, &r->target, record, &r->reporter);
    return record != NULL;
}

void health_look(Reconcile *r)
{
    HealthWatch *watch = watch_of(r);
    Status *status = &r->reporter.status;
    const HistoryEntry *latest = history_latest(&status->history);
    if (!r->spec->wait || !entry_is_deployed(latest) || !r->target.cluster) {
        health_end(r);
        return;
    }
    if (watch->revision != latest->revision) {
        health_watch_begin(watch, 0);
        return;
    }
    bool are_known = look_at_stale(&r->target, watch);
    AUTO(char) troubles =
        list_troubles(watch, r->spec->timeout, status_is(status, CONDITION_HEALTHY, "False"));
    if (*troubles ? !recall_secrets(r) : !are_known)
        return;
    if (report_health(&r->reporter, troubles))
        report_event(&r->reporter, *troubles ? EVENT_WARNING : EVENT_NORMAL,
                     *troubles ? "Unhealthy" : "Healthy", "%s",
                     status_message(status, CONDITION_HEALTHY));
}
