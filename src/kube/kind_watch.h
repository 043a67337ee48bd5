/* The shared watch of one kind, and the objects that are subscribed to. */
#pragma once

#include <uthash.h>

#include "keelson/kube/subscription.h"

typedef struct Subscribed {
    MultimapEntry entry;
    Subscription *subscription;
    struct Subscribed *sibling; /* in the subscription */
    struct KindWatch *kind;
    struct Subscribed *prev, *next; /* in the kind */
    uint64_t version;               /* the newest resourceVersion that was seen */
    Fingerprint fingerprint;        /* at that version */
    ObjectChange change;
    bool expected; /* a request for it is under way, or has failed */
    bool was_cut_short;
    bool heard; /* an event has come since it was expected */
} Subscribed;

typedef struct KindWatch {
    char *collection; /* the path of its objects in all namespaces */
    SharedWatches *watches;
    Subscribed *objects;
    Milliseconds wanted; /* when an object was last added */
    Milliseconds started;
    bool is_running;
    bool is_open; /* no change goes unseen */
    bool has_opened;
    bool is_refused;  /* it waits to try again */
    bool is_unserved; /* that was why, so it tries at once when the kind is next wanted */
    WaitQueue retry;
    UT_hash_handle hh;
} KindWatch;

/* kind_watch.c: starts it if need be. It stays valid as long as `watches`. */
KindWatch *kind_watch_for(SharedWatches *watches, const char *object_path);
/* Gives a watch that has just been started a moment to open. */
void kind_watch_await(const KindWatch *kind);

/* subscription.c: `object` is its last state if it has been deleted. */
void subscribed_see(Subscribed *subscribed, const Json *object, bool deleted);
void subscribed_miss(Subscribed *subscribed);
