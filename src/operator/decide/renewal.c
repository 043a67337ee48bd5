#include "decide/renewal.h"

enum {
    REMEMBERED = 16
};

static char *mark_of(const char *text)
{
    return text_format("%.12s", digest_of_text(text).text + strlen("sha256:"));
}

bool rotation_is_asked(const HistoryEntry *latest, const char *text)
{
    if (text_is_empty(text) || !entry_is_own(latest))
        return false;
    AUTO(char) mark = mark_of(text);
    return !text_list_has(&latest->rotations, mark);
}

void rotation_note(HistoryEntry *entry, const HistoryEntry *latest, const char *text)
{
    if (!text_is_empty(text))
        VECTOR_PUSH(&entry->rotations, mark_of(text));
    for (size_t i = 0; latest && i < latest->rotations.count; i++)
        if (entry->rotations.count < REMEMBERED)
            text_list_add_once(&entry->rotations, latest->rotations.items[i]);
}
