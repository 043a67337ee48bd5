/* A valuesFrom entry's targetPath: keys joined by dots, in which "\." is a dot of a key, and each
 * of which may be followed by list indexes such as [0]. */
#pragma once

#include "keelson/json/json.h"

bool target_path_has_index(const char *path);
/* Turns `text` into a values file that has it at a path without an index. */
void target_path_nest(const char *path, Buffer *text);
/* The argument of `helm --set-json` that puts `text` at the path. A values file cannot do that for
 * an index, since its list would replace the one that is there. */
char *target_path_assignment(const char *path, const char *text);
/* An assignment of render_protocol.h, without its turn, that reads `text` as Flux does: as --set
 * would, or as --set-string would if it is in quotes. A literal one takes the text as it is. */
Json *target_path_setting(const char *path, const char *text, bool is_literal);
