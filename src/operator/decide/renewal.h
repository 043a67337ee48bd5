/* When generated values call for a revision of their own. */
#pragma once

#include "api/history.h"

/* Whether `text`, of the annotation keelson.dev/rotate, is one that the release has not had. Until
 * Keelson has made a revision it asks for nothing, since it may have come with a backup. */
bool rotation_is_asked(const HistoryEntry *latest, const char *text);
/* Lets a new entry remember `text`, and the texts that `latest` does. That may be NULL. */
void rotation_note(HistoryEntry *entry, const HistoryEntry *latest, const char *text);
