#include "status_summary.h"

#include "keelson/operator/on_call.h"

static char *describe_source(const Json *chart)
{
    const char *url = json_text(chart, "repository", "url");
    const Json *flux = json_at(chart, "sourceRef");
    const char *namespace = json_text(flux, "namespace");
    /* A query may be a login. */
    if (*url)
        return text_format("%.*s", (int)strcspn(url, "?"), url);
    if (flux)
        return text_format("%s %s%s%s", json_text(flux, "kind"), namespace, *namespace ? "/" : "",
                           json_text(flux, "name"));
    return text_format("ConfigMap %s", json_text(chart, "configMap", "name"));
}

void status_set_verdict(Json *summary, bool ready, const char *reason, const char *message)
{
    json_set(summary, "ready", json_boolean(ready));
    json_set_text(summary, "reason", reason);
    json_set_text(summary, "message", message);
}

/* Ready says nothing about a spec that the operator has not looked at. */
static void judge(Json *summary, const Json *resource)
{
    const Json *conditions = json_at(resource, "status", "conditions");
    const Json *ready = json_find(conditions, "type", "Ready");
    const Json *reconciling = json_find(conditions, "type", "Reconciling");
    bool is_current = json_equal(json_at(ready, "observedGeneration"),
                                 json_at(resource, "metadata", "generation"));
    bool is_deleting = json_at(resource, "metadata", "deletionTimestamp") != NULL;
    if (!is_deleting && on_call_suspension(resource))
        status_set_verdict(summary, false, "Suspended", on_call_suspension(resource));
    else if (is_deleting && !is_current)
        status_set_verdict(summary, false, "Deleting", "waiting for the operator to uninstall it");
    else if (!is_current)
        status_set_verdict(summary, false, "Pending",
                           "the operator has not acted on this spec yet");
    else
        status_set_verdict(summary, json_text_is(ready, "True", "status"),
                           json_text(ready, "reason"),
                           json_text(reconciling ? reconciling : ready, "message"));
}

Json *status_summarize(const Json *resource)
{
    static const char *const from_status[] = {"chart",    "revision", "conditions",       "crds",
                                              "retained", "route",    "attemptedVersion", "pending",
                                              "cluster"};
    AUTO(char) source = describe_source(json_at(resource, "spec", "chart"));
    Json *summary = json_build("{'namespace': %s, 'name': %s, 'source': %s}",
                               json_text(resource, "metadata", "namespace"),
                               json_text(resource, "metadata", "name"), source);
    judge(summary, resource);
    const Json *healthy = json_find(json_at(resource, "status", "conditions"), "type", "Healthy");
    if (healthy)
        json_set(summary, "healthy", json_boolean(json_text_is(healthy, "True", "status")));
    for (size_t i = 0; i < LENGTH(from_status); i++)
        json_set(summary, from_status[i], json_copy(json_at(resource, "status", from_status[i])));
    return summary;
}

const char *status_health_trouble(const Json *summary)
{
    const Json *healthy = json_find(json_at(summary, "conditions"), "type", "Healthy");
    return json_text_is(healthy, "False", "status") ? json_text(healthy, "message") : NULL;
}

bool status_is_well(const Json *summary)
{
    return json_is_true(summary, "ready") && !status_health_trouble(summary);
}
