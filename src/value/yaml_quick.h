/* A quick reader for everyday YAML, which is where most of a large chart's time would go;
 * docs/development/rendering.md has the figures.
 *
 * It takes one document of block and flow collections and scalars of every style. It gives up on
 * anything else (anchors, tags, "?" keys, CR, stray tabs) and on every mistake, and then libyaml
 * reads the text. What it does read, it reads as libyaml does; test/fuzz/fuzz_yaml.c holds it to
 * that. In this header and its sources, false means "given up". */
#pragma once

#include "keelson/value/yaml.h"

bool yaml_quick_read(Arena *arena, Span text, NumberMode numbers, Value *value);
/* The same as yaml_read(), but always through libyaml. */
bool yaml_read_events(Arena *arena, Span text, NumberMode numbers, Value *value, Error *err);

/* yaml_quick.c reads the structure, and yaml_quick_scalar.c the scalars. */
typedef struct {
    Arena *arena;
    NumberMode numbers;
    const char *at;
    const char *end;
    const char *line; /* where the line of `at` starts */
    Buffer *scratch;
} Quick;

/* Zero at the end of the text, which holds no NUL. */
static inline char quick_peek(const Quick *quick, size_t ahead)
{
    return (char)((size_t)(quick->end - quick->at) > ahead ? quick->at[ahead] : 0);
}

static inline bool quick_is_blank(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\0';
}

static inline long quick_column(const Quick *quick)
{
    return quick->at - quick->line;
}

static inline void quick_skip_spaces(Quick *quick)
{
    const char *at = quick->at;
    while (at < quick->end && *at == ' ')
        at++;
    quick->at = at;
}

static inline bool quick_accept_newline(Quick *quick)
{
    if (quick_peek(quick, 0) != '\n')
        return false;
    quick->line = ++quick->at;
    return true;
}

/* Goes to the newline that ends the line, or to the end. */
static inline void quick_skip_line(Quick *quick)
{
    const char *newline = memchr(quick->at, '\n', (size_t)(quick->end - quick->at));
    quick->at = newline ? newline : quick->end;
}

/* Each sets `text`, which lasts until the next one is called. `indent` is the column of the
 * enclosing block collection, or -1. */

/* The part of a plain scalar that is on this line. */
bool quick_plain(Quick *quick, bool in_flow, Span *text);
/* Adds the lines that continue it. */
bool quick_plain_continuation(Quick *quick, long indent, Span *text);
bool quick_quoted(Quick *quick, Span *text);
bool quick_block_scalar(Quick *quick, long indent, Span *text);
