/* Chart.yaml. Metadata is a map in the form that a Helm record has. */
#pragma once

#include "keelson/value/map.h"

/* Sets in `metadata` the known fields of a Chart.yaml or requirements.yaml, after checking their
 * types. Empty ones are left out, but for the dependencies and the annotations. A dependency keeps
 * the other fields of the one that `metadata` has in the same place of the list. */
bool metadata_read(Arena *arena, Map *metadata, Span text, Error *err);
/* Checks the types of the fields of a Chart.lock or requirements.lock. */
bool metadata_check_lock(Span text, Error *err);
/* Checks the name, version, type and dependencies. */
bool metadata_check(const Map *metadata, Error *err);
/* The same as templates see it in .Chart: every field, under its name in Go. */
Map *metadata_for_templates(Arena *arena, const Map *metadata);
