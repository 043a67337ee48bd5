/* The values of "format". Helm checks them only up to draft 7. */
#include <arpa/inet.h>
#include <time.h>

#include "node.h"

#define DATE "\\d{4}-\\d\\d-\\d\\d"
#define TIME                                                                \
    "(([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d|\\d\\d:\\d\\d:60)(\\.\\d+)?([Zz]|" \
    "[+-]([01]\\d|2[0-3]):[0-5]\\d)"
#define LABEL "[[:alnum:]]([[:alnum:]-]{0,61}[[:alnum:]])?"
#define HOST LABEL "(\\." LABEL ")*\\.?"
#define ATOM "[[:alnum:]!#$%&'*+/=?^_`{|}~-]+"
#define POINTER "(/([^~/]|~[01])*)*"
#define SCHEME "[[:alpha:]][[:alnum:]+.-]*:"
#define ESCAPED(excluded) "([^\\x00-\\x1f\\x7f%" excluded "]|%[[:xdigit:]]{2})*"
#define AUTHORITY "//([^/?#@ ]*@)?(\\[[[:xdigit:]:.]+\\]|[^/?#@:\\[ \\\\]*)(:\\d*)?"
#define AFTER_SCHEME(excluded) \
    "(" AUTHORITY "([/?#]" ESCAPED(excluded) ")?|/?([^/" excluded "]" ESCAPED(excluded) ")?)"
#define NUMBER "(0|[1-9]\\d*)"
#define PRERELEASE "(0|[1-9]\\d*|\\d*[[:alpha:]-][[:alnum:]-]*)"

static bool is_address(int family, Span text)
{
    struct in6_addr address;
    return strlen(text.data) == text.length && inet_pton(family, text.data, &address) == 1;
}

static bool is_ipv4(Span text)
{
    return is_address(AF_INET, text);
}

static bool is_ipv6(Span text)
{
    return is_address(AF_INET6, text);
}

static bool is_regex(Span text)
{
    AUTO(Regex) regex = regex_compile(text, NULL);
    return regex;
}

static bool is_short_enough_for_dns(Span text)
{
    return text.length - span_ends_with(text, span_of(".")) <= 253;
}

static bool starts_with_real_day(Span text)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    struct tm date = {0};
    if (!strptime(text.data, "%Y-%m-%d", &date))
        return false;
    int year = date.tm_year + 1900;
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return date.tm_mday <= days[date.tm_mon] + (date.tm_mon == 1 && is_leap);
}

/* A string has to match the pattern and then pass the test, where a row has them. */
static const struct {
    const char *name;
    const char *pattern;
    bool (*test)(Span text);
} formats[] = {
    {"date", DATE, starts_with_real_day},
    {"date-time", DATE "[Tt]" TIME, starts_with_real_day},
    {"duration", "P(\\d+W|(\\d+[YMD])+(T(\\d+[HMS])+)?|T(\\d+[HMS])+)", NULL},
    {"email", "(" ATOM "(\\." ATOM ")*|\"[^\"\\\\]*\")@(" HOST "|\\[[[:alnum:]:.]+\\])", NULL},
    {"hostname", HOST, is_short_enough_for_dns},
    {"ipv4", NULL, is_ipv4},
    {"ipv6", NULL, is_ipv6},
    {"iri", SCHEME AFTER_SCHEME(""), NULL},
    {"iri-reference", "(" SCHEME ")?" AFTER_SCHEME("\\\\"), NULL},
    {"json-pointer", POINTER, NULL},
    {"regex", NULL, is_regex},
    {"relative-json-pointer", NUMBER "(#|" POINTER ")", NULL},
    {"semver",
     NUMBER "\\." NUMBER "\\." NUMBER "(-" PRERELEASE "(\\." PRERELEASE ")*)?"
            "(\\+[[:alnum:]-]+(\\.[[:alnum:]-]+)*)?",
     NULL},
    {"time", TIME, NULL},
    {"uri", SCHEME AFTER_SCHEME(""), NULL},
    {"uri-reference", "(" SCHEME ")?" AFTER_SCHEME("\\\\"), NULL},
    {"uri-template", "([^{}]|\\{[^{}]*\\})*", NULL},
    {"uuid", "[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}", NULL},
};

static bool matches_whole(const char *pattern, Span text)
{
    AUTO(char) anchored = text_format("^(?:%s)$", pattern);
    AUTO(Regex) regex = regex_compile(span_of(anchored), NULL);
    return regex && regex_matches(regex, text);
}

bool schema_format_fits(const char *format, Span text)
{
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (text_equal(formats[i].name, format))
            return (!formats[i].pattern || matches_whole(formats[i].pattern, text)) &&
                   (!formats[i].test || formats[i].test(text));
    return true;
}
