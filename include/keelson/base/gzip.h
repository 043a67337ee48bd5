/* gzip in memory. Both functions append to `out`, and may run on any thread. */
#pragma once

#include "keelson/base/buffer.h"
#include "keelson/base/error.h"

/* The header holds no time or name, so equal input gives equal output. */
void gzip_compress(Buffer *out, const void *bytes, size_t length);
/* Fails with ERROR_LIMIT once the result passes `limit` bytes, and with ERROR_INVALID on input that
 * is damaged or cut short. */
bool gzip_expand(Buffer *out, const void *bytes, size_t length, size_t limit, Error *err);
