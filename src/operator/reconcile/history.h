/* status.history: the revisions that may have objects in the cluster, oldest first. Whoever can
 * edit Secrets in the target namespace can forge a record or a bundle, but not this; so stored
 * content is used only if its digest is here. The fields of an entry are described in the CRD. */
#pragma once

#include "keelson/release/manifest.h"
#include "reconcile/context.h"

/* How far a revision has come. A pass that was cut short goes on from here. */
typedef enum {
    STAGE_PRE_HOOKS,
    STAGE_APPLY,
    STAGE_POST_HOOKS,
    STAGE_TEST,
    STAGE_DONE,
} Stage;

Stage entry_stage(const Json *entry);
void entry_set_stage(Json *entry, Stage stage);
int entry_revision(const Json *entry);
/* False for a revision that Helm made: its manifest says what to prune, and is never applied. */
bool entry_is_own(const Json *entry);

/* Borrowed from the status; NULL if there is none. */
Json *history_latest(const Reconcile *r);
Json *history_find(const Reconcile *r, int revision);
/* Takes `entry` over, in place of any for the same or a later revision. Returns it, borrowed. */
Json *history_add(Reconcile *r, Json *entry);
/* Forgets all but the latest. */
void history_settle(Reconcile *r);

/* Leaves `*record` NULL, with a warning, if the record is gone or is not what the entry says. */
bool history_load_record(Reconcile *r, const Json *entry, Record **record, Error *err);
bool history_save_record(Reconcile *r, Record *record, Error *err);
/* Adds the objects of every revision before `revision`. */
bool history_collect_objects(Reconcile *r, int revision, Manifest *objects, Error *err);
/* Deletes the oldest records past spec.maxHistory, but none that the history needs. */
bool history_trim_records(Reconcile *r, Error *err);
bool history_list_records(Reconcile *r, Error *err);
