/* Parsed templates. Everything is in the engine's arena, and spans point into the parsed text. */
#pragma once

#include "keelson/template/function.h"

typedef struct Pipeline Pipeline;

typedef struct {
    const char *name;
    Span text;
} Source;

typedef struct Selector {
    Span name;
    struct Selector *next;
} Selector;

/* A number literal, which takes the type of the parameter that it is passed to. */
typedef struct {
    Value natural; /* what it is where no type is asked for; nil if that overflows */
    bool is_integer;
    bool is_real;
    int64_t integer;
    double real;
} Number;

typedef enum {
    TERM_DOT,
    TERM_VARIABLE,
    TERM_FUNCTION,
    TERM_PIPELINE,
    TERM_CONSTANT, /* a string or a bool */
    TERM_NUMBER,
    TERM_NIL,
} TermType;

/* An operand and the fields selected from it: `.a.b` is the dot with two selectors. */
typedef struct Term {
    TermType type;
    Span source;
    Selector *selectors;
    struct Term *next;
    union {
        Span variable;
        const Function *function;
        const Pipeline *pipeline;
        Value constant;
        const Number *number;
    };
} Term;

typedef struct Command {
    Term *terms; /* the first is applied to the others */
    struct Command *next;
} Command;

struct Pipeline {
    Span source;
    Span variables[2];
    int variable_count;
    bool assigns; /* with "=", where ":=" declares */
    Command *commands;
};

typedef enum {
    NODE_TEXT,
    NODE_ACTION,
    NODE_IF,
    NODE_WITH,
    NODE_RANGE,
    NODE_TEMPLATE,
    NODE_BREAK,
    NODE_CONTINUE,
} NodeType;

typedef struct Node {
    NodeType type;
    Span source; /* of NODE_TEXT, the text itself */
    const Pipeline *pipeline;
    struct Node *next;
    union {
        struct {
            struct Node *body;
            struct Node *otherwise;
        };
        Span template_name;
    };
} Node;

typedef struct {
    Span name; /* followed by a NUL */
    const Source *source;
    const Node *body;
    bool is_blank; /* nothing but white space */
    int includes;  /* how many of `include` are running it */
} Template;
