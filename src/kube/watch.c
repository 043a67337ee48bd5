#include "keelson/kube/watch.h"

#include <string.h>

#include "connection.h"
#include "keelson/base/log.h"
#include "keelson/kube/list.h"

/* A quiet watch looks like a dead connection until the server fails to end it, so each is short. */
#define WATCH_LENGTH SECONDS(30)
#define WATCH_GRACE SECONDS(5)
#define FIRST_DELAY ((Milliseconds)250)
#define LONGEST_DELAY SECONDS(5)

struct Tripwire {
    HttpTransfer *stream;
    Milliseconds deadline;
};

HttpTransfer *watch_open(Kube *kube, const char *collection, KubeFlags flags, const char *version,
                         Milliseconds length, Error *err)
{
    AUTO(char) path = text_copy(collection);
    AUTO(char) seconds = text_format("%d", (int)(length / SECONDS(1)));
    kube_path_add(&path, "watch", "true");
    kube_path_add(&path, "allowWatchBookmarks", "true");
    kube_path_add(&path, "resourceVersion", version);
    kube_path_add(&path, "timeoutSeconds", seconds);
    KubeRequest request = {"GET", path, .accept = flags & KUBE_METADATA ? ACCEPT_METADATA : NULL,
                           .timeout = length + WATCH_GRACE, .is_watch = true};
    return request_open(kube, &request, err);
}

char *watch_current_version(Kube *kube, const char *collection, Error *err)
{
    SCOPED(KubeList) list = {
        .kube = kube, .path = collection, .flags = KUBE_METADATA, .page_size = 1};
    kube_list_next(&list);
    if (!kube_list_finish(&list, err))
        return NULL;
    return text_copy(json_text(list.page, "metadata", "resourceVersion"));
}

static char *list_objects(const Watcher *watcher, Error *err)
{
    SCOPED(KubeList) list = {.kube = watcher->kube, .path = watcher->path, .flags = watcher->flags};
    for (Json *item; (item = kube_list_next(&list));)
        watcher->handle(WATCH_CHANGED, item, watcher->argument);
    if (!kube_list_finish(&list, err))
        return NULL;
    return text_copy(json_text(list.page, "metadata", "resourceVersion"));
}

static bool catch_up(const Watcher *watcher, char **version, Error *err)
{
    watcher->handle(WATCH_LIST_BEGINS, NULL, watcher->argument);
    *version = watcher->changes_only ? watch_current_version(watcher->kube, watcher->path, err)
                                     : list_objects(watcher, err);
    if (*version)
        watcher->handle(WATCH_LIST_ENDS, NULL, watcher->argument);
    return *version != NULL;
}

/* Follows one watch to its end. Leaves `*version` NULL when only a new list can go on from here. */
static bool follow(const Watcher *watcher, char **version, Error *err)
{
    AUTO(HttpTransfer) stream =
        watch_open(watcher->kube, watcher->path, watcher->flags, *version, WATCH_LENGTH, err);
    if (!stream)
        free(TAKE(*version));
    SCOPED(Buffer) line = {0};
    while (stream && http_read_line(stream, &line, err)) {
        if (!line.length)
            return true;
        AUTO(Json) event = json_parse_buffer(&line, NULL);
        const Json *object = json_at(event, "object");
        if (!object || json_text_is(event, "ERROR", "type")) {
            free(TAKE(*version));
            return json_integer(object, "code") == 410 ||
                   error_set_kind(err, ERROR_UNAVAILABLE, "the watch failed: %s",
                                  json_text(object, "message"));
        }
        text_replace(version, json_text(object, "metadata", "resourceVersion"));
        if (!json_text_is(event, "BOOKMARK", "type"))
            watcher->handle(json_text_is(event, "DELETED", "type") ? WATCH_DELETED : WATCH_CHANGED,
                            object, watcher->argument);
    }
    return false;
}

/* A server whose etcd was restored takes a watch from a version that it has yet to reach, and says
 * nothing on it. */
static bool is_still_valid(const Watcher *watcher, const char *version)
{
    AUTO(char) current = watch_current_version(watcher->kube, watcher->path, NULL);
    return current && strtoull(current, NULL, 10) >= strtoull(version, NULL, 10);
}

static bool is_over(const Watcher *watcher)
{
    return loop_is_stopping() || (watcher->is_over && watcher->is_over(watcher->argument));
}

void watcher_run(const Watcher *watcher)
{
    AUTO(char) version = NULL;
    Milliseconds delay = FIRST_DELAY;
    do {
        SCOPED(Error) err = {0};
        Milliseconds started = clock_now();
        bool ended_well =
            (version || catch_up(watcher, &version, &err)) && follow(watcher, &version, &err);
        if (is_over(watcher))
            return;
        if (watcher->refusal && !ended_well && err.kind != ERROR_UNAVAILABLE) {
            error_move(watcher->refusal, &err);
            return;
        }
        bool was_cut = !ended_well || clock_now() - started < WATCH_LENGTH;
        watcher->kube->connection->home->counters.watch_restarts += was_cut;
        /* Anything may have happened in an outage, a restore of etcd too. */
        if (version && was_cut && !is_still_valid(watcher, version))
            free(TAKE(version));
        if (clock_now() - started > 2 * LONGEST_DELAY)
            delay = 0;
        else if (ended_well || !delay)
            delay = FIRST_DELAY;
        else
            delay = delay * 2 < LONGEST_DELAY ? delay * 2 : LONGEST_DELAY;
        if (!ended_well && !watcher->kube->connection->cut_off)
            log_warning("watch interrupted; trying again", "path", watcher->path, "error",
                        err.message);
    } while (task_sleep(delay, NULL) && !is_over(watcher));
}

static Tripwire *open_tripwire(Kube *kube, const char *path, KubeFlags flags, const char *version,
                               Milliseconds timeout, Error *err)
{
    AUTO(Tripwire) tripwire = NEW(Tripwire);
    tripwire->deadline = clock_now() + timeout;
    tripwire->stream = watch_open(kube, path, flags, version, timeout + SECONDS(1), err);
    return tripwire->stream ? TAKE(tripwire) : NULL;
}

Tripwire *tripwire_set(Kube *kube, const char *collection, Milliseconds timeout, Error *err)
{
    /* The selector matches nothing, so no events pile up. */
    AUTO(char) path = text_copy(collection);
    kube_path_add(&path, "fieldSelector", "metadata.name=");
    /* With the version "0" the server would try a streamed list, which fails on an older etcd. */
    AUTO(char) version = watch_current_version(kube, collection, err);
    return version ? open_tripwire(kube, path, KUBE_METADATA, version, timeout, err) : NULL;
}

Tripwire *tripwire_set_since(Kube *kube, const char *collection, const char *version,
                             Milliseconds timeout, Error *err)
{
    return open_tripwire(kube, collection, 0, version, timeout, err);
}

static bool note_event(Json *latest, const Buffer *line, Error *err)
{
    AUTO(Json) event = json_parse_buffer(line, NULL);
    AUTO(char) uid = text_copy(json_text(event, "object", "metadata", "uid"));
    if (!event || json_text_is(event, "ERROR", "type"))
        return error_set_kind(err, ERROR_UNAVAILABLE, "the watch on its objects failed");
    if (json_text_is(event, "DELETED", "type"))
        json_remove(latest, uid);
    else if (*uid)
        json_set(latest, uid, json_detach(event, "object"));
    return true;
}

bool tripwire_collect(Tripwire *tripwire, Json *latest, Error *err)
{
    SCOPED(Buffer) line = {0};
    do {
        if (!http_read_line(tripwire->stream, &line, err) ||
            (line.length && !note_event(latest, &line, err)))
            return false;
    } while (line.length);
    return clock_now() < tripwire->deadline ||
           error_set_kind(err, ERROR_UNAVAILABLE,
                          "the API server still uses the earlier definition");
}

bool tripwire_await(Tripwire *tripwire, Error *err)
{
    AUTO(Json) none = json_object();
    return tripwire_collect(tripwire, none, err);
}

void tripwire_free(Tripwire *tripwire)
{
    if (tripwire)
        http_free(tripwire->stream);
    free(tripwire);
}
