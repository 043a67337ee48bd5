/* Variables as Flux substitutes them after a build: ${NAME}, with the shell's forms for a default,
 * a part, a replacement and the case. `$$` is a dollar sign, and $NAME is left alone. */
#pragma once

#include "keelson/base/error.h"
#include "keelson/base/text.h"

/* Borrowed. NULL if it is not set; with `has_default`, the expression's own value is then taken. */
typedef const char *VariableLookup(const char *name, bool has_default, void *argument);

/* Fails with ERROR_INVALID on an expression that is not closed or not known. */
bool variables_substitute(Buffer *out, const char *text, VariableLookup *lookup, void *argument,
                          Error *err);
/* The first "${NAME}" in a text, or NULL. It may be URL-encoded there. */
char *variables_find(const char *text);
