#include "keelson/object/field_managers.h"

#include "keelson/base/labels.h"
#include "keelson/object/field_set.h"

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
bool field_managers_are_unsettled(const Json *live)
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
    bool changed = field_managers_are_unsettled(live);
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

bool field_managers_have_client(const Object *object, const Json *live)
{
    JSON_EACH (entry, object->legacy ? json_at(live, "metadata", "managedFields") : NULL)
        if (holds_annotations(entry) && !field_manager_is_releases(entry))
            return true;
    return false;
}

bool field_managers_need_take_over(const Object *object, const Json *live)
{
    return field_managers_are_unsettled(live) || field_managers_have_client(object, live);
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
