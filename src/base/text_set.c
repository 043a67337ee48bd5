#include "keelson/base/text_set.h"

#include <uthash.h>

typedef struct TextSetEntry {
    UT_hash_handle hh;
    char text[];
} TextSetEntry;

bool text_set_has(const TextSet *set, const char *text)
{
    TextSetEntry *entry = NULL;
    if (text)
        HASH_FIND_STR(set->entries, text, entry);
    return entry != NULL;
}

bool text_set_add(TextSet *set, const char *text)
{
    if (text_set_has(set, text))
        return false;
    size_t length = strlen(text);
    TextSetEntry *entry = memory_new(sizeof *entry + length + 1);
    memcpy(entry->text, text, length + 1);
    HASH_ADD_KEYPTR(hh, set->entries, entry->text, length, entry);
    return true;
}

bool text_set_remove(TextSet *set, const char *text)
{
    TextSetEntry *entry = NULL;
    HASH_FIND_STR(set->entries, text, entry);
    if (!entry)
        return false;
    HASH_DEL(set->entries, entry);
    free(entry);
    return true;
}

void text_set_add_all(TextSet *set, const TextList *texts)
{
    VECTOR_EACH (text, texts)
        text_set_add(set, *text);
}

void text_set_clear(TextSet *set)
{
    TextSetEntry *entry = set->entries;
    HASH_CLEAR(hh, set->entries);
    while (entry) {
        TextSetEntry *next = entry->hh.next;
        free(entry);
        entry = next;
    }
}
