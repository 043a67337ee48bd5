/* Helm's release records: the Secrets from which `helm list`, `get` and `upgrade` work. */
#pragma once

#include "keelson/cluster/target.h"

#define RECORD_DEPLOYED "deployed"
#define RECORD_FAILED "failed"
#define RECORD_SUPERSEDED "superseded"

/* The member of a record that says what depends on a secret. */
#define RECORD_SECRECY "keelson_secrecy"

/* What a record's labels and annotations say. */
typedef struct {
    int revision;
    char *status;
    char *owner;         /* "NAMESPACE/NAME" of the ChartRelease that last wrote it, or "" */
    char *signed_status; /* these two are as in RecordStamp, or "" */
    char *signature;
    Json *identity; /* its Secret's UID and resourceVersion; NULL once record_delete() has run */
} RecordHead;

/* By rising revision. Zeroed means empty. */
typedef VECTOR(RecordHead) RecordHeads;

bool record_list(const Target *target, KubeFlags flags, RecordHeads *heads, Error *err);
/* If a Secret's metadata shows a record that Keelson did not write: its release's name, borrowed.
 */
const char *record_written_by_helm(const Json *secret);
/* These two answer NULL if there is none. */
const RecordHead *record_heads_latest(const RecordHeads *heads);
const RecordHead *record_heads_deployed(const RecordHeads *heads);
void record_heads_clear(RecordHeads *heads);
DEFINE_SCOPED(RecordHeads, record_heads_clear)

typedef struct {
    Json *content;  /* Helm's release object */
    Json *metadata; /* of its Secret, once that exists */
} Record;

/* A pending record. `report` is the renderer's; `hooks` is taken over. */
Record *record_new(const Target *target, int revision, const Json *report, const char *manifest,
                   Json *hooks);
/* Fails with ERROR_INVALID if the Secret is not a record, and with ERROR_LIMIT if it is too large
 * to tell. */
Record *record_load(const Target *target, int revision, Error *err);
/* Like record_load(), but a Secret that is gone or is no record is no failure: `*record` is then
 * NULL. */
bool record_find(const Target *target, int revision, Record **record, Error *err);
void record_free(Record *record);
DEFINE_AUTO(Record, record_free)

int record_revision(const Record *record);
/* Whether a client of Helm rendered it. Keelson stores no templates. */
bool record_is_helms(const Record *record);
/* By its description, which says so whether the rollback is under way, failed or done. */
bool record_is_rollback(const Record *record);
/* Makes it a record of its own, yet to be saved, with the same content. */
void record_renumber(Record *record, int revision);
const char *record_status(const Record *record);
void record_set_status(Record *record, const char *status, const char *description);
/* Of what Keelson acts on: the manifest and the hooks. */
Digest record_digest(const Record *record);

/* Leaves out the chart's default values, and then RECORD_SECRECY, if the record would not fit a
 * Secret with them. Fails with ERROR_LIMIT if it does not fit even so. */
bool record_make_fit(Record *record, Error *err);

/* Keelson's annotations on a record's Secret. Those that are NULL are removed. */
typedef struct {
    char *owner;  /* "NAMESPACE/NAME" of the ChartRelease */
    char *status; /* the part of its status that is about this revision, as JSON */
    char *signature;
} RecordStamp;

void record_stamp_clear(RecordStamp *stamp);
DEFINE_SCOPED(RecordStamp, record_stamp_clear)

/* Creates or replaces the Secret, unless somebody else has meanwhile. */
bool record_save(const Target *target, Record *record, const RecordStamp *stamp, Error *err);
/* Lets the head of a record that has just been saved hold for record_delete() and show its stamp.
 */
void record_heads_note_saved(RecordHeads *heads, const Record *record);
/* Fails with ERROR_CONFLICT if the Secret has changed since `head` was read. */
bool record_delete(const Target *target, RecordHead *head, Error *err);
