/* A rendered object in the form in which it is sent. */
#pragma once

#include "keelson/json/json.h"

/* Leaves out the metadata that is the server's, and moves a Secret's stringData into its data: the
 * server does so too, but then nobody owns the keys, and one that leaves the chart would stay. */
void body_normalise(Json *body);
/* Where a JSON pointer into the rendered object leads in the normalised `body`. */
char *body_pointer(const Json *body, const char *pointer);
/* Whether `after` lacks a map that is empty in `body` and had members in `before`. */
bool body_lost_empty_map(const Json *body, const Json *before, const Json *after);
