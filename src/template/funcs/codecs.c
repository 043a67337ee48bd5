/* Base64, base32 and checksums. A decoder returns its complaint in place of the text. */
#include "codecs.h"

#include <ctype.h>
#include <zlib.h>

/* These three digests need none of OpenSSL's providers, whose loading would cost a small chart a
 * third of its time. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "functions.h"
#include "keelson/base/base64.h"

static const char base32_alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

static size_t skip_line_breaks(Span text, size_t at)
{
    while (at < text.length && (text.data[at] == '\n' || text.data[at] == '\r'))
        at++;
    return at;
}

/* Where the text stops being base64, or SPAN_NOT_FOUND. */
static size_t find_base64_flaw(Span text)
{
    size_t count = 0;
    size_t at = 0;
    for (; (at = skip_line_breaks(text, at)) < text.length; at++, count++) {
        if (!isalnum((unsigned char)text.data[at]) && text.data[at] != '+' && text.data[at] != '/')
            break;
    }
    if (at == text.length)
        return count % 4 ? at - count % 4 : SPAN_NOT_FOUND;
    if (text.data[at] != '=' || count % 4 < 2)
        return at;
    at = skip_line_breaks(text, at + 1);
    if (count % 4 == 2) {
        if (at == text.length || text.data[at] != '=')
            return at - (at < text.length);
        at = skip_line_breaks(text, at + 1);
    }
    return at < text.length ? at : SPAN_NOT_FOUND;
}

bool codec_decode_base64(Buffer *out, Span text, Error *err)
{
    size_t flaw = find_base64_flaw(text);
    return (flaw == SPAN_NOT_FOUND && base64_decode(out, text.data, text.length)) ||
           error_set(err, "illegal base64 data at input byte %zu", flaw);
}

static bool encode_base64(Call *call)
{
    SCOPED(Buffer) text = {0};
    base64_encode(&text, call->args[0].string.data, call->args[0].string.length);
    return call_check_text(call, text.length) && call_return_buffer(call, &text);
}

static bool decode_base64(Call *call)
{
    SCOPED(Buffer) bytes = {0};
    SCOPED(Error) problem = {0};
    if (!codec_decode_base64(&bytes, call->args[0].string, &problem))
        return call_return_text(call, span_of(problem.message));
    return call_return_buffer(call, &bytes);
}

static bool encode_base32(Call *call)
{
    Span bytes = call->args[0].string;
    SCOPED(Buffer) text = {0};
    for (size_t bit = 0; bit < bytes.length * 8; bit += 5) {
        /* The NUL after the string pads the last group. */
        const unsigned char *pair = (const unsigned char *)bytes.data + bit / 8;
        buffer_append_byte(&text, base32_alphabet[(pair[0] << 8 | pair[1]) >> (11 - bit % 8) & 31]);
    }
    span_append_fill(&text, '=', -text.length % 8);
    return call_check_text(call, text.length) && call_return_buffer(call, &text);
}

/* `count` letters of the alphabet start the text. */
static size_t find_base32_flaw(Span text, size_t count)
{
    size_t group = count % 8;
    size_t rest = text.length - count;
    if (rest == 0)
        return group ? count - group : SPAN_NOT_FOUND;
    if (text.data[count] != '=' || group < 2 || rest > 8)
        return count;
    if (group + rest < 8)
        return text.length;
    size_t padding = strspn(text.data + count, "=");
    if (group + padding < 8)
        return count + padding - 1;
    return group == 3 || group == 6 ? count : SPAN_NOT_FOUND;
}

static bool decode_base32(Call *call)
{
    Span given = call->args[0].string;
    SCOPED(Buffer) text = {0};
    for (size_t at = 0; (at = skip_line_breaks(given, at)) < given.length; at++)
        buffer_append_byte(&text, given.data[at]);
    size_t count = strspn(buffer_text(&text), base32_alphabet);
    size_t flaw = find_base32_flaw(span_of_buffer(&text), count);
    SCOPED(Buffer) bytes = {0};
    if (flaw != SPAN_NOT_FOUND)
        buffer_printf(&bytes, "illegal base32 data at input byte %zu", flaw);
    unsigned bits = 0;
    for (size_t i = 0; flaw == SPAN_NOT_FOUND && i < count; i++) {
        bits = bits << 5 |
               (unsigned)(strchr(base32_alphabet, buffer_text(&text)[i]) - base32_alphabet);
        size_t spare = (i + 1) * 5 % 8;
        if (spare < 5)
            buffer_append_byte(&bytes, (char)(bits >> spare));
    }
    return call_return_buffer(call, &bytes);
}

void codec_append_hexadecimal(Buffer *out, const unsigned char *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < length; i++)
        buffer_append(out, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
}

/* The variant is the length of the digest. */
static bool sha_sum(Call *call)
{
    Span text = call->args[0].string;
    unsigned char digest[SHA512_DIGEST_LENGTH];
    if (call->function->variant == SHA_DIGEST_LENGTH) {
        SHA_CTX state;
        SHA1_Init(&state);
        SHA1_Update(&state, text.data, text.length);
        SHA1_Final(digest, &state);
    } else if (call->function->variant == SHA256_DIGEST_LENGTH) {
        SHA256_CTX state;
        SHA256_Init(&state);
        SHA256_Update(&state, text.data, text.length);
        SHA256_Final(digest, &state);
    } else {
        SHA512_CTX state;
        SHA512_Init(&state);
        SHA512_Update(&state, text.data, text.length);
        SHA512_Final(digest, &state);
    }
    SCOPED(Buffer) sum = {0};
    codec_append_hexadecimal(&sum, digest, (size_t)call->function->variant);
    return call_return_buffer(call, &sum);
}

static bool adler_sum(Call *call)
{
    Span text = call->args[0].string;
    SCOPED(Buffer) sum = {0};
    buffer_printf(&sum, "%lu", adler32_z(1, (const Bytef *)text.data, text.length));
    return call_return_buffer(call, &sum);
}

const Function codec_functions[] = {
    {"b64enc", "s", encode_base64, 0},
    {"b64dec", "s", decode_base64, 0},
    {"b32enc", "s", encode_base32, 0},
    {"b32dec", "s", decode_base32, 0},
    {"sha1sum", "s", sha_sum, SHA_DIGEST_LENGTH},
    {"sha256sum", "s", sha_sum, SHA256_DIGEST_LENGTH},
    {"sha512sum", "s", sha_sum, SHA512_DIGEST_LENGTH},
    {"adler32sum", "s", adler_sum, 0},
    {0},
};
