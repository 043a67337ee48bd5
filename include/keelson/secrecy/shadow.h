/* Finds what a render has made of its secrets; see docs/development/secrets.md.
 *
 * A witness notes the result of each call of the real render. The shadow is a second render with a
 * stand-in for each secret, which the witness keeps on the path that the real one took. What
 * differs between the two depends on a secret. */
#pragma once

#include "keelson/chart/render.h"

typedef struct Witness Witness;

/* It lives in the render's arena, and passes everything on to `inner`. Without `has_secret_values`,
 * it notes nothing until a Secret is looked up or a value is generated. */
Witness *witness_new(Arena *arena, const Observer *inner, bool has_secret_values)
    __attribute__((returns_nonnull));
const Observer *witness_observer(const Witness *witness);

typedef struct {
    /* Renders the chart from the start in `render->arena`, with `render->config` and
     * `render->engine.observer`, and whether or not the schema allows those values. */
    bool (*render)(void *context, Render *render, Error *err);
    void *context;
    const Render *real; /* its observer was a witness's, unless it failed before any template ran */
    Map *public_config; /* the user's values without those from Secrets; NULL if there are none */
    Span public_keys;   /* a text that names keys which are no secret */
} Shadow;

/* The member "secrecy" of FRAME_DONE. A render without secrets is not repeated. */
Value shadow_describe(const Shadow *shadow, Arena *arena);
/* The message with which the real render has failed, without what depends on a secret. */
char *shadow_hide_failure(const Shadow *shadow, const char *message);
