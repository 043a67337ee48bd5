#include "kind_watch.h"

#include <utlist.h>

#include "keelson/base/log.h"

/* One that opens later costs its subscribers a second look, and no more. */
#define OPENING_TIME ((Milliseconds)500)
#define UNUSED_TIME SECONDS(10)
#define FIRST_DELAY SECONDS(1)
#define LONGEST_DELAY MINUTES(5)

static KindWatch *find_or_add(SharedWatches *watches, const char *collection)
{
    KindWatch *kind = NULL;
    HASH_FIND_STR(watches->kinds, collection, kind);
    if (kind)
        return kind;
    kind = NEW(KindWatch);
    *kind = (KindWatch){.collection = text_copy(collection), .watches = watches};
    HASH_ADD_KEYPTR(hh, watches->kinds, kind->collection, strlen(kind->collection), kind);
    return kind;
}

static void report_gap(const KindWatch *kind)
{
    Subscribed *subscribed = NULL;
    DL_FOREACH (kind->objects, subscribed)
        subscribed_miss(subscribed);
}

static void on_event(WatchEvent event, const Json *object, void *argument)
{
    KindWatch *kind = argument;
    if (!object) {
        kind->is_open = event == WATCH_LIST_ENDS;
        kind->has_opened |= kind->is_open;
        if (kind->is_open)
            report_gap(kind);
        wait_queue_wake(&kind->watches->changed);
    } else if (kind->objects) {
        AUTO(char) path = kube_path_in(kind->collection, json_text(object, "metadata", "namespace"),
                                       json_text(object, "metadata", "name"));
        for (Subscribed *subscribed = multimap_first(&kind->watches->objects, path); subscribed;
             subscribed = multimap_next(&subscribed->entry))
            subscribed_see(subscribed, object, event == WATCH_DELETED);
    }
}

static bool is_unused(void *argument)
{
    const KindWatch *kind = argument;
    return kind->watches->is_closed || (!kind->objects && clock_now() - kind->wanted > UNUSED_TIME);
}

/* Tells whether it ended with a refusal. */
static bool watch_once(KindWatch *kind, Error *refusal)
{
    kind->is_refused = false;
    watcher_run(&(Watcher){
        .kube = kind->watches->kube,
        .path = kind->collection,
        .flags = KUBE_METADATA,
        .changes_only = true,
        .handle = on_event,
        .is_over = is_unused,
        .refusal = refusal,
        .argument = kind,
    });
    if (TAKE(kind->is_open) && !loop_is_stopping())
        report_gap(kind);
    kind->is_refused = refusal->message != NULL;
    kind->is_unserved = refusal->kind == ERROR_NOT_FOUND;
    wait_queue_wake(&kind->watches->changed);
    return kind->is_refused;
}

/* An API server that is starting may refuse what it has allowed, and a CRD may be back soon. */
static Milliseconds next_delay(const KindWatch *kind, Milliseconds delay, Milliseconds lasted)
{
    if (!kind->has_opened && !kind->is_unserved)
        return LONGEST_DELAY;
    if (!delay || lasted > UNUSED_TIME)
        return FIRST_DELAY;
    return delay * 2 < LONGEST_DELAY ? delay * 2 : LONGEST_DELAY;
}

static void run(void *argument)
{
    KindWatch *kind = argument;
    Milliseconds delay = 0;
    do {
        SCOPED(Error) refusal = {0};
        Milliseconds began = clock_now();
        if (!watch_once(kind, &refusal))
            break;
        log_at(delay ? LOG_DEBUG : LOG_INFO,
               "a kind cannot be watched; polling and spec.interval serve for it", "path",
               kind->collection, "error", refusal.message);
        delay = next_delay(kind, delay, clock_now() - began);
    } while (wait_queue_wait(&kind->retry, clock_now() + delay, NULL) && !is_unused(kind));
    kind->is_running = false;
    kind->watches->running--;
    wait_queue_wake(&kind->watches->changed);
}

KindWatch *kind_watch_for(SharedWatches *watches, const char *object_path)
{
    AUTO(char) collection = kube_path_of_kind(object_path);
    KindWatch *kind = find_or_add(watches, collection);
    kind->wanted = clock_now();
    if (kind->is_running && !(kind->is_refused && kind->is_unserved))
        return kind;
    if (!kind->is_running) {
        watches->running++;
        task_start(run, kind);
    }
    wait_queue_wake(&kind->retry);
    kind->is_running = true;
    kind->is_refused = false;
    kind->started = kind->wanted;
    return kind;
}

void kind_watch_await(const KindWatch *kind)
{
    Milliseconds deadline = kind->started + OPENING_TIME;
    while (!kind->is_refused && !kind->is_open && clock_now() < deadline)
        if (!wait_queue_wait(&kind->watches->changed, deadline, NULL))
            return;
}

void shared_watches_prepare(SharedWatches *watches, const char *path)
{
    kind_watch_for(watches, path);
}

void shared_watches_feed(SharedWatches *watches, const char *collection, WatchEvent event,
                         const Json *object)
{
    KindWatch *kind = find_or_add(watches, collection);
    kind->is_running = true;
    on_event(event, object, kind);
}

void shared_watches_stop_feeding(SharedWatches *watches, const char *collection)
{
    KindWatch *kind = find_or_add(watches, collection);
    kind->is_running = kind->is_open = false;
    report_gap(kind);
}

void shared_watches_close(SharedWatches *watches)
{
    watches->is_closed = true;
    for (KindWatch *kind = watches->kinds; kind; kind = kind->hh.next)
        wait_queue_wake(&kind->retry);
    while (watches->running)
        wait_queue_drain(&watches->changed);
}

void shared_watches_clear(SharedWatches *watches)
{
    KindWatch *kind = watches->kinds;
    HASH_CLEAR(hh, watches->kinds);
    while (kind) {
        KindWatch *next = kind->hh.next;
        free(kind->collection);
        free(kind);
        kind = next;
    }
}
