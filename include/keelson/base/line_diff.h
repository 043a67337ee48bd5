/* The lines in which two texts differ. */
#pragma once

#include "keelson/base/vector.h"

typedef struct {
    char sign;        /* '-', '+', ' ' for context, or '@' before lines that follow a gap */
    size_t number;    /* from 1, in the new text */
    const char *text; /* in one of the two texts; it ends at a line feed or with the text */
} DiffLine;

/* The caller frees `items`. */
typedef VECTOR(DiffLine) DiffLines;

/* With `context` equal lines around each change. Where the texts have too little in common for a
 * quick search, all between the first and the last change counts as changed. */
DiffLines line_diff(const char *before, const char *after, size_t context);
