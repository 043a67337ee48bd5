/* From text to trees. parser.c reads the structure, and parser_pipeline.c the expressions. */
#pragma once

#include "keelson/base/vector.h"
#include "lexer.h"
#include "tree.h"

/* Returns a registry of the templates in the source, which is itself one of them under its own
 * name. `functions` is the registry of what may be called. */
Map *parser_run(Arena *arena, const Source *source, const Map *functions, Error *err);

/* Appends NAME:LINE, and :COLUMN if asked, for a place in the source's text. */
void parser_describe_place(Buffer *out, const Source *source, const char *place, bool column);

typedef struct {
    Arena *arena;
    const Source *source;
    const Map *functions;
    Map *templates;
    Error *err;
    Lexer lexer;
    Token token;              /* the next one to be used */
    const char *previous_end; /* of the one before it */
    VECTOR(Span) variables;   /* declared so far */
    size_t first_variable;    /* those before it belong to an enclosing template */
    int depth;
    int loops;
} Parser;

void parser_advance(Parser *parser);
bool parser_accept(Parser *parser, TokenType type);
/* These report at the next token, and return false. */
bool parser_fail(const Parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool parser_unexpected(const Parser *parser, const char *context);
/* Counts one more level of nesting; the caller lowers `depth` again. */
bool parser_descend(Parser *parser);

/* Reads up to and including the token `end`. `context` names the action in messages. */
Pipeline *parser_read_pipeline(Parser *parser, const char *context, TokenType end);
