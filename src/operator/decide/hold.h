/* Which upgrades wait for somebody's approval, and what an approval is of. docs/releases.md and
 * docs/development/revisions.md have the rules. No I/O. */
#pragma once

#include "api/history.h"
#include "api/spec.h"
#include "keelson/changes/change_set.h"

typedef enum {
    VALUES_GIVEN,
    VALUES_EMPTY,      /* nothing, or only comments */
    VALUES_NONE_MEANT, /* {} */
} ValuesContent;

/* `is_one_value` if the text goes to a targetPath. */
ValuesContent values_content_of(const char *text, bool is_one_value);

/* A new revision, and the one that it replaces. Everything is borrowed. */
typedef struct {
    const HistoryEntry *next;
    const ChangeSet *changes;
    size_t rendered; /* objects, without hooks */
    const Json *config;
    const TextList *silent_sources;
    const Json *unmatched_patches;
    const char *lost_values; /* their names, or "" */

    const HistoryEntry *deployed; /* NULL unless Keelson made it */
    bool takes_over;              /* Keelson has deployed no revision yet */
    /* The content of the two records. The first is needed only if hold_needs_record(). */
    const Json *deployed_record;
    const Json *next_record;
} Upgrade;

bool hold_needs_record(ApprovalPolicy policy, const Upgrade *upgrade);
/* Adds a sentence for each cause to hold it, with the way to mend it. */
void hold_list_causes(ApprovalPolicy policy, const Upgrade *upgrade, TextList *causes);

/* `base` is the revision that is replaced, so that an approval does not hold a second time. */
Digest hold_digest(const char *release, int base, const Upgrade *upgrade);
/* "demo 2.0.0: 1 to create, 3 to delete" */
char *hold_summarise(const Upgrade *upgrade);
