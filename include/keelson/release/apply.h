/* Server-side apply of a release's objects, as the field manager "helm". */
#pragma once

#include "keelson/release/manifest.h"
#include "keelson/release/readiness.h"

/* Checks, writing nothing, that every kind is served or is in `coming_apis`, and that no object is
 * somebody else's, which is ERROR_CONFLICT. */
bool apply_check(const Release *release, Manifest *manifest, const TextList *coming_apis,
                 Error *err);

/* Applies kind after kind, the objects of one kind together. One that cannot be taken yet, because
 * its webhook or its API is not up, is tried again while the rest go on. Adds those that are not
 * ready yet to `awaited`. */
bool apply_manifest(const Release *release, Manifest *manifest, Awaited *awaited, Error *err);

/* Applies one object as it is, and tries again in the same way. Returns the live object. */
Json *apply_patiently(const Release *release, Object *object, Error *err);

/* Creates those that do not exist and leaves the others, as Helm does for what is in crds/. */
bool apply_if_absent(const Release *release, Manifest *manifest, Error *err);

/* Creates the release's namespace: as the release's own if the manifest has it too. */
bool apply_ensure_namespace(const Release *release, const Manifest *manifest, Error *err);
