/* A null anywhere, and an empty value in the data of a Secret or a ConfigMap, leaves room for
 * somebody else. */
#pragma once

#include "keelson/json/json.h"

/* Adds the places where `body` has a null and an earlier revision had a value. Such a null means to
 * clear it. A place is its keys, each after a slash, with an empty key for any entry of a list. */
void placeholders_list_cleared(const Json *body, const Json *earlier, TextList *paths);
/* Changes a normalised body so that applying it leaves what has been filled in `live`. */
void placeholders_yield(Json *body, const Json *live, const TextList *cleared);
