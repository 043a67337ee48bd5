/* The parts of the YAML writer. It is ours and not libyaml's, which cannot indent a list under a
 * key as toYamlPretty does. */
#pragma once

#include "keelson/value/yaml.h"

typedef struct {
    Buffer *out;
    YamlStyle style;
    Error *err;
    size_t column;    /* in characters */
    bool after_space; /* what comes next needs no space before it */
    bool in_margin;   /* the line holds only indentation and the marks "-", "?" and ":" */
} YamlWriter;

/* Writes ASCII text, after a space unless there is one. */
void yaml_write_word(YamlWriter *writer, Span word);
/* Goes to column `indent`, on a new line unless this one is still in its margin. */
void yaml_write_margin(YamlWriter *writer, size_t indent);

/* Whether the text can stand before a colon, and so needs no "?". */
bool yaml_write_is_short_key(Span text);
/* `indent` is that of the lines after the first. */
bool yaml_write_string(YamlWriter *writer, Span text, size_t indent, bool is_short_key);

/* Orders keys so that the numbers in them count by value, and other signs come before letters. */
int yaml_key_order(Span a, Span b, YamlStyle style);
