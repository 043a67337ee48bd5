/* Which of a user's values a render looks at.
 *
 * An Origin stands for one key or list item of the user's. A map that holds such keys carries a
 * Watch, which goes with it through every copy and merge. The functions of map.h report to it, so
 * code that knows nothing of this reads whatever it touches. A key may be watched and absent, as
 * when the user's null has removed a default. Everything lives in the tracker's arena. */
#pragma once

#include "keelson/base/vector.h"
#include "keelson/value/map.h"

struct Origin {
    bool read;
    bool listed;  /* its mere presence was looked at, as by `keys` or `hasKey` */
    bool printed; /* it is a number, and was made into text in the way that gives 1e+06 */
};

/* An entry has several origins after a merge, and as a global of a subchart. Never changed. */
typedef struct OriginList {
    Origin *origin;
    const struct OriginList *next;
} OriginList;

typedef struct {
    Arena *arena;
    bool paused; /* only map_note_presence() counts meanwhile */
    /* For each map that was tested for emptiness and held only unread keys of the user's, those
     * keys. The result of the test depends on one of them staying. */
    VECTOR(const OriginList *) sole_contents;
} Tracker;

/* Reading `key` of `map` will read `origin`. Borrows the key as map_set() does. Call it before the
 * map is cloned. */
void map_attach_origin(Map *map, Tracker *tracker, Span key, Origin *origin);
/* After a merge: reading a key of `target` also reads what that key of `source` would. */
void map_carry_origins(Map *target, const Map *source);
/* The outcome depends on whether `key` is in `map`. */
void map_note_presence(const Map *map, Span key);
/* What the user had at `key` is gone from `map`, so no later look at this map reads it. */
void map_drop_origins(Map *map, Span key);
