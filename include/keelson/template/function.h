/* Functions and methods that templates can call. */
#pragma once

#include "keelson/value/value.h"

typedef struct Engine Engine;
typedef struct Function Function;

typedef struct {
    Engine *engine;
    Arena *arena; /* for the result */
    Error *err;
    const Function *function;
    Value receiver;    /* of a method */
    const Value *args; /* they match the function's `parameters` */
    size_t count;
    Value result;

    /* An observer may set these for a function that makes a key, a certificate or a hash. */
    bool is_cheap;  /* see `makes_cheap_keys` */
    bool stands_in; /* anything of the right form will do, so make it cheaply */
    Span key;       /* in PEM: a certificate's key, in place of a new one */
} Call;

static inline bool call_may_be_cheap(const Call *call)
{
    return call->stands_in || call->is_cheap;
}

/* `parameters` has a letter for each Go parameter, which the engine checks as Go does:
 *
 *   a  interface{}     s  string           b  bool              i  int
 *   l  int64           u  uint32           f  float64           t  time.Time
 *   d  time.Duration   z  *time.Location   v  *semver.Version   c  a certificate
 *   L  []interface{}   m  map[string]interface{} or a named type of it; its `map` may be NULL
 *
 * A "*" at the end repeats the last letter any number of times, none included. */
struct Function {
    const char *name;
    const char *parameters;
    /* Ends with `return call_return(...)` or `return error_set(call->err, ...)`. */
    bool (*body)(Call *call);
    int variant; /* for a body that serves several rows */
};

static inline bool call_return(Call *call, Value result)
{
    call->result = result;
    return true;
}

/* Returns a copy of the text as a string. */
static inline bool call_return_text(Call *call, Span text)
{
    return call_return(call, value_string(call->arena, text));
}

static inline bool call_return_buffer(Call *call, const Buffer *text)
{
    return call_return_text(call, span_of_buffer(text));
}
