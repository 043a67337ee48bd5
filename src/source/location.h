/* Where a search has found a chart. */
#pragma once

#include "keelson/base/digest.h"
#include "keelson/json/json.h"
#include "keelson/loop/url.h"

/* Zeroed means nowhere. */
typedef struct {
    Url url;
    Digest digest; /* of the archive; none if the repository does not say */
    char *version; /* NULL if it does not say */
    /* In a registry: what the tag names, and the chart's manifest. They differ for an image
     * index. */
    Digest tagged;
    char *newest; /* the newest stable version in an index, or NULL */
    Digest manifest;
    Json *in_registry; /* in place of `url`, if an index points there; see address.h */
} Location;

void location_clear(Location *location);
DEFINE_SCOPED(Location, location_clear)

/* Takes "sha256:HEX", or the bare digits. */
bool location_parse_digest(Digest *digest, const char *text);
