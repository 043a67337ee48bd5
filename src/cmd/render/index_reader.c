#include "index_reader.h"

#include <ctype.h>

#include "keelson/value/map.h"

enum {
    DEPTH_LIMIT = 100,
    VALUE_LIMIT = 4 << 20,
    GZIP_WINDOW = MAX_WBITS + 16, /* which is how zlib is asked for the gzip format */
};

/* JSON is YAML, but for surrogate escapes and a few raw control characters. They turn up in
 * descriptions, which are not read, so any other character will do in their place. */
static unsigned char mend_json(IndexReader *reader, unsigned char byte)
{
    bool is_surrogate = reader->escape == ESCAPE_UNICODE && tolower(byte) == 'd';
    bool is_high_control = reader->previous == 0xc2 && byte < 0xa0;
    reader->previous = byte;
    if (reader->escape == ESCAPE_BEGUN)
        reader->escape = byte == 'u' ? ESCAPE_UNICODE : ESCAPE_NONE;
    else
        reader->escape = byte == '\\' ? ESCAPE_BEGUN : ESCAPE_NONE;
    return is_surrogate ? 'f' : is_high_control ? 0xa0 : byte == 0x7f ? '?' : byte;
}

static bool fetch_part(IndexReader *reader)
{
    arena_clear(&reader->part_memory);
    Frame frame;
    if (!frame_send_json(FRAME_MORE, map_new(&reader->part_memory), reader->err) ||
        !frame_receive(&reader->part_memory, &frame, reader->err))
        return false;
    reader->unread = frame.payload;
    reader->ended = !frame.payload.length;
    return true;
}

static bool have_part(IndexReader *reader)
{
    return reader->unread.length || reader->ended || fetch_part(reader);
}

static bool copy_bytes(IndexReader *reader, unsigned char *out, size_t room, size_t *count)
{
    if (!have_part(reader))
        return false;
    *count = reader->unread.length < room ? reader->unread.length : room;
    memcpy(out, reader->unread.data, *count);
    reader->unread = span_from(reader->unread, *count);
    return true;
}

static bool expand_bytes(IndexReader *reader, unsigned char *out, size_t room, size_t *count)
{
    z_stream *gzip = &reader->gzip;
    gzip->next_out = out;
    gzip->avail_out = (uInt)room;
    for (int result = Z_OK; result != Z_STREAM_END && gzip->avail_out == room;) {
        if (!have_part(reader))
            return false;
        gzip->next_in = (Bytef *)reader->unread.data;
        gzip->avail_in = (uInt)reader->unread.length;
        result = inflate(gzip, Z_NO_FLUSH);
        reader->unread = span_from(reader->unread, reader->unread.length - gzip->avail_in);
        if (result != Z_OK && result != Z_STREAM_END)
            return error_set_kind(reader->err, ERROR_INVALID,
                                  "its gzip encoding is damaged or cut short");
    }
    *count = room - gzip->avail_out;
    return true;
}

static int supply(void *argument, unsigned char *out, size_t room, size_t *count)
{
    IndexReader *reader = argument;
    if (reader->since_event > VALUE_LIMIT)
        return error_set_kind(reader->err, ERROR_LIMIT,
                              "line %zu: a value is larger than the limit of %d MiB",
                              reader->parser.mark.line + 1, VALUE_LIMIT >> 20);
    if (!(reader->is_compressed ? expand_bytes : copy_bytes)(reader, out, room, count))
        return false;
    reader->since_event += *count;
    reader->total += *count;
    if (reader->total > RENDER_INDEX_LIMIT)
        return error_set_kind(reader->err, ERROR_LIMIT, "it is larger than the limit of %d MiB",
                              RENDER_INDEX_LIMIT >> 20);
    for (size_t i = 0; i < *count && !reader->first; i++)
        if (!isspace(out[i]))
            reader->first = (char)out[i];
    for (size_t i = 0; i < *count && reader->first == '{'; i++)
        out[i] = mend_json(reader, out[i]);
    return true;
}

void index_reader_open(IndexReader *reader, bool is_compressed, Error *err)
{
    reader->err = err;
    reader->is_compressed = is_compressed;
    if (!yaml_parser_initialize(&reader->parser) ||
        inflateInit2(&reader->gzip, GZIP_WINDOW) != Z_OK)
        memory_exhausted();
    yaml_parser_set_input(&reader->parser, supply, reader);
}

void index_reader_close(IndexReader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    inflateEnd(&reader->gzip);
    arena_clear(&reader->part_memory);
}

static int depth_change(yaml_event_type_t type)
{
    return (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) -
           (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
}

bool index_reader_next(IndexReader *reader)
{
    yaml_event_delete(&reader->event);
    reader->since_event = 0;
    if (!yaml_parser_parse(&reader->parser, &reader->event)) {
        if (!reader->err->message)
            error_set_kind(reader->err, ERROR_INVALID, "it is not YAML: line %zu: %s",
                           reader->parser.problem_mark.line + 1,
                           reader->parser.problem ? reader->parser.problem : "out of memory");
        return false;
    }
    reader->depth += depth_change(reader->event.type);
    return reader->depth <= DEPTH_LIMIT ||
           error_set_kind(reader->err, ERROR_LIMIT, "line %zu: it is nested more than %d deep",
                          reader->event.start_mark.line + 1, DEPTH_LIMIT);
}

bool index_reader_skip(IndexReader *reader)
{
    int outside = reader->depth - (depth_change(reader->event.type) > 0);
    while (reader->depth > outside)
        if (!index_reader_next(reader))
            return false;
    return true;
}

const char *index_reader_text(const IndexReader *reader)
{
    return reader->event.type == YAML_SCALAR_EVENT ? (const char *)reader->event.data.scalar.value
                                                   : "";
}
