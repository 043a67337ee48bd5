#include "keelson/base/arena_vector.h"
#include "keelson/value/registry.h"
#include "watch.h"

typedef struct Dropped {
    const OriginList *origins;
    const struct Dropped *next;
} Dropped;

/* Clones of a map share it, so a merge or a drop makes a new one. */
struct Watch {
    Tracker *tracker;
    Map *origins;           /* a registry with an OriginList for each key */
    const Dropped *dropped; /* those of them that no longer count */
};

static const OriginList *unless_dropped(const Watch *watch, const OriginList *origins)
{
    for (const Dropped *item = watch->dropped; item; item = item->next)
        if (item->origins == origins)
            return NULL;
    return origins;
}

static const OriginList *origins_at(const Watch *watch, Span key)
{
    return unless_dropped(watch, registry_find(watch->origins, key));
}

static Watch *watch_new(Tracker *tracker, const Map *origins)
{
    Watch *watch = arena_new(tracker->arena, sizeof *watch);
    *watch = (Watch){.tracker = tracker, .origins = map_clone(tracker->arena, origins)};
    return watch;
}

static const OriginList *prepend(Arena *arena, Origin *origin, const OriginList *list)
{
    OriginList *longer = arena_new(arena, sizeof *longer);
    *longer = (OriginList){.origin = origin, .next = list};
    return longer;
}

static void add_origin(Watch *watch, Span key, Origin *origin)
{
    const OriginList *list = origins_at(watch, key);
    for (const OriginList *item = list; item; item = item->next)
        if (item->origin == origin)
            return;
    registry_set(watch->origins, key, prepend(watch->tracker->arena, origin, list));
}

static void mark(const OriginList *list, bool listed)
{
    for (; list; list = list->next) {
        list->origin->read = true;
        list->origin->listed |= listed;
    }
}

Watch *watch_add(Watch *watch, Tracker *tracker, Span key, Origin *origin)
{
    if (!watch)
        watch = watch_new(tracker, NULL);
    add_origin(watch, key, origin);
    return watch;
}

Watch *watch_merge(const Watch *own, Watch *other)
{
    if (!own || own == other)
        return other;
    Watch *both = watch_new(own->tracker, own->origins);
    both->dropped = own->dropped;
    MAP_EACH (entry, other->origins) {
        for (const OriginList *item = origins_at(other, entry->key); item; item = item->next)
            add_origin(both, entry->key, item->origin);
    }
    return both;
}

Watch *watch_drop(Watch *watch, Span key)
{
    const OriginList *origins = origins_at(watch, key);
    if (!origins)
        return watch;
    Dropped *dropped = arena_new(watch->tracker->arena, sizeof *dropped);
    *dropped = (Dropped){.origins = origins, .next = watch->dropped};
    Watch *rest = arena_new(watch->tracker->arena, sizeof *rest);
    *rest = (Watch){.tracker = watch->tracker, .origins = watch->origins, .dropped = dropped};
    return rest;
}

void watch_note_presence(const Watch *watch, Span key)
{
    mark(origins_at(watch, key), !watch->tracker->paused);
}

void watch_note_key(const Watch *watch, Span key)
{
    if (!watch->tracker->paused)
        mark(origins_at(watch, key), false);
}

bool watch_note_all(const Watch *watch)
{
    if (watch->tracker->paused)
        return false;
    MAP_EACH (entry, watch->origins)
        mark(unless_dropped(watch, registry_thing(&entry->value)), true);
    return true;
}

void watch_note_not_empty(const Watch *watch, const MapEntry *entries, size_t count)
{
    if (count > map_count(watch->origins))
        return;
    for (size_t i = 0; i < count; i++)
        if (!origins_at(watch, entries[i].key))
            return;

    Tracker *tracker = watch->tracker;
    const OriginList *contents = NULL;
    for (size_t i = 0; i < count; i++) {
        const OriginList *item = origins_at(watch, entries[i].key);
        for (; item; item = item->next)
            contents = prepend(tracker->arena, item->origin, contents);
    }
    ARENA_PUSH(tracker->arena, &tracker->sole_contents, contents);
}
