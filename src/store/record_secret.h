/* The Secret that holds a record. */
#pragma once

#include "keelson/cluster/target.h"

#define ANNOTATION_OWNER KEELSON_PREFIX "chart-release"
#define ANNOTATION_SIGNED_STATUS KEELSON_PREFIX "signed-status"
#define ANNOTATION_SIGNATURE KEELSON_PREFIX "signature"

char *record_secret_name(const Target *target, int revision);
char *record_secret_path(const Target *target, int revision);
