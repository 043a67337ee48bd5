/* A ChartRelease's spec, read once into C with its defaults. Values and patches, which can be
 * large, stay in the resource. */
#pragma once

#include "command.h"
#include "keelson/base/clock.h"
#include "keelson/changes/verdict.h"
#include "keelson/crd/ownership.h"
#include "keelson/crd/window.h"

#define RELEASE_GROUP "keelson.dev"
#define RELEASE_API_VERSION RELEASE_GROUP "/v1alpha1"
#define RELEASE_KIND "ChartRelease"
#define RELEASE_PLURAL "chartreleases"
#define RELEASE_FINALIZER "keelson.dev/uninstall"
#define ANNOTATION_APPROVE "keelson.dev/approve"
#define ANNOTATION_RECONCILE "keelson.dev/reconcile"
#define ANNOTATION_ROTATE "keelson.dev/rotate"
#define ANNOTATION_SUSPEND "keelson.dev/suspend"
#define ANNOTATION_SKIP_DRY_RUN "keelson.dev/skip-dry-run"

typedef enum {
    ON_DELETE_KEEP,
    ON_DELETE_IF_UNUSED,
    ON_DELETE_DELETE,
} OnDelete;

typedef enum {
    DRIFT_CORRECT,
    DRIFT_REPORT,
    DRIFT_IGNORE,
} DriftPolicy;

typedef enum {
    UNUSED_VALUES_WARN,
    UNUSED_VALUES_FAIL,
    UNUSED_VALUES_IGNORE,
} UnusedValuesPolicy;

typedef enum {
    GENERATED_VALUES_KEEP,
    GENERATED_VALUES_RENEW,
} GeneratedValuesPolicy;

typedef enum {
    DELETION_UNINSTALL,
    DELETION_PURGE,
    DELETION_ORPHAN,
} DeletionPolicy;

typedef enum {
    APPROVAL_ACCIDENTS,
    APPROVAL_DESTRUCTIVE,
    APPROVAL_ALWAYS,
    APPROVAL_NEVER,
} ApprovalPolicy;

/* Another ChartRelease. */
typedef struct {
    char *key; /* "NAMESPACE/NAME" */
    char *range;
} Reference;

typedef VECTOR(Reference) References;

typedef struct {
    char *namespace;
    char *name;
    char *key;
    char *chart_configmap; /* "" if the chart is elsewhere */
    char *flux_source;     /* "KIND/NAMESPACE/NAME" of chart.sourceRef, or "" */
    char *release_name;
    char *target_namespace;
    char *storage_namespace;
    char *service_account; /* "" if none is named */
    char *kubeconfig;      /* the name of its Secret; NULL for a release of the home cluster */
    /* "KIND/NAME" of the ConfigMaps and Secrets that it reads, but for the chart's ConfigMaps. */
    TextList inputs;
    References depends_on;
    Milliseconds interval;
    Milliseconds timeout;
    TextList skipped_hooks;
    Json *drift_ignore;
    DriftPolicy drift;
    UnusedValuesPolicy unused_values;
    GeneratedValuesPolicy generated_values;
    char *rotate; /* the text of ANNOTATION_ROTATE, or "" */
    ApprovalPolicy approval;
    char *approved; /* the text of ANNOTATION_APPROVE, or "" */
    char *command;  /* the text of ANNOTATION_COMMAND, or "" */
    RetainFlags retain;
    DeletionPolicy deletion_policy;
    Json *recreate; /* these two are lists of targets, or NULL */
    Json *disposable;
    int retries; /* below 0 for no limit */
    int max_history;
    bool create_namespace;
    bool wait;
    bool test;
    bool rolls_back;
    bool take_ownership;
    bool suspend; /* by the spec, or by ANNOTATION_SUSPEND */
    bool steps;   /* one minor at a time */
    bool skips_dry_run;
    struct {
        CrdPolicy policy;
        CrdExisting existing;
        OnDelete on_delete;
        bool downgrade;
        References from;
        CrdWindow window;
        bool has_window;
        char *approve;
    } crds;
} Spec;

/* The resource must have passed the CRD's schema. */
Spec *spec_read(const Json *resource);
void spec_free(Spec *spec);
DEFINE_AUTO(Spec, spec_free)

/* The service account that it acts as, unless it has Keelson's own rights. */
const char *spec_account(const Spec *spec);
/* Whether the two name the same Helm release, if they are in one cluster. */
bool spec_shares_release(const Spec *a, const Spec *b);
char *release_key_of(const Json *resource);
/* Changes whenever somebody asks for another attempt, by the spec or by ANNOTATION_RECONCILE. */
char *release_request(const Json *resource);
const Reference *references_find(const References *references, const char *key);
