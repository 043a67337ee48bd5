/* The values of literal tokens. Both functions return false for a malformed one. */
#pragma once

#include "tree.h"

bool literal_string(Arena *arena, Span token, Value *string);
/* A number or a character. */
bool literal_number(Span token, Number *number);
