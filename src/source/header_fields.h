/* The two structured headers that registries send. */
#pragma once

#include "keelson/base/text.h"

/* The value of NAME=VALUE or NAME="VALUE" in a WWW-Authenticate header; NULL if there is none. */
char *header_parameter(const char *header, const char *name);
/* The target with rel="next" in a Link header; NULL if there is none. */
char *header_next_link(const char *header);
