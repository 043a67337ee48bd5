#include "index_search.h"

#include <strings.h>

#include "keelson/loop/confined.h"

/* The child waits for the network, whose own time limit is to strike first. */
#define SEARCH_TIMEOUT MINUTES(3)
/* Bytes. It needs a few copies of the largest value, and several searches run at once. */
#define SEARCH_MEMORY 32000000

enum {
    ANSWER_LIMIT = 64 << 10
};

static bool receive_frame(Child *child, FrameHeader *header, Buffer *payload, Error *err)
{
    if (!confined_receive_header(child, header, err))
        return error_wrap(err, "its reader");
    if (header->length > ANSWER_LIMIT)
        return error_set(err, "the chart's entry is larger than the limit of %d bytes",
                         ANSWER_LIMIT);
    return confined_receive_payload(child, header, payload, err) || error_wrap(err, "its reader");
}

/* One part at a time, and only when the child asks: neither process holds more than that. */
static bool feed(Child *child, HttpTransfer *index, FrameHeader *header, Buffer *answer, Error *err)
{
    size_t total = 0;
    for (bool ended = false; receive_frame(child, header, answer, err);) {
        if (header->type != FRAME_MORE || ended)
            return true;
        SCOPED(Buffer) part = {0};
        if (!http_read_some(index, &part, err))
            return false;
        total += part.length;
        if (total > RENDER_INDEX_LIMIT)
            return error_set(err, "it is larger than the limit of %d MiB",
                             RENDER_INDEX_LIMIT >> 20);
        confined_send(child, FRAME_PART, part.data, part.length);
        ended = !part.length;
        buffer_clear(answer);
    }
    return false;
}

Json *index_search(HttpTransfer *index, const Json *wanted, Error *err)
{
    AUTO(Child) child = confined_start(SEARCH_MEMORY, SEARCH_TIMEOUT, err);
    if (!child)
        return NULL;
    AUTO(Json) query = json_build("{'name': %s, 'version': %s, 'digest': %s, 'gzip': %b}",
                                  json_text(wanted, "name"), json_text(wanted, "version"),
                                  json_text(wanted, "digest"),
                                  strcasecmp(http_header(index, "Content-Encoding"), "gzip") == 0);
    SCOPED(Buffer) text = {0};
    json_write(&text, query);
    confined_send(child, FRAME_SEARCH, text.data, text.length);

    FrameHeader header = {0};
    SCOPED(Buffer) payload = {0};
    if (!feed(child, index, &header, &payload, err))
        return NULL;
    AUTO(Json) answer = json_parse_buffer(&payload, NULL);
    if (answer && header.type == FRAME_DONE)
        return TAKE(answer);
    error_set(err, "%s", answer ? json_text(answer, "message") : "its reader spoke out of turn");
    return NULL;
}
