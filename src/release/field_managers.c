#include "keelson/release/field_managers.h"

#include "body.h"
#include "field_set.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/write.h"
#include "keelson/release/ownership.h"

enum {
    ATTEMPTS = 5
};

static bool holds_annotations(const Json *entry)
{
    return json_at(entry, "fieldsV1", "f:metadata", "f:annotations", ("f:" HELM_RELEASE_NAME));
}

bool field_manager_is_users_tool(const char *manager)
{
    return text_starts_with(manager, "kubectl") || text_equal(manager, "keelson");
}

bool field_manager_is_releases(const Json *entry)
{
    return !json_at(entry, "subresource") && (json_text_is(entry, "helm", "manager") ||
                                              json_text_is(entry, "helm-controller", "manager"));
}

bool field_manager_is_helm_client(const Json *entry)
{
    return field_manager_is_releases(entry) ||
           (!json_at(entry, "subresource") && holds_annotations(entry) &&
            !field_manager_is_users_tool(json_text(entry, "manager")));
}

bool field_managers_are_one_program(const char *a, const char *b)
{
    size_t length = strcspn(a, "0123456789");
    return text_equal(a, b) ||
           (length && length == strcspn(b, "0123456789") && !strncmp(a, b, length));
}

static bool is_clients(const Json *entry, const Json *entries)
{
    JSON_EACH (holder, entries)
        if (holds_annotations(holder) && !json_at(entry, "subresource") &&
            field_managers_are_one_program(json_text(holder, "manager"),
                                           json_text(entry, "manager")))
            return true;
    return false;
}

/* Leaves the entry the rest, and returns the part that the legacy accounts for; or NULL. */
static Json *split_off(Json *entry, const Json *live, const Legacy *legacy)
{
    AUTO(Json) rest = json_object();
    field_set_add(rest, json_at(entry, "fieldsV1"));
    FieldSource source = {
        .manifest = legacy->manifest,
        .live = live,
        .schema = legacy->schema,
        .same_value = legacy->is_custom || field_manager_is_users_tool(json_text(entry, "manager")),
    };
    Json *taken = field_set_extract(rest, source);
    if (!taken)
        return NULL;
    Json *part = json_copy(entry);
    json_set(part, "fieldsV1", taken);
    json_set(entry, "fieldsV1", TAKE(rest));
    return part;
}

/* The fields go by one API version: that of the latest write. */
static void fold(Json *helms, const Json *entry)
{
    if (strcmp(json_text(entry, "time"), json_text(helms, "time")) >= 0) {
        json_set(helms, "apiVersion", json_copy(json_at(entry, "apiVersion")));
        json_set(helms, "time", json_copy(json_at(entry, "time")));
    }
    field_set_add(json_at(helms, "fieldsV1"), json_at(entry, "fieldsV1"));
}

/* An apply of stringData leaves the keys that it puts in data without an owner. */
static bool is_unsettled(const Json *live)
{
    JSON_EACH (entry, json_at(live, "metadata", "managedFields")) {
        bool is_apply =
            json_text_is(entry, "helm", "manager") && json_text_is(entry, "Apply", "operation");
        bool has_strings =
            object_is(live, "", "Secret") && json_at(entry, "fieldsV1", "f:stringData");
        if (field_manager_is_releases(entry) && (!is_apply || has_strings))
            return true;
    }
    return false;
}

Json *field_managers_settle(const Json *live, const Legacy *legacy)
{
    const Json *present = json_at(live, "metadata", "managedFields");
    bool changed = is_unsettled(live);
    if (!changed && !legacy->manifest)
        return NULL;
    AUTO(Json) entries = json_array();
    AUTO(Json) helms = json_build(
        "{'manager': 'helm', 'operation': 'Apply', 'fieldsType': 'FieldsV1', 'fieldsV1': {}}");
    JSON_EACH (entry, present) {
        if (field_manager_is_releases(entry)) {
            fold(helms, entry);
            continue;
        }
        AUTO(Json) rest = json_copy(entry);
        AUTO(Json) part =
            legacy->manifest && is_clients(entry, present) ? split_off(rest, live, legacy) : NULL;
        if (part)
            fold(helms, part);
        changed |= part != NULL;
        if (!part || json_first(json_at(rest, "fieldsV1")))
            json_append(entries, TAKE(rest));
    }
    Json *fields = json_at(helms, "fieldsV1");
    AUTO(Json) strings = object_is(live, "", "Secret") ? json_detach(fields, "f:stringData") : NULL;
    if (json_first(strings))
        field_set_add(json_ensure(fields, "f:data"), strings);
    if (!changed)
        return NULL;
    json_append(entries, TAKE(helms));
    return TAKE(entries);
}

static bool has_client(const Object *object, const Json *live)
{
    JSON_EACH (entry, object->legacy ? json_at(live, "metadata", "managedFields") : NULL)
        if (holds_annotations(entry) && !field_manager_is_releases(entry))
            return true;
    return false;
}

bool field_managers_need_take_over(const Object *object, const Json *live)
{
    return is_unsettled(live) || has_client(object, live);
}

bool field_managers_plan(const Release *release, const Object *object, const Json *live,
                         Json **entries, Error *err)
{
    AUTO(Json) manifest = has_client(object, live) ? json_copy(object->legacy) : NULL;
    AUTO(Json) schema = NULL;
    Legacy legacy = {.manifest = manifest,
                     .is_custom = manifest && object_is_custom(object, release)};
    if (legacy.is_custom && !release->host->read_schema(release->argument, object->resource,
                                                        object->body, &schema, err))
        return false;
    if (manifest) {
        release_mark(release, manifest);
        body_normalise(manifest);
    }
    legacy.schema = schema;
    *entries = field_managers_settle(live, &legacy);
    return true;
}

static Json *patch_entries(const Release *release, const Object *object, const Json *live,
                           const Json *entries, KubeFlags flags, Error *err)
{
    AUTO(Json) patch = json_build("{'metadata': {'resourceVersion': %s, 'managedFields': %j}}",
                                  json_text(live, "metadata", "resourceVersion"), entries);
    return kube_merge_patch(release->kube, object->path, patch, flags, err);
}

/* The server forgets all owners if the object does not fit an API version that one of them names.
 */
static Json *write_entries(const Release *release, const Object *object, const Json *live,
                           Json *entries, Error *err)
{
    const char *api_version = json_text(live, "apiVersion");
    bool has_other_version = false;
    JSON_EACH (entry, entries)
        has_other_version |= !json_text_is(entry, api_version, "apiVersion");
    AUTO(Json) tried = has_other_version
                           ? patch_entries(release, object, live, entries, KUBE_DRY_RUN, NULL)
                           : NULL;
    if (tried && (!json_at(tried, "metadata", "managedFields") || is_unsettled(tried)))
        field_managers_rename_versions(entries, api_version);
    return patch_entries(release, object, live, entries, 0, err);
}

bool field_managers_take_over(const Release *release, const Object *object, Json **live, Error *err)
{
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
        AUTO(Json) entries = NULL;
        SCOPED(Error) failure = {0};
        if (!field_managers_plan(release, object, *live, &entries, err))
            return false;
        if (!entries)
            return true;
        Json *next = write_entries(release, object, *live, entries, &failure);
        bool is_written = next != NULL;
        if (!is_written && failure.kind != ERROR_CONFLICT)
            return error_move(err, &failure);
        if (!is_written && !(next = kube_get(release->kube, object->path, 0, err)))
            return false;
        json_free(*live);
        *live = next;
        if (is_written)
            return true;
    }
    return kube_fail(err, (KubeFailure){ERROR_UNAVAILABLE, CAUSE_INTERNAL}, "it keeps changing");
}

bool field_managers_own_spec(const Json *live, const char *name)
{
    JSON_EACH (entry, json_at(live, "metadata", "managedFields"))
        if (field_manager_is_releases(entry) &&
            field_set_member(json_at(entry, "fieldsV1", "f:spec"), name))
            return true;
    return false;
}

void field_managers_rename_versions(Json *entries, const char *api_version)
{
    /* Two updates of one manager are told apart only by their versions. */
    for (Json *entry = json_first(entries), *next; entry; entry = next) {
        next = json_next(entry);
        json_set_text(entry, "apiVersion", api_version);
        Json *twin = json_first(entries);
        while (!json_text_is(twin, json_text(entry, "manager"), "manager") ||
               !json_text_is(twin, json_text(entry, "operation"), "operation") ||
               !json_text_is(twin, json_text(entry, "subresource"), "subresource"))
            twin = json_next(twin);
        if (twin == entry)
            continue;
        json_merge(json_at(twin, "fieldsV1"), json_at(entry, "fieldsV1"));
        json_remove_item(entries, entry);
    }
}
