/* What import_releases() has made, as YAML. */
#pragma once

#include "keelson/json/json.h"

bool import_print(const Json *report, Error *err);
/* Only the notes on the run as a whole, on standard error. */
void import_print_notes(const Json *report);
/* Writes each of `files` that has a release below `folder`, with its other documents as they are.
 * If one of them is there already with another content, it writes none. */
bool import_write_files(const Json *report, const Json *files, const char *folder, Error *err);
