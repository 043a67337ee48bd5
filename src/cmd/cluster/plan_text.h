/* The results of a plan, printed. Notes that they all have are taken out of them. */
#pragma once

#include "keelson/json/json.h"

void plan_print_text(Json *plans);
/* One comment for a pull request. */
void plan_print_markdown(Json *plans);
/* Workflow commands, which GitHub shows beside the lines of a pull request. */
void plan_print_annotations(Json *plans);
/* The sections of one result, without a title or a verdict. */
void plan_print_lines(const Json *plan);

/* "HelmRelease shop/web", or "FILE:LINE" for a file that could not be read. */
char *plan_title(const Json *plan);
