#include "keelson/cel/formats.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "function.h"
#include "keelson/value/number.h"
#include "keelson/value/url.h"
#include "time_text.h"

#define HEX "[[:xdigit:]]"
#define UUID(third, fourth) HEX "{8}-?" HEX "{4}-?" third HEX "{3}-?" fourth HEX "{3}-?" HEX "{12}"
#define HOST_SIGN "[[:alnum:]\\pS\\pL]"
#define HOST_LABEL "(" HOST_SIGN "+-+)*" HOST_SIGN "+"
#define OCTET "\\s*(\\d|[1-9]\\d|1\\d\\d|2[0-4]\\d|25[0-5])\\s*"
#define BASE64 "[[:alnum:]+/]"
#define MAC(group, separator, counts) group "(" separator group ")" counts
#define MAC_OF_BYTES(separator) \
    MAC(HEX "{2}", separator, "{5}") "((" separator HEX "{2}){2}|(" separator HEX "{2}){14})?"
#define ATOM "[^\\x00-\\x20\\x7f()<>\\[\\]:;@\\\\,\".]+"
#define DOTTED ATOM "(\\." ATOM ")*"
#define QUOTED "\"([^\"\\\\\\x00-\\x08\\x0a-\\x1f\\x7f]|\\\\.)+\""
#define MAILBOX "(" DOTTED "|" QUOTED ")@[ \\t]*(" DOTTED "|\\[[[:xdigit:]:.]+\\])"
#define COMMENT "\\([^()]*\\)"
#define DISPLAY_NAME "(" ATOM "|" QUOTED "|" COMMENT "|[. \\t])*"
#define ADDRESS "[ \\t]*(" MAILBOX "|" DISPLAY_NAME "<[ \\t]*" MAILBOX ">)([ \\t]|" COMMENT ")*"
#define CARD_ISSUERS                                                                               \
    "4\\d{12}(\\d{3})?|5[1-5]\\d{14}|6(011|5\\d\\d)\\d{12}|3[47]\\d{13}|3(0[0-5]|[68]\\d)\\d{11}|" \
    "(2131|1800|35\\d{3})\\d{11}"

/* A string has to match the whole pattern and then pass the test, where a row has them. */
struct StringFormat {
    const char *name;
    const char *pattern;
    bool (*test)(Span text);
};

static bool is_uri(Span text)
{
    SCOPED(Arena) arena = {0};
    return url_read(&arena, text, URL_OF_REQUEST, &(Url){0});
}

static bool has_short_labels(Span text)
{
    if (text.length > 255)
        return false;
    while (text.length)
        if (span_take(&text, '.').length > 63)
            return false;
    return true;
}

/* The number of bits in the address, or 0. With `sloppy`, a group may have any leading zeros. */
static int address_bits(Span text, bool sloppy)
{
    SCOPED(Buffer) plain = {0};
    bool is_group_start = true;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (sloppy && is_group_start && byte == '0' && i + 1 < text.length &&
            isxdigit((unsigned char)text.data[i + 1]))
            continue;
        buffer_append(&plain, byte ? &byte : "?", 1);
        is_group_start = byte == '.' || byte == ':';
    }
    struct in6_addr address;
    if (inet_pton(AF_INET, buffer_text(&plain), &address) == 1)
        return 32;
    return inet_pton(AF_INET6, buffer_text(&plain), &address) == 1 ? 128 : 0;
}

static bool is_ipv4(Span text)
{
    return address_bits(text, true) && memchr(text.data, '.', text.length);
}

static bool is_ipv6(Span text)
{
    return address_bits(text, false) == 128;
}

static bool is_cidr(Span text)
{
    int bits = address_bits(span_take(&text, '/'), true);
    int64_t length = 0;
    return bits && number_parse_int(text, 10, &length) && length <= bits;
}

static void keep_signs(Buffer *out, Span text, bool digits_only)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (digits_only ? isdigit(byte) : byte != '-' && !isspace(byte))
            buffer_append_byte(out, (char)byte);
    }
}

static bool is_isbn_of(Span text, size_t length)
{
    SCOPED(Buffer) signs = {0};
    keep_signs(&signs, text, false);
    size_t sum = 0;
    for (size_t i = 0; i < signs.length; i++) {
        bool is_ten = length == 10 && i == 9 && signs.data[i] == 'X';
        if (!is_ten && !isdigit((unsigned char)signs.data[i]))
            return false;
        size_t weight = length == 10 ? i + 1 : 1 + 2 * (i % 2);
        sum += weight * (size_t)(is_ten ? 10 : signs.data[i] - '0');
    }
    return signs.length == length && sum % (length == 10 ? 11 : 10) == 0;
}

static bool is_isbn10(Span text)
{
    return is_isbn_of(text, 10);
}

static bool is_isbn13(Span text)
{
    return is_isbn_of(text, 13);
}

static bool is_isbn(Span text)
{
    return is_isbn10(text) || is_isbn13(text);
}

static bool is_card_number(Span text)
{
    SCOPED(Buffer) digits = {0};
    keep_signs(&digits, text, true);
    int sum = 0;
    for (size_t i = 0; i < digits.length; i++) {
        int weighted = (digits.data[digits.length - 1 - i] - '0') * (i % 2 ? 2 : 1);
        sum += weighted / 10 + weighted % 10;
    }
    static Regex *issuers;
    return sum % 10 == 0 && cel_matches_whole(&issuers, CARD_ISSUERS, span_of_buffer(&digits));
}

static bool is_date(Span text)
{
    return time_text_read_date(text, &(CelTime){0});
}

static bool starts_with_date(Span text)
{
    return is_date(span_slice(text, 0, strlen("2006-01-02")));
}

static bool is_duration(Span text)
{
    return time_text_read_duration(text, &(int64_t){0});
}

static const StringFormat formats[] = {
    {"bsonobjectid", HEX "{24}", NULL},
    {"byte", "(" BASE64 "{4})*" BASE64 "{2}(==|" BASE64 "=|" BASE64 "{2})", NULL},
    {"cidr", "[^/]+/\\d+", is_cidr},
    {"creditcard", NULL, is_card_number},
    {"date", NULL, is_date},
    {"datetime",
     "(?i)[\\d-]{10}t([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d([^t\\n]\\d+)?(z|[+-]\\d\\d:\\d\\d)(t(?s:.*)"
     ")?",
     starts_with_date},
    {"duration", NULL, is_duration},
    {"email", ADDRESS "|" DISPLAY_NAME ":" ADDRESS ";[ \\t]*", NULL},
    {"hexcolor", "#?(" HEX "{3}){1,2}", NULL},
    {"hostname", HOST_SIGN "-?" HOST_SIGN "*|(" HOST_LABEL "\\.)+\\pL\\pL+", has_short_labels},
    {"ipv4", NULL, is_ipv4},
    {"ipv6", NULL, is_ipv6},
    {"isbn", NULL, is_isbn},
    {"isbn10", NULL, is_isbn10},
    {"isbn13", NULL, is_isbn13},
    {"mac",
     MAC_OF_BYTES(":") "|" MAC_OF_BYTES("-") "|" MAC(HEX "{4}", "\\.",
                                                     "{2,3}") "|" MAC(HEX "{4}", "\\.", "{9}"),
     NULL},
    {"rgbcolor", "rgb\\(" OCTET "," OCTET "," OCTET "\\)", NULL},
    {"ssn", "\\d{3}[- ]\\d\\d[- ]\\d{4}", NULL},
    {"uri", NULL, is_uri},
    {"uuid", UUID(HEX, HEX), NULL},
    {"uuid3", UUID("3", HEX), NULL},
    {"uuid4", UUID("4", "[89abAB]"), NULL},
    {"uuid5", UUID("5", "[89abAB]"), NULL},
};

const StringFormat *string_format_named(const char *name)
{
    SCOPED(Buffer) plain = {0};
    for (const char *at = name; *at; at++)
        buffer_append(&plain, at, *at != '-');
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (text_equal(formats[i].name, buffer_text(&plain)))
            return &formats[i];
    return NULL;
}

bool string_format_fits(const StringFormat *format, Span text)
{
    static Regex *compiled[LENGTH(formats)];
    if (format->pattern && !cel_matches_whole(&compiled[format - formats], format->pattern, text))
        return false;
    return !format->test || format->test(text);
}
