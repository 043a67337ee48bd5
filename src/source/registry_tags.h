/* From a registry's tags to a chart's versions.
 *
 * Helm takes only tags that are strict semantic versions, which keeps out an image's "v2.0.0" in
 * the same repository. Some charts do have such versions. So these count too if no strict tag is in
 * range, or if the deployed version has only such a tag, and would otherwise be downgraded. */
#pragma once

#include "remote.h"

bool version_is_range(const char *text);
/* A tag such as "1" or "1.2" moves, and is no version. */
bool version_is_whole(const char *text);
/* A tag cannot hold "+", so Helm writes "_". */
char *version_to_tag(const char *version);

/* Adds the versions in `range`, the highest first. A NULL range takes all. */
bool registry_list_versions(Remote *remote, const char *range, TextList *versions, Error *err);
