#include "cluster_triggers.h"

#include <string.h>

#include "keelson/store/record.h"
#include "state/drift_watch.h"

/* Discovery follows a CRD with some delay. */
#define DISCOVERY_LAG SECONDS(1)
/* Helm goes on for a moment after it has marked a revision deployed. */
#define HELM_LAG SECONDS(2)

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

static void queue_for_crd(Operator *shared, const Cluster *cluster, const char *crd)
{
    const char *dot = strchr(crd, '.');
    if (!dot)
        return;
    SCOPED(Peers) users = {0};
    find_users(&shared->releases, crd, &users);
    peers_keep_in(&users, cluster->id);
    operator_queue_all(shared, &users, 0);

    SCOPED(Peers) hopeful = {0};
    release_cache_look_up(&shared->releases, TOPIC_REFUSED, "", &hopeful);
    release_cache_look_up(&shared->releases, TOPIC_ASKED, dot + 1, &hopeful);
    peers_keep_in(&hopeful, cluster->id);
    operator_queue_all(shared, &hopeful, DISCOVERY_LAG);
}

static void forget_crd(Operator *shared, Cluster *cluster, bool queues, const char *name)
{
    if (queues)
        queue_for_crd(shared, cluster, name);
    crd_index_remove(&cluster->crds, name);
}

void cluster_triggers_see_crd(Operator *shared, Cluster *cluster, bool queues, WatchEvent event,
                              const Json *crd)
{
    CrdIndex *index = &cluster->crds;
    if (event == WATCH_CHANGED) {
        if (crd_index_put(index, crd) && queues)
            queue_for_crd(shared, cluster, crd_name(crd));
    } else if (event == WATCH_DELETED) {
        forget_crd(shared, cluster, queues, crd_name(crd));
    } else if (event == WATCH_LIST_BEGINS) {
        VECTOR_EACH (entry, index)
            entry->listed = false;
    } else {
        for (size_t i = index->count; i-- > 0;)
            if (!index->items[i].listed)
                forget_crd(shared, cluster, queues, index->items[i].name);
    }
}

/* Helm's own writes are not fought while it is at work. When it is done, a pass overtakes it, and
 * takes templated CRDs out of its manifest, where a rollback or an uninstall would delete them. */
static void on_record(Operator *shared, const Cluster *cluster, WatchEvent event,
                      const Json *secret)
{
    const char *name = record_written_by_helm(secret);
    const char *status = json_text(secret, "metadata", "labels", "status");
    bool is_uninstall = text_starts_with(status, "uninstall");
    if (!name || (event == WATCH_DELETED && !is_uninstall))
        return;
    bool is_done = event == WATCH_DELETED || text_equal(status, "uninstalled") ||
                   text_equal(status, RECORD_DEPLOYED) || text_equal(status, RECORD_FAILED);
    SCOPED(Peers) holders = {0};
    release_cache_look_up_in(&shared->releases, TOPIC_RECORDS, secret, name, &holders);
    peers_keep_in(&holders, cluster->id);
    VECTOR_EACH (holder, &holders) {
        const Spec *spec = (*holder)->spec;
        drift_watch_stop(&shared->queue, spec->key);
        if (is_done && (*holder)->selected &&
            ((*holder)->crds.count || spec->drift != DRIFT_IGNORE))
            queue_add(&shared->queue, spec->key, HELM_LAG);
    }
}

/* The next interval looks at a record or a bundle that has changed, or may have during a gap. */
static void on_stored(Operator *shared, const Cluster *cluster, WatchEvent event,
                      const Json *secret)
{
    const Json *labels = json_at(secret, "metadata", "labels");
    const char *release =
        json_text(labels, json_text_is(labels, "helm", "owner") ? "name" : LABEL_BUNDLE_OF);
    SCOPED(Peers) holders = {0};
    if (*release)
        release_cache_look_up_in(&shared->releases, TOPIC_RECORDS, secret, release, &holders);
    if (event == WATCH_LIST_ENDS)
        RELEASE_CACHE_EACH (peer, &shared->releases)
            VECTOR_PUSH(&holders, peer);
    peers_keep_in(&holders, cluster->id);
    VECTOR_EACH (holder, &holders)
        queue_note_change(&shared->queue, (*holder)->spec->key);
}

void cluster_triggers_see_secret(Operator *shared, const Cluster *cluster, WatchEvent event,
                                 const Json *secret)
{
    on_record(shared, cluster, event, secret);
    on_stored(shared, cluster, event, secret);
}
