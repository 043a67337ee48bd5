/* spec.patches, applied to a chart's documents before they leave the child. */
#pragma once

#include "keelson/chart/manifest.h"
#include "keelson/json/target_selector.h"
#include "keelson/value/regex.h"

typedef struct {
    size_t index; /* in spec.patches, where an entry with several documents gives several */
    Json *body;
    bool is_strategic;
    TargetSelector target;
    Regex *name_pattern;
    bool core_only; /* the patch names an object of the core group, which a target cannot say */
    bool matched;
    TextList ignored;
} Patch;

/* Zeroed means none. They last until the child exits. */
typedef VECTOR(Patch) Patches;

/* `list` is spec.patches, or nil. */
bool patches_parse(Patches *patches, Value list, Error *err);
/* Changes, or removes, the documents whose objects are picked. Objects that name no namespace count
 * as being in `namespace`. After a failure the documents may be half patched. */
bool patches_apply(Patches *patches, const char *namespace, Arena *arena, Documents *documents,
                   Error *err);
/* Names each patch, or part of one, that has done nothing so far. */
void patches_warn(const Patches *patches, TextList *warnings);
