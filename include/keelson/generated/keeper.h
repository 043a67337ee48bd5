/* Keeps the values that a chart generates into Secrets and ConfigMaps; see
 * docs/development/generated-values.md.
 *
 * A call such as `randAlphaNum` is a draw. The keeper renders the chart, and if it drew anything,
 * renders it again with other draws. Where the two differ, a draw has landed. It reads what stood
 * there before, and renders a third time with that as the call's result. */
#pragma once

#include "keelson/base/vector.h"
#include "keelson/template/engine.h"
#include "keelson/value/map.h"

/* The items live in an arena. */
typedef VECTOR(Span) Spans;

/* What one render made. */
typedef struct {
    Spans objects; /* as JSON, hooks among them */
    Span notes;
    void *result; /* the host's own */
} Rendered;

typedef struct {
    /* Renders the chart from the start, in `arena`. Lookups must get the same answers each time. */
    bool (*render)(void *context, Arena *arena, const Observer *observer, Rendered *rendered,
                   Error *err);
    /* Answers {"apiVersion", "kind", "namespace", "name"} with {"objects": [that object as it was
     * before, the most trusted form first]}, and {} with {"origins": an earlier Kept.origins}. */
    bool (*recall)(void *context, Map *question, Value *answer, Error *err);
    void *context;
} KeeperHost;

typedef struct {
    Rendered rendered;
    Value holders; /* [{"kind", "namespace", "name", "keys"}]: the data that has such values */
    Map *origins;  /* for each text that was derived from draws which show nowhere, those draws */
    int64_t renew_at; /* when the first certificate enters the last third of its life; 0 if never */
    bool has_twins;   /* a template was included again to be hashed, and got its object's values */
    Spans warnings;
} Kept;

bool keeper_is_draw(const Function *function);

typedef struct Keeper Keeper;

/* The first render, and all that outlasts a render, is in `arena`. */
Keeper *keeper_new(Arena *arena, const KeeperHost *host) __attribute__((returns_nonnull));
/* `kept` lasts as long as the keeper. */
bool keeper_run(Keeper *keeper, Kept *kept, Error *err);
/* For a host that now answers lookups as it will once the objects exist: renders again with the
 * same values, and takes the result if only digests outside Secrets and ConfigMaps differ. */
void keeper_anticipate(Keeper *keeper, Kept *kept);
void keeper_free(Keeper *keeper);
DEFINE_AUTO(Keeper, keeper_free)
