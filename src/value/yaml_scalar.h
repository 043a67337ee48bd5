/* What an unquoted YAML scalar means. */
#pragma once

#include "keelson/value/value.h"

/* Sets nil, a bool, an int64, a uint64 or a float64. False if the text is just a string. */
bool yaml_scalar_resolve(Span text, Value *value);
bool yaml_scalar_is_timestamp(Span text);
/* Whether any YAML 1.1 reader could take it for something other than a string. */
bool yaml_scalar_is_ambiguous(Span text);
/* Appends a float as YAML has it, with the digits of a float32 if `single`. */
void yaml_scalar_print_float(Buffer *out, double number, bool single);
