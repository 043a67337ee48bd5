#include "duration.h"

#include <ctype.h>
#include <inttypes.h>

#include "keelson/template/function.h"
#include "keelson/value/number.h"

enum {
    NANOSECONDS,
    MICROSECONDS,
    MILLISECONDS,
    SECONDS,
    MINUTES,
    HOURS,
};

static const struct {
    const char *name;
    uint64_t size;
} units[] = {
    {"ns", 1},     {"\u00B5s", 1000}, {"ms", 1000000}, {"s", SECOND},
    {"m", MINUTE}, {"h", HOUR},       {"us", 1000},    {"\u03BCs", 1000},
};

static Span take_while(Span *text, bool digits)
{
    Span run = {text->data, 0};
    while (run.length < text->length && text->data[run.length] != '.' &&
           (bool)isdigit((unsigned char)text->data[run.length]) == digits)
        run.length++;
    *text = span_from(*text, run.length);
    return run;
}

static uint64_t fraction_of(Span digits, uint64_t unit)
{
    uint64_t numerator = 0;
    double denominator = 1;
    for (size_t i = 0; i < digits.length && numerator < INT64_MAX / 10; i++) {
        numerator = numerator * 10 + (uint64_t)(digits.data[i] - '0');
        denominator *= 10;
    }
    return (uint64_t)((double)numerator * ((double)unit / denominator));
}

/* Adds one number with its unit. */
static bool take_part(Span *text, uint64_t *total)
{
    Span whole = take_while(text, true);
    Span fraction = {0};
    if (span_starts_with(*text, span_of("."))) {
        *text = span_from(*text, 1);
        fraction = take_while(text, true);
    }
    Span name = take_while(text, false);
    uint64_t size = 0;
    if (whole.length ? !number_parse_uint(whole, 10, &size) : !fraction.length)
        return false;
    for (size_t i = 0; i < LENGTH(units); i++) {
        if (span_is(name, units[i].name))
            return !__builtin_mul_overflow(size, units[i].size, &size) &&
                   !__builtin_add_overflow(size, fraction_of(fraction, units[i].size), &size) &&
                   !__builtin_add_overflow(*total, size, total);
    }
    return false;
}

bool duration_parse(Span text, int64_t *duration)
{
    bool negative = span_starts_with(text, span_of("-"));
    text = span_from(text, negative || span_starts_with(text, span_of("+")));
    uint64_t total = 0;
    for (bool more = !span_is(text, "0"); more; more = text.length) {
        if (!take_part(&text, &total) || total > (uint64_t)INT64_MAX + negative)
            return false;
    }
    *duration = (int64_t)(negative ? -total : total);
    return true;
}

static uint64_t magnitude(int64_t duration)
{
    return duration < 0 ? -(uint64_t)duration : (uint64_t)duration;
}

void duration_print(Buffer *out, int64_t duration)
{
    uint64_t size = magnitude(duration);
    buffer_append(out, "-", duration < 0);
    if (size >= HOUR)
        buffer_printf(out, "%" PRIu64 "h", size / HOUR);
    if (size >= MINUTE)
        buffer_printf(out, "%" PRIu64 "m", size / MINUTE % 60);
    int unit = SECONDS;
    while (size && size < units[unit].size)
        unit--;
    size %= MINUTE;
    number_print_uint(out, size / units[unit].size);
    if (size % units[unit].size) {
        buffer_printf(out, ".%0*" PRIu64, 3 * unit, size % units[unit].size);
        while (out->data[out->length - 1] == '0')
            buffer_truncate(out, out->length - 1);
    }
    buffer_append_text(out, units[unit].name);
}

int64_t duration_round(int64_t duration, int64_t unit)
{
    if (unit <= 0)
        return duration;
    uint64_t rest = magnitude(duration) % (uint64_t)unit;
    uint64_t size = magnitude(duration) - rest + (2 * rest >= (uint64_t)unit ? (uint64_t)unit : 0);
    if (size > INT64_MAX)
        return duration < 0 ? INT64_MIN : INT64_MAX;
    return duration < 0 ? -(int64_t)size : (int64_t)size;
}

/* The variant is the unit. From seconds up, the count has a fraction. */
static bool count_units(Call *call)
{
    int64_t unit = (int64_t)units[call->function->variant].size;
    int64_t whole = call->receiver.integer / unit;
    double fraction = (double)(call->receiver.integer % unit) / (double)unit;
    return call_return(call,
                       unit < SECOND ? value_int64(whole) : value_float((double)whole + fraction));
}

static bool round_to(Call *call)
{
    return call_return(
        call, duration_value(duration_round(call->receiver.integer, call->args[0].integer)));
}

static bool truncate_to(Call *call)
{
    int64_t duration = call->receiver.integer;
    int64_t unit = call->args[0].integer;
    return call_return(call, duration_value(unit <= 0 ? duration : duration - duration % unit));
}

static bool absolute(Call *call)
{
    uint64_t size = magnitude(call->receiver.integer);
    return call_return(call, duration_value(size > INT64_MAX ? INT64_MAX : (int64_t)size));
}

static void print(Buffer *out, Value value)
{
    duration_print(out, value.integer);
}

static const Function methods[] = {
    {"Nanoseconds", "", count_units, NANOSECONDS},
    {"Microseconds", "", count_units, MICROSECONDS},
    {"Milliseconds", "", count_units, MILLISECONDS},
    {"Seconds", "", count_units, SECONDS},
    {"Minutes", "", count_units, MINUTES},
    {"Hours", "", count_units, HOURS},
    {"Round", "d", round_to, 0},
    {"Truncate", "d", truncate_to, 0},
    {"Abs", "", absolute, 0},
    {0},
};

const Type type_duration = {
    .name = "time.Duration", .kind = KIND_INT, .methods = methods, .print = print};
