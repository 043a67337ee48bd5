#include "keelson/kube/change.h"

static const Json *managers_of(const Json *object)
{
    return json_at(object, "metadata", "managedFields");
}

static bool owns_only_status(const Json *manager)
{
    const Json *fields = json_at(manager, "fieldsV1");
    return json_count(fields) == 1 && json_at(fields, "f:status");
}

static bool writes_status(const Json *manager)
{
    return json_text_is(manager, "status", "subresource") || owns_only_status(manager);
}

/* Where the status is no subresource, a write to it raises the generation too. */
static bool generation_counts_status(const Json *object)
{
    JSON_EACH (manager, managers_of(object))
        if (owns_only_status(manager) && !*json_text(manager, "subresource"))
            return true;
    return false;
}

static uint64_t condense(const Buffer *text)
{
    Digest digest = digest_of(buffer_text(text), text->length);
    return strtoull(digest.text + strlen(digest.text) - 16, NULL, 16);
}

Fingerprint fingerprint_of(const Json *object)
{
    const Json *metadata = json_at(object, "metadata");
    if (!metadata)
        return (Fingerprint){0};
    SCOPED(Buffer) applied = {0};
    SCOPED(Buffer) rest = {0};
    buffer_append_text(&applied, json_text(metadata, "uid"));
    if (!generation_counts_status(object))
        buffer_printf(&rest, "%lld", (long long)json_integer(metadata, "generation"));
    buffer_append_text(&rest, json_text(metadata, "deletionTimestamp"));
    JSON_EACH (manager, managers_of(object))
        if (!writes_status(manager))
            json_write(json_text_is(manager, "helm", "manager") ? &applied : &rest, manager);
    return (Fingerprint){.applied = condense(&applied), .rest = condense(&rest)};
}

/* A manager's entry has the time only to the second, so by itself it can hide a second write. */
bool fingerprint_shows_all_but_status(const Json *object)
{
    JSON_EACH (manager, managers_of(object))
        if (writes_status(manager) || json_at(object, "metadata", "generation"))
            return true;
    return false;
}

bool metadata_shows_completion(const Json *object)
{
    JSON_EACH (manager, managers_of(object))
        if (json_at(manager, "fieldsV1", "f:status", "f:completionTime"))
            return true;
    return false;
}

ObjectChange fingerprint_compare(Fingerprint before, Fingerprint after)
{
    if (before.applied != after.applied)
        return CHANGE_APPLIED;
    return before.rest != after.rest ? CHANGE_OTHER : CHANGE_NONE;
}
