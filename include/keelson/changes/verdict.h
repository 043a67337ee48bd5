/* The rules for deleting: what one object gets on one occasion. The manual has the same rules as a
 * table, in docs/development/deletion-rules.md. */
#pragma once

#include "keelson/object/manifest.h"

/* spec.retain. With any of them, an upgrade retains what is irreplaceable. */
typedef enum {
    RETAIN_CUSTOM_RESOURCES = 1 << 0,
    RETAIN_VOLUMES = 1 << 1,
    RETAIN_FINALIZERS = 1 << 2,
} RetainFlags;

typedef enum {
    OCCASION_PRUNE,             /* an upgrade or a rollback no longer renders it */
    OCCASION_UNREQUESTED_PRUNE, /* the same, in a revision made because an API came or went */
    OCCASION_HOOK,              /* a hook's turn comes again, and the chart gives a delete policy */
    OCCASION_HOOK_BY_DEFAULT,   /* the same, and the chart gives none */
    OCCASION_HOOK_END,          /* hook-succeeded or hook-failed applies */
    OCCASION_RECREATE,
    OCCASION_UNINSTALL,
    OCCASION_PURGE,
    OCCASION_RETIRE, /* of a CRD, which has rules of its own */
} Occasion;

/* What the object itself shows. Zeroed is an ordinary object of the release. */
typedef struct {
    bool absent;
    bool terminating;
    bool kept; /* by helm.sh/resource-policy */
    bool is_custom;
    bool is_namespace;
    bool is_workload;
    bool is_referable;       /* a Secret, a ConfigMap or a claim */
    bool deletes_its_claims; /* a StatefulSet with whenDeleted: Delete */
    bool adopted;
    bool has_owners;
    bool has_finalizer; /* of a controller */
    bool only_tidies;   /* see finalizer_only_tidies() */
    const char *volume; /* why it stands for a volume, or NULL */
    char *retained;     /* why it has been retained, or NULL */
    char *editor;       /* of a custom resource: another manager that has set a field, or NULL */
    char *filler;       /* likewise, of a key of a Secret or a ConfigMap */

    /* These depend on the release, and object_facts_read() leaves them. */
    bool foreign;
    bool is_own_namespace; /* the release's objects, records or snapshots go there */
    bool is_disposable;
    bool has_generated_value; /* of a Secret */
    bool is_new;              /* this run of the hooks has created it */
} ObjectFacts;

/* `live` is NULL if the located object is absent. */
ObjectFacts object_facts_read(const Object *object, const Json *live);
/* Whether those need more of it than its metadata. */
bool object_facts_need_body(const Object *object);
/* Whether objects of its kind may stand for a volume. */
bool object_may_be_volume(const ObjectRef *ref);
bool object_is_workload(const ObjectRef *ref);
/* Whether it has helm.sh/resource-policy: keep. */
bool object_says_keep(const Json *object);
void object_facts_clear(ObjectFacts *facts);
DEFINE_SCOPED(ObjectFacts, object_facts_clear)

/* What was found out about the objects around it. The texts are borrowed, or NULL. */
typedef struct {
    bool looked_up;            /* the render looked it up by name */
    bool referred_to;          /* an object of the revision names it */
    bool outlived_by_data;     /* a volume or the like of the release stays */
    bool owns_crd;             /* the release that is uninstalled has its CRD */
    bool loses_crd;            /* its CRD is about to be deleted, with all its objects */
    bool collects_custom;      /* the garbage collector would delete a custom resource with it */
    const char *claim;         /* the title of a claim that it would delete */
    const char *volume;        /* likewise, of one that is bound, or the like */
    const char *user_resource; /* likewise, of a custom resource that no controller makes again */
} Surroundings;

typedef enum {
    FATE_LEAVE, /* it is gone, or is not the release's to delete */
    FATE_DELETE,
    FATE_SAVE_AND_DELETE, /* with the custom resources that would go with it */
    FATE_RETAIN,
    FATE_UPDATE_IN_PLACE,
    FATE_REFUSE,
} Fate;

typedef struct {
    Fate fate;
    char *reason;        /* for the last three: "it was adopted through spec.takeOwnership" */
    bool spares_volumes; /* it goes, and the volumes that it owns are retained */
} Verdict;

Verdict verdict_decide(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                       const Surroundings *surroundings);
bool verdict_deletes(const Verdict *verdict);
void verdict_clear(Verdict *verdict);
DEFINE_SCOPED(Verdict, verdict_clear)

/* Whether a custom resource itself holds data, whatever hangs on it. */
bool object_facts_show_data(const ObjectFacts *facts);
/* Whether it is irreplaceable itself. */
bool object_facts_show_irreplaceable(const ObjectFacts *facts, RetainFlags retain);
