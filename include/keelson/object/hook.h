/* Helm's hooks. A record has an entry for each: {name, kind, path, manifest, events, weight,
 * delete_policies, last_run}. */
#pragma once

#include "keelson/object/manifest.h"

#define HOOK_BEFORE_CREATION "before-hook-creation"
#define HOOK_SUCCEEDED "hook-succeeded"
#define HOOK_FAILED "hook-failed"

/* An entry, parsed. */
typedef struct {
    Json *entry; /* borrowed from the record */
    size_t position;
    bool is_skipped;  /* by spec.hooks.skip */
    Manifest objects; /* one, or the items of a List */
} Hook;

bool hook_runs_at(const Hook *hook, const char *event);
/* Whether the chart gives it a delete policy at all. */
bool hook_has_policies(const Hook *hook);
bool hook_has_policy(const Hook *hook, const char *policy);
/* Whether its object is deleted before it runs again, where the rules allow that. */
bool hook_replaces(const Hook *hook, const Object *object);
bool hook_entry_is_list(const Json *entry);
/* `skipped` is spec.hooks.skip. */
bool hook_entry_is_skipped(const Json *entry, const TextList *skipped);

typedef VECTOR(Hook) Hooks;

/* Into the order in which they run: by weight, and then by name. */
void hooks_sort(Hooks *hooks);
/* Whether one that runs at the event may have to be awaited. */
bool hooks_may_wait(const Hooks *hooks, const char *event);
void hooks_clear(Hooks *hooks);
DEFINE_SCOPED(Hooks, hooks_clear)
