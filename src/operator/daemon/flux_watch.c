#include "daemon/flux_watch.h"

#include "keelson/kube/discovery.h"
#include "keelson/kube/watch.h"
#include "keelson/source/flux.h"

#define DISCOVERY_PAUSE SECONDS(1)

static const struct {
    const char *prefix; /* of Spec's flux_source */
    const char *crd;
} kinds[FLUX_KIND_COUNT] = {
    {"OCIRepository/", "ocirepositories." FLUX_SOURCE_GROUP},
    {"HelmChart/", "helmcharts." FLUX_SOURCE_GROUP},
    {"ExternalArtifact/", "externalartifacts." FLUX_SOURCE_GROUP},
};

/* NULL if the watch is not needed. */
static const IndexedCrd *find_needed_crd(const FluxWatch *watch)
{
    const Operator *shared = watch->all->shared;
    if (!release_cache_has(&shared->releases, TOPIC_FLUX, kinds[watch->kind].prefix))
        return NULL;
    VECTOR_EACH (crd, &shared->home.crds)
        if (text_equal(crd->name, kinds[watch->kind].crd))
            return crd;
    return NULL;
}

/* A changed CRD may serve another version. */
static bool is_over(void *argument)
{
    const FluxWatch *watch = argument;
    const IndexedCrd *crd = find_needed_crd(watch);
    return !crd || !text_equal(crd->state.text, watch->crd.text);
}

/* Tells whether it is a known source that now stands for another chart. */
static bool note_state(FluxWatch *watch, const char *key, const Json *source)
{
    const Json *artifact = json_at(source, "status", "artifact");
    AUTO(Json) parts =
        json_build("[%s, %s]", json_text(artifact, "digest"), json_text(artifact, "revision"));
    Digest state = json_digest(parts);
    bool changed = json_at(watch->states, key) && !json_text_is(watch->states, state.text, key);
    json_set_text(watch->states, key, state.text);
    return changed;
}

/* Only a new artifact interrupts a release that waits; a new condition does not. */
static void on_source(WatchEvent event, const Json *source, void *argument)
{
    FluxWatch *watch = argument;
    Operator *shared = watch->all->shared;
    if (event == WATCH_LIST_BEGINS) {
        json_free(watch->states);
        watch->states = json_object();
        return;
    }
    AUTO(char) key = text_format("%s%s/%s", kinds[watch->kind].prefix,
                                 json_text(source, "metadata", "namespace"),
                                 json_text(source, "metadata", "name"));
    bool is_new_chart = event == WATCH_CHANGED && note_state(watch, key, source);
    if (event == WATCH_DELETED)
        json_remove(watch->states, key);
    SCOPED(Peers) users = {0};
    release_cache_look_up(&shared->releases, TOPIC_FLUX, source ? key : kinds[watch->kind].prefix,
                          &users);
    VECTOR_EACH (user, &users) {
        if (is_new_chart)
            queue_mark_dirty(&shared->queue, (*user)->spec->key, peer_settling_time(*user));
        else
            queue_add(&shared->queue, (*user)->spec->key, 0);
    }
}

static void follow(FluxWatch *watch)
{
    Kube *kube = watch->all->shared->home.kube;
    SCOPED(KubeResource) resource = {0};
    SCOPED(Error) err = {0};
    if (!discovery_refresh(kube, &err) ||
        !discovery_find_crd(kube, kinds[watch->kind].crd, &resource, &err))
        return;
    AUTO(char) path = kube_path(resource.api_version, resource.plural, NULL, NULL);
    watcher_run(&(Watcher){
        .kube = kube, .path = path, .handle = on_source, .is_over = is_over, .argument = watch});
}

static void run(void *argument)
{
    FluxWatch *watch = argument;
    for (const IndexedCrd *crd; (crd = find_needed_crd(watch));) {
        watch->crd = crd->state;
        follow(watch);
        if (!task_sleep(DISCOVERY_PAUSE, NULL))
            break;
    }
    /* The CRD's deletion may have overtaken those of its objects. */
    on_source(WATCH_LIST_ENDS, NULL, watch);
    json_free(TAKE(watch->states));
    watch->running = false;
    wait_queue_wake(&watch->all->ended);
}

void flux_watches_update(FluxWatches *all)
{
    for (size_t kind = 0; kind < FLUX_KIND_COUNT; kind++) {
        FluxWatch *watch = &all->watches[kind];
        if (watch->running)
            continue;
        *watch = (FluxWatch){.all = all, .kind = kind};
        watch->running = find_needed_crd(watch) != NULL;
        if (watch->running)
            task_start(run, watch);
    }
}

void flux_watches_join(FluxWatches *all)
{
    for (size_t kind = 0; kind < FLUX_KIND_COUNT; kind++)
        while (all->watches[kind].running)
            wait_queue_drain(&all->ended);
}
