#include "notifier.h"

#include <uthash.h>

#include "api/spec.h"

enum {
    ALERTS_AT_ONCE = 100
};

typedef struct ToldRelease {
    char *key;
    Digest states[CONCERN_COUNT];
    Notice *troubles[CONCERN_COUNT]; /* those that go on, or NULL */
    UT_hash_handle hh;
} ToldRelease;

bool notifier_load(Notifier *notifier, const char *path, Metrics *metrics, Error *err)
{
    if (!receivers_load(&notifier->receivers, path, err))
        return false;
    VECTOR_EACH (receiver, &notifier->receivers)
        receiver->metrics = metrics;
    return true;
}

static void post_alerts(Receiver *receiver, const Notice *ended, const Notice *next)
{
    AUTO(Json) alerts = json_array();
    bool begins = next && next->is_trouble && receiver_wants(receiver, next, next->severity);
    bool goes_on = begins && ended && text_equal(ended->reason, next->reason) &&
                   ended->severity == next->severity;
    if (ended && !goes_on && receiver_wants(receiver, ended, ended->severity)) {
        json_append(alerts, receiver->format->write(ended));
        format_end_alert(json_first(alerts));
    }
    if (begins)
        json_append(alerts, receiver->format->write(next));
    if (json_first(alerts))
        receiver_post(receiver, alerts);
}

/* Whoever was told of a trouble hears what has come after it. Either notice may be NULL. */
static void tell(Notifier *notifier, const Notice *ended, const Notice *next)
{
    if (!notifier->is_leading)
        return;
    VECTOR_EACH (receiver, &notifier->receivers) {
        if (receiver->format->takes_alerts) {
            post_alerts(receiver, ended, next);
        } else if (next && (receiver_wants(receiver, next, next->severity) ||
                            (ended && receiver_wants(receiver, next, ended->severity)))) {
            AUTO(Json) body = receiver->format->write(next);
            receiver_post(receiver, body);
        }
    }
}

static void end_trouble(ToldRelease *release, Concern concern)
{
    if (release->troubles[concern])
        notice_clear(release->troubles[concern]);
    free(TAKE(release->troubles[concern]));
}

static void see_concern(Notifier *notifier, ToldRelease *release, Notice *notice, bool is_first)
{
    Concern concern = notice->concern;
    const Notice *trouble = release->troubles[concern];
    bool is_news = !text_equal(release->states[concern].text, notice->state.text);
    bool is_told = notice->is_trouble || trouble || concern == CONCERN_READY;
    if (!is_first && is_news && is_told)
        tell(notifier, trouble, notice);
    if (trouble && !is_news)
        notice->time = trouble->time;
    release->states[concern] = notice->state;
    end_trouble(release, concern);
    if (notice->is_trouble) {
        release->troubles[concern] = NEW(Notice);
        *release->troubles[concern] = TAKE(*notice);
    }
}

static ToldRelease *find(const Notifier *notifier, const char *key)
{
    ToldRelease *release = NULL;
    HASH_FIND_STR(notifier->releases, key, release);
    return release;
}

void notifier_see(Notifier *notifier, const Json *resource)
{
    if (!notifier->receivers.count)
        return;
    AUTO(char) key = release_key_of(resource);
    ToldRelease *release = find(notifier, key);
    bool is_first = !release;
    if (is_first) {
        release = NEW(ToldRelease);
        release->key = TAKE(key);
        HASH_ADD_KEYPTR(hh, notifier->releases, release->key, strlen(release->key), release);
    }
    SCOPED(Status) status = status_read(json_at(resource, "status"));
    for (Concern concern = 0; concern < CONCERN_COUNT; concern++) {
        SCOPED(Notice) notice = {0};
        if (notice_read(&notice, concern, resource, &status))
            see_concern(notifier, release, &notice, is_first);
    }
    /* A release that no longer waits has no health to recover. */
    if (!status_condition(&status, CONDITION_HEALTHY) && json_at(resource, "spec", "wait") &&
        !json_is_true(resource, "spec", "wait")) {
        tell(notifier, release->troubles[CONCERN_HEALTH], NULL);
        end_trouble(release, CONCERN_HEALTH);
        release->states[CONCERN_HEALTH] = (Digest){0};
    }
}

static void release_free(ToldRelease *release)
{
    for (Concern concern = 0; concern < CONCERN_COUNT; concern++)
        end_trouble(release, concern);
    free(release->key);
    free(release);
}

void notifier_forget(Notifier *notifier, const char *key)
{
    ToldRelease *release = find(notifier, key);
    if (!release)
        return;
    for (Concern concern = 0; concern < CONCERN_COUNT; concern++)
        tell(notifier, release->troubles[concern], NULL);
    HASH_DEL(notifier->releases, release);
    release_free(release);
}

static void repeat_alerts(const Notifier *notifier, Receiver *receiver)
{
    AUTO(Json) alerts = json_array();
    for (const ToldRelease *release = notifier->releases; release; release = release->hh.next) {
        for (Concern concern = 0; concern < CONCERN_COUNT; concern++) {
            const Notice *trouble = release->troubles[concern];
            if (trouble && receiver_wants(receiver, trouble, trouble->severity))
                json_append(alerts, receiver->format->write(trouble));
        }
        if (json_count(alerts) >= ALERTS_AT_ONCE || (!release->hh.next && json_first(alerts))) {
            receiver_post(receiver, alerts);
            json_free(alerts);
            alerts = json_array();
        }
    }
}

void notifier_lead(Notifier *notifier)
{
    notifier->is_leading = true;
    do {
        VECTOR_EACH (receiver, &notifier->receivers)
            if (receiver->format->takes_alerts)
                repeat_alerts(notifier, receiver);
    } while (notifier->receivers.count && task_sleep(ALERT_PERIOD, NULL));
    notifier->is_leading = false;
}

void notifier_clear(Notifier *notifier)
{
    ToldRelease *release = notifier->releases;
    HASH_CLEAR(hh, notifier->releases);
    while (release) {
        ToldRelease *next = release->hh.next;
        release_free(release);
        release = next;
    }
    receivers_clear(&notifier->receivers);
}
