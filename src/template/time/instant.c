#include "instant.h"

#include <time.h>

enum {
    FIELD_NANOSECONDS,
    FIELD_SECONDS,
    FIELD_LOCATION,
};

#define SECONDS_LIMIT (INT64_MAX / 2)

Value time_location_value(Arena *arena, const Zone *zone)
{
    Value name = value_string_borrowed(span_of(zone->name));
    return value_object(arena, &type_location, &name, (void *)zone);
}

Value time_value(Arena *arena, Time time)
{
    Value fields[] = {value_int64(time.nanoseconds), value_int64(time.seconds),
                      time_location_value(arena, time.zone)};
    return value_object(arena, &type_time, fields, NULL);
}

Time time_of(Value value)
{
    const Value *fields = value.object.fields;
    return (Time){fields[FIELD_SECONDS].integer, fields[FIELD_NANOSECONDS].integer,
                  fields[FIELD_LOCATION].object.state};
}

Time time_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (Time){now.tv_sec, now.tv_nsec, zone_local()};
}

Time time_at(int64_t seconds, int64_t nanoseconds, const Zone *zone)
{
    seconds = seconds > SECONDS_LIMIT ? SECONDS_LIMIT : seconds;
    seconds = seconds < -SECONDS_LIMIT ? -SECONDS_LIMIT : seconds;
    return (Time){seconds + calendar_divide(nanoseconds, SECOND),
                  calendar_remainder(nanoseconds, SECOND), zone};
}

Time time_on_clock(int64_t seconds, int64_t nanoseconds, const Zone *zone)
{
    seconds = time_at(seconds, 0, zone).seconds;
    int64_t guess = seconds - zone_offset_at(zone, seconds).offset;
    return time_at(seconds - zone_offset_at(zone, guess).offset, nanoseconds, zone);
}

Time time_add(Time time, int64_t duration)
{
    return time_at(time.seconds + duration / SECOND, time.nanoseconds + duration % SECOND,
                   time.zone);
}

int64_t time_subtract(Time later, Time earlier)
{
    __int128 exact = ((__int128)later.seconds - earlier.seconds) * SECOND + later.nanoseconds -
                     earlier.nanoseconds;
    return exact > INT64_MAX ? INT64_MAX : exact < INT64_MIN ? INT64_MIN : (int64_t)exact;
}

Clock time_clock(Time time)
{
    Clock clock = {.zone = zone_offset_at(time.zone, time.seconds)};
    int64_t seconds = time.seconds + clock.zone.offset;
    int of_day = (int)calendar_remainder(seconds, SECONDS_PER_DAY);
    clock.day_number = calendar_divide(seconds, SECONDS_PER_DAY);
    clock.date = calendar_date(clock.day_number);
    clock.year_day = (int)(clock.day_number - calendar_day_number(clock.date.year, 1, 0));
    clock.hour = of_day / 3600;
    clock.minute = of_day / 60 % 60;
    clock.second = of_day % 60;
    return clock;
}

const Zone *time_fixed_zone(Arena *arena, const char *name, int offset)
{
    Zone *zone = arena_new(arena, sizeof *zone);
    *zone = (Zone){name, .fixed = {offset, span_of(name)}};
    return zone;
}
