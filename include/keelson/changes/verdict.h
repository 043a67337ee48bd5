/* The rules for deleting: what one object gets on one occasion. The manual has
 * the same rules as a table, in docs/deleting.md. */
#pragma once

#include "keelson/object/manifest.h"

/* spec.retain */
typedef enum {
    RETAIN_CUSTOM_RESOURCES = 1 << 0,
    RETAIN_VOLUMES = 1 << 1,
    RETAIN_FINALIZERS = 1 << 2,
} RetainFlags;

typedef enum {
    OCCASION_PRUNE,             /* an upgrade or a rollback no longer renders it */
    OCCASION_UNREQUESTED_PRUNE, /* the same, in a revision made because an API came or went */
    OCCASION_HOOK,              /* the chart gives a delete policy, and it applies */
    OCCASION_HOOK_BY_DEFAULT,   /* a hook's turn comes again, and the chart gives none */
    OCCASION_RECREATE,
    OCCASION_UNINSTALL,
    OCCASION_RETIRE, /* of a CRD, which has rules of its own */
} Occasion;

/* What the object itself shows. Zeroed is an ordinary object of the release. */
typedef struct {
    bool absent;
    bool terminating;
    bool foreign; /* it is not the release's */
    bool kept;    /* by helm.sh/resource-policy */
    bool is_custom;
    bool is_namespace;
    bool is_own_namespace; /* the release's objects, records or snapshots go there */
    bool is_bound_claim;
    bool adopted;
    bool has_finalizer;
    char *retained; /* why an earlier revision retained it, or NULL */
    char *editor;   /* a field manager other than the release's that has set a field, or NULL */
} ObjectFacts;

/* `live` is NULL if the located object is absent. It leaves
 * `foreign` and `is_own_namespace`, which depend on the release. */
ObjectFacts object_facts_read(const Object *object, const Json *live);
/* Whether those need more of it than its metadata. */
bool object_facts_need_body(const Object *object);
/* Whether it has helm.sh/resource-policy: keep. */
bool object_says_keep(const Json *object);
void object_facts_clear(ObjectFacts *facts);
DEFINE_SCOPED(ObjectFacts, object_facts_clear)

/* What was found out about the objects around it. The texts are borrowed, or NULL. */
typedef struct {
    bool looked_up;       /* the render looked it up by name */
    bool loses_crd;       /* its CRD is about to be deleted, with all its objects */
    bool collects_custom; /* the garbage collector would delete a custom resource with it */
    const char *claim;    /* the title of a claim that it would delete */
    const char
        *user_resource; /* likewise, of a custom resource that no controller would make again */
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
    char *reason; /* for the last three: "it was adopted through spec.takeOwnership" */
} Verdict;

Verdict verdict_decide(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                       const Surroundings *surroundings);
bool verdict_deletes(const Verdict *verdict);
void verdict_clear(Verdict *verdict);
DEFINE_SCOPED(Verdict, verdict_clear)

/* Whether the object itself holds data, whatever hangs on it. */
bool object_facts_show_data(const ObjectFacts *facts);
