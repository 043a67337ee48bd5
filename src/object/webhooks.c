#include "keelson/object/webhooks.h"

#include "keelson/object/estimate.h"

bool object_configures_webhooks(const ObjectRef *ref)
{
    return text_equal(ref->group, "admissionregistration.k8s.io") &&
           text_ends_with(ref->kind, "WebhookConfiguration");
}

/* A new authority would only cut off a server that still has its old certificate. */
static bool changes(const Json *webhook, const Json *wanted)
{
    AUTO(Json) settings = json_copy(wanted);
    json_remove(json_at(settings, "clientConfig"), "caBundle");
    AUTO(Json) changed = estimate_overlay(settings, webhook);
    return changed != NULL;
}

bool webhooks_lift(const Json *live, const Json *wanted, const char *name)
{
    JSON_EACH (webhook, json_at(live, "webhooks")) {
        const char *its_name = json_text(webhook, "name");
        if ((name && !text_equal(name, its_name)) ||
            json_text_is(webhook, "Ignore", "failurePolicy"))
            continue;
        const Json *twin = json_find(json_at(wanted, "webhooks"), "name", its_name);
        if (!twin || changes(webhook, twin))
            return true;
    }
    return false;
}
