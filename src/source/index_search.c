#include "index_search.h"

#include <string.h>
#include <strings.h>

#include "keelson/base/file.h"
#include "keelson/base/render_protocol.h"
#include "keelson/loop/child.h"

/* The child waits for the network, whose own time limit is to strike first. */
#define SEARCH_TIMEOUT MINUTES(3)
/* Bytes. It needs a few copies of the largest value, and several searches run at once. */
#define SEARCH_MEMORY "32000000"

enum {
    ANSWER_LIMIT = 64 << 10
};

static Child *start_child(Error *err)
{
    AUTO(char) program = file_beside_program(RENDER_PROGRAM, err);
    char *arguments[] = {program, "--memory", SEARCH_MEMORY, NULL};
    char *environment[] = {NULL};
    return program
               ? child_start(&(ChildCommand){arguments, environment, false, SEARCH_TIMEOUT}, err)
               : NULL;
}

static void send_frame(Child *child, FrameType type, const Buffer *payload)
{
    child_write(child, &(FrameHeader){type, (uint32_t)payload->length}, sizeof(FrameHeader));
    child_write(child, payload->data, payload->length);
}

static bool read_exactly(Child *child, Buffer *bytes, size_t length, Error *err)
{
    return child_read(child, bytes, length, err) &&
           (bytes->length == length ||
            error_set(err, "its reader crashed, or passed its limit on time or memory"));
}

static bool receive_frame(Child *child, FrameHeader *header, Buffer *payload, Error *err)
{
    SCOPED(Buffer) bytes = {0};
    if (!read_exactly(child, &bytes, sizeof *header, err))
        return false;
    memcpy(header, buffer_text(&bytes), sizeof *header);
    if (header->length > ANSWER_LIMIT)
        return error_set(err, "the chart's entry is larger than the limit of %d bytes",
                         ANSWER_LIMIT);
    return read_exactly(child, payload, header->length, err);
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
        send_frame(child, FRAME_PART, &part);
        ended = !part.length;
        buffer_clear(answer);
    }
    return false;
}

Json *index_search(HttpTransfer *index, const Json *wanted, Error *err)
{
    AUTO(Child) child = start_child(err);
    if (!child)
        return NULL;
    AUTO(Json) query = json_build("{'name': %s, 'version': %s, 'digest': %s, 'gzip': %b}",
                                  json_text(wanted, "name"), json_text(wanted, "version"),
                                  json_text(wanted, "digest"),
                                  strcasecmp(http_header(index, "Content-Encoding"), "gzip") == 0);
    SCOPED(Buffer) text = {0};
    json_write(&text, query);
    send_frame(child, FRAME_SEARCH, &text);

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
