#include "keelson/release/allowance.h"

#include <stdint.h>

#include "keelson/base/gzip.h"

enum {
    DAEMON_SHARE = 20 << 20, /* the programs, the connections, the registry and pages of lists */
    SMALL_RENDERER = 8 << 20,
    SMALL_CONTENT = 2 << 20,
    SMALL_SHARE = SMALL_RENDERER + SMALL_CONTENT + (1 << 20),
    /* A CRD is held as the chart has it, as the cluster has it, as it will be, and as text. */
    CONTENT_COPIES = 4,
};

size_t allowance_large_share(size_t limit, size_t workers, bool *fits)
{
    size_t rest = DAEMON_SHARE + (workers - 1) * SMALL_SHARE;
    *fits = !limit || rest + limit / 4 <= limit;
    return limit && *fits ? limit - rest : limit / 4;
}

static size_t content_limit(const Allowance *allowance)
{
    if (allowance && !allowance->is_large)
        return SMALL_CONTENT;
    return allowance && allowance->large_share ? allowance->large_share / CONTENT_COPIES : SIZE_MAX;
}

size_t allowance_for_renderer(const Allowance *allowance)
{
    if (allowance && !allowance->is_large)
        return SMALL_RENDERER;
    return allowance && allowance->large_share ? allowance->large_share - content_limit(allowance)
                                               : 0;
}

bool allowance_widen(Allowance *allowance, Error *err)
{
    if (allowance && !allowance->is_large)
        allowance->is_large = allowance->claim(allowance->argument, err);
    return !allowance || allowance->is_large;
}

bool allowance_cover(Allowance *allowance, size_t bytes, Error *err)
{
    if (bytes > content_limit(allowance) && !allowance_widen(allowance, err))
        return false;
    return bytes <= content_limit(allowance) ||
           error_set_kind(err, ERROR_LIMIT,
                          "its content needs more than the %zu MiB that the operator's memory "
                          "limit leaves for one release. Raise that limit",
                          content_limit(allowance) >> 20);
}

bool allowance_expand(Allowance *allowance, Buffer *out, const Buffer *packed, size_t limit,
                      Error *err)
{
    for (;;) {
        size_t room = content_limit(allowance) < limit ? content_limit(allowance) : limit;
        SCOPED(Error) failure = {0};
        buffer_clear(out);
        if (gzip_expand(out, packed->data, packed->length, room, &failure))
            return true;
        if (failure.kind != ERROR_LIMIT || room == limit)
            return error_move(err, &failure);
        if (!allowance_cover(allowance, room + 1, err))
            return false;
    }
}
