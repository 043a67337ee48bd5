#include "keelson/base/sops.h"

#include <ctype.h>
#include <string.h>

#include "keelson/base/memory.h"

#define OPENING "ENC[AES256_GCM"

static bool skip(const char **at, const char *end, const char *text)
{
    size_t length = strlen(text);
    if ((size_t)(end - *at) < length || memcmp(*at, text, length) != 0)
        return false;
    *at += length;
    return true;
}

static bool is_base64(char byte)
{
    return isalnum((unsigned char)byte) || byte == '+' || byte == '/' || byte == '=';
}

static bool has_fields(const char *at, const char *end)
{
    static const char *const fields[] = {",data:", ",iv:", ",tag:"};
    for (size_t i = 0; i < LENGTH(fields); i++) {
        if (!skip(&at, end, fields[i]))
            return false;
        while (at < end && is_base64(*at))
            at++;
    }
    return skip(&at, end, ",type:") && !skip(&at, end, "comment]");
}

bool sops_has_ciphertext(const char *bytes, size_t length)
{
    if (!length)
        return false;
    const char *end = bytes + length;
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), OPENING, strlen(OPENING)));) {
        at += strlen(OPENING);
        if (has_fields(at, end))
            return true;
    }
    return false;
}
