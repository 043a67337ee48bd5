/* The summaries of status.c, for people. */
#pragma once

#include "keelson/json/json.h"

void status_print_table(const Json *summaries, bool with_namespace);
void status_print_details(const Json *summary);
/* The rows of leftovers_list(), each with its `command`. */
void status_print_leftovers(const Json *rows);
/* The line for one moment of a watch, without its time. */
char *status_line(const Json *summary);
void status_print_change(const Json *summary, const char *line);
