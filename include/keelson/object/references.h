/* The Secrets, ConfigMaps and claims that an object names. */
#pragma once

#include "keelson/object/manifest.h"

/* Adds their keys. It goes by the names of the fields, such as `secretName`, `configMapRef` or
 * `existingClaim`, so that it works for custom resources too. The object must be located. */
void references_list(const Object *object, TextSet *keys);
