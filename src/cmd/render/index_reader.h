/* A repository's index as a stream of YAML events. It asks the parent for one part at a time, and
 * holds one part and one event. */
#pragma once

#include <yaml.h>
#include <zlib.h>

#include "frames.h"

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    int depth; /* of the collections that are open, with one that `event` starts */
    Error *err;

    Arena part_memory;
    Span unread;
    bool ended;
    bool is_compressed;
    z_stream gzip;
    size_t total; /* bytes given to the parser */
    size_t since_event;
    char first; /* the first character that is not blank */
    unsigned char previous;
    enum {
        ESCAPE_NONE,
        ESCAPE_BEGUN,
        ESCAPE_UNICODE,
    } escape;
} IndexReader;

void index_reader_open(IndexReader *reader, bool is_compressed, Error *err);
void index_reader_close(IndexReader *reader);
DEFINE_SCOPED(IndexReader, index_reader_close)

bool index_reader_next(IndexReader *reader);
/* Moves to the last event of the node that `event` starts. */
bool index_reader_skip(IndexReader *reader);
/* The present event's text; "" unless it is a scalar. Borrowed until the next event. */
const char *index_reader_text(const IndexReader *reader);
