/* The targets by which a ChartRelease picks objects: for a patch, a drift rule or spec.recreate. */
#pragma once

#include "keelson/json/selector.h"

/* A member that is NULL or empty matches anything. */
typedef struct {
    char *group;
    char *kind;
    char *namespace;
    char *name;
    Selector labels;
    Selector annotations;
    /* A regular expression, which only the confined child evaluates. Until `names` is filled with
     * the names that it matches, sorted, the target matches nothing. */
    char *name_pattern;
    TextList names;
} TargetSelector;

/* NULL gives the target that matches everything. Fails with ERROR_INVALID on a bad selector. */
bool target_selector_parse(TargetSelector *target, const Json *json, Error *err);
void target_selector_clear(TargetSelector *target);
DEFINE_SCOPED(TargetSelector, target_selector_clear)

/* An object that names no namespace counts as being in `namespace`, which may be NULL. */
bool target_selector_matches(const TargetSelector *target, const Json *object,
                             const char *namespace);

/* Zeroed means none. */
typedef VECTOR(TargetSelector) TargetSelectors;

/* Appends a target, which is NULL to match everything. */
bool target_selectors_add(TargetSelectors *targets, const Json *target, Error *err);
/* Whether any of them matches an object that has its namespace. */
bool target_selectors_match(const TargetSelectors *targets, const Json *object);
void target_selectors_clear(TargetSelectors *targets);
DEFINE_SCOPED(TargetSelectors, target_selectors_clear)
