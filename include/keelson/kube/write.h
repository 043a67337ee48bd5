/* The calls of the Kubernetes client that write. They fail as client.h says. */
#pragma once

#include "keelson/base/secret_texts.h"
#include "keelson/kube/client.h"

/* What the server says about a write, beside its answer or its error. Zeroed means nothing. */
typedef struct {
    TextList warnings;
    TextList unknown_fields; /* the paths of those that it dropped */
    TextList invalid_fields;
    char *reason; /* why the first of those is invalid, without its value; or NULL */
} KubeRemarks;

void kube_remarks_clear(KubeRemarks *remarks);
DEFINE_SCOPED(KubeRemarks, kube_remarks_clear)

/* Hears each warning about a write of this identity that succeeded; of a dry run only under an
 * overlay. `subject` is the object's kind and name. It may wait. */
typedef void KubeWarningListener(void *argument, const char *subject, const char *warning);
void kube_on_warning(Kube *kube, KubeWarningListener *listener, void *argument);
/* Keeps these out of the log of its requests, where one may be a name. Borrows them. */
void kube_hide_in_log(Kube *kube, const SecretTexts *secrets);
/* For the time in which it is not known yet which names are secret. */
void kube_log_no_names(Kube *kube, bool none);

typedef enum {
    KUBE_CREATE,
    KUBE_REPLACE,
    KUBE_MERGE_PATCH,
    KUBE_JSON_PATCH,
    KUBE_APPLY,
} KubeVerb;

typedef struct {
    KubeVerb verb;
    const char *path;
    const Json *body;
    KubeFlags flags;
    KubeRemarks *remarks; /* filled if not NULL; it must be empty */
} KubeWrite;

/* What the functions below that write all come to. */
Json *kube_write(Kube *kube, const KubeWrite *write, Error *err);

/* Each returns the server's answer. */
Json *kube_create(Kube *kube, const char *collection, const Json *object, KubeFlags flags,
                  Error *err);
Json *kube_replace(Kube *kube, const char *path, const Json *object, KubeFlags flags, Error *err);
Json *kube_merge_patch(Kube *kube, const char *path, const Json *patch, KubeFlags flags,
                       Error *err);
/* Server-side apply, forced. */
Json *kube_apply(Kube *kube, const char *path, const Json *object, KubeFlags flags, Error *err);
Json *kube_json_patch(Kube *kube, const char *path, const Json *operations, Error *err);

/* Deletes the object only if it is still `live`, to its resourceVersion. Its dependents go in the
 * background. Already gone counts as done. */
bool kube_delete(Kube *kube, const char *path, const Json *live, KubeFlags flags, Error *err);
