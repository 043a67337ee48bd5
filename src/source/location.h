/* Where a search has found a chart. */
#pragma once

#include "keelson/base/digest.h"
#include "keelson/loop/url.h"

/* Zeroed means nowhere. */
typedef struct {
    Url url;
    Digest digest; /* of the archive; none if the repository does not say */
} Location;

/* Takes "sha256:HEX", or the bare digits. */
bool location_set_digest(Location *location, const char *text);
