/* spec.dependsOn, forwards for deploying and backwards for deleting. */
#pragma once

#include "pass/context.h"

/* Fails unless every dependency is Ready for what is now asked of it. */
bool dependencies_check(const Home *home, Error *err);
/* Fails while a release that has to be uninstalled first is still there. With `only_deleting`,
 * those that nobody has deleted do not count. */
bool dependents_check(const Home *home, bool only_deleting, Error *err);
