/* One confined child that reads file after file, since a repository has too many for a child each.
 * Only one task may use it at a time. */
#pragma once

#include "keelson/json/json.h"
#include "keelson/loop/child.h"

/* Zeroed means ready for use. */
typedef struct {
    Child *child;
    size_t bytes; /* that it has been given */
    Milliseconds started;
} FileReader;

/* `question` and the answer are as in FRAME_READ; NULL stands for `{}`. */
Json *file_reader_ask(FileReader *reader, const Json *question, const Buffer *text, Error *err);
void file_reader_clear(FileReader *reader);
DEFINE_SCOPED(FileReader, file_reader_clear)
