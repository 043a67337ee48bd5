#include "keelson/base/gzip.h"

#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = MAX_WBITS + 16,
    LEVEL = 6, /* a third of the time of level 9, for 2% more bytes */
    STEP = 64 << 10,
};

void gzip_compress(Buffer *out, const void *bytes, size_t length)
{
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)length};
    if (length > INT_MAX ||
        deflateInit2(&stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    for (int status = Z_OK; status == Z_OK;) {
        stream.next_out = (Bytef *)buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        status = deflate(&stream, Z_FINISH);
        buffer_commit(out, STEP - stream.avail_out);
    }
    deflateEnd(&stream);
}

bool gzip_expand(Buffer *out, const void *bytes, size_t length, size_t limit, Error *err)
{
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)length};
    if (length > INT_MAX || inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        memory_exhausted();
    size_t start = out->length;
    int status = Z_OK;
    while (status == Z_OK && stream.total_out <= limit) {
        stream.next_out = (Bytef *)buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_commit(out, STEP - stream.avail_out);
    }
    bool too_large = stream.total_out > limit;
    inflateEnd(&stream);
    if (status == Z_STREAM_END && !too_large)
        return true;

    buffer_truncate(out, start);
    if (too_large)
        return error_set_kind(err, ERROR_LIMIT, "it expands past the limit of %zu bytes", limit);
    if (status == Z_BUF_ERROR)
        return error_set_kind(err, ERROR_INVALID, "the gzip data is truncated");
    return error_set_kind(err, ERROR_INVALID, "it is not gzip data, or is damaged");
}
