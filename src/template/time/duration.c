#include "duration.h"

#include <inttypes.h>

#include "keelson/template/function.h"
#include "keelson/value/number.h"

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
    int unit = IN_SECONDS;
    while (size && size < duration_units[unit].size)
        unit--;
    size %= MINUTE;
    number_print_uint(out, size / duration_units[unit].size);
    if (size % duration_units[unit].size) {
        buffer_printf(out, ".%0*" PRIu64, 3 * unit, size % duration_units[unit].size);
        while (out->data[out->length - 1] == '0')
            buffer_truncate(out, out->length - 1);
    }
    buffer_append_text(out, duration_units[unit].name);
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

int64_t duration_truncate(int64_t duration, int64_t unit)
{
    return unit <= 0 ? duration : duration - duration % unit;
}

Value duration_count(int64_t duration, int64_t unit)
{
    int64_t whole = duration / unit;
    double fraction = (double)(duration % unit) / (double)unit;
    return unit < SECOND ? value_int64(whole) : value_float((double)whole + fraction);
}

/* The variant is the unit. */
static bool count_units(Call *call)
{
    int64_t unit = (int64_t)duration_units[call->function->variant].size;
    return call_return(call, duration_count(call->receiver.integer, unit));
}

static bool round_to(Call *call)
{
    return call_return(
        call, duration_value(duration_round(call->receiver.integer, call->args[0].integer)));
}

static bool truncate_to(Call *call)
{
    return call_return(
        call, duration_value(duration_truncate(call->receiver.integer, call->args[0].integer)));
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
    {"Nanoseconds", "", count_units, IN_NANOSECONDS},
    {"Microseconds", "", count_units, IN_MICROSECONDS},
    {"Milliseconds", "", count_units, IN_MILLISECONDS},
    {"Seconds", "", count_units, IN_SECONDS},
    {"Minutes", "", count_units, IN_MINUTES},
    {"Hours", "", count_units, IN_HOURS},
    {"Round", "d", round_to, 0},
    {"Truncate", "d", truncate_to, 0},
    {"Abs", "", absolute, 0},
    {0},
};

const Type type_duration = {
    .name = "time.Duration", .kind = KIND_INT, .methods = methods, .print = print};
