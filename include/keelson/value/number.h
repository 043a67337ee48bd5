/* Numbers to and from text, as Go's strconv has them. */
#pragma once

#include "keelson/value/span.h"

/* What the YAML and JSON readers make of a number. */
typedef enum {
    NUMBERS_AS_FLOAT, /* always float64, as in a chart's values */
    NUMBERS_EXACT,    /* int64 or uint64 where it is written as an integer that fits */
} NumberMode;

/* Base 0 takes Go's prefixes (0x, 0o, 0b, 0) and underscores. False unless the whole text is a
 * number that fits. */
bool number_parse_int(Span text, int base, int64_t *number);
bool number_parse_uint(Span text, int base, uint64_t *number);
/* Decimal or hexadecimal, "inf" or "nan". False if it is too large. */
bool number_parse_float(Span text, double *number);

void number_print_int(Buffer *out, int64_t number);
void number_print_uint(Buffer *out, uint64_t number);
/* `format` is one of b e E f g G x X. Precision -1 gives the fewest digits that read back alike. */
void number_print_float(Buffer *out, double number, char format, int precision);
/* Format 'g' with the fewest digits that read back as the same float32. */
void number_print_float32(Buffer *out, double number);
/* As in JSON: with an exponent only below 1e-6 and from 1e21. The number is finite. */
void number_print_json(Buffer *out, double number);
