/* Between a map and the origins of its keys. */
#pragma once

#include "keelson/value/origin.h"

typedef struct Watch Watch;

/* These return the map's watch from now on. The one that it has so far may be NULL. */
Watch *watch_add(Watch *watch, Tracker *tracker, Span key, Origin *origin);
Watch *watch_merge(const Watch *own, Watch *other);
Watch *watch_drop(Watch *watch, Span key);

void watch_note_presence(const Watch *watch, Span key);
void watch_note_key(const Watch *watch, Span key);
/* Returns whether that counted, and so has left nothing to watch. */
bool watch_note_all(const Watch *watch);
void watch_note_not_empty(const Watch *watch, const MapEntry *entries, size_t count);
