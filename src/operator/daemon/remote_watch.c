#include "remote_watch.h"

#include "cluster_triggers.h"
#include "keelson/base/log.h"
#include "keelson/kube/login.h"
#include "state/release_watches.h"

#define FIRST_DELAY ((Milliseconds)500)
#define LONGEST_DELAY SECONDS(10)
/* A daemon that works through a fleet is never idle, and would keep the connections to all of it.
 */
#define IDLE_TIME SECONDS(1)

typedef struct {
    RemoteWatches *all;
    Remote *remote;
    bool is_out; /* as its releases were last told */
    bool has_watchers;
    size_t watchers;
} RemoteWatch;

static bool is_over(void *argument)
{
    const RemoteWatch *watch = argument;
    return loop_is_stopping() || (!watch->remote->users && !watch->remote->is_listed);
}

static void on_crd(WatchEvent event, const Json *crd, void *argument)
{
    const RemoteWatch *watch = argument;
    cluster_triggers_see_crd(watch->all->shared, &watch->remote->cluster, true, event, crd);
}

static void on_secret(WatchEvent event, const Json *secret, void *argument)
{
    const RemoteWatch *watch = argument;
    Cluster *cluster = &watch->remote->cluster;
    cluster_triggers_see_secret(watch->all->shared, cluster, event, secret);
    shared_watches_feed(&cluster->watches, SECRETS_PATH, event, secret);
}

static void run_watcher(RemoteWatch *watch, Watcher watcher)
{
    watcher.kube = watch->remote->cluster.kube;
    watcher.flags = KUBE_METADATA;
    watcher.is_over = is_over;
    watcher.argument = watch;
    watcher_run(&watcher);
    watch->watchers--;
    wait_queue_wake(&watch->remote->changed);
}

static void watch_crds(void *argument)
{
    run_watcher(argument, (Watcher){.path = CRDS_PATH, .handle = on_crd});
}

/* A kubeconfig need not have the right to the Secrets of every namespace. */
static void watch_secrets(void *argument)
{
    RemoteWatch *watch = argument;
    SCOPED(Error) refusal = {0};
    run_watcher(watch, (Watcher){.path = SECRETS_PATH,
                                 .changes_only = true,
                                 .handle = on_secret,
                                 .refusal = &refusal});
    shared_watches_stop_feeding(&watch->remote->cluster.watches, SECRETS_PATH);
}

static void start_watchers(RemoteWatch *watch)
{
    shared_watches_feed(&watch->remote->cluster.watches, SECRETS_PATH, WATCH_LIST_BEGINS, NULL);
    watch->has_watchers = true;
    watch->watchers = 2;
    task_start(watch_crds, watch);
    task_start(watch_secrets, watch);
}

/* It ends their waits too. */
static void tell_users(RemoteWatch *watch)
{
    const Remote *remote = watch->remote;
    Queue *queue = &watch->all->shared->queue;
    watch->is_out = remote->outage.message != NULL;
    if (watch->is_out)
        log_warning("a cluster is out of reach", "error", remote->outage.message);
    else
        log_info("a cluster answers again", "server", login_server(remote->login));
    for (const Job *job = queue->jobs; job; job = job->hh.next)
        if (release_watches_remote(job) == remote)
            queue_mark_dirty(queue, job->key, 0);
}

/* It counts as a user meanwhile, or the probe could lift the cut that closes the cluster. */
static void probe(Remote *remote)
{
    AUTO(Remote) held = remote_hold(remote);
    SCOPED(Error) ignored = {0};
    remote_reach(held, clock_now(), &ignored);
}

static void look_after(RemoteWatch *watch)
{
    Remote *remote = watch->remote;
    Milliseconds delay = FIRST_DELAY;
    while (!is_over(watch)) {
        bool is_out = remote->outage.message != NULL;
        if (is_out != watch->is_out)
            tell_users(watch);
        if (!is_out && remote->probe_ended && !watch->has_watchers)
            start_watchers(watch);
        delay = is_out ? delay : FIRST_DELAY;
        Milliseconds due = is_out && remote->is_listed ? remote->probe_ended + delay : NEVER;
        bool was_silent = kube_take_silence(remote->cluster.kube) && !is_out;
        if (was_silent || clock_now() >= due) {
            probe(remote);
            delay = delay * 2 < LONGEST_DELAY ? delay * 2 : LONGEST_DELAY;
            continue;
        }
        Milliseconds now = clock_now();
        bool is_at_rest = !remote->is_probing && now - remote->probe_ended >= IDLE_TIME &&
                          kube_close_idle(remote->cluster.kube, now - IDLE_TIME);
        wait_queue_wait(&remote->changed,
                        is_at_rest || due < now + IDLE_TIME ? due : now + IDLE_TIME, NULL);
    }
}

/* When the loop stops, releases still hold it, and the fleet frees it after them. */
static void run(void *argument)
{
    RemoteWatch *watch = argument;
    Remote *remote = watch->remote;
    look_after(watch);
    while (watch->watchers)
        wait_queue_drain(&remote->changed);
    shared_watches_close(&remote->cluster.watches);
    if (!loop_is_stopping())
        remote_free(remote);
    watch->all->running--;
    wait_queue_wake(&watch->all->ended);
    free(watch);
}

void remote_watch_start(Remote *remote, void *argument)
{
    RemoteWatch *watch = NEW(RemoteWatch);
    *watch = (RemoteWatch){.all = argument, .remote = remote};
    watch->all->running++;
    kube_on_silence(remote->cluster.kube, &remote->changed);
    task_start(run, watch);
}

void remote_watches_join(RemoteWatches *all)
{
    while (all->running)
        wait_queue_drain(&all->ended);
}
