/* OCI registries: a tag names a manifest, and one of its layers is the archive. */
#pragma once

#include "location.h"
#include "remote.h"

bool registry_locate(Remote *remote, Location *location, Error *err);
