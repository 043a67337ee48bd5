#include "state/health_watch.h"

#define FIRST_DELAY ((Milliseconds)50)
#define CALM_TIME SECONDS(10)

enum {
    /* An object whose status never rests is read every 3.2 seconds. */
    DOUBLING_LIMIT = 6
};

static void on_change(ObjectChange change, void *argument)
{
    (void)change;
    HealthWatch *watch = argument;
    Milliseconds since = clock_now() - watch->looked;
    if (since > CALM_TIME)
        watch->false_alarms = 0;
    Milliseconds pause = FIRST_DELAY << watch->false_alarms;
    queue_ask_look(watch->job, pause > since ? pause - since : 0);
}

void health_watch_init(HealthWatch *watch, Job *job, SharedWatches *watches)
{
    *watch =
        (HealthWatch){.job = job,
                      .subscription = {.watches = watches, .notify = on_change, .argument = watch},
                      .next_look = NEVER};
}

void health_watch_begin(HealthWatch *watch, int revision)
{
    subscription_clear(&watch->subscription);
    VECTOR_EACH (object, &watch->objects) {
        free(object->path);
        free(object->title);
        free(object->trouble);
    }
    free(watch->objects.items);
    health_watch_init(watch, watch->job, watch->subscription.watches);
    watch->revision = revision;
}

static bool has_changed(const HealthWatch *watch, const WatchedObject *object)
{
    return subscription_change(&watch->subscription, object->path) != CHANGE_NONE;
}

bool health_watch_is_stale(const HealthWatch *watch, const WatchedObject *object)
{
    return !object->is_known || object->trouble || has_changed(watch, object) ||
           !subscription_covers(&watch->subscription, object->path);
}

void health_watch_count_look(HealthWatch *watch, bool found_trouble)
{
    if (found_trouble || clock_now() - watch->looked > CALM_TIME)
        watch->false_alarms = 0;
    else if (watch->false_alarms < DOUBLING_LIMIT)
        watch->false_alarms++;
    watch->looked = clock_now();
}

void health_watch_schedule(HealthWatch *watch)
{
    if (watch->next_look != NEVER)
        queue_ask_look(watch->job, watch->next_look - clock_now());
    VECTOR_EACH (object, &watch->objects)
        if (object->is_known && has_changed(watch, object))
            on_change(CHANGE_STATUS, watch);
}
