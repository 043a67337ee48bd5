/* A hashed set of strings, for where a TextList would be searched again and again. */
#pragma once

#include "keelson/base/text.h"

/* Owns copies of its strings. Zeroed means empty. */
typedef struct {
    struct TextSetEntry *entries;
} TextSet;

/* Tells whether it is new. */
bool text_set_add(TextSet *set, const char *text);
void text_set_add_all(TextSet *set, const TextList *texts);
/* Tells whether it was there. */
bool text_set_remove(TextSet *set, const char *text);
/* NULL is in no set. */
bool text_set_has(const TextSet *set, const char *text);
void text_set_clear(TextSet *set);
DEFINE_SCOPED(TextSet, text_set_clear)
