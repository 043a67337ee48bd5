/* Each file is inflated straight into its place in the arena, after its size has been checked. */
#include <ctype.h>
#define ZLIB_CONST
#include <zlib.h>

#include "keelson/base/chart_parts.h"
#include "keelson/chart/files.h"
#include "keelson/value/number.h"
#include "tar.h"

enum {
    TRAILER_LIMIT = 1 << 20 /* tar pads the end of an archive to its record size */
};

typedef struct {
    Arena *arena;
    ChartUsage *usage;
    ChartFiles *files;
    z_stream stream;
    bool ended;
    char padding[TAR_BLOCK];
    Span next_name; /* from a header that describes the next entry */
} Reader;

static void reader_clear(Reader *reader)
{
    inflateEnd(&reader->stream);
}
DEFINE_SCOPED(Reader, reader_clear)

static bool is_gzip(const unsigned char *bytes, size_t length)
{
    return length >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b;
}

static bool refuse(Error *err, const char *problem)
{
    return error_set_kind(err, ERROR_INVALID, "the chart archive %s", problem);
}

/* Leaves in `avail_out` how many bytes were missing at the end of the data. */
static bool read_up_to(Reader *reader, void *into, size_t size, Error *err)
{
    z_stream *stream = &reader->stream;
    stream->next_out = into;
    stream->avail_out = (uInt)size;
    while (stream->avail_out > 0 && !reader->ended) {
        int status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_STREAM_END && is_gzip(stream->next_in, stream->avail_in))
            inflateReset(stream);
        else if (status == Z_STREAM_END)
            reader->ended = true;
        else if (status != Z_OK)
            return refuse(err, status == Z_BUF_ERROR ? "is truncated" : "is damaged");
    }
    return true;
}

static bool read_exactly(Reader *reader, void *into, size_t size, Error *err)
{
    if (!read_up_to(reader, into, size, err))
        return false;
    return reader->stream.avail_out == 0 || refuse(err, "is truncated");
}

/* Reads on to the gzip checksum, which covers everything before it. */
static bool read_trailer(Reader *reader, Error *err)
{
    char ignored[8 * TAR_BLOCK];
    for (size_t total = 0; !reader->ended && total < TRAILER_LIMIT; total += sizeof ignored)
        if (!read_up_to(reader, ignored, sizeof ignored, err))
            return false;
    return true;
}

static Span header_text(const char *field, size_t size)
{
    return (Span){field, strnlen(field, size)};
}

static bool header_number(const char *field, size_t size, uint64_t *number)
{
    Span digits = span_trim(header_text(field, size));
    *number = 0;
    return digits.length == 0 || number_parse_uint(digits, 8, number);
}

/* Records are "LENGTH KEY=VALUE\n", where the length counts the whole record. */
static bool read_pax_records(Reader *reader, Span records, Error *err)
{
    while (records.length > 0) {
        size_t space = span_find(records, span_of(" "));
        uint64_t length = 0;
        if (space == SPAN_NOT_FOUND ||
            !number_parse_uint(span_slice(records, 0, space), 10, &length) || length < space + 2 ||
            length > records.length)
            return refuse(err, "has a damaged extended header");
        Span record = span_slice(records, space + 1, length - 1);
        if (span_starts_with(record, span_of("path=")))
            reader->next_name = span_from(record, strlen("path="));
        records = span_from(records, length);
    }
    return true;
}

static char *entry_path(Reader *reader, const TarHeader *header)
{
    Span name = TAKE(reader->next_name);
    if (name.length > 0)
        return text_format("%.*s", SPAN_FORMAT(name));
    name = header_text(header->name, sizeof header->name);
    Span prefix = header_text(header->prefix, sizeof header->prefix);
    if (prefix.length > 0 && span_is(header_text(header->magic, sizeof header->magic), "ustar"))
        return text_format("%.*s/%.*s", SPAN_FORMAT(prefix), SPAN_FORMAT(name));
    return text_format("%.*s", SPAN_FORMAT(name));
}

/* The path without its first part, in its shortest form. NULL if that is outside the chart. */
static char *name_inside_chart(const char *path)
{
    char separator = strchr(path, '\\') ? '\\' : '/';
    char *first = strchr(path, separator);
    if (!first || first[1] == separator || first[1] == '/')
        return NULL;
    AUTO(char) rest = text_copy(first + 1);
    SCOPED(TextList) parts = {0};
    for (char *cursor = rest, *part; (part = strsep(&cursor, "/\\"));) {
        bool is_parent = text_equal(part, "..");
        if (is_parent && parts.count == 0)
            return NULL;
        if (is_parent)
            free(parts.items[--parts.count]);
        else if (*part && !text_equal(part, "."))
            text_list_add(&parts, part);
    }
    if (parts.count == 0)
        return NULL;
    const char *top = parts.items[0];
    bool is_drive = parts.count > 1 && isalpha((unsigned char)*top) && text_equal(top + 1, ":");
    return is_drive || text_starts_with(top, "..") ? NULL : text_list_join(&parts, "/");
}

static bool add_file(Reader *reader, const TarHeader *header, Span content, Error *err)
{
    AUTO(char) path = entry_path(reader, header);
    if (header->type == TAR_DIRECTORY || (!header->type && text_ends_with(path, "/")))
        return true;
    if (strlen(path) > CHART_PATH_LIMIT)
        return error_set_kind(err, ERROR_LIMIT,
                              "the chart archive has a path longer than the limit of %d bytes",
                              CHART_PATH_LIMIT);
    AUTO(char) name = name_inside_chart(path);
    if (!name)
        return error_set_kind(err, ERROR_INVALID,
                              "the chart archive holds \"%s\", which is outside the chart's "
                              "directory",
                              path);
    chart_files_add(reader->arena, reader->files, arena_copy(reader->arena, name, strlen(name)),
                    content);
    return true;
}

static bool read_entry(Reader *reader, const TarHeader *header, Error *err)
{
    uint64_t checksum = 0, size = 0;
    if (!header_number(header->checksum, sizeof header->checksum, &checksum) ||
        checksum != tar_checksum(header) ||
        !header_number(header->size, sizeof header->size, &size))
        return refuse(err, "is not a tar file, or is damaged");
    bool is_header_only = header->type > TAR_FILE && header->type <= '6';
    if (is_header_only)
        size = 0;
    if (!chart_usage_add(reader->usage, size, err)) {
        AUTO(char) path = entry_path(reader, header);
        return error_wrap(err, "%s", path);
    }

    char *bytes = arena_new(reader->arena, size + 1);
    if (!read_exactly(reader, bytes, size, err) ||
        !read_exactly(reader, reader->padding, tar_padding(size), err))
        return false;

    switch (header->type) {
    case TAR_PAX_HEADER:
        return read_pax_records(reader, (Span){bytes, size}, err);
    case TAR_LONG_NAME:
        reader->next_name = span_of(bytes);
        return true;
    case TAR_PAX_GLOBAL:
    case TAR_LONG_LINK:
        return true;
    default:
        return add_file(reader, header, (Span){bytes, size}, err);
    }
}

bool archive_read(Arena *arena, Span archive, ChartUsage *usage, ChartFiles *files, Error *err)
{
    if (archive.length > CHART_ARCHIVE_LIMIT)
        return error_set_kind(err, ERROR_LIMIT,
                              "the chart archive is larger than the limit of %d MiB",
                              CHART_ARCHIVE_LIMIT >> 20);
    if (!is_gzip((const Bytef *)archive.data, archive.length))
        return refuse(err, "is not a gzip file; `helm package` and `keelson pack` make one");

    SCOPED(Reader) reader = {.arena = arena, .usage = usage, .files = files};
    reader.stream.next_in = (const Bytef *)archive.data;
    reader.stream.avail_in = (uInt)archive.length;
    if (inflateInit2(&reader.stream, MAX_WBITS + 16) != Z_OK)
        memory_exhausted();

    static const TarHeader end_mark;
    for (;;) {
        TarHeader header = {0};
        if (!read_up_to(&reader, &header, sizeof header, err))
            return false;
        if (memcmp(&header, &end_mark, sizeof header) == 0)
            return read_trailer(&reader, err);
        if (reader.stream.avail_out > 0)
            return refuse(err, "is truncated");
        if (!read_entry(&reader, &header, err))
            return false;
    }
}
