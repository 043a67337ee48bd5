#include "keelson/kube/event.h"

#include "keelson/base/log.h"
#include "keelson/kube/write.h"

enum {
    MESSAGE_LIMIT = 1000
};

void event_record(Kube *kube, const Json *subject, EventType type, const char *reason,
                  const char *message)
{
    const Json *metadata = json_at(subject, "metadata");
    const char *namespace = json_text(metadata, "namespace");
    AUTO(char) prefix = text_format("%s.", json_text(metadata, "name"));
    AUTO(char) text = text_printable(message, MESSAGE_LIMIT);
    Timestamp now = clock_timestamp();
    AUTO(Json) event = json_build(
        "{'metadata': {'generateName': %s},"
        " 'involvedObject': {'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s, 'uid': %s},"
        " 'type': %s, 'reason': %s, 'message': %s, 'count': 1, 'firstTimestamp': %s,"
        " 'lastTimestamp': %s, 'source': {'component': 'keelson'}, 'reportingComponent': "
        "'keelson'}",
        prefix, json_text(subject, "apiVersion"), json_text(subject, "kind"), namespace,
        json_text(metadata, "name"), json_text(metadata, "uid"),
        type == EVENT_WARNING ? "Warning" : "Normal", reason, text, now.text, now.text);

    AUTO(char) path = kube_path("v1", "events", namespace, NULL);
    SCOPED(Error) err = {0};
    if (!kube_succeeded(kube_create(kube, path, event, KUBE_METADATA, &err)))
        log_debug("event not recorded", "reason", reason, "error", err.message);
}
