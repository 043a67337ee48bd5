/* Helm's own functions on durations. Sprig's are in dates.c. */
#include "functions.h"

#include "keelson/value/number.h"
#include "time/duration.h"

enum {
    HOURS_PER_DAY = 24,
    DAYS_PER_WEEK = 7,
};

typedef enum {
    TO_NEAREST,
    TOWARDS_ZERO,
} Rounding;

static bool from_seconds(double seconds, int64_t *duration)
{
    double nanoseconds = seconds * (double)SECOND;
    bool fits = nanoseconds >= -0x1p63 && nanoseconds < 0x1p63;
    if (fits)
        *duration = (int64_t)nanoseconds;
    return fits;
}

static bool from_whole_seconds(int64_t seconds, int64_t *duration)
{
    bool fits = seconds >= INT64_MIN / SECOND && seconds <= INT64_MAX / SECOND;
    if (fits)
        *duration = seconds * SECOND;
    return fits;
}

static bool from_text(Call *call, Span text, int64_t *duration)
{
    Span trimmed = value_string(call->arena, span_trim(text)).string;
    double seconds = 0;
    return duration_parse(trimmed, duration) ||
           (number_parse_float(trimmed, &seconds) && from_seconds(seconds, duration));
}

/* A number is in seconds, also one in a string. */
static bool read_duration(Call *call, Value value, int64_t *duration)
{
    if (value.type == &type_duration) {
        *duration = value.integer;
        return true;
    }
    switch (value_kind(value)) {
    case KIND_INT:
        return from_whole_seconds(value.integer, duration);
    case KIND_UINT:
        return value.natural <= INT64_MAX && from_whole_seconds(value.integer, duration);
    case KIND_FLOAT:
        return from_seconds(value.number, duration);
    default:
        return value.type == &type_string && from_text(call, value.string, duration);
    }
}

static int64_t duration_or_zero(Call *call, Value value)
{
    int64_t duration = 0;
    return read_duration(call, value, &duration) ? duration : 0;
}

static bool must_be_duration(Call *call)
{
    int64_t duration = 0;
    if (!read_duration(call, call->args[0], &duration))
        return error_set(call->err,
                         "this %s is no duration; give one such as \"1h30m\", or a number of "
                         "seconds, of at most 292 years",
                         value_type_name(call->args[0]));
    return call_return(call, duration_value(duration));
}

/* The variant is the unit. */
static bool count_units(Call *call)
{
    int64_t unit = (int64_t)duration_units[call->function->variant].size;
    return call_return(call, duration_count(duration_or_zero(call, call->args[0]), unit));
}

/* The variant is the unit, in days. Dividing twice gives the last digit that Helm gets. */
static bool count_days(Call *call)
{
    double hours = duration_count(duration_or_zero(call, call->args[0]), HOUR).number;
    return call_return(call, value_float(hours / HOURS_PER_DAY / call->function->variant));
}

static bool to_multiple(Call *call)
{
    int64_t duration = duration_or_zero(call, call->args[0]);
    int64_t unit = duration_or_zero(call, call->args[1]);
    int64_t multiple = call->function->variant == TO_NEAREST ? duration_round(duration, unit)
                                                             : duration_truncate(duration, unit);
    return call_return(call, duration_value(multiple));
}

const Function duration_functions[] = {
    {"mustToDuration", "a", must_be_duration, 0},
    {"durationNanoseconds", "a", count_units, IN_NANOSECONDS},
    {"durationMicroseconds", "a", count_units, IN_MICROSECONDS},
    {"durationMilliseconds", "a", count_units, IN_MILLISECONDS},
    {"durationSeconds", "a", count_units, IN_SECONDS},
    {"durationMinutes", "a", count_units, IN_MINUTES},
    {"durationHours", "a", count_units, IN_HOURS},
    {"durationDays", "a", count_days, 1},
    {"durationWeeks", "a", count_days, DAYS_PER_WEEK},
    {"durationRoundTo", "aa", to_multiple, TO_NEAREST},
    {"durationTruncateTo", "aa", to_multiple, TOWARDS_ZERO},
    {0},
};
