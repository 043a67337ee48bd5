/* The results of plan_change(), printed. Notes that they all have are taken out of them. */
#pragma once

#include "keelson/json/json.h"

void plan_print_text(Json *plans);
/* One comment for a pull request. */
void plan_print_markdown(Json *plans);
