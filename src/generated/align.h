/* Finds in an earlier text what stood where a new text has generated values. The text around them
 * may have changed, and so may their lengths. */
#pragma once

#include "trace.h"

/* How sure a match is. */
typedef enum {
    MATCH_NONE,
    MATCH_LIKELY,  /* little of the text around it is the same */
    MATCH_CONTEXT, /* what leads up to it is the same */
    MATCH_EXACT,   /* all the rest of the text is the same */
    MATCH_WHOLE,   /* there is no other text */
} Match;

typedef struct {
    size_t start, end; /* in the new text */
    const char *signs; /* what such a value may hold besides letters and digits */

    Match match;
    Span found; /* in the earlier text */
} Hole;

/* The holes are in order, and do not overlap. */
void align_holes(Span text, Hole *holes, size_t count, Span earlier);
