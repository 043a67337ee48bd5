/* Fields by the paths in the API server's answers: spec.ports[0].name, data[a.b] or data.a.b. */
#pragma once

#include "keelson/json/json.h"

/* The nodes on the way to a field, the root first. They are borrowed. */
typedef struct {
    VECTOR(const Json *) nodes;
    bool is_complete; /* the last one is the field itself */
} Trail;

/* Goes as far as `root` has the path. */
Trail trail_follow(const Json *root, const char *path);
/* The node `steps` before the last; NULL if there is none. */
const Json *trail_back(const Trail *trail, size_t steps);
void trail_clear(Trail *trail);
DEFINE_SCOPED(Trail, trail_clear)

/* NULL if `node` is not in `root`. */
char *field_path_of(const Json *root, const Json *node);

/* The part of a CRD's schema for the member `name`, or for a list's entries if that is NULL. */
const Json *schema_below(const Json *schema, const char *name);
/* Adds the paths of the outermost fields of a custom resource that `schema` lacks. */
void schema_list_dropped(const Json *schema, const Json *object, TextList *paths);
/* Whether a server that goes by `schema` keeps the field of `object` at `path`. */
bool schema_keeps(const Json *schema, const Json *object, const char *path);
