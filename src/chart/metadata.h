/* Chart.yaml. Metadata is a map in the form that a Helm record has. */
#pragma once

#include "keelson/value/map.h"

/* Sets in `metadata` the known fields of a Chart.yaml or requirements.yaml, after checking their
 * types. Empty ones are left out, but for an empty list of dependencies. */
bool metadata_read(Arena *arena, Map *metadata, Span text, Error *err);
/* Checks the name, version, type and dependencies. */
bool metadata_check(const Map *metadata, Error *err);
/* The same as templates see it in .Chart: every field, under its name in Go. */
Map *metadata_for_templates(Arena *arena, const Map *metadata);
