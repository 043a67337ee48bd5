/* Go's text/template, with the functions and options that Helm gives it.
 *
 * An Engine is one set of templates that can include one another. Parse every file, then render
 * those that make output. An error names the template, the line and the expression. */
#pragma once

#include "keelson/base/text.h"
#include "keelson/template/function.h"

/* Going past one fails with ERROR_LIMIT. */
enum {
    TEMPLATE_NESTING_LIMIT = 500,      /* blocks and parentheses inside one another */
    TEMPLATE_RECURSION_LIMIT = 2000,   /* template, include and tpl inside one another */
    TEMPLATE_STACK_LIMIT = 6 << 20,    /* the bytes of stack that both together may use */
    TEMPLATE_OUTPUT_LIMIT = 64 << 20,  /* one template's output, or one string */
    TEMPLATE_LIST_LIMIT = 4000000,     /* the items of a list that a function makes */
    TEMPLATE_MEMORY_LIMIT = 512 << 20, /* the arena */
    TEMPLATE_STEP_LIMIT = 100000000,   /* actions and loop turns, over the engine's life */
};

typedef struct {
    const char *api_version;
    const char *kind;
    const char *namespace;
    const char *name;
} LookupRequest;

/* Sees every template and every call that runs. */
typedef struct {
    void (*enter)(void *context, Span name, Value dot);
    void (*leave)(void *context, Span output);
    /* In place of the function's body, which it may run. `offset` is in the template's source. */
    bool (*call)(void *context, Call *call, size_t offset);
    void *context;
} Observer;

/* Zeroed gives the defaults. */
typedef struct {
    /* Sets `*found` to a map in `arena`, read with NUMBERS_EXACT, and empty if there is no such
     * object. Without it, `lookup` finds nothing. */
    bool (*lookup)(void *context, const LookupRequest *request, Arena *arena, Value *found,
                   Error *err);
    void *context;
    const Observer *observer; /* may be NULL */
    TextList *warnings;       /* gets what a function has to warn of; may be NULL */
    bool makes_cheap_keys;    /* and hashes, for a render that is never applied or shown */
    size_t step_limit;        /* in place of TEMPLATE_STEP_LIMIT */
    size_t memory_limit;      /* in place of TEMPLATE_MEMORY_LIMIT */
} EngineOptions;

/* Reads what the functions would otherwise read on first use. After it, no engine opens a file or
 * a socket. Engines still call getrandom, getpid, clock_gettime, futex and the memory calls. */
void engine_preload(void);

/* The engine puts its trees and values in `arena`, which must outlive it. */
Engine *engine_new(Arena *arena, const EngineOptions *options) __attribute__((returns_nonnull));
void engine_free(Engine *engine);
DEFINE_AUTO(Engine, engine_free)

/* NULL if templates have no such function. */
const Function *engine_function(const Engine *engine, const char *name);

/* Adds the template `name` and those that it defines. A later definition replaces an earlier one,
 * unless it is empty. Copies `name`; borrows `text` for the life of the engine. */
bool engine_parse(Engine *engine, const char *name, Span text, Error *err);

/* Appends the template's output, from which every "<no value>" is removed, as in Helm. */
bool engine_render(Engine *engine, const char *name, Value dot, Buffer *out, Error *err);
