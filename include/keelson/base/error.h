/* The one way to fail: return false or NULL, and say why in the caller's Error.
 *
 * A message is for the person who has to act on it, and may end up in a status condition: it says
 * what, why and what next, and never holds a secret value. */
#pragma once

#include "keelson/base/memory.h"

/* What a caller may want to tell apart. */
typedef enum {
    ERROR_FAILED,
    ERROR_INVALID, /* the input is wrong; trying again will not help */
    ERROR_LIMIT,   /* the input is past a stated limit */
    ERROR_NOT_FOUND,
    ERROR_FORBIDDEN,
    ERROR_CONFLICT,    /* somebody else changed or holds it */
    ERROR_UNAVAILABLE, /* the other side did not answer, or not yet */
    /* This pass has to end now, through no fault of the release; likewise a command's work. It is
     * handed up to the top, and never counted, tried again on the spot, or taken for an answer. */
    ERROR_CANCELLED,
} ErrorKind;

/* Zeroed means no error. */
typedef struct {
    ErrorKind kind;
    char *message;
    int cause;  /* finer than the kind, by an enum of the layer that failed; 0 if it has none */
    int reason; /* what the top reports it as, by an enum of its own; 0 until a step gives it one */
} Error;

/* These return false, so that `return error_set(...)` fails a bool function. `err` may be NULL, and
 * the arguments may point into its present message. */
bool error_set(Error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool error_set_kind(Error *err, ErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Puts "CONTEXT: " before the message and keeps the kind, the cause and the reason. */
bool error_wrap(Error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Likewise, but adds to the end of the message. */
bool error_append(Error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Gives `err` a copy of `from`. */
bool error_copy(Error *err, const Error *from);
/* Hands the error in `from` to `err`. */
bool error_move(Error *err, Error *from);

/* Whether it says nothing about what was asked, so that only asking again can give an answer. */
bool error_may_pass(const Error *err);
void error_clear(Error *err);
DEFINE_SCOPED(Error, error_clear)
