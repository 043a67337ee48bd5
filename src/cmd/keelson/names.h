/* Kubernetes' rule for the names of objects. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Parts joined by dots, each of lower-case letters and digits with dashes between them. */
bool name_is_valid(const char *name, size_t length_limit);
