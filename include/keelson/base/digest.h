/* Content digests, written "sha256:HEX". */
#pragma once

#include "keelson/base/memory.h"

/* Zeroed means none. */
typedef struct {
    char text[sizeof "sha256:" + 64];
} Digest;

Digest digest_of(const void *bytes, size_t length);
Digest digest_of_text(const char *text);
