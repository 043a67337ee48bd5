#include "keelson/value/map.h"

#include "watch.h"

enum {
    SCAN_LIMIT = 8 /* up to this many entries are searched without an index */
};

/* Entries are appended as they come, and sorted when somebody walks them. */
struct Map {
    Arena *arena;
    Watch *watch; /* NULL if it has nothing of the user's left to read */
    MapEntry *entries;
    uint32_t count;
    uint32_t capacity;
    uint32_t *slots; /* open addressing: one more than the position of an entry, or zero */
    uint32_t slot_count;
    bool indexed; /* `slots` is up to date */
    bool unsorted;
    bool noted_not_empty; /* the watch has been told, and no key has been removed since */
};

Map *map_new(Arena *arena)
{
    Map *map = arena_new(arena, sizeof *map);
    map->arena = arena;
    return map;
}

static void move_entries(Map *map, const MapEntry *entries, uint32_t capacity)
{
    map->entries = arena_new(map->arena, capacity * sizeof *entries);
    map->capacity = capacity;
    if (map->count)
        memcpy(map->entries, entries, map->count * sizeof *entries);
}

Map *map_clone(Arena *arena, const Map *map)
{
    Map *clone = map_new(arena);
    if (!map)
        return clone;
    clone->watch = map->watch;
    if (map->count) {
        clone->count = map->count;
        clone->unsorted = map->unsorted;
        move_entries(clone, map->entries, map->count);
    }
    return clone;
}

void map_attach_origin(Map *map, Tracker *tracker, Span key, Origin *origin)
{
    map->watch = watch_add(map->watch, tracker, key, origin);
}

void map_carry_origins(Map *target, const Map *source)
{
    if (source && source->watch)
        target->watch = watch_merge(target->watch, source->watch);
}

void map_drop_origins(Map *map, Span key)
{
    if (map && map->watch)
        map->watch = watch_drop(map->watch, key);
}

void map_note_presence(const Map *map, Span key)
{
    if (map && map->watch)
        watch_note_presence(map->watch, key);
}

/* The functions that report a read are kept out of line, so that their callers save no
 * registers for a map without a watch. */
static __attribute__((noinline)) size_t count_watched(Map *map)
{
    if (watch_note_all(map->watch))
        map->watch = NULL;
    return map->count;
}

size_t map_count(const Map *map)
{
    if (!map)
        return 0;
    return map->watch ? count_watched((Map *)map) : map->count;
}

static __attribute__((noinline)) bool is_empty_watched(Map *map)
{
    if (map->count == 0)
        watch_note_all(map->watch); /* nulls have emptied it */
    else if (!map->noted_not_empty)
        watch_note_not_empty(map->watch, map->entries, map->count);
    map->noted_not_empty = map->count > 0;
    return map->count == 0;
}

bool map_is_empty(const Map *map)
{
    if (!map)
        return true;
    return map->watch ? is_empty_watched((Map *)map) : map->count == 0;
}

static uint32_t hash(Span key)
{
    const uint64_t mixer = 0x9E3779B97F4A7C15;
    uint64_t sum = key.length;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= key.length; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        sum = (sum ^ word) * mixer;
        sum ^= sum >> 32;
    }
    for (; at < key.length; at++)
        sum = sum * 131 + (unsigned char)key.data[at];
    return (uint32_t)(sum * mixer >> 32);
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *find_slot(const Map *map, Span key)
{
    for (uint32_t at = hash(key);; at++) {
        uint32_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot || span_equal(map->entries[*slot - 1].key, key))
            return slot;
    }
}

static void build_index(Map *map)
{
    if (map->slot_count < map->capacity * 2) {
        map->slot_count = 32;
        while (map->slot_count < map->capacity * 2)
            map->slot_count *= 2;
        map->slots = arena_new(map->arena, map->slot_count * sizeof *map->slots);
    } else {
        memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    }
    for (uint32_t i = 0; i < map->count; i++)
        *find_slot(map, map->entries[i].key) = i + 1;
    map->indexed = true;
}

static MapEntry *find_entry(Map *map, Span key)
{
    if (map->count > SCAN_LIMIT) {
        if (!map->indexed)
            build_index(map);
        uint32_t slot = *find_slot(map, key);
        return slot ? &map->entries[slot - 1] : NULL;
    }
    for (uint32_t i = 0; i < map->count; i++) {
        if (span_equal(map->entries[i].key, key))
            return &map->entries[i];
    }
    return NULL;
}

static inline Value *find_value(const Map *map, Span key)
{
    /* The index is a cache, so building it leaves the map as it was. */
    MapEntry *entry = map ? find_entry((Map *)map, key) : NULL;
    return entry ? &entry->value : NULL;
}

Value *map_peek(const Map *map, Span key)
{
    return find_value(map, key);
}

static __attribute__((noinline)) Value *find_watched(const Map *map, Span key)
{
    watch_note_key(map->watch, key);
    return find_value(map, key);
}

Value *map_find(const Map *map, Span key)
{
    return map && map->watch ? find_watched(map, key) : find_value(map, key);
}

Value map_get(const Map *map, const char *key)
{
    const Value *value = map_find(map, span_of(key));
    return value ? *value : VALUE_NIL;
}

void map_set(Map *map, Span key, Value value)
{
    MapEntry *entry = find_entry(map, key);
    if (entry) {
        entry->value = value;
        return;
    }
    if (map->count == map->capacity) {
        move_entries(map, map->entries, map->capacity ? map->capacity * 2 : 3);
        map->indexed = false;
    }
    if (map->count && !map->unsorted)
        map->unsorted = span_compare(map->entries[map->count - 1].key, key) > 0;
    if (map->indexed)
        *find_slot(map, key) = map->count + 1;
    map->entries[map->count++] = (MapEntry){key, value};
}

void map_put(Map *map, const char *key, Value value)
{
    map_set(map, span_of(key), value);
}

/* The keys after the freed slot may have been displaced by it, so they are placed anew. */
static void unindex(Map *map, Span key)
{
    uint32_t at = (uint32_t)(find_slot(map, key) - map->slots);
    map->slots[at] = 0;
    while (map->slots[at = (at + 1) & (map->slot_count - 1)]) {
        uint32_t displaced = TAKE(map->slots[at]);
        *find_slot(map, map->entries[displaced - 1].key) = displaced;
    }
}

void map_remove(Map *map, Span key)
{
    MapEntry *entry = map ? find_entry(map, key) : NULL;
    if (!entry)
        return;
    map->noted_not_empty = false;
    MapEntry *last = &map->entries[--map->count];
    if (map->indexed)
        unindex(map, key);
    if (entry == last)
        return;
    if (map->indexed)
        *find_slot(map, last->key) = (uint32_t)(entry - map->entries) + 1;
    *entry = *last;
    map->unsorted = true;
}

static int compare_entries(const void *a, const void *b)
{
    return span_compare(((const MapEntry *)a)->key, ((const MapEntry *)b)->key);
}

MapEntry *map_peek_entries(Map *map, size_t *count)
{
    *count = map ? map->count : 0;
    if (!map)
        return NULL;
    if (map->unsorted) {
        qsort(map->entries, map->count, sizeof *map->entries, compare_entries);
        map->unsorted = map->indexed = false;
    }
    return map->entries;
}

MapEntry *map_entries(Map *map)
{
    size_t count = map_count(map); /* which reads every key */
    return map_peek_entries(map, &count);
}

MapEntry *map_entries_end(const Map *map)
{
    return map && map->entries ? map->entries + map->count : NULL;
}
