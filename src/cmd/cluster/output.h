/* Standard output. Text from the cluster or a chart cannot move the cursor or change colours. */
#pragma once

#include <stdio.h>

#include "keelson/json/json.h"

typedef enum {
    COLOUR_PLAIN,
    COLOUR_BOLD,
    COLOUR_RED,
    COLOUR_GREEN,
    COLOUR_YELLOW,
} Colour;

/* Colour is used on a terminal, unless NO_COLOR is set. */
void output_line(Colour colour, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* As it is, so the caller has made it safe. */
void output_text(const char *text);
void output_json(const Json *json);
/* `cells` holds the heading and then each row, `columns` cells each. An empty one shows as "-". */
void output_table(const TextList *cells, size_t columns);
/* Sends all that to a file; NULL for standard output again. */
void output_redirect(FILE *file);
/* Rewrites one line of standard error, which is a terminal. A NULL `doing` wipes it. */
void output_progress(const char *doing, size_t done, size_t count);
