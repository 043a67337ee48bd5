#include "triggers.h"

#include "cluster_triggers.h"
#include "keelson/operator/import.h"
#include "keelson/source/configmap.h"
#include "keelson/store/record.h"
#include "state/drift_watch.h"

#define CONFIGMAPS_PATH "/api/v1/configmaps"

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

static void on_crd(WatchEvent event, const Json *object, void *argument)
{
    Triggers *triggers = argument;
    Operator *shared = triggers->shared;
    cluster_triggers_see_crd(shared, &shared->home, triggers_are_synced(triggers), event, object);
    if (event == WATCH_CHANGED)
        flux_watches_update(&triggers->flux);
    if (event == WATCH_LIST_ENDS)
        mark_synced(triggers, SUBJECT_CRDS);
}

static void queue_dirty(Operator *shared, const Peers *readers)
{
    VECTOR_EACH (reader, readers)
        if ((*reader)->selected)
            queue_mark_dirty(&shared->queue, (*reader)->spec->key, peer_settling_time(*reader));
}

static void find_chart_readers(const Operator *shared, const Json *configmap, Peers *readers)
{
    SCOPED(TextList) charts = {0};
    configmap_list_charts(json_text(configmap, "metadata", "name"), &charts);
    VECTOR_EACH (chart, &charts)
        release_cache_look_up_in(&shared->releases, TOPIC_CHART, configmap, *chart, readers);
}

static void on_chart_data(const Json *configmap, void *argument)
{
    SCOPED(Peers) readers = {0};
    find_chart_readers(argument, configmap, &readers);
    queue_dirty(argument, &readers);
}

static void on_chart(Operator *shared, WatchEvent event, const Json *configmap)
{
    const Json *metadata = json_at(configmap, "metadata");
    SCOPED(Peers) readers = {0};
    find_chart_readers(shared, configmap, &readers);
    if (event == WATCH_DELETED || !readers.count)
        chart_contents_forget(&shared->chart_contents, json_text(metadata, "namespace"),
                              json_text(metadata, "name"));
    if (event == WATCH_DELETED || !chart_contents_check(&shared->chart_contents, metadata))
        queue_dirty(shared, &readers);
}

static void queue_readers(Operator *shared, bool is_configmap, const Json *object)
{
    AUTO(char) input = text_format("%s/%s", is_configmap ? "ConfigMap" : "Secret",
                                   json_text(object, "metadata", "name"));
    SCOPED(Peers) readers = {0};
    release_cache_look_up_in(&shared->releases, TOPIC_INPUT, object, input, &readers);
    queue_dirty(shared, &readers);
}

/* No content of ConfigMaps and Secrets is kept. After a gap in the watch, every release looks for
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
    Triggers *triggers = argument;
    if (object)
        on_chart(triggers->shared, event, object);
    on_input(triggers, SUBJECT_CONFIGMAPS, event, object);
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
    cluster_triggers_see_secret(triggers->shared, &triggers->shared->home, event, object);
    on_signing_key(triggers->shared, event, object);
    on_input(triggers, SUBJECT_SECRETS, event, object);
}

static const Watcher watchers[SUBJECT_COUNT] = {
    [SUBJECT_RELEASES] = {.path = "/apis/" RELEASE_API_VERSION "/" RELEASE_PLURAL,
                          .handle = on_release},
    [SUBJECT_CRDS] = {.path = CRDS_PATH, .flags = KUBE_METADATA, .handle = on_crd},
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
    Operator *shared = triggers->shared;
    shared->chart_contents =
        (ChartContents){.kube = shared->home.kube, .on_change = on_chart_data, .argument = shared};
    triggers->flux.shared = shared;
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
