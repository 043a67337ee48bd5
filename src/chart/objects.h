/* The built-in objects of templates that have methods, under the names that their Go types have. */
#pragma once

#include "keelson/chart/files.h"
#include "keelson/value/map.h"

/* .Files */
Value files_object(Arena *arena, const ChartFiles *files);

/* .Values, .Template and the top of a template's data. */
Value values_object(Map *values);

/* .Capabilities. Each argument of APIVersions.Has becomes a key of `asked`. Fails if the version
 * does not start with at least MAJOR.MINOR. */
bool capabilities_object(Arena *arena, const char *kube_version, const TextList *api_versions,
                         Map *asked, Value *capabilities, Error *err);
/* The Kubernetes version in it, without a suffix such as "-gke.1". */
const char *capabilities_plain_version(Value capabilities);
