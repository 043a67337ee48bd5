#include "keelson/base/base64.h"

#include <limits.h>
#include <openssl/evp.h>

void base64_encode(Buffer *out, const void *bytes, size_t length)
{
    if (length > INT_MAX / 2)
        memory_exhausted();
    unsigned char *end = (unsigned char *)buffer_reserve(out, (length + 2) / 3 * 4);
    buffer_commit(out, (size_t)EVP_EncodeBlock(end, bytes, (int)length));
}

bool base64_decode(Buffer *out, const char *text, size_t length)
{
    EVP_ENCODE_CTX *context = EVP_ENCODE_CTX_new();
    if (!context || length > INT_MAX)
        memory_exhausted();
    unsigned char *end = (unsigned char *)buffer_reserve(out, length / 4 * 3 + 3);
    int body = 0;
    int tail = 0;
    EVP_DecodeInit(context);
    bool valid =
        EVP_DecodeUpdate(context, end, &body, (const unsigned char *)text, (int)length) >= 0 &&
        EVP_DecodeFinal(context, end + body, &tail) > 0;
    EVP_ENCODE_CTX_free(context);
    buffer_commit(out, valid ? (size_t)body + (size_t)tail : 0);
    return valid;
}
