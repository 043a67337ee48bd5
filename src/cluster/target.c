#include "keelson/cluster/target.h"

#include <stdarg.h>

#include "keelson/crd/definition.h"

#define FIRST_DELAY ((Milliseconds)50)
#define LONGEST_DELAY SECONDS(2)

enum {
    /* Each object in hand is held several times over, which a large release cannot afford for all.
     */
    LARGE_WIDTH = 16
};

size_t target_width(const Target *target)
{
    size_t width = kube_width(target->kube);
    bool is_large = target->budget && target->budget->is_large;
    return is_large && width > LARGE_WIDTH ? LARGE_WIDTH : width;
}

size_t target_list_width(const Target *target)
{
    size_t width = kube_width(target->kube);
    return width > LARGE_WIDTH ? LARGE_WIDTH : width;
}

PollTimer target_begin_wait(const Target *target)
{
    return (PollTimer){.deadline = clock_now() + target->timeout, .delay = FIRST_DELAY};
}

bool target_time_out(const Target *target, const char *awaited, Error *err)
{
    return error_set(err, "timed out after %gs waiting for %s", (double)target->timeout / 1000,
                     awaited);
}

bool target_pause(const Target *target, PollTimer *timer, const char *awaited, Milliseconds until,
                  Error *err)
{
    Milliseconds now = clock_now();
    if (!until) {
        until = now + timer->delay;
        timer->delay = timer->delay * 3 / 2 < LONGEST_DELAY ? timer->delay * 3 / 2 : LONGEST_DELAY;
    }
    Milliseconds end = until < timer->deadline ? until : timer->deadline;
    return target->host->pause(target->argument, awaited, end - now, err);
}

bool target_wait(const Target *target, PollTimer *timer, const char *awaited, Error *err)
{
    if (!timer->delay)
        *timer = target_begin_wait(target);
    if (clock_now() >= timer->deadline)
        return target_time_out(target, awaited, err);
    return target_pause(target, timer, awaited, 0, err);
}

void target_event(const Target *target, EventType type, const char *reason, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    target->host->notify(target->argument, type, reason, buffer_text(&message));
}

/* It tells no more than the OpenAPI document, which any user may read, but which lags. */
bool target_read_schema(const Target *target, const Object *object, Json **schema, Error *err)
{
    AUTO(char) path = crd_path(object->resource);
    AUTO(Json) crd = NULL;
    if (!kube_find(target->cluster->kube, path, 0, &crd, err))
        return false;
    *schema = json_copy(crd_schema(crd, crd_version_name_of(object->body)));
    return true;
}
