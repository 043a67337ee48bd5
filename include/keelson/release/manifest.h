/* A release's objects, in the order in which they are applied. */
#pragma once

#include "keelson/release/release.h"
#include "keelson/release/renderer.h"

typedef struct {
    Json *body;
    /* Set by object_locate(). */
    char *path;
    char *resource; /* "PLURAL.GROUP", as a CRD would be named */
    bool absent;    /* apply_check() found none in the cluster */
} Object;

/* Zeroed means empty. */
typedef VECTOR(Object) Manifest;

/* Moves a document's objects in. */
void manifest_take(Manifest *manifest, Document *document);
/* Parses a record's manifest, in the child. */
bool manifest_parse(Manifest *manifest, const Release *release, const char *text, Error *err);
/* Appends a document as Helm writes it in a record's manifest. */
void manifest_write_document(Buffer *text, const Document *document);
/* The object of the same group, kind, namespace and name. Both must have been located. */
const Object *manifest_find(const Manifest *manifest, const Object *object);
void manifest_clear(Manifest *manifest);
DEFINE_SCOPED(Manifest, manifest_clear)

/* Makes a document's text say what its objects now are. */
void document_rewrite(Document *document);

/* Finds the object's URL in the cached discovery, and gives it the release's namespace if it needs
 * one. `any_version` suits reading and deleting, for which another version of the kind will do. */
bool object_locate(Object *object, const Release *release, bool any_version, Error *err);
void object_clear(Object *object);
DEFINE_SCOPED(Object, object_clear)

/* "Deployment team-a/web" */
char *object_title(const Json *object);
bool object_is(const Json *object, const char *group, const char *kind);
bool target_matches(const Target *target, const Json *object);
