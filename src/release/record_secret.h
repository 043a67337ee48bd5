/* The Secret that holds a record. */
#pragma once

#include "keelson/base/marks.h"
#include "keelson/release/release.h"

#define ANNOTATION_OWNER KEELSON_PREFIX "chart-release"

char *record_secret_name(const Release *release, int revision);
char *record_secret_path(const Release *release, int revision);
