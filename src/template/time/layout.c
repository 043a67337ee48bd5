#include "layout.h"

#include <ctype.h>
#include <inttypes.h>

#include "instant.h"

const char *const layout_months[] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
const char *const layout_weekdays[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};

/* A spelling comes before any that it starts with. */
static const struct {
    const char *text;
    ElementType type;
} spellings[] = {
    {"January", ELEMENT_MONTH_NAME},
    {"Jan", ELEMENT_MONTH_NAME},
    {"Monday", ELEMENT_WEEKDAY_NAME},
    {"Mon", ELEMENT_WEEKDAY_NAME},
    {"MST", ELEMENT_ZONE_NAME},
    {"2006", ELEMENT_YEAR},
    {"06", ELEMENT_SHORT_YEAR},
    {"15", ELEMENT_HOUR},
    {"01", ELEMENT_MONTH},
    {"1", ELEMENT_MONTH},
    {"02", ELEMENT_DAY},
    {"_2", ELEMENT_DAY},
    {"2", ELEMENT_DAY},
    {"002", ELEMENT_YEAR_DAY},
    {"__2", ELEMENT_YEAR_DAY},
    {"03", ELEMENT_HOUR_OF_TWELVE},
    {"3", ELEMENT_HOUR_OF_TWELVE},
    {"04", ELEMENT_MINUTE},
    {"4", ELEMENT_MINUTE},
    {"05", ELEMENT_SECOND},
    {"5", ELEMENT_SECOND},
    {"PM", ELEMENT_HALF_OF_DAY},
    {"pm", ELEMENT_HALF_OF_DAY},
};

static size_t offset_length(Span layout)
{
    static const char *const forms[] = {"070000", "07:00:00", "0700", "07:00", "07"};
    for (size_t i = 0; i < LENGTH(forms) && (layout.data[0] == '-' || layout.data[0] == 'Z'); i++) {
        if (span_starts_with(span_from(layout, 1), span_of(forms[i])))
            return 1 + strlen(forms[i]);
    }
    return 0;
}

static size_t fraction_length(Span layout)
{
    if (layout.length < 2 || (layout.data[0] != '.' && layout.data[0] != ',') ||
        (layout.data[1] != '0' && layout.data[1] != '9'))
        return 0;
    size_t end = 2;
    while (end < layout.length && layout.data[end] == layout.data[1])
        end++;
    return end < layout.length && isdigit((unsigned char)layout.data[end]) ? 0 : end;
}

Element layout_element(Span layout)
{
    if (offset_length(layout))
        return (Element){ELEMENT_ZONE_OFFSET, {layout.data, offset_length(layout)}};
    if (fraction_length(layout))
        return (Element){ELEMENT_FRACTION, {layout.data, fraction_length(layout)}};
    for (size_t i = 0; i < LENGTH(spellings) && !span_starts_with(layout, span_of("_2006")); i++) {
        Span text = span_of(spellings[i].text);
        bool starts_word = (span_is(text, "Jan") || span_is(text, "Mon")) && layout.length > 3 &&
                           islower((unsigned char)layout.data[3]);
        if (span_starts_with(layout, text) && !starts_word)
            return (Element){spellings[i].type, text};
    }
    return (Element){ELEMENT_LITERAL, {layout.data, 1}};
}

static void format_number(Buffer *out, Element element, const Clock *clock)
{
    const int64_t numbers[] = {
        [ELEMENT_YEAR] = clock->date.year,
        [ELEMENT_SHORT_YEAR] = clock->date.year < 0 ? 0 : clock->date.year % 100,
        [ELEMENT_MONTH] = clock->date.month,
        [ELEMENT_DAY] = clock->date.day,
        [ELEMENT_YEAR_DAY] = clock->year_day,
        [ELEMENT_HOUR] = clock->hour,
        [ELEMENT_HOUR_OF_TWELVE] = (clock->hour + 11) % 12 + 1,
        [ELEMENT_MINUTE] = clock->minute,
        [ELEMENT_SECOND] = clock->second,
    };
    buffer_printf(out, element.text.data[0] == '_' ? "%*" PRId64 : "%.*" PRId64,
                  (int)element.text.length, numbers[element.type]);
}

static void format_offset(Buffer *out, Span form, int offset)
{
    if (form.data[0] == 'Z' && offset == 0) {
        buffer_append_byte(out, 'Z');
        return;
    }
    int parts[] = {abs(offset) / 3600, abs(offset) / 60 % 60, abs(offset) % 60};
    buffer_append_byte(out, offset <= -60 ? '-' : '+');
    for (size_t at = 1, i = 0; at < form.length && i < LENGTH(parts); at += 2, i++) {
        bool colon = form.data[at] == ':';
        buffer_printf(out, colon ? ":%02d" : "%02d", parts[i]);
        at += colon;
    }
}

/* Nines stand for digits that are left out when they are trailing zeros. */
static void format_fraction(Buffer *out, Span form, int64_t nanoseconds)
{
    size_t start = out->length;
    buffer_printf(out, "%c%09" PRId64, form.data[0], nanoseconds);
    buffer_truncate(out, start + form.length);
    while (form.data[1] == '9' && out->length > start &&
           (out->data[out->length - 1] == '0' || out->length == start + 1))
        buffer_truncate(out, out->length - 1);
}

static void format_name(Buffer *out, Span form, const char *name)
{
    buffer_append(out, name, form.length == 3 ? 3 : strlen(name));
}

static void format_element(Buffer *out, Element element, const Clock *clock, int64_t nanoseconds)
{
    static const char *const halves[] = {"am", "pm", "AM", "PM"};
    switch (element.type) {
    case ELEMENT_LITERAL:
        span_append(out, element.text);
        break;
    case ELEMENT_MONTH_NAME:
        format_name(out, element.text, layout_months[clock->date.month - 1]);
        break;
    case ELEMENT_WEEKDAY_NAME:
        format_name(out, element.text, layout_weekdays[calendar_weekday(clock->day_number)]);
        break;
    case ELEMENT_HALF_OF_DAY:
        buffer_append_text(out, halves[2 * (element.text.data[0] == 'P') + (clock->hour >= 12)]);
        break;
    case ELEMENT_FRACTION:
        format_fraction(out, element.text, nanoseconds);
        break;
    case ELEMENT_ZONE_OFFSET:
        format_offset(out, element.text, clock->zone.offset);
        break;
    case ELEMENT_ZONE_NAME:
        span_append(out, clock->zone.name);
        if (!clock->zone.name.length)
            format_offset(out, span_of("-0700"), clock->zone.offset);
        break;
    default:
        format_number(out, element, clock);
    }
}

void time_format(Buffer *out, Time time, Span layout)
{
    Clock clock = time_clock(time);
    while (layout.length) {
        Element element = layout_element(layout);
        format_element(out, element, &clock, time.nanoseconds);
        layout = span_from(layout, element.text.length);
    }
}
