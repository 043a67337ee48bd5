/* toml_read.c reads the structure of a document, and toml_scalar.c its strings, numbers and dates.
 */
#pragma once

#include "toml.h"

typedef struct {
    Arena *arena;
    Span text;
    size_t at;
    Map *defined; /* has the address of each table that is defined */
    Error *err;
} TomlReader;

/* The next byte, or -1. */
int toml_peek(const TomlReader *reader);
bool toml_accept(TomlReader *reader, const char *text);
bool toml_accept_newline(TomlReader *reader);
void toml_skip_blanks(TomlReader *reader);
/* Names the line, and returns false. */
bool toml_fail(const TomlReader *reader, const char *problem);

/* At a quote mark. */
bool toml_read_string(TomlReader *reader, bool may_span_lines, Value *string);
/* A bool, a number or a date. */
bool toml_read_word(TomlReader *reader, Value *value);
