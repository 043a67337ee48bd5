#include "windows.h"

#include "frames.h"
#include "keelson/base/clock.h"
#include "keelson/json/json.h"
#include "keelson/value/map.h"
#include "keelson/value/zone.h"

enum {
    MINUTES_A_DAY = 24 * 60,
    /* A change of the clocks may skip a weekly window once. */
    MINUTES_AHEAD = 15 * MINUTES_A_DAY,
};

/* From the first day of 1970 on. */
static const char *const days[] = {"Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"};

static int64_t minute_of_day(const char *text)
{
    char *end = NULL;
    long hours = strtol(text, &end, 10);
    return hours * 60 + strtol(end + (*end == ':'), NULL, 10);
}

/* `minute` counts from 1970, by the zone's clocks. */
static bool is_open(const Json *window, int64_t minute)
{
    int64_t from = minute_of_day(json_text(window, "from"));
    int64_t length = minute_of_day(json_text(window, "to")) - from;
    int64_t day = (minute - from) / MINUTES_A_DAY;
    const Json *listed = json_at(window, "days");
    return (minute - from) % MINUTES_A_DAY < (length > 0 ? length : length + MINUTES_A_DAY) &&
           (!json_first(listed) || json_has_text(listed, days[(size_t)day % LENGTH(days)]));
}

bool windows_find_opening(Arena *arena, Span request, Error *err)
{
    AUTO(Json) asked = json_parse(request.data, request.length, err);
    int64_t now = clock_parse_timestamp(json_text(asked, "now")) / 60;
    int64_t opens = now + MINUTES_AHEAD;
    JSON_EACH (window, json_at(asked, "windows")) {
        const char *name = json_text(window, "timeZone");
        Zone zone = {.name = name, .rules = zone_rules(span_of(name))};
        if (*name && !zone.rules.length && !text_equal(name, "UTC"))
            return error_set(
                err, "the time zone \"%s\" is not known; write one such as Europe/Paris", name);
        for (int64_t minute = now; minute < opens; minute++)
            if (is_open(window, minute + zone_offset_at(&zone, minute * 60).offset / 60))
                opens = minute;
    }
    Map *done = map_new(arena);
    if (opens > now)
        map_put(done, "opens", value_text(arena, clock_timestamp_of(opens * 60).text));
    return asked && frame_send_json(FRAME_DONE, done, err);
}
