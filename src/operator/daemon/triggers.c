#include "triggers.h"

#include "keelson/operator/import.h"
#include "keelson/source/configmap.h"
#include "keelson/store/record.h"
#include "state/drift_watch.h"

#define CONFIGMAPS_PATH "/api/v1/configmaps"
#define SECRETS_PATH "/api/v1/secrets"

/* Discovery follows a CRD with some delay. */
#define DISCOVERY_LAG SECONDS(1)
/* Helm goes on for a moment after it has marked a revision deployed. */
#define HELM_LAG SECONDS(2)

static void mark_synced(Triggers *triggers, Subject subject)
{
    triggers->synced[subject] = true;
    wait_queue_wake(&triggers->changed);
}

static void forget_release(Triggers *triggers, const char *key)
{
    notifier_forget(&triggers->notifier, key);
    operator_forget_release(triggers->shared, key);
}

static void see_release(Triggers *triggers, const Json *resource)
{
    AUTO(char) key = release_key_of(resource);
    operator_see_release(triggers->shared, resource);
    if (operator_has_charge_of(triggers->shared, key))
        notifier_see(&triggers->notifier, resource);
    else
        notifier_forget(&triggers->notifier, key);
}

static void forget_unlisted_releases(Triggers *triggers)
{
    Operator *shared = triggers->shared;
    SCOPED(TextList) gone = {0};
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (!peer->listed)
            text_list_add(&gone, peer->spec->key);
    VECTOR_EACH (key, &gone)
        forget_release(triggers, *key);
}

static void on_release(WatchEvent event, const Json *object, void *argument)
{
    Triggers *triggers = argument;
    Operator *shared = triggers->shared;
    if (event == WATCH_CHANGED) {
        see_release(triggers, object);
    } else if (event == WATCH_DELETED) {
        AUTO(char) key = release_key_of(object);
        forget_release(triggers, key);
    } else if (event == WATCH_LIST_BEGINS) {
        RELEASE_CACHE_EACH (peer, &shared->releases)
            peer->listed = false;
    } else {
        forget_unlisted_releases(triggers);
        mark_synced(triggers, SUBJECT_RELEASES);
    }
    if (event == WATCH_CHANGED && json_at(object, "spec", "chart", "sourceRef"))
        flux_watches_update(&triggers->flux);
}

static void find_users(const ReleaseCache *cache, const char *crd, Peers *users)
{
    SCOPED(Peers) namers = {0};
    release_cache_look_up(cache, TOPIC_SHIPS, crd, users);
    VECTOR_EACH (shipper, users)
        release_cache_look_up(cache, TOPIC_NAMES, (*shipper)->spec->key, &namers);
    VECTOR_EACH (namer, &namers)
        if (release_cache_provider(cache, *namer, crd))
            VECTOR_PUSH(users, *namer);
}

static void queue_for_crd(Triggers *triggers, const char *crd)
{
    Operator *shared = triggers->shared;
    const char *dot = strchr(crd, '.');
    if (!triggers_are_synced(triggers) || !dot)
        return;
    SCOPED(Peers) users = {0};
    find_users(&shared->releases, crd, &users);
    operator_queue_all(shared, &users, 0);

    SCOPED(Peers) hopeful = {0};
    release_cache_look_up(&shared->releases, TOPIC_REFUSED, "", &hopeful);
    release_cache_look_up(&shared->releases, TOPIC_ASKED, dot + 1, &hopeful);
    operator_queue_all(shared, &hopeful, DISCOVERY_LAG);
}

static void forget_crd(Triggers *triggers, const char *name)
{
    queue_for_crd(triggers, name);
    crd_index_remove(&triggers->shared->home.crds, name);
}

static void on_crd(WatchEvent event, const Json *object, void *argument)
{
    Triggers *triggers = argument;
    CrdIndex *index = &triggers->shared->home.crds;
    if (event == WATCH_CHANGED) {
        if (crd_index_put(index, object))
            queue_for_crd(triggers, crd_name(object));
        flux_watches_update(&triggers->flux);
    } else if (event == WATCH_DELETED) {
        forget_crd(triggers, crd_name(object));
    } else if (event == WATCH_LIST_BEGINS) {
        VECTOR_EACH (entry, index)
            entry->listed = false;
    } else {
        for (size_t i = index->count; i-- > 0;)
            if (!index->items[i].listed)
                forget_crd(triggers, index->items[i].name);
        mark_synced(triggers, SUBJECT_CRDS);
    }
}

static void look_up_in(const Operator *shared, Topic topic, const Json *object, const char *name,
                       Peers *found)
{
    AUTO(char) subject = text_format("%s/%s", json_text(object, "metadata", "namespace"), name);
    release_cache_look_up(&shared->releases, topic, subject, found);
}

static void queue_readers(Operator *shared, bool is_configmap, const Json *object)
{
    const char *name = json_text(object, "metadata", "name");
    AUTO(char) input = text_format("%s/%s", is_configmap ? "ConfigMap" : "Secret", name);
    SCOPED(TextList) charts = {0};
    if (is_configmap)
        configmap_list_charts(name, &charts);

    SCOPED(Peers) readers = {0};
    look_up_in(shared, TOPIC_INPUT, object, input, &readers);
    VECTOR_EACH (chart, &charts)
        look_up_in(shared, TOPIC_CHART, object, *chart, &readers);
    VECTOR_EACH (reader, &readers)
        if ((*reader)->selected)
            queue_mark_dirty(&shared->queue, (*reader)->spec->key, peer_settling_time(*reader));
}

/* Nothing is kept of ConfigMaps and Secrets. After a gap in the watch, every release looks for
 * itself. */
static void on_input(Triggers *triggers, Subject subject, WatchEvent event, const Json *object)
{
    Operator *shared = triggers->shared;
    bool is_configmap = subject == SUBJECT_CONFIGMAPS;
    shared_watches_feed(&shared->home.watches, is_configmap ? CONFIGMAPS_PATH : SECRETS_PATH, event,
                        object);
    if (object)
        queue_readers(shared, is_configmap, object);
    if (event != WATCH_LIST_ENDS)
        return;
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (peer->selected && (is_configmap || peer->spec->inputs.count))
            queue_add(&shared->queue, peer->spec->key, 0);
    mark_synced(triggers, subject);
}

static void on_configmap(WatchEvent event, const Json *object, void *argument)
{
    on_input(argument, SUBJECT_CONFIGMAPS, event, object);
}

/* Helm's own writes are not fought while it is at work. When it is done, a pass overtakes it, and
 * takes templated CRDs out of its manifest, where a rollback or an uninstall would delete them. */
static void on_record(Operator *shared, WatchEvent event, const Json *secret)
{
    const char *name = record_written_by_helm(secret);
    const char *status = json_text(secret, "metadata", "labels", "status");
    bool is_uninstall = text_starts_with(status, "uninstall");
    if (!name || (event == WATCH_DELETED && !is_uninstall))
        return;
    bool is_done = event == WATCH_DELETED || text_equal(status, "uninstalled") ||
                   text_equal(status, RECORD_DEPLOYED) || text_equal(status, RECORD_FAILED);
    SCOPED(Peers) holders = {0};
    look_up_in(shared, TOPIC_RECORDS, secret, name, &holders);
    VECTOR_EACH (holder, &holders) {
        const Spec *spec = (*holder)->spec;
        drift_watch_stop(&shared->queue, spec->key);
        if (is_done && (*holder)->selected &&
            ((*holder)->crds.count || spec->drift != DRIFT_IGNORE))
            queue_add(&shared->queue, spec->key, HELM_LAG);
    }
}

/* The next interval looks at a record or a bundle that has changed, or may have during a gap. */
static void on_stored(Operator *shared, WatchEvent event, const Json *secret)
{
    const Json *labels = json_at(secret, "metadata", "labels");
    const char *release =
        json_text(labels, json_text_is(labels, "helm", "owner") ? "name" : LABEL_BUNDLE_OF);
    SCOPED(Peers) holders = {0};
    if (*release)
        look_up_in(shared, TOPIC_RECORDS, secret, release, &holders);
    if (event == WATCH_LIST_ENDS)
        RELEASE_CACHE_EACH (peer, &shared->releases)
            VECTOR_PUSH(&holders, peer);
    VECTOR_EACH (holder, &holders)
        queue_note_change(&shared->queue, (*holder)->spec->key);
}

/* When a key is deleted, every record has to be signed with another. */
static void on_signing_key(Operator *shared, WatchEvent event, const Json *secret)
{
    bool is_key = json_at(secret, "metadata", "labels", LABEL_SIGNING_KEY) &&
                  json_text_is(secret, shared->signing_keys.namespace, "metadata", "namespace");
    if (is_key || event == WATCH_LIST_ENDS)
        shared->signing_keys.fresh_until = 0;
    if (!is_key || event != WATCH_DELETED)
        return;
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (peer->selected)
            queue_add(&shared->queue, peer->spec->key, 0);
}

static void on_secret(WatchEvent event, const Json *object, void *argument)
{
    Triggers *triggers = argument;
    on_record(triggers->shared, event, object);
    on_stored(triggers->shared, event, object);
    on_signing_key(triggers->shared, event, object);
    on_input(triggers, SUBJECT_SECRETS, event, object);
}

static const Watcher watchers[SUBJECT_COUNT] = {
    [SUBJECT_RELEASES] = {.path = "/apis/" RELEASE_API_VERSION "/" RELEASE_PLURAL,
                          .handle = on_release},
    [SUBJECT_CRDS] = {.path = "/apis/" CRD_API_VERSION "/" CRD_PLURAL,
                      .flags = KUBE_METADATA,
                      .handle = on_crd},
    [SUBJECT_CONFIGMAPS] = {.path = CONFIGMAPS_PATH,
                            .flags = KUBE_METADATA,
                            .changes_only = true,
                            .handle = on_configmap},
    [SUBJECT_SECRETS] = {.path = SECRETS_PATH,
                         .flags = KUBE_METADATA,
                         .changes_only = true,
                         .handle = on_secret},
};

static void run_watcher(void *argument)
{
    Triggers *triggers = argument;
    Watcher watcher = watchers[triggers->started++];
    watcher.kube = triggers->shared->home.kube;
    watcher.argument = triggers;
    watcher_run(&watcher);
    triggers->running--;
    wait_queue_wake(&triggers->changed);
}

void triggers_start(Triggers *triggers)
{
    triggers->flux.shared = triggers->shared;
    for (; triggers->running < SUBJECT_COUNT; triggers->running++)
        task_start(run_watcher, triggers);
}

bool triggers_are_synced(const Triggers *triggers)
{
    for (size_t i = 0; i < SUBJECT_COUNT; i++)
        if (!triggers->synced[i])
            return false;
    return true;
}

void triggers_await_sync(Triggers *triggers)
{
    while (!triggers_are_synced(triggers) && wait_queue_wait(&triggers->changed, NEVER, NULL))
        continue;
}

void triggers_join(Triggers *triggers)
{
    while (triggers->running)
        wait_queue_drain(&triggers->changed);
    flux_watches_join(&triggers->flux);
}
