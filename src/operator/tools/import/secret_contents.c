#include "secret_contents.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <string.h>

#include "keelson/base/base64.h"
#include "keelson/object/ref.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

enum {
    DECODING_DEPTH = 3,
    /* Fewer letters than this turn up by chance, so such a value counts only as a whole word. */
    DISTINCT_LENGTH = 6,
    /* And a shorter one, such as a count of replicas, only as a whole entry. */
    SHORTEST_WORD = 3,
};

static bool is_letter(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

static void append_letters(Buffer *letters, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (is_letter(text[i]))
            buffer_append_byte(letters, (char)tolower((unsigned char)text[i]));
}

/* The byte of an escape at `at`, such as %2F or \u0026, and its length; 0 if there is none. */
static size_t read_escape(const char *at, char *byte)
{
    static const struct {
        const char *text;
        char byte;
    } named[] = {{"\\n", '\n'}, {"\\t", '\t'}, {"\\r", '\r'},  {"\\\"", '"'},  {"\\\\", '\\'},
                 {"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&#34;", '"'}, {"&#39;", '\''}};
    static const char *const hexadecimal[] = {"%", "\\u00", "\\x"};
    if (!strchr("%\\&", *at))
        return 0;
    for (size_t i = 0; i < LENGTH(named); i++)
        if (text_starts_with(at, named[i].text)) {
            *byte = named[i].byte;
            return strlen(named[i].text);
        }
    for (size_t i = 0; i < LENGTH(hexadecimal); i++) {
        if (!text_starts_with(at, hexadecimal[i]))
            continue;
        const char *digits = at + strlen(hexadecimal[i]);
        if (isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1])) {
            *byte = (char)strtol((char[]){digits[0], digits[1], '\0'}, NULL, 16);
            return strlen(hexadecimal[i]) + 2;
        }
    }
    return 0;
}

static void unescape(Buffer *out, const char *text)
{
    while (*text) {
        char byte = *text;
        size_t length = read_escape(text, &byte);
        buffer_append_byte(out, byte);
        text += length ? length : 1;
    }
}

/* Only what decodes to text counts, or each long word would add noise. */
static bool decode_text(Buffer *out, const char *digits, size_t count)
{
    AUTO(char) padded = text_format("%.*s%.*s", (int)count, digits, (int)(-count % 4), "===");
    if (count < 4 || !base64_decode(out, padded, strlen(padded)))
        return false;
    AUTO(char) printable = text_printable(buffer_text(out), SIZE_MAX);
    return strlen(printable) == out->length || strstr(buffer_text(out), "\r\n");
}

static void add_forms(SecretContents *texts, Buffer *bytes, int depth)
{
    for (size_t i = 0; i < bytes->length; i++)
        if (!bytes->data[i])
            bytes->data[i] = '\n';
    const char *text = buffer_text(bytes);
    buffer_printf(&texts->text, "%s\n", text);
    append_letters(&texts->letters, text, bytes->length);
    buffer_append_byte(&texts->letters, '\n');
    if (depth == DECODING_DEPTH)
        return;

    SCOPED(Buffer) unescaped = {0};
    unescape(&unescaped, text);
    if (unescaped.length != bytes->length)
        add_forms(texts, &unescaped, depth + 1);
    for (const char *at = text; *(at += strcspn(at, BASE64_DIGITS));) {
        size_t count = strspn(at, BASE64_DIGITS);
        SCOPED(Buffer) decoded = {0};
        if (decode_text(&decoded, at, count))
            add_forms(texts, &decoded, depth + 1);
        at += count;
    }
}

static void add_entry(SecretContents *texts, const char *text, bool is_encoded)
{
    SCOPED(Buffer) bytes = {0};
    if (is_encoded && base64_decode(&bytes, text, strlen(text)))
        buffer_printf(&texts->text, "%s\n", text);
    else
        buffer_append_text(&bytes, text);
    text_list_add(&texts->entries, buffer_text(&bytes));
    add_forms(texts, &bytes, 0);
}

void secret_contents_add(SecretContents *texts, const Json *object)
{
    if (!object_is(object, "", "Secret"))
        return;
    JSON_EACH (entry, json_at(object, "data"))
        add_entry(texts, json_as_text(entry), true);
    JSON_EACH (entry, json_at(object, "stringData")) {
        AUTO(char) printed = json_print(entry);
        add_entry(texts, json_type(entry) == JSON_STRING ? json_as_text(entry) : printed, false);
    }
}

static bool has_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text; length && (at = strcasestr(at, word)); at++)
        if ((at == text || !is_letter(at[-1])) && !is_letter(at[length]))
            return true;
    return false;
}

static bool holds_plainly(const SecretContents *texts, const char *value, size_t length)
{
    SCOPED(Buffer) letters = {0};
    append_letters(&letters, value, length);
    if (letters.length >= DISTINCT_LENGTH && strstr(buffer_text(&texts->letters), letters.data))
        return true;
    while (length && isspace((unsigned char)value[length - 1]))
        length--;
    AUTO(char) word = text_format("%.*s", (int)length, value);
    char *start = word + strspn(word, " \t\r\n");
    if (has_word(buffer_text(&texts->text), start))
        return true;
    for (char *space = start; (space = strchr(space, ' '));)
        *space = '+'; /* as urlquery has it */
    return has_word(buffer_text(&texts->text), start);
}

static void append_base32(Buffer *out, const unsigned char *bytes, size_t length)
{
    for (size_t bit = 0; bit < length * 8; bit += 5) {
        unsigned pair =
            (unsigned)bytes[bit / 8] << 8 | (bit / 8 + 1 < length ? bytes[bit / 8 + 1] : 0);
        buffer_append_byte(out, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[pair >> (11 - bit % 8) & 31]);
    }
}

static bool holds_encoded(const SecretContents *texts, const unsigned char *bytes, size_t length)
{
    SCOPED(Buffer) hexadecimal = {0};
    SCOPED(Buffer) base32 = {0};
    SCOPED(Buffer) base64 = {0};
    for (size_t i = 0; i < length; i++)
        buffer_printf(&hexadecimal, "%02x", bytes[i]);
    append_base32(&base32, bytes, length);
    base64_encode(&base64, bytes, length);
    return holds_plainly(texts, buffer_text(&hexadecimal), hexadecimal.length) ||
           holds_plainly(texts, buffer_text(&base32), base32.length) ||
           holds_plainly(texts, buffer_text(&base64), base64.length);
}

static bool holds_digest(const SecretContents *texts, const char *value)
{
    const EVP_MD *const methods[] = {EVP_sha1(), EVP_sha256(), EVP_sha512()};
    for (size_t i = 0; i < LENGTH(methods); i++) {
        unsigned char digest[EVP_MAX_MD_SIZE];
        unsigned length = 0;
        if (EVP_Digest(value, strlen(value), digest, &length, methods[i], NULL) &&
            holds_encoded(texts, digest, length))
            return true;
    }
    return false;
}

/* A value that goes through `tpl` arrives without its actions. */
static bool holds_template(const SecretContents *texts, const char *value)
{
    for (const char *at = value; at && strstr(value, "{{");) {
        const char *open = strstr(at, "{{");
        size_t length = open ? (size_t)(open - at) : strlen(at);
        if (length >= DISTINCT_LENGTH && holds_plainly(texts, at, length))
            return true;
        const char *close = open ? strstr(open, "}}") : NULL;
        at = close ? close + strlen("}}") : NULL;
    }
    return false;
}

/* The chart may have cut the secret out of the value, as the password of a URL. */
static bool holds_part(const SecretContents *texts, const char *value)
{
    VECTOR_EACH (entry, &texts->entries)
        if (strlen(*entry) > DISTINCT_LENGTH && strpbrk(value, "@=\n") && has_word(value, *entry))
            return true;
    return false;
}

bool secret_contents_hold(const SecretContents *texts, const char *value)
{
    size_t length = strlen(value);
    SCOPED(Buffer) decoded = {0};
    if (!length || !texts->entries.count)
        return false;
    if (length < SHORTEST_WORD)
        return text_list_has(&texts->entries, value);
    if (holds_plainly(texts, value, length) || holds_template(texts, value) ||
        holds_part(texts, value) || holds_digest(texts, value))
        return true;
    return holds_encoded(texts, (const unsigned char *)value, length) ||
           (base64_decode(&decoded, value, length) && decoded.length >= DISTINCT_LENGTH &&
            holds_plainly(texts, decoded.data, decoded.length));
}

void secret_contents_clear(SecretContents *texts)
{
    text_list_clear(&texts->entries);
    buffer_clear(&texts->text);
    buffer_clear(&texts->letters);
}
