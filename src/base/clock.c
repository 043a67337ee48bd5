#include "keelson/base/clock.h"

#include <string.h>

#include "keelson/base/text.h"

static const struct {
    const char *name;
    Milliseconds length;
} units[] = {{"ms", 1}, {"s", SECONDS(1)}, {"m", MINUTES(1)}, {"h", MINUTES(60)}};

Milliseconds clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return SECONDS(now.tv_sec) + now.tv_nsec / 1000000;
}

Timestamp clock_timestamp(void)
{
    return clock_timestamp_of(time(NULL));
}

Timestamp clock_timestamp_of(time_t seconds)
{
    Timestamp stamp;
    struct tm parts;
    strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));
    return stamp;
}

time_t clock_parse_timestamp(const char *text)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (!rest || !strptime(rest + strspn(rest, ".0123456789"), "%z", &parts))
        return 0;
    long offset = parts.tm_gmtoff;
    return timegm(&parts) - offset;
}

/* Reads one number and its unit, and returns what follows, or NULL. */
static const char *add_term(const char *text, double *total)
{
    const char *unit = text + strspn(text, ".0123456789");
    for (size_t i = 0; unit > text && i < LENGTH(units); i++) {
        if (text_starts_with(unit, units[i].name)) {
            *total += strtod(text, NULL) * (double)units[i].length;
            return unit + strlen(units[i].name);
        }
    }
    return NULL;
}

bool clock_parse_duration(const char *text, Milliseconds *duration, Error *err)
{
    double total = 0;
    const char *rest = add_term(text, &total);
    while (rest && *rest)
        rest = add_term(rest, &total);
    if (!rest || total > 0x1p50)
        return error_set_kind(err, ERROR_INVALID, "\"%s\" is not a duration such as 90s or 1h30m",
                              text);
    *duration = (Milliseconds)total;
    return true;
}
