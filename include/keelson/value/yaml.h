/* YAML in and out, as Helm reads and writes it: YAML 1.1 scalars, anchors and merge keys; keys
 * become strings, and the last of two equal keys wins. */
#pragma once

#include "keelson/value/number.h"
#include "keelson/value/value.h"

enum {
    /* How many values the aliases of one text may stand for. */
    YAML_ALIAS_LIMIT = 1000000,
};

/* Reads the first document, and ignores the rest. A text without one gives nil. Fails with
 * ERROR_INVALID, naming the line, or with ERROR_LIMIT. */
bool yaml_read(Arena *arena, Span text, NumberMode numbers, Value *value, Error *err);

/* The string that Helm makes of a scalar read with NUMBERS_EXACT where it wants a string, as in a
 * key or in `appVersion: 1.10`. Strings, nil, lists and maps come back as they are. */
Value yaml_scalar_as_string(Arena *arena, Value scalar);

typedef enum {
    YAML_COMPACT, /* toYaml: long lines are folded, and lists are not indented */
    YAML_PRETTY,  /* toYamlPretty */
} YamlStyle;

/* Appends one document, which ends in a newline. On failure `out` may hold a part of it. */
bool yaml_write(Buffer *out, Value value, YamlStyle style, Error *err);
