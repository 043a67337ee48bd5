/* Prints the result of preview_release() for a person. */
#pragma once

#include "keelson/json/json.h"

void plan_print(const Json *plan);
