/* spec.healthChecks. The expressions are compiled and evaluated in the confined child. */
#pragma once

#include "keelson/cluster/target.h"
#include "keelson/object/readiness_rules.h"

/* Fails with ERROR_INVALID, naming the expression, if one can never work. */
bool health_checks_compile(const Target *target, Error *err);

/* The entry for the object's group and kind, else the one for its whole group, or NULL. */
const Json *health_check_for(const Target *target, const Json *object);
/* Like readiness_of(), by that entry. */
bool health_check_judge(const Target *target, const Json *check, const Json *live,
                        Readiness *readiness, Buffer *cause, Error *err);
