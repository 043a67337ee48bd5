/* Standard output. Text from the cluster or a chart cannot move the cursor or change colours. */
#pragma once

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
void output_json(const Json *json);
/* `cells` holds the heading and then each row, `columns` cells each. An empty one shows as "-". */
void output_table(const TextList *cells, size_t columns);
