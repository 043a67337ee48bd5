/* Admission webhook configurations. */
#pragma once

#include "keelson/object/ref.h"

bool object_configures_webhooks(const ObjectRef *ref);
/* Whether `live` has a webhook that fails closed, and that `wanted` removes or changes. `wanted` is
 * NULL if the configuration is to be deleted, and `name` is NULL for any webhook. */
bool webhooks_lift(const Json *live, const Json *wanted, const char *name);
