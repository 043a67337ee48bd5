/* Other tools take names, lists and texts that the ChartRelease's CRD does not. What `import`
 * prints has to be accepted by the API server. */
#pragma once

#include "tools/release_schema.h"

/* The name of the ChartRelease for a resource of this name: a shorter one if it is too long. */
char *acceptance_name(const char *name);
/* Fits the names in one of import_releases()'s results. Sets `*refusal` to what the API server
 * would still find wrong, or to NULL. */
bool acceptance_fit(ReleaseSchema *schema, Json *result, char **refusal, Error *err);
