/* A null anywhere, and an empty value in the data of a Secret or a ConfigMap, leaves room for
 * somebody else. */
#pragma once

#include "keelson/json/json.h"

/* Takes those out of a normalised body that somebody else has filled in `live`. */
void placeholders_yield(Json *body, const Json *live);
