/* One verb of a format, applied to one value. */
#pragma once

#include "keelson/value/format.h"
#include "keelson/value/rune.h"

typedef struct {
    Rune letter;
    int width;     /* 0 if none is given */
    int precision; /* -1 if none is given */
    bool minus;
    bool plus;
    bool sharp;
    bool space;
    bool zero;
    bool field_names; /* %+v */
    bool go_syntax;   /* %#v */
} Verb;

bool verb_apply(Buffer *out, const Verb *verb, Value value, Error *err);

/* Applies it to a bool, a number, a string or bytes. False if the letter does not fit the value. */
bool verb_apply_scalar(Buffer *out, const Verb *verb, Value value);
/* Appends the text, padded to the width. */
void verb_pad(Buffer *out, const Verb *verb, Span text);

static inline bool verb_is_one_of(const Verb *verb, const char *letters)
{
    return verb->letter > 0 && verb->letter < 0x80 && strchr(letters, verb->letter);
}
