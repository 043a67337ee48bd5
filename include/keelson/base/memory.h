/* Allocation and ownership.
 *
 * Allocation does not fail: when memory runs out the process exits with MEMORY_EXHAUSTED_STATUS.
 * Sizes that come from outside are therefore capped before they get here.
 *
 * A function that returns a non-const pointer hands it over, unless its comment says "borrowed".
 * The receiver holds it in an AUTO variable, or passes it on with TAKE. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

enum {
    MEMORY_EXHAUSTED_STATUS = 71
};

/* Zeroed memory, released with free(). */
void *memory_new(size_t size) __attribute__((returns_nonnull));
/* Like reallocarray(); added bytes are not zeroed. */
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
_Noreturn void memory_exhausted(void);

#define NEW(Type) ((Type *)memory_new(sizeof(Type)))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* AUTO(Type) name = ...; is a `Type *` that is freed when it leaves its scope. A type opts in with
 * DEFINE_AUTO and a destructor that accepts NULL. */
#define AUTO(Type) __attribute__((cleanup(auto_##Type), unused)) Type *
#define DEFINE_AUTO(Type, destructor)                                       \
    __attribute__((unused)) static inline void auto_##Type(Type **variable) \
    {                                                                       \
        destructor(*variable);                                              \
    }

/* SCOPED(Type) name = {0}; is a struct on the stack that is cleared when it leaves its scope. */
#define SCOPED(Type) __attribute__((cleanup(scoped_##Type))) Type
#define DEFINE_SCOPED(Type, clear)                                           \
    __attribute__((unused)) static inline void scoped_##Type(Type *variable) \
    {                                                                        \
        clear(variable);                                                     \
    }

/* Moves a pointer or a struct out of its variable, leaving zeroes. */
#define TAKE(variable)                            \
    ({                                            \
        __typeof__(variable) taken_ = (variable); \
        (variable) = (__typeof__(variable)){0};   \
        taken_;                                   \
    })

DEFINE_AUTO(char, free)
