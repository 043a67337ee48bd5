/* What a reviewer must not miss in one result. */
#pragma once

#include "keelson/json/json.h"

/* The worst come first. */
typedef enum {
    DANGER_ERROR,
    DANGER_REFUSAL,
    DANGER_DELETION,
    DANGER_WARNING,
    DANGER_CHANGE, /* these two are only a whole result's */
    DANGER_NONE,
} Danger;

typedef struct {
    Danger danger;
    const char *label; /* Keelson's own words */
    char *text;
    const Json *place; /* has "file" and "line", if those are known */
    bool is_repeated;  /* it is an earlier one, at another place */
} PlanFinding;

typedef VECTOR(PlanFinding) PlanFindings;

/* They borrow from `plan`. */
PlanFindings plan_findings_make(const Json *plan);
void plan_findings_clear(PlanFindings *findings);
DEFINE_SCOPED(PlanFindings, plan_findings_clear)

Danger plan_danger(const Json *plan);

typedef struct {
    size_t created;
    size_t changed;
    size_t deleted;
    size_t retained;
} PlanCounts;

/* Of objects and CRDs. One that is recreated counts as deleted and as created. */
PlanCounts plan_count(const Json *plan);
