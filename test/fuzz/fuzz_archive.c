/* The input is tried as an archive, and then as the tar inside one. Its checksums are mended, since
 * a fuzzer cannot guess them. No file may get a name that leaves the chart. */
#include <stdio.h>

#include "chart/tar.h"
#include "keelson/base/gzip.h"
#include "keelson/chart/chart.h"

static void read_archive(Span archive)
{
    SCOPED(Arena) arena = {0};
    SCOPED(Error) err = {0};
    ChartUsage usage = {0};
    ChartFiles files = {0};
    if (!archive_read(&arena, archive, &usage, &files, &err))
        return;
    VECTOR_EACH (file, &files) {
        AUTO(char) enclosed = text_format("/%s/", file->name);
        if (strstr(enclosed, "/../") || strstr(enclosed, "//"))
            abort();
    }
    chart_load(&arena, &files, &usage, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_archive((Span){(const char *)data, size});

    SCOPED(Buffer) tar = {0};
    SCOPED(Buffer) archive = {0};
    buffer_append(&tar, data, size);
    for (size_t at = 0; at + TAR_BLOCK <= size; at += TAR_BLOCK) {
        TarHeader *header = (TarHeader *)(tar.data + at);
        if (header->checksum[0] == '0')
            snprintf(header->checksum, sizeof header->checksum, "%06o", tar_checksum(header));
    }
    gzip_compress(&archive, tar.data, tar.length);
    read_archive(span_of_buffer(&archive));
    return 0;
}
