/* The Helm release that the functions of this folder act on. */
#pragma once

#include "keelson/kube/client.h"
#include "keelson/release/allowance.h"

/* Picks objects. Members that are empty match anything. */
typedef struct {
    char *group;
    char *kind;
    char *namespace;
    char *name;
} Target;

/* Fields that others may change. */
typedef struct {
    Target target;
    TextList pointers; /* RFC 6901 */
} IgnoreRule;

typedef VECTOR(IgnoreRule) IgnoreRules;

/* Everything is borrowed. */
typedef struct {
    Kube *kube;
    Allowance *allowance;
    const char *name;
    const char *namespace;
    Milliseconds timeout; /* for each wait */
    bool take_ownership;
    const TextList *skipped_hooks;
    const IgnoreRules *ignored;
    /* Says what is awaited and lets some time pass; fails if the wait should be given up. */
    bool (*pause)(void *argument, const char *awaited, Milliseconds duration, Error *err);
    /* Tells the admin of something that does not fail the release. */
    void (*warn)(void *argument, const char *reason, const char *message);
    void *argument;
} Release;

/* One wait. Zeroed means not begun. */
typedef struct {
    Milliseconds deadline;
    Milliseconds delay;
} Patience;

/* Pauses, a little longer each time, before the caller looks again. Fails once the release's
 * timeout has passed. `awaited` completes "waiting for ...". */
bool release_wait(const Release *release, Patience *patience, const char *awaited, Error *err);

/* Whether Helm's ownership marks on a live object name this release. */
bool release_owns(const Release *release, const Json *live);
/* Puts those marks on an object. */
void release_mark(const Release *release, Json *object);
