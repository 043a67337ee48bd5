#include "keelson/object/readiness_rules.h"

enum {
    WORDS_LIMIT = 400
};

static void add_words(Buffer *cause, const char *words)
{
    AUTO(char) printable = text_printable(words, WORDS_LIMIT);
    if (*words)
        buffer_printf(cause, ": %s", printable);
}

/* The message of a container that has run is its own output, which may hold anything. */
static void describe_exit(Buffer *cause, const Json *terminated)
{
    const char *reason = json_text(terminated, "reason");
    buffer_printf(cause, "ended with exit code %lld",
                  (long long)json_integer(terminated, "exitCode"));
    if (*reason)
        buffer_printf(cause, " (%s)", reason);
    if (text_equal(reason, "StartError") || text_equal(reason, "ContainerCannotRun"))
        add_words(cause, json_text(terminated, "message"));
}

static bool describe_container(Buffer *cause, const Json *container)
{
    const Json *waiting = json_at(container, "state", "waiting");
    const Json *ended = json_at(container, "state", "terminated");
    const Json *ended_before = json_at(container, "lastState", "terminated");
    const char *reason = json_text(waiting, "reason");
    bool is_starting = !*reason || text_equal(reason, "ContainerCreating") ||
                       text_equal(reason, "PodInitializing");
    if (json_is_true(container, "ready") || (is_starting && !ended && !ended_before))
        return false;
    /* One that ends well and is started again is in a crash loop too, so that is told below. */
    if (ended && !json_integer(ended, "exitCode"))
        return false;

    buffer_printf(cause, "container %s ", json_text(container, "name"));
    if (is_starting) {
        describe_exit(cause, ended ? ended : ended_before);
    } else if (text_equal(reason, "CrashLoopBackOff") && ended_before) {
        describe_exit(cause, ended_before);
        buffer_append_text(cause, ", and is in CrashLoopBackOff");
    } else {
        if (strstr(reason, "Image"))
            buffer_printf(cause, "cannot get the image %s", json_text(container, "image"));
        else
            buffer_append_text(cause, "cannot start");
        add_words(cause, reason);
        add_words(cause, json_text(waiting, "message"));
    }
    return true;
}

char *pod_cause(const Json *pod)
{
    static const char *const lists[] = {"initContainerStatuses", "containerStatuses"};
    const Json *status = json_at(pod, "status");
    const Json *scheduled = json_find(json_at(status, "conditions"), "type", "PodScheduled");
    SCOPED(Buffer) cause = {0};
    if (*json_text(status, "reason") || json_text_is(scheduled, "False", "status")) {
        const Json *teller = *json_text(status, "reason") ? status : scheduled;
        buffer_append_text(&cause, json_text(teller, "reason"));
        add_words(&cause, json_text(teller, "message"));
        return buffer_take(&cause);
    }
    for (size_t i = 0; i < LENGTH(lists); i++)
        JSON_EACH (container, json_at(status, lists[i]))
            if (describe_container(&cause, container))
                return buffer_take(&cause);
    return NULL;
}
