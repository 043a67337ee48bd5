/* Helm hooks. They are held as in a record: a JSON array of {name, kind, path, manifest, events,
 * weight, delete_policies, last_run}. Each is one object, or a List of them. */
#pragma once

#include "keelson/release/manifest.h"

bool document_is_hook(const Document *document);
/* NULL if it names an event that Helm does not know, which makes Helm leave it out. */
Json *hook_from_document(const Document *document);

/* The entries of the hooks that would run at an event, copied. */
Json *hooks_of_event(const Release *release, const Json *hooks, const char *event);
/* Whether any of those may have to be awaited. */
bool hooks_may_wait(const Release *release, const Json *hooks, const char *event);
/* Whether none of them has an event other than `test`. */
bool hooks_are_all_tests(const Json *hooks);
/* Adds the refs of all the hooks, whatever their events. */
bool hooks_list_refs(const Release *release, const Json *hooks, TextSet *refs, Error *err);

/* Runs the hooks of an event by weight and name, and notes the outcome in each one's last_run. A
 * hook found in the cluster from the same event and `occasion`, which names the revision, is
 * awaited and not run again. */
bool hooks_run(const Release *release, Json *hooks, const char *event, const char *occasion,
               Error *err);
