/* What makes two objects the same, whatever their API versions. */
#pragma once

#include "keelson/json/json.h"

/* Its texts are never NULL once it is read. The core group and the cluster's scope are "". */
typedef struct {
    char *group;
    char *kind;
    char *namespace;
    char *name;
} ObjectRef;

ObjectRef object_ref_read(const Json *object);
bool object_ref_is(const ObjectRef *ref, const char *group, const char *kind);
/* Whether it is a Secret or a ConfigMap. */
bool object_has_keys(const ObjectRef *ref);
/* "GROUP/KIND/NAMESPACE/NAME": the key in sets of objects. It is stored in status.history. */
char *object_ref_key(const ObjectRef *ref);
void object_ref_clear(ObjectRef *ref);
DEFINE_SCOPED(ObjectRef, object_ref_clear)

/* The rest take an object's JSON. */

char *object_key(const Json *object);
/* "Deployment team-a/web" */
char *object_title(const Json *object);
bool object_is(const Json *object, const char *group, const char *kind);
bool object_is_crd(const Json *object);

/* "apps" for "apps/v1", and "" for "v1". */
char *api_group_of(const char *api_version);
