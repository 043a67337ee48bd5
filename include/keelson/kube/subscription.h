/* Being told when certain objects change. All subscriptions share one watch for each kind, which is
 * of metadata only and lasts while the kind is in use. A subscriber learns that an object has
 * changed, and nothing of its content, so it has to read it with its own rights. */
#pragma once

#include "keelson/base/multimap.h"
#include "keelson/kube/change.h"
#include "keelson/kube/watch.h"
#include "keelson/loop/task.h"

/* Set `kube` and zero the rest. */
typedef struct {
    Kube *kube;
    struct KindWatch *kinds;
    Multimap objects; /* by URL path */
    size_t running;
    bool is_closed;
    WaitQueue changed;
} SharedWatches;

/* Starts the watch that a subscription to the object would need, and does not wait for it. */
void shared_watches_prepare(SharedWatches *watches, const char *path);
/* For a kind that the caller watches anyway: it hands on each event, and no second watch is opened.
 */
void shared_watches_feed(SharedWatches *watches, const char *collection, WatchEvent event,
                         const Json *object);
void shared_watches_stop_feeding(SharedWatches *watches, const char *collection);
/* Returns when the watches have ended. Unless the loop has stopped or their connection is cut off,
 * that takes until their requests end. */
void shared_watches_close(SharedWatches *watches);
/* All subscriptions must have been cleared. */
void shared_watches_clear(SharedWatches *watches);

/* Set the first three members and zero the rest. It must not move while it has objects. */
typedef struct {
    SharedWatches *watches;
    /* Called when an object's change, since it was last noted, gets heavier. It must not wait. */
    void (*notify)(ObjectChange change, void *argument);
    void *argument;
    struct Subscribed *objects;
} Subscription;

/* Call this before the request that reads or writes an object, so that no change can slip between
 * the answer and the watch. It may wait a moment for a new watch. */
void subscription_expect(Subscription *subscription, const char *path);
/* Call this with the answer, or NULL if the object is absent. Changes count from that state. */
void subscription_note(Subscription *subscription, const char *path, const Json *live);

/* Whether the object is noted, and its kind is being watched. */
bool subscription_covers(const Subscription *subscription, const char *path);
/* The heaviest change that was seen since it was noted. A gap in the watch is CHANGE_OTHER. */
ObjectChange subscription_change(const Subscription *subscription, const char *path);
/* Whether the last that was seen of it is its deletion, before it had completed. */
bool subscription_saw_cut_short(const Subscription *subscription, const char *path);
/* Whether all of its objects are covered, and none has had more than a change of status. */
bool subscription_is_quiet(const Subscription *subscription);

/* Forgets its objects. It may be used again. */
void subscription_clear(Subscription *subscription);
DEFINE_SCOPED(Subscription, subscription_clear)
