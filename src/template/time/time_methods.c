/* The types of times and their parts, with the methods that charts can call. */
#include "instant.h"
#include "keelson/template/function.h"
#include "layout.h"
#include "order.h"

typedef enum {
    PART_YEAR,
    PART_MONTH,
    PART_DAY,
    PART_HOUR,
    PART_MINUTE,
    PART_SECOND,
    PART_NANOSECOND,
    PART_WEEKDAY,
    PART_YEAR_DAY,
} Part;

static void print_month(Buffer *out, Value month)
{
    bool valid = month.integer >= 1 && month.integer <= 12;
    buffer_append_text(out, valid ? layout_months[month.integer - 1] : "%!Month(0)");
}

static void print_weekday(Buffer *out, Value weekday)
{
    buffer_append_text(out, layout_weekdays[weekday.integer]);
}

static const Type type_month = {
    .name = "time.Month", .kind = KIND_INT, .kind_name = "int", .print = print_month};
static const Type type_weekday = {
    .name = "time.Weekday", .kind = KIND_INT, .kind_name = "int", .print = print_weekday};

static bool return_time(Call *call, Time time)
{
    return call_return(call, time_value(call->arena, time));
}

static bool get_part(Call *call)
{
    Time time = time_of(call->receiver);
    Clock clock = time_clock(time);
    const Value parts[] = {
        [PART_YEAR] = value_int(clock.date.year),
        [PART_MONTH] = {&type_month, .integer = clock.date.month},
        [PART_DAY] = value_int(clock.date.day),
        [PART_HOUR] = value_int(clock.hour),
        [PART_MINUTE] = value_int(clock.minute),
        [PART_SECOND] = value_int(clock.second),
        [PART_NANOSECOND] = value_int(time.nanoseconds),
        [PART_WEEKDAY] = {&type_weekday, .integer = calendar_weekday(clock.day_number)},
        [PART_YEAR_DAY] = value_int(clock.year_day),
    };
    return call_return(call, parts[call->function->variant]);
}

/* The variant is the units in a second. */
static bool since_epoch(Call *call)
{
    Time time = time_of(call->receiver);
    int64_t rate = call->function->variant;
    uint64_t whole = (uint64_t)time.seconds * (uint64_t)rate;
    return call_return(
        call, value_int64((int64_t)(whole + (uint64_t)(time.nanoseconds / (SECOND / rate)))));
}

static bool format(Call *call)
{
    SCOPED(Buffer) text = {0};
    time_format(&text, time_of(call->receiver), call->args[0].string);
    return call_return_buffer(call, &text);
}

static bool return_in_zone(Call *call, const Zone *zone)
{
    Time time = time_of(call->receiver);
    time.zone = zone;
    return zone ? return_time(call, time) : error_set(call->err, "missing Location");
}

static bool in_utc(Call *call)
{
    return return_in_zone(call, &zone_utc);
}

static bool in_local_zone(Call *call)
{
    return return_in_zone(call, zone_local());
}

static bool in_location(Call *call)
{
    return return_in_zone(call, call->args[0].object.state);
}

static bool get_location(Call *call)
{
    return call_return(call, time_location_value(call->arena, time_of(call->receiver).zone));
}

static bool add(Call *call)
{
    return return_time(call, time_add(time_of(call->receiver), call->args[0].integer));
}

static bool add_date(Call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        if (call->args[i].integer != (int32_t)call->args[i].integer)
            return error_set(call->err, "the date is out of range");
    }
    Time time = time_of(call->receiver);
    Clock clock = time_clock(time);
    int64_t day = calendar_day_number(clock.date.year + call->args[0].integer,
                                      clock.date.month + call->args[1].integer,
                                      clock.date.day + call->args[2].integer);
    int64_t seconds = time.seconds + clock.zone.offset + (day - clock.day_number) * SECONDS_PER_DAY;
    return return_time(call, time_on_clock(seconds, time.nanoseconds, time.zone));
}

static bool subtract(Call *call)
{
    return call_return(
        call, duration_value(time_subtract(time_of(call->receiver), time_of(call->args[0]))));
}

static bool compare(Call *call)
{
    int64_t ahead = time_subtract(time_of(call->receiver), time_of(call->args[0]));
    return call_return_order(call, (ahead > 0) - (ahead < 0));
}

static bool is_zero(Call *call)
{
    return call_return(call, value_bool(time_subtract(time_of(call->receiver), TIME_ZERO) == 0));
}

/* Multiples count from the zero time. The variant is true for the nearest one. */
static bool to_multiple(Call *call)
{
    Time time = time_of(call->receiver);
    int64_t unit = call->args[0].integer;
    if (unit <= 0)
        return return_time(call, time);
    __int128 age = (__int128)(time.seconds - TIME_ZERO.seconds) * SECOND + time.nanoseconds;
    int64_t past = calendar_remainder((int64_t)(age % unit), unit);
    bool up = call->function->variant && past >= unit - past;
    return return_time(call, time_add(time, up ? unit - past : -past));
}

static void print_time(Buffer *out, Value time)
{
    time_format(out, time_of(time), span_of("2006-01-02 15:04:05.999999999 -0700 MST"));
}

static void encode_time(Buffer *out, Value time)
{
    time_format(out, time_of(time), span_of(TIME_RFC3339_NANO));
}

static const Function time_methods[] = {
    {"Format", "s", format, 0},
    {"Year", "", get_part, PART_YEAR},
    {"Month", "", get_part, PART_MONTH},
    {"Day", "", get_part, PART_DAY},
    {"Hour", "", get_part, PART_HOUR},
    {"Minute", "", get_part, PART_MINUTE},
    {"Second", "", get_part, PART_SECOND},
    {"Nanosecond", "", get_part, PART_NANOSECOND},
    {"Weekday", "", get_part, PART_WEEKDAY},
    {"YearDay", "", get_part, PART_YEAR_DAY},
    {"Unix", "", since_epoch, 1},
    {"UnixMilli", "", since_epoch, 1000},
    {"UnixMicro", "", since_epoch, 1000000},
    {"UnixNano", "", since_epoch, 1000000000},
    {"UTC", "", in_utc, 0},
    {"Local", "", in_local_zone, 0},
    {"In", "z", in_location, 0},
    {"Location", "", get_location, 0},
    {"Add", "d", add, 0},
    {"AddDate", "iii", add_date, 0},
    {"Sub", "t", subtract, 0},
    {"Compare", "t", compare, 0},
    {"Before", "t", compare, LESS},
    {"Equal", "t", compare, EQUAL},
    {"After", "t", compare, GREATER},
    {"IsZero", "", is_zero, 0},
    {"Truncate", "d", to_multiple, false},
    {"Round", "d", to_multiple, true},
    {0},
};

const Type type_time = {
    .name = "time.Time",
    .kind = KIND_STRUCT,
    .fields = (const Field[]){{.name = "wall"}, {.name = "ext"}, {.name = "loc"}, {0}},
    .methods = time_methods,
    .print = print_time,
    .encodes_as_text = true,
    .encode = encode_time,
};

static void print_location(Buffer *out, Value location)
{
    span_append(out, location.object.fields[0].string);
}

const Type type_location = {
    .name = "*time.Location",
    .kind = KIND_POINTER,
    .fields = (const Field[]){{.name = "name"}, {0}},
    .print = print_location,
};
