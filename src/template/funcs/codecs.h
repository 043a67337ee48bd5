#pragma once

#include "keelson/base/error.h"
#include "keelson/value/span.h"

/* Appends the bytes of base64 text. It is as strict as Go, and fails with Go's message. */
bool codec_decode_base64(Buffer *out, Span text, Error *err);
void codec_append_hexadecimal(Buffer *out, const unsigned char *bytes, size_t length);
