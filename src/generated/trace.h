/* The calls of one render, from its first draw on. Everything is in that render's arena. */
#pragma once

#include "keelson/base/arena_vector.h"
#include "keelson/generated/keeper.h"
#include "keelson/value/registry.h"

typedef enum {
    ROLE_OTHER,
    ROLE_CLOCK,
    ROLE_DIGEST,
    ROLE_BASE64,
    ROLE_TPL,
    /* Draws. Any earlier result will do for these two. */
    ROLE_TEXT,
    ROLE_NUMBER,
    /* An earlier result of these has to fit the arguments. */
    ROLE_SHUFFLE,
    ROLE_CIPHER,
    ROLE_HASH,
    ROLE_KEY,
    ROLE_CERTIFICATE,
} Role;

static inline bool role_is_draw(Role role)
{
    return role >= ROLE_TEXT;
}

static inline bool role_is_checked(Role role)
{
    return role >= ROLE_SHUFFLE;
}

/* A call that gave a text, a whole number or a certificate. */
typedef struct {
    uint64_t id;        /* the same in each render of the same inputs, and of no use beyond them */
    uint64_t site;      /* the template and the offset */
    uint64_t arguments; /* of a draw: equal ones give the same number */
    Role role;
    bool is_number;
    Span text;
    Span key;       /* of a certificate */
    Span inputs[3]; /* its last arguments that are texts; an authority counts as its certificate */
    size_t first_inner; /* the steps from there up to this one ran inside it */

    /* Set by trace_compare(). */
    Span other; /* its text in the other render */
    bool varies;
    bool arguments_vary;
} Step;

/* One run of a template that has steps. */
typedef struct {
    uint64_t name;
    uint64_t path; /* the names of the templates that led to it */
    uint64_t dot;
    bool is_file;
    bool is_included;
    size_t first, end; /* its steps */
    size_t draws_before;
    Span output; /* the start of it */
    Value given;
} Run;

enum {
    ROLE_CACHE_SIZE = 256
};

typedef struct {
    Arena *arena;
    VECTOR(Step) steps;
    VECTOR(Run) runs; /* those that drew, inner ones first */
    VECTOR(Run) stack;
    VECTOR(Step *) varying; /* set by trace_compare() */
    Map *counts;
    size_t draws;
    struct {
        const Function *function;
        Role role;
    } roles[ROLE_CACHE_SIZE];
} Trace;

Role trace_role(Trace *trace, const Function *function);
void trace_enter(Trace *trace, Span name, Value dot);
void trace_leave(Trace *trace, Span output);
/* Names a call. */
Step trace_begin(Trace *trace, const Call *call, Role role, size_t offset);
void trace_finish(Trace *trace, Step step, const Call *call);
/* Notes in `trace` how the same calls went in a render with other draws. */
void trace_compare(Trace *trace, const Trace *other);

/* Of a string, a whole number or a certificate; else empty. */
Span trace_text_of(Arena *arena, Value value);
/* As a key of a Map. */
Span trace_key(Arena *arena, uint64_t id);

static inline bool text_holds(Span text, Span part)
{
    return part.length && part.length <= text.length && span_find(text, part) != SPAN_NOT_FOUND;
}

static inline size_t text_common_start(Span a, Span b)
{
    size_t length = 0;
    while (length < a.length && length < b.length && a.data[length] == b.data[length])
        length++;
    return length;
}

static inline size_t text_common_end(Span a, Span b)
{
    size_t length = 0;
    while (length < a.length && length < b.length &&
           a.data[a.length - 1 - length] == b.data[b.length - 1 - length])
        length++;
    return length;
}
