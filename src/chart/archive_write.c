#include <stdio.h>

#include "keelson/base/gzip.h"
#include "keelson/chart/files.h"
#include "tar.h"

static void add_entry(Buffer *tar, char type, Span name, Span content)
{
    TarHeader header = {
        .mode = "0000644",
        .user = "0000000",
        .group = "0000000",
        .time = "00000000000",
        .type = type,
        .magic = "ustar",
        .version = {'0', '0'},
    };
    memcpy(header.name, name.data,
           name.length < sizeof header.name ? name.length : sizeof header.name);
    snprintf(header.size, sizeof header.size, "%011o", (unsigned)content.length);
    snprintf(header.checksum, sizeof header.checksum, "%06o", tar_checksum(&header) & 0777777);
    buffer_append(tar, &header, sizeof header);
    span_append(tar, content);
    span_append_fill(tar, 0, tar_padding(content.length));
}

void archive_write(Buffer *out, const char *directory, const ChartFiles *files)
{
    SCOPED(Buffer) tar = {0};
    VECTOR_EACH (file, files) {
        AUTO(char) path = text_format("%s/%s", directory, file->name);
        Span name = span_of(path);
        if (name.length > sizeof((TarHeader){0}.name))
            add_entry(&tar, TAR_LONG_NAME, span_of("././@LongLink"), name);
        add_entry(&tar, TAR_FILE, name, file->content);
    }
    span_append_fill(&tar, 0, 2 * TAR_BLOCK);
    gzip_compress(out, tar.data, tar.length);
}
