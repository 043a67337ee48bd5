/* How a live object differs from what a write makes of it. */
#pragma once

#include "keelson/json/json.h"

/* Removes the fields that the server keeps for itself. */
void difference_drop_bookkeeping(Json *object);
bool difference_in_content(const Json *before, const Json *after);
/* Whether the manager "helm" owns other fields afterwards. */
bool difference_in_own_fields(const Json *before, const Json *after);

/* The first few fields that differ, as "a.b, c, ...". */
char *difference_name_fields(const Json *before, const Json *after);
/* The others who lose fields by the write, as "a, b". */
char *difference_name_managers(const Json *before, const Json *after);
