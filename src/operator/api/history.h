/* status.history: the revisions that may have objects in the cluster, oldest first. Whoever can
 * edit Secrets can forge a record or a bundle, but not this; so stored content is used only if its
 * digest is here. The CRD describes each member. Texts are NULL where they are absent. */
#pragma once

#include "reason.h"
#include "shape.h"

typedef struct {
    char *name;
    char *version;
    char *digest;
} ChartId;

extern const Shape chart_id_shape;
void chart_id_replace(ChartId *chart, const ChartId *from);
void chart_id_clear(ChartId *chart);
DEFINE_SCOPED(ChartId, chart_id_clear)

typedef enum {
    OPERATION_BY_HELM, /* its manifest says what to prune, and is never applied */
    OPERATION_INSTALL,
    OPERATION_UPGRADE,
    OPERATION_ROLLBACK,
} Operation;

/* How far a revision has come. A pass that was cut short goes on from here. */
typedef enum {
    STAGE_NONE, /* Helm made it */
    STAGE_PRE_HOOKS,
    STAGE_APPLY,
    STAGE_POST_HOOKS,
    STAGE_TEST,
    STAGE_DONE,
} Stage;

typedef struct {
    int to;
    ChartId chart;
    char *cause;
    bool is_requested; /* by a person */
} Rollback;

/* The attempts at a revision that have failed since somebody last asked for it. */
typedef struct {
    int count;
    Reason reason;
    char *message;
    char *retry_at; /* RFC 3339 */
} Failures;

/* What is known of a revision's generated values, but never one of them. */
typedef struct {
    bool is_known;    /* false if Helm made it, or a Keelson that did not look */
    TextList secrets; /* the key of each Secret whose data has one */
    char *origins;    /* the digest of the draws that its record stores */
    char *renew_at;   /* RFC 3339: when a certificate enters the last third of its life */
    bool is_rotated;  /* they were made anew on request, and no earlier revision deployed them */
} Generated;

typedef struct {
    int revision;
    Operation operation;
    Stage stage;
    ChartId chart;
    char *origin;
    char *inputs;
    Json *apis; /* {API: whether the chart was told that it is served} */
    char *record;
    char *bundle;
    bool unrequested;     /* it was made only because an API came or went, or for a renewal */
    TextList looked_up;   /* the key of each own object that the render looked up */
    TextList crds_folder; /* likewise, of what crds/ holds that is no CRD */
    Json *hook_changes;   /* {key: [JSON pointer]} of what its hooks changed; "" is a deletion */
    char *request;        /* release_request() when it last failed, or was rolled back */
    Generated generated;
    TextList rotations;   /* stands for the texts of ANNOTATION_ROTATE so far, the latest first */
    TextList values_from; /* "KIND/NAME/KEY" of each entry of that list that gave it values */
    TextList matched_patches; /* a short digest of each */
    Failures failures;
    Rollback rollback;
} HistoryEntry;

extern const Shape history_entry_shape;

HistoryEntry entry_by_helm(int revision, Digest record);
/* False for NULL too. */
bool entry_is_own(const HistoryEntry *entry);
bool entry_is_deployed(const HistoryEntry *entry);
/* Whether it is a rollback that a person has asked for. */
bool entry_is_requested_rollback(const HistoryEntry *entry);
/* The chart whose objects it has: for a rollback, that of the revision that it went back to. */
const ChartId *entry_deployed_chart(const HistoryEntry *entry);
/* As in Generated.secrets. */
char *generated_secret_key(const char *namespace, const char *name);
/* Whether the data of the Secret with that key has a generated value, or it is not known. */
bool entry_may_hold_generated(const HistoryEntry *entry, const char *key);
/* When it is to be followed by a revision that renews a certificate; 0 for never, and for NULL.
 * Inputs that have failed or were rolled back are not tried again for that. */
time_t entry_renewal_time(const HistoryEntry *entry);
void entry_forget_failures(HistoryEntry *entry);
HistoryEntry entry_copy(const HistoryEntry *entry);
void entry_clear(HistoryEntry *entry);
DEFINE_SCOPED(HistoryEntry, entry_clear)

typedef VECTOR(HistoryEntry) History;

/* Borrowed until the history changes; NULL if there is none. */
HistoryEntry *history_latest(const History *history);
HistoryEntry *history_find(const History *history, int revision);
/* Takes `entry` over, in place of any for the same or a later revision. */
void history_add(History *history, HistoryEntry entry);
/* Forgets all but the latest. */
void history_settle(History *history);
