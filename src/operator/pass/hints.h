/* What a message may leave a user guessing at. */
#pragma once

#include "keelson/json/json.h"

/* A copy of a failure's message. If a ${VARIABLE} that nothing has substituted seems to be its
 * cause, it says so. */
char *hint_at_variable(const Json *resource, const char *message);
