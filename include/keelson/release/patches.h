/* spec.patches: changes to rendered objects, CRDs and hooks included. */
#pragma once

#include "keelson/release/manifest.h"

/* Applies each patch to the objects that its target picks, and rewrites their documents. */
bool patches_apply(const Json *patches, const Release *release, Documents *documents, Error *err);

/* A `target` of the spec. The members are borrowed from it. */
Target target_view(const Json *target);
