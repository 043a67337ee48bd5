#include "keelson/base/semver.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\n\f\r"

enum {
    VERSION_LENGTH_LIMIT = 256,
    RANGE_LENGTH_LIMIT = 512,
    ALTERNATIVE_LIMIT = 32,
};

/* The version in a comparison. Only its first `given` numbers are written; the rest are zero. */
typedef struct {
    Semver version;
    int given;
} Bound;

typedef bool Comparison(const Semver *version, const Bound *bound);

static bool read_number(const char **cursor, uint64_t *number)
{
    const char *start = *cursor;
    for (*number = 0; isdigit((unsigned char)**cursor); ++*cursor) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **cursor - '0', number))
            return false;
    }
    return *cursor > start;
}

static bool is_numeric(const char *word, size_t length)
{
    return length && strspn(word, DIGITS) >= length;
}

/* Reads `mark` and the dotted words after it, if the text goes on with `mark`. */
static bool read_label(const char **cursor, char mark, const char **label, size_t *length)
{
    *label = "";
    if (**cursor != mark)
        return true;
    *label = *cursor + 1;
    do {
        const char *word = ++*cursor;
        while (isalnum((unsigned char)**cursor) || **cursor == '-')
            ++*cursor;
        size_t size = (size_t)(*cursor - word);
        if (size == 0 || (mark == '-' && size > 1 && *word == '0' && is_numeric(word, size)))
            return false;
    } while (**cursor == '.');
    *length = (size_t)(*cursor - *label);
    return true;
}

static bool read_bound(const char **cursor, bool wildcards, Bound *bound)
{
    *bound = (Bound){0};
    const char *start = *cursor;
    Semver *version = &bound->version;
    uint64_t *numbers[] = {&version->major, &version->minor, &version->patch};
    if (**cursor == 'v')
        ++*cursor;
    for (int i = 0; i < 3 && (i == 0 || **cursor == '.'); i++) {
        *cursor += i > 0;
        size_t length = strspn(*cursor, DIGITS "xX*|");
        bool any = wildcards && length == 1 && strchr("xX*", **cursor);
        if (length && (any || bound->given < i))
            *cursor += length;
        else if (read_number(cursor, numbers[i]))
            bound->given++;
        else
            return false;
    }
    return read_label(cursor, '-', &version->prerelease, &version->prerelease_length) &&
           read_label(cursor, '+', &version->metadata, &version->metadata_length) &&
           *cursor - start <= VERSION_LENGTH_LIMIT;
}

bool semver_parse(Semver *version, const char *text, Error *err)
{
    Bound bound;
    const char *cursor = text;
    if (!read_bound(&cursor, false, &bound) || *cursor)
        return error_set_kind(err, ERROR_INVALID, "invalid semantic version \"%.80s\"", text);
    *version = bound.version;
    return true;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_words(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint64_t a_number = 0;
    uint64_t b_number = 0;
    bool a_numeric = is_numeric(a, a_length) && read_number(&(const char *){a}, &a_number);
    bool b_numeric = is_numeric(b, b_length) && read_number(&(const char *){b}, &b_number);
    if (a_numeric && b_numeric)
        return compare_numbers(a_number, b_number);
    if (a_numeric != b_numeric)
        return a_numeric ? -1 : 1;
    int order = memcmp(a, b, a_length < b_length ? a_length : b_length);
    return order ? (order > 0) - (order < 0) : compare_numbers(a_length, b_length);
}

static size_t word_length(const char *word, size_t room)
{
    const char *dot = memchr(word, '.', room);
    return dot ? (size_t)(dot - word) : room;
}

static int compare_prereleases(const Semver *a, const Semver *b)
{
    if (!a->prerelease_length || !b->prerelease_length)
        return compare_numbers(b->prerelease_length, a->prerelease_length);
    size_t at = 0;
    while (at < a->prerelease_length && at < b->prerelease_length) {
        size_t a_length = word_length(a->prerelease + at, a->prerelease_length - at);
        size_t b_length = word_length(b->prerelease + at, b->prerelease_length - at);
        int order = compare_words(a->prerelease + at, a_length, b->prerelease + at, b_length);
        if (order)
            return order;
        at += a_length + 1;
    }
    return compare_numbers(a->prerelease_length, b->prerelease_length);
}

/* Compares the first `count` of major, minor and patch. */
static int compare_leading(const Semver *a, const Semver *b, int count)
{
    int order = compare_numbers(a->major, b->major);
    if (!order && count > 1)
        order = compare_numbers(a->minor, b->minor);
    if (!order && count > 2)
        order = compare_numbers(a->patch, b->patch);
    return order;
}

int semver_compare_minors(const Semver *a, const Semver *b)
{
    return semver_compare(&(Semver){.major = a->major, .minor = a->minor},
                          &(Semver){.major = b->major, .minor = b->minor});
}

bool semver_share_minor(const char *a, const char *b)
{
    Semver first = {0};
    Semver second = {0};
    return a && b && semver_parse(&first, a, NULL) && semver_parse(&second, b, NULL) &&
           semver_compare_minors(&first, &second) == 0;
}

int semver_compare(const Semver *a, const Semver *b)
{
    int order = compare_leading(a, b, 3);
    return order ? order : compare_prereleases(a, b);
}

void semver_print(Buffer *out, const Semver *version)
{
    buffer_printf(out, "%" PRIu64 ".%" PRIu64 ".%" PRIu64, version->major, version->minor,
                  version->patch);
    if (version->prerelease_length)
        buffer_printf(out, "-%.*s", (int)version->prerelease_length, version->prerelease);
    if (version->metadata_length)
        buffer_printf(out, "+%.*s", (int)version->metadata_length, version->metadata);
}

static bool is_at_least(const Semver *version, const Bound *bound)
{
    return semver_compare(version, &bound->version) >= 0;
}

static bool is_below(const Semver *version, const Bound *bound)
{
    return !is_at_least(version, bound);
}

static bool is_above(const Semver *version, const Bound *bound)
{
    if (bound->given == 1 || bound->given == 2)
        return compare_leading(version, &bound->version, bound->given) > 0;
    return semver_compare(version, &bound->version) > 0;
}

static bool is_at_most(const Semver *version, const Bound *bound)
{
    if (bound->given == 0)
        return compare_leading(version, &bound->version, 2) <= 0;
    return !is_above(version, bound);
}

static bool is_within_tilde(const Semver *version, const Bound *bound)
{
    if (is_below(version, bound))
        return false;
    if (bound->given % 3 == 0 && compare_leading(&bound->version, &(Semver){0}, 3) == 0)
        return true;
    return compare_leading(version, &bound->version, bound->given == 1 ? 1 : 2) == 0;
}

static bool is_within_caret(const Semver *version, const Bound *bound)
{
    int fixed = 3;
    if (bound->version.major || bound->given == 1)
        fixed = 1;
    else if (bound->version.minor || bound->given == 2)
        fixed = 2;
    return is_at_least(version, bound) && compare_leading(version, &bound->version, fixed) == 0;
}

static bool is_equal(const Semver *version, const Bound *bound)
{
    if (bound->given < 3)
        return is_within_tilde(version, bound);
    return semver_compare(version, &bound->version) == 0;
}

static bool is_different(const Semver *version, const Bound *bound)
{
    if (bound->given % 3 == 0)
        return semver_compare(version, &bound->version) != 0;
    return compare_leading(version, &bound->version, bound->given) != 0 ||
           (bound->given == 2 && compare_prereleases(version, &bound->version) != 0);
}

static Comparison *read_operator(const char **cursor)
{
    static const struct {
        const char *symbol;
        Comparison *holds;
    } operators[] = {
        {"!=", is_different}, {">=", is_at_least},     {"=>", is_at_least},    {"<=", is_at_most},
        {"=<", is_at_most},   {"~>", is_within_tilde}, {"~", is_within_tilde}, {">", is_above},
        {"<", is_below},      {"^", is_within_caret},  {"=", is_equal},
    };
    for (size_t i = 0; i < LENGTH(operators); i++) {
        size_t length = strlen(operators[i].symbol);
        if (strncmp(*cursor, operators[i].symbol, length) == 0) {
            *cursor += length;
            return operators[i].holds;
        }
    }
    return NULL;
}

static bool skip_spaces(const char **cursor)
{
    size_t count = strspn(*cursor, SPACES);
    *cursor += count;
    return count > 0;
}

static bool check_alternative(const Semver *version, const char *cursor, bool *inside)
{
    bool holds = true;
    bool names_prerelease = false;
    for (bool may_span = true;;) {
        Bound bound;
        skip_spaces(&cursor);
        Comparison *comparison = read_operator(&cursor);
        skip_spaces(&cursor);
        if (!read_bound(&cursor, true, &bound))
            return false;
        bool separated = skip_spaces(&cursor);
        bool spans =
            may_span && !comparison && separated && *cursor == '-' && strspn(cursor + 1, SPACES);
        if (spans) {
            holds &= is_at_least(version, &bound);
            names_prerelease |= bound.version.prerelease_length > 0;
            cursor += 1 + strspn(cursor + 1, SPACES);
            if (!read_bound(&cursor, true, &bound))
                return false;
            skip_spaces(&cursor);
            comparison = is_at_most;
        }
        holds &= (comparison ? comparison : is_equal)(version, &bound);
        names_prerelease |= bound.version.prerelease_length > 0;
        if (!*cursor)
            break;
        may_span = spans || *cursor == ',';
        if (*cursor == ',')
            cursor++;
        else if (!separated)
            return false;
    }
    *inside |= holds && (names_prerelease || !version->prerelease_length);
    return true;
}

bool semver_in_range(const Semver *version, const char *range, bool *inside, Error *err)
{
    SCOPED(Buffer) copy = {0};
    buffer_append_text(&copy, range);
    bool found = false;
    int count = 0;
    for (char *alternative = copy.data; alternative;) {
        char *end = strstr(alternative, "||");
        if (end)
            *end = '\0';
        if (copy.length > RANGE_LENGTH_LIMIT || ++count > ALTERNATIVE_LIMIT ||
            !check_alternative(version, alternative, &found))
            return error_set_kind(err, ERROR_INVALID, "improper constraint: \"%.80s\"", range);
        alternative = end ? end + 2 : NULL;
    }
    *inside = found;
    return true;
}

bool semver_is_wanted(const Semver *version, const char *wanted)
{
    Semver named = {0};
    bool inside = false;
    if (semver_parse(&named, wanted + (*wanted == '='), NULL) && named.metadata_length &&
        (named.metadata_length != version->metadata_length ||
         memcmp(named.metadata, version->metadata, named.metadata_length) != 0))
        return false;
    return semver_in_range(version, *wanted ? wanted : "*", &inside, NULL) && inside;
}

bool semver_text_is_wanted(const char *version, const char *wanted)
{
    Semver parsed = {0};
    return version && semver_parse(&parsed, version, NULL) && semver_is_wanted(&parsed, wanted);
}
