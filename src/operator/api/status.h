/* A ChartRelease's status. The CRD describes each member, and status.c is the one place where it
 * meets JSON. Texts are NULL where they are absent, and a zeroed struct is empty. */
#pragma once

#include "api/spec.h"
#include "history.h"
#include "keelson/crd/ownership.h"

#define CONDITION_READY "Ready"
#define CONDITION_SOURCE_READY "SourceReady"
#define CONDITION_CRDS_READY "CRDsReady"
#define CONDITION_RELEASED "Released"
#define CONDITION_RECONCILING "Reconciling"
#define CONDITION_STALLED "Stalled"
#define CONDITION_HEALTHY "Healthy"
#define CONDITION_DRIFTED "Drifted"

typedef struct {
    char *type;
    char *status; /* "True" or "False" */
    char *reason;
    char *message;
    int generation;
    char *since;
} Condition;

typedef struct {
    char *name;
    CrdAction action;
    char *bundle_version;
    char *owner;
    char *uid;
} CrdItem;

typedef VECTOR(CrdItem) CrdItems;

/* An approved plan that is being carried out. */
typedef struct {
    char *plan;
    char *goal;
    char *snapshot;
    TextList crds;
} Approval;

typedef struct {
    char *crd;
    char *version;
    int migrated;
    int total;
    char *message;
} MigrationStatus;

typedef struct {
    CrdItems items;
    char *plan;
    Json *findings; /* from findings_to_json() */
    char *wanted_version;
    Approval approved;
    MigrationStatus migration;
} CrdStatus;

typedef struct {
    char *api_version;
    char *kind;
    char *namespace;
    char *name;
    char *reason;
} RetainedObject;

typedef VECTOR(RetainedObject) RetainedObjects;

/* What a remote source said when it last answered. */
typedef struct {
    char *question;    /* a digest of spec.chart, and of what a Flux source selects */
    char *digest;      /* of the archive; absent if that is missing or refused */
    char *build;       /* see flux_build_metadata() */
    char *newer_major; /* a version that a release with no range does not follow */
    char *newest;      /* whatever the range, as far as the answer shows */
    char *missing;     /* the deployed version, while the repository has lost it */
} SourceAnswer;

/* The chart versions that `step: Minor` passes through, oldest first. */
typedef struct {
    TextList passed;
    TextList next; /* the first is the step in hand */
    char *checked; /* a digest of the inputs with which they have all been rendered */
} Route;

/* An upgrade that is held. */
typedef struct {
    char *digest;
    char *summary;
    char *not_before; /* RFC 3339: when the next window opens */
} Pending;

typedef struct {
    char *handled; /* the text of ANNOTATION_COMMAND */
    char *failure;
} CommandAnswer;

/* Where spec.kubeConfig has last led. */
typedef struct {
    char *uid; /* of its kube-system */
    char *server;
    bool is_home;
} ClusterStatus;

typedef struct {
    int observed_generation;
    VECTOR(Condition) conditions;
    ChartId chart; /* these two are the deployed revision's */
    int revision;
    char *attempted_version; /* of a chart that is wanted, and is not the deployed one */
    char *last_handled_reconcile;
    CommandAnswer command;
    SourceAnswer source;
    History history;
    CrdStatus crds;
    Route route;
    RetainedObjects retained;
    Pending pending;
    ClusterStatus cluster;
} Status;

extern const Shape status_shape, condition_shape, crd_item_shape, approval_shape, migration_shape,
    pending_shape, retained_shape, source_answer_shape;

/* `json` may be NULL. */
Status status_read(const Json *json);
Json *status_to_json(const Status *status);
void status_clear(Status *status);
DEFINE_SCOPED(Status, status_clear)

/* Borrowed until the conditions change; NULL if there is none. */
Condition *status_condition(const Status *status, const char *type);
/* Takes `condition` over, in place of the one of its type. */
void status_put_condition(Status *status, Condition condition);
void status_remove_condition(Status *status, const char *type);
/* Sets `attempted_version`, unless that version is the deployed one. */
void status_note_attempt(Status *status, const char *version);
/* Whether the condition is True, and about that generation. */
bool status_holds(const Status *status, const char *type, int generation);
/* False too if there is no such condition. */
bool status_is(const Status *status, const char *type, const char *value);
/* "" if there is no such condition. */
const char *status_message(const Status *status, const char *type);

/* The `id` of the Cluster that has the release's objects; NULL if it has not been reached yet. */
const char *status_cluster_id(const Status *status, const Spec *spec);
/* Whether the deployed revision is not the end of the route. */
bool route_goes_on(const Status *status);
/* Adds the passed versions and the next. */
void route_list(const Route *route, TextList *versions);

CrdItem *crd_items_find(const CrdItems *items, const char *name);
void crd_items_remove(CrdItems *items, const char *name);
void crd_items_clear(CrdItems *items);

void retained_objects_clear(RetainedObjects *objects);
DEFINE_SCOPED(RetainedObjects, retained_objects_clear)
