#include "keelson/cluster/hook_logs.h"

#include "keelson/kube/list.h"

enum {
    LOG_LIMIT = 64 << 10,
    LOG_TAIL = 600,
};

static char *pod_of(const Target *target, const Json *live)
{
    if (object_is(live, "", "Pod"))
        return text_copy(json_text(live, "metadata", "name"));
    AUTO(char) path = kube_path("v1", "pods", json_text(live, "metadata", "namespace"), NULL);
    AUTO(char) selector =
        text_format("batch.kubernetes.io/controller-uid=%s", json_text(live, "metadata", "uid"));
    kube_path_add(&path, "labelSelector", selector);
    AUTO(Json) pods = kube_list_all(target->kube, path, KUBE_METADATA, NULL);
    const Json *newest = NULL;
    JSON_EACH (pod, pods)
        if (strcmp(json_text(pod, "metadata", "creationTimestamp"),
                   json_text(newest, "metadata", "creationTimestamp")) > 0)
            newest = pod;
    return newest ? text_copy(json_text(newest, "metadata", "name")) : NULL;
}

void hook_logs_report(const Target *target, const Json *live)
{
    AUTO(char) pod = pod_of(target, live);
    if (!pod)
        return;
    const Json *spec = object_is(live, "", "Pod") ? json_at(live, "spec")
                                                  : json_at(live, "spec", "template", "spec");
    AUTO(char) object_path = kube_path("v1", "pods", json_text(live, "metadata", "namespace"), pod);
    AUTO(char) path = text_format("%s/log?tailLines=10", object_path);
    kube_path_add(&path, "container", json_text(json_first(json_at(spec, "containers")), "name"));
    SCOPED(Buffer) lines = {0};
    if (!kube_get_text(target->kube, path, &lines, LOG_LIMIT, NULL) || !lines.length)
        return;
    target_event(target, EVENT_WARNING, "HookFailed", "Last lines of pod %s:\n%s", pod,
                 lines.data + (lines.length > LOG_TAIL ? lines.length - LOG_TAIL : 0));
}
