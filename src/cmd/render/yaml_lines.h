/* Where things are in a text of YAML. */
#pragma once

#include "keelson/value/map.h"

/* For a document that yaml_read() has refused: puts the cause in a user's words, and returns how
 * many lines come before it. */
size_t yaml_lines_explain(Span document, Error *failure);
/* How many blank lines and comments it starts with. */
size_t yaml_lines_before_content(Span document);
/* The line, from 1, of the field at "keys" in the object of that "kind" and "name"; or of the
 * nearest thing around it. kustomize may have added to the name. */
size_t yaml_lines_find(Span file, const Map *question);
