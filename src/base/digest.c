#include "keelson/base/digest.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

Digest digest_of(const void *bytes, size_t length)
{
    unsigned char sum[SHA256_DIGEST_LENGTH];
    SHA256(bytes, length, sum);
    Digest digest = {"sha256:"};
    char *end = strchr(digest.text, '\0');
    for (size_t i = 0; i < sizeof sum; i++)
        snprintf(end + 2 * i, 3, "%02x", sum[i]);
    return digest;
}

Digest digest_of_text(const char *text)
{
    return digest_of(text, strlen(text));
}
