/* Splits a template into text and the tokens of its actions. Comments and trimmed white space
 * never come out. */
#pragma once

#include "keelson/value/span.h"

typedef enum {
    TOKEN_ERROR,
    TOKEN_END_OF_INPUT,
    TOKEN_TEXT,
    TOKEN_OPEN,  /* {{ */
    TOKEN_CLOSE, /* }} */
    TOKEN_LEFT_PARENTHESIS,
    TOKEN_RIGHT_PARENTHESIS,
    TOKEN_PIPE,
    TOKEN_COMMA,
    TOKEN_DECLARE,
    TOKEN_ASSIGN,
    TOKEN_DOT,
    TOKEN_FIELD,
    TOKEN_VARIABLE,
    TOKEN_WORD, /* a function, a keyword, true, false or nil */
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
} TokenType;

typedef struct {
    TokenType type;
    bool after_space;
    Span text;
} Token;

/* Set `text` and leave the rest zero. A copy reads ahead without moving the original. */
typedef struct {
    Span text;
    size_t at;
    bool in_action;
    const char *problem; /* of the last TOKEN_ERROR */
} Lexer;

Token lexer_next(Lexer *lexer);
