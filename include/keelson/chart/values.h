/* The values that a user gives: files, and the --set family. */
#pragma once

#include "keelson/value/map.h"

/* Merges every document of a values file into `values`. Maps merge; anything else, null included,
 * replaces what was there. */
bool values_merge_file(Arena *arena, Map *values, Span text, Error *err);

/* Going past one fails with ERROR_LIMIT. */
enum {
    ASSIGNMENT_INDEX_LIMIT = 65536,
    ASSIGNMENT_DEPTH_LIMIT = 30,
};

/* How the right side of PATH=VALUE is read. The order is the one in which Helm applies them. */
typedef enum {
    ASSIGN_JSON,    /* --set-json; the whole text may also be one object */
    ASSIGN_TYPED,   /* --set: true, false, null and integers are what they look like */
    ASSIGN_STRING,  /* --set-string */
    ASSIGN_FILE,    /* --set-file */
    ASSIGN_LITERAL, /* --set-literal: one assignment, in which nothing is special */
    ASSIGN_STYLE_COUNT,
} AssignStyle;

/* Gives the text of the file `name` as a string, for ASSIGN_FILE. */
typedef struct {
    bool (*read)(void *context, const char *name, Value *content, Error *err);
    void *context;
} AssignFiles;

/* Applies assignments such as "a.b[0]=x,c={y,z}". On failure `values` may hold some of them. */
bool values_assign(Arena *arena, Map *values, const char *text, AssignStyle style,
                   const AssignFiles *files, Error *err);

/* Lays a copy of `upper` over `values`, as a file is merged. */
bool values_merge_map(Arena *arena, Map *values, Map *upper, Error *err);
/* Merges `upper` and then assigns. What that changes of `upper`'s values is changed in `upper` too,
 * so the assignment still holds when `upper` is merged again. */
bool values_assign_over(Arena *arena, Map *values, Map *upper, const char *text, AssignStyle style,
                        Error *err);
