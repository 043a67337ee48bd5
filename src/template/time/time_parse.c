#include <ctype.h>
#include <strings.h>

#include "instant.h"
#include "layout.h"

enum {
    UNSET = -1
};

typedef struct {
    Span text;                       /* what is left */
    int numbers[ELEMENT_SECOND + 1]; /* by element */
    int half_of_day;
    int64_t nanoseconds;
    bool is_utc;
    bool has_offset;
    int offset;
    Span zone_name;
} Reading;

static bool take_text(Reading *reading, Span text)
{
    bool found = span_starts_with(reading->text, text);
    reading->text = span_from(reading->text, found ? text.length : 0);
    return found;
}

static bool take(Reading *reading, const char *text)
{
    return take_text(reading, span_of(text));
}

static size_t count_digits(Span text)
{
    size_t count = 0;
    while (count < text.length && isdigit((unsigned char)text.data[count]))
        count++;
    return count;
}

/* UNSET unless there are `fewest` digits. */
static int take_digits(Reading *reading, size_t fewest, size_t most)
{
    size_t count = count_digits(reading->text);
    count = count < most ? count : most;
    int number = 0;
    for (size_t i = 0; i < count; i++)
        number = number * 10 + reading->text.data[i] - '0';
    reading->text = span_from(reading->text, count);
    return count < fewest ? UNSET : number;
}

/* Takes exactly `wanted` digits, or if that is zero as many as there are. */
static bool take_fraction(Reading *reading, size_t wanted)
{
    Span text = reading->text;
    bool marked = text.length && (text.data[0] == '.' || text.data[0] == ',');
    size_t count = marked ? count_digits(span_from(text, 1)) : 0;
    if (count == 0 || count < wanted)
        return wanted == 0;
    count = wanted ? wanted : count;
    reading->nanoseconds = 0;
    for (size_t i = 1; i <= 9; i++)
        reading->nanoseconds = reading->nanoseconds * 10 + (i <= count ? text.data[i] - '0' : 0);
    reading->text = span_from(text, count + 1);
    return true;
}

static bool take_number(Reading *reading, Element element)
{
    static const struct {
        size_t digits;
        int lowest;
        int highest;
    } ranges[] = {
        [ELEMENT_YEAR] = {4, 0, 9999},         [ELEMENT_SHORT_YEAR] = {2, 0, 99},
        [ELEMENT_MONTH] = {2, 1, 12},          [ELEMENT_DAY] = {2, 1, 99},
        [ELEMENT_YEAR_DAY] = {3, 1, 366},      [ELEMENT_HOUR] = {2, 0, 23},
        [ELEMENT_HOUR_OF_TWELVE] = {2, 0, 12}, [ELEMENT_MINUTE] = {2, 0, 59},
        [ELEMENT_SECOND] = {2, 0, 59},
    };
    ElementType type = element.type;
    for (const char *mark = element.text.data; *mark == '_'; mark++)
        take(reading, " ");
    bool padded = element.text.data[0] == '0' || type == ELEMENT_YEAR;
    int number = take_digits(reading, padded ? ranges[type].digits : 1, ranges[type].digits);
    if (type == ELEMENT_SHORT_YEAR)
        reading->numbers[ELEMENT_YEAR] = number + (number >= 69 ? 1900 : 2000);
    else
        reading->numbers[type == ELEMENT_HOUR_OF_TWELVE ? ELEMENT_HOUR : type] = number;
    return number >= ranges[type].lowest && number <= ranges[type].highest;
}

/* The position of the name, from 1; or zero. */
static int take_name(Reading *reading, Span form, const char *const *names, int count)
{
    for (int i = 0; i < count; i++) {
        size_t length = form.length == 3 ? 3 : strlen(names[i]);
        if (reading->text.length >= length &&
            strncasecmp(reading->text.data, names[i], length) == 0) {
            reading->text = span_from(reading->text, length);
            return i + 1;
        }
    }
    return 0;
}

static bool take_offset(Reading *reading, Span form)
{
    if (form.data[0] == 'Z' && take(reading, "Z"))
        return reading->is_utc = true;
    bool negative = take(reading, "-");
    if (!negative && !take(reading, "+"))
        return false;
    reading->offset = 0;
    int unit = 3600;
    for (size_t at = 1; at < form.length; at += 2, unit /= 60) {
        if (form.data[at] == ':' && !take(reading, ":"))
            return false;
        at += form.data[at] == ':';
        int number = take_digits(reading, 2, 2);
        if (number == UNSET || number > (unit == 3600 ? 24 : 60))
            return false;
        reading->offset += (negative ? -unit : unit) * number;
    }
    return reading->has_offset = true;
}

/* A sign and a number of hours, which is part of a zone's name. */
static size_t hours_length(Span text)
{
    Reading hours = {.text = text};
    if (!take(&hours, "+") && !take(&hours, "-"))
        return 0;
    size_t count = count_digits(hours.text);
    return count && count < 5 && take_digits(&hours, 1, count) <= 23 ? count + 1 : 0;
}

static size_t zone_name_length(Span text)
{
    if (text.length < 3)
        return 0;
    if (span_starts_with(text, span_of("ChST")) || span_starts_with(text, span_of("MeST")))
        return 4;
    if (span_starts_with(text, span_of("GMT")))
        return 3 + hours_length(span_from(text, 3));
    size_t capitals = 0;
    while (capitals < text.length && isupper((unsigned char)text.data[capitals]))
        capitals++;
    bool is_name = capitals == 3 || span_is((Span){text.data, capitals}, "WITA") ||
                   ((capitals == 4 || capitals == 5) && text.data[capitals - 1] == 'T');
    return is_name ? capitals : hours_length(text);
}

static bool take_zone_name(Reading *reading)
{
    if (take(reading, "UTC"))
        return reading->is_utc = true;
    reading->zone_name = (Span){reading->text.data, zone_name_length(reading->text)};
    return reading->zone_name.length && take_text(reading, reading->zone_name);
}

/* Any run of spaces matches any other, and the end of the text. */
static bool take_literal(Reading *reading, Span literal, Span later)
{
    if (!span_is(literal, " "))
        return take_text(reading, literal);
    if (span_starts_with(later, literal) || !reading->text.length)
        return true;
    bool found = false;
    while (take(reading, " "))
        found = true;
    return found;
}

static bool next_is_fraction(Span layout)
{
    while (layout.length && layout_element(layout).type == ELEMENT_LITERAL)
        layout = span_from(layout, 1);
    return layout.length && layout_element(layout).type == ELEMENT_FRACTION;
}

static bool take_element(Reading *reading, Element element, Span later)
{
    Span form = element.text;
    switch (element.type) {
    case ELEMENT_LITERAL:
        return take_literal(reading, form, later);
    case ELEMENT_MONTH_NAME:
        reading->numbers[ELEMENT_MONTH] = take_name(reading, form, layout_months, 12);
        return reading->numbers[ELEMENT_MONTH];
    case ELEMENT_WEEKDAY_NAME:
        return take_name(reading, form, layout_weekdays, 7);
    case ELEMENT_HALF_OF_DAY:
        reading->half_of_day = take_text(reading, form);
        return reading->half_of_day || take(reading, form.data[0] == 'P' ? "AM" : "am");
    case ELEMENT_FRACTION:
        return take_fraction(reading, form.data[1] == '0' ? form.length - 1 : 0);
    case ELEMENT_ZONE_OFFSET:
        return take_offset(reading, form);
    case ELEMENT_ZONE_NAME:
        return take_zone_name(reading);
    case ELEMENT_SECOND:
        return take_number(reading, element) &&
               (next_is_fraction(later) || take_fraction(reading, 0));
    default:
        return take_number(reading, element);
    }
}

/* The seconds since 1970 on the clock that was read. */
static bool count_seconds(const Reading *reading, int64_t *seconds)
{
    const int *numbers = reading->numbers;
    int year = numbers[ELEMENT_YEAR];
    int month = numbers[ELEMENT_MONTH];
    int day = numbers[ELEMENT_DAY];
    int64_t day_number = numbers[ELEMENT_YEAR_DAY]
                             ? calendar_day_number(year, 1, numbers[ELEMENT_YEAR_DAY])
                             : calendar_day_number(year, month ? month : 1, day ? day : 1);
    Date date = calendar_date(day_number);
    int hour = numbers[ELEMENT_HOUR];
    if (reading->half_of_day != UNSET && hour <= 12)
        hour = hour % 12 + 12 * reading->half_of_day;
    *seconds = day_number * SECONDS_PER_DAY + hour * 3600 + numbers[ELEMENT_MINUTE] * 60 +
               numbers[ELEMENT_SECOND];
    return date.year == year && (!month || date.month == month) && (!day || date.day == day);
}

/* A name that the zone uses around that time or today is the zone's; any other is taken for UTC. */
static Time in_named_zone(Arena *arena, const Reading *reading, int64_t seconds, const Zone *zone)
{
    int64_t half_year = 182 * SECONDS_PER_DAY;
    int64_t today = time_now().seconds;
    int64_t moments[] = {seconds, seconds + half_year, today, today + half_year};
    for (size_t i = 0; i < LENGTH(moments); i++) {
        ZoneOffset own = zone_offset_at(zone, moments[i]);
        if (span_equal(own.name, reading->zone_name))
            return time_at(seconds - own.offset, reading->nanoseconds, zone);
    }
    const char *name = value_string(arena, reading->zone_name).string.data;
    int hours = strncmp(name, "GMT", 3) == 0 ? (int)strtol(name + 3, NULL, 10) : 0;
    return time_at(seconds, reading->nanoseconds, time_fixed_zone(arena, name, hours * 3600));
}

static Time at_offset(Arena *arena, const Reading *reading, int64_t seconds, const Zone *zone)
{
    Span name = reading->zone_name;
    ZoneOffset own = zone_offset_at(zone, seconds - reading->offset);
    if (own.offset != reading->offset || (name.length && !span_equal(name, own.name)))
        zone = time_fixed_zone(arena, value_string(arena, name).string.data, reading->offset);
    return time_at(seconds - reading->offset, reading->nanoseconds, zone);
}

bool time_parse(Arena *arena, Span layout, Span text, const Zone *zone, Time *time)
{
    Reading reading = {.text = text, .half_of_day = UNSET};
    while (layout.length) {
        Element element = layout_element(layout);
        layout = span_from(layout, element.text.length);
        if (!take_element(&reading, element, layout))
            return false;
    }
    int64_t seconds = 0;
    if (reading.text.length || !count_seconds(&reading, &seconds))
        return false;
    if (reading.is_utc)
        *time = time_at(seconds, reading.nanoseconds, &zone_utc);
    else if (reading.has_offset)
        *time = at_offset(arena, &reading, seconds, zone);
    else if (reading.zone_name.length)
        *time = in_named_zone(arena, &reading, seconds, zone);
    else
        *time = time_on_clock(seconds, reading.nanoseconds, zone);
    return true;
}
