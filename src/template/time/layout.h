/* The elements of Go's time layouts. */
#pragma once

#include "keelson/value/span.h"

typedef enum {
    ELEMENT_YEAR,
    ELEMENT_SHORT_YEAR,
    ELEMENT_MONTH,
    ELEMENT_DAY,
    ELEMENT_YEAR_DAY,
    ELEMENT_HOUR,
    ELEMENT_HOUR_OF_TWELVE,
    ELEMENT_MINUTE,
    ELEMENT_SECOND,
    /* The rest are not plain numbers. */
    ELEMENT_MONTH_NAME,
    ELEMENT_WEEKDAY_NAME,
    ELEMENT_HALF_OF_DAY,
    ELEMENT_FRACTION,
    ELEMENT_ZONE_NAME,
    ELEMENT_ZONE_OFFSET,
    ELEMENT_LITERAL, /* one byte */
} ElementType;

typedef struct {
    ElementType type;
    Span text;
} Element;

extern const char *const layout_months[12];
extern const char *const layout_weekdays[7];

/* The element that a layout, which is not empty, starts with. */
Element layout_element(Span layout);
