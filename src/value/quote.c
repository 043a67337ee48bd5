#include "keelson/value/quote.h"

#include "keelson/value/number.h"

static const char escaped_bytes[] = "\a\b\f\n\r\t\v\\";
static const char escape_letters[] = "abfnrtv\\";

static void append_escape(Buffer *out, Rune rune)
{
    const char *named = rune > 0 && rune < 0x80 ? strchr(escaped_bytes, rune) : NULL;
    if (named)
        buffer_printf(out, "\\%c", escape_letters[named - escaped_bytes]);
    else if (rune < 0x80)
        buffer_printf(out, "\\x%02x", rune);
    else if (rune < 0x10000)
        buffer_printf(out, "\\u%04x", rune);
    else
        buffer_printf(out, "\\U%08x", rune);
}

void quote_append(Buffer *out, Span text, char mark, bool ascii_only)
{
    buffer_append_byte(out, mark);
    size_t written = 0;
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        Rune rune = rune_next(text, &at);
        bool invalid = rune == RUNE_REPLACEMENT && at == start + 1;
        if (!invalid && rune != mark && rune != '\\' && rune_is_printable(rune) &&
            (rune < 0x80 || !ascii_only))
            continue;
        span_append(out, span_slice(text, written, start));
        written = at;
        if (invalid)
            buffer_printf(out, "\\x%02x", (unsigned char)text.data[start]);
        else if (rune == mark)
            buffer_append(out, (char[]){'\\', mark}, 2);
        else
            append_escape(out, rune);
    }
    span_append(out, span_from(text, written));
    buffer_append_byte(out, mark);
}

bool quote_read_digits(Span text, size_t *at, size_t count, int base, uint32_t *number)
{
    uint64_t wide = 0;
    if (text.length - *at < count ||
        !number_parse_uint(span_slice(text, *at, *at + count), base, &wide))
        return false;
    *at += count;
    *number = (uint32_t)wide;
    return true;
}

static bool resolve_escape(Buffer *out, Span text, size_t *at, char mark)
{
    char letter = text.data[(*at)++];
    const char *named = letter ? strchr(escape_letters, letter) : NULL;
    uint32_t code = 0;
    if (named || letter == mark) {
        buffer_append(out, named ? &escaped_bytes[named - escape_letters] : &mark, 1);
        return true;
    }
    if (letter == 'u' || letter == 'U') {
        if (!quote_read_digits(text, at, letter == 'u' ? 4 : 8, 16, &code) || code > RUNE_MAX ||
            (code >= 0xD800 && code < 0xE000))
            return false;
        rune_append(out, (Rune)code);
        return true;
    }
    bool hexadecimal = letter == 'x';
    *at -= !hexadecimal;
    if (!quote_read_digits(text, at, hexadecimal ? 2 : 3, hexadecimal ? 16 : 8, &code) ||
        code > 0xFF)
        return false;
    buffer_append_byte(out, (char)code);
    return true;
}

bool quote_resolve(Buffer *out, Span inside, char mark)
{
    for (size_t at = 0; at < inside.length;) {
        Rune rune = rune_next(inside, &at);
        if (rune != '\\')
            rune_append(out, rune);
        else if (at == inside.length || !resolve_escape(out, inside, &at, mark))
            return false;
    }
    return true;
}
