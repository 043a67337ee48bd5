/* RE2, which reads patterns as the API server's Go does and takes linear time on any of them. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct Patterns;

/* False if the pattern is malformed. */
bool patterns_match(struct Patterns *patterns, const char *pattern, const char *text);

#ifdef __cplusplus
}
#endif
