/* A release's objects, in the order in which they are applied. */
#pragma once

#include "keelson/base/text_set.h"
#include "keelson/object/ref.h"

/* Whether the cluster knows an object's kind. */
typedef enum {
    SERVING_NOW,
    SERVING_SOON,    /* once the revision's CRDs are written */
    SERVING_NONE,    /* not at its version; it has a path if another version is served */
    SERVING_UNKNOWN, /* its API does not answer */
} Serving;

typedef struct {
    Json *body;
    bool from_predecessor;     /* it is from a record that another client of Helm wrote */
    bool is_rolled_back;       /* it is of a rollback, which puts back what it can */
    bool is_recreatable;       /* spec.recreate lists it */
    bool is_release_namespace; /* spec.createNamespace asks for it */
    bool has_generated_value;  /* of an earlier revision: its data holds one, or may */
    bool has_autoscaler;       /* in the same manifest */
    TextList yielded; /* JSON pointers to the fields that keep their live values; "" if it may be
                         absent */
    TextList cleared; /* see placeholders_list_cleared() */
    Json *legacy;     /* in a takeover, the object as the predecessor's records have it */

    /* Set when it is located. */
    ObjectRef ref;
    char *key; /* object_ref_key() */
    Serving serving;
    char *path;     /* NULL if it has no name yet, or no version of its kind is served */
    char *resource; /* "PLURAL.GROUP", as a CRD would be named; NULL for an unknown kind */
    bool is_custom;
} Object;

/* Sets `ref` and `key` from the body. */
void object_identify(Object *object);
/* Whether the API server is to make up its name. */
bool object_has_generated_name(const Object *object);
/* The kubectl command that deletes a located object. */
char *object_delete_command(const Object *object, bool is_abroad);
/* Puts the object's title before the message, and returns false. */
bool object_name_in_error(const Object *object, Error *err);
void object_clear(Object *object);
DEFINE_SCOPED(Object, object_clear)

/* Zeroed means empty. */
typedef VECTOR(Object) Manifest;

/* The rest take located objects. */

void manifest_list_keys(const Manifest *manifest, TextSet *keys);
void manifest_list_names(const Manifest *manifest, TextList *names);
/* Of an object that is there twice, only the later one would be left standing. */
void manifest_drop_overridden(Manifest *manifest);
/* Sets `has_autoscaler` on the objects that another of the manifest scales. */
void manifest_note_autoscalers(Manifest *manifest);
void manifest_clear(Manifest *manifest);
DEFINE_SCOPED(Manifest, manifest_clear)
