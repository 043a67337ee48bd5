/* Standard base64 with padding. Both functions append to `out`. */
#pragma once

#include "keelson/base/buffer.h"

void base64_encode(Buffer *out, const void *bytes, size_t length);
/* Skips line breaks. Returns false, appending nothing, if the text is not base64. */
bool base64_decode(Buffer *out, const char *text, size_t length);
