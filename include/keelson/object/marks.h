/* The annotations that say whose an object is. They are public interface. */
#pragma once

#include "keelson/base/labels.h"
#include "keelson/json/json.h"

/* On hooks and on what crds/ holds, which lack Helm's annotations: "STORAGE-NAMESPACE/RELEASE". */
#define ANNOTATION_CREATED_FOR KEELSON_PREFIX "created-for"
/* Tells a hook of the run under way from one that an earlier run left. */
#define ANNOTATION_HOOK_RUN KEELSON_PREFIX "hook-run"
/* The same text, on a hook that the run has created and not merely updated. */
#define ANNOTATION_HOOK_CREATED KEELSON_PREFIX "hook-created"
/* These two have a field manager of their own, so that no apply removes them. */
#define ANNOTATION_ADOPTED KEELSON_PREFIX "adopted"
#define ANNOTATION_RETAINED KEELSON_PREFIX "retained" /* its value is the reason */

/* Beside ANNOTATION_RETAINED, so that a list can find them: the name of the Helm release. */
#define LABEL_RETAINED_FROM KEELSON_PREFIX "retained-from"
/* On the Secrets of a CRD bundle: the name of its release. */
#define LABEL_BUNDLE_OF KEELSON_PREFIX "bundle-of"

/* A Helm release. The texts are borrowed. */
typedef struct {
    const char *name;
    const char *namespace;
    const char *storage_namespace; /* where its records are */
} ReleaseName;

/* Whether Helm's annotations on a live object name this release. */
bool release_owns(const ReleaseName *release, const Json *live);
/* Puts Helm's label and annotations on an object. */
void release_mark(const ReleaseName *release, Json *object);

bool release_created(const ReleaseName *release, const Json *live);
void release_mark_created(const ReleaseName *release, Json *object);

/* "NAMESPACE/NAME" of the release that the object's annotations name, or NULL. */
char *marks_read_holder(const Json *live);
/* Whether a controller, another release or another tool has marked `live` as its own. What the
 * chart itself puts in `body` does not count. */
bool marks_name_another(const ReleaseName *release, const Json *body, const Json *live);
