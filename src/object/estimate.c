#include "keelson/object/estimate.h"

#include "keelson/object/field_managers.h"
#include "keelson/object/field_set.h"

/* The server leaves out what is empty. */
static bool is_empty(const Json *value)
{
    return !*json_as_text(value) && !json_as_boolean(value) && json_as_number(value) == 0 &&
           !json_first(value);
}

/* True only if applying `wanted` would change nothing; false says that it might. */
static bool is_contained(const Json *wanted, const Json *live)
{
    if (json_type(wanted) == JSON_NULL || (!live && is_empty(wanted)))
        return true;
    if (json_type(wanted) == JSON_OBJECT) {
        JSON_EACH (member, wanted)
            if (!is_contained(member, json_at(live, json_key(member))))
                return false;
        return true;
    }
    if (json_type(wanted) != JSON_ARRAY || json_count(wanted) != json_count(live))
        return json_equal(wanted, live);
    const Json *beside = json_first(live);
    JSON_EACH (item, wanted) {
        if (!is_contained(item, beside))
            return false;
        beside = json_next(beside);
    }
    return true;
}

static void overlay(Json *live, const Json *wanted)
{
    bool is_array = json_type(wanted) == JSON_ARRAY;
    Json *next = json_first(live);
    JSON_EACH (item, wanted) {
        Json *present = is_array ? next : json_at(live, json_key(item));
        next = is_array ? json_next(next) : NULL;
        bool same_shape = json_type(item) == json_type(present) &&
                          (json_type(item) == JSON_OBJECT ||
                           (json_first(item) && json_count(item) == json_count(present)));
        if (is_contained(item, present))
            continue;
        if (same_shape)
            overlay(present, item);
        else if (present)
            json_replace_item(live, present, json_copy(item));
        else
            json_set(live, json_key(item), json_copy(item));
    }
}

Json *estimate_overlay(const Json *body, const Json *live)
{
    AUTO(Json) wanted = json_copy(body);
    json_remove(wanted, "status");
    if (is_contained(wanted, live))
        return NULL;
    Json *result = json_copy(live);
    overlay(result, wanted);
    return result;
}

/* The same part of the release's set of fields, and of all other managers'. */
typedef struct {
    const Json *ours;
    const Json *theirs;
} Owners;

static void drop_unset(Json *result, const Json *wanted, Owners owners);

static void drop_unset_in_list(Json *result, const Json *wanted, Owners owners)
{
    SCOPED(ListKeys) keys = list_keys_read(owners.ours);
    if (!keys.fields || json_count(result) != json_count(wanted))
        return;
    const Json *beside = json_first(wanted);
    JSON_EACH (entry, result) {
        AUTO(char) name = list_keys_name(&keys, entry);
        drop_unset(entry, beside,
                   (Owners){json_at(owners.ours, name), json_at(owners.theirs, name)});
        beside = json_next(beside);
    }
}

static void drop_unset(Json *result, const Json *wanted, Owners owners)
{
    if (json_type(result) == JSON_ARRAY) {
        drop_unset_in_list(result, wanted, owners);
        return;
    }
    for (Json *member = json_first(result), *next; member; member = next) {
        next = json_next(member);
        const char *name = json_key(member);
        Owners part = {field_set_member(owners.ours, name), field_set_member(owners.theirs, name)};
        if (part.ours && !part.theirs && !json_at(wanted, name))
            json_remove_item(result, member);
        else if (part.ours)
            drop_unset(member, json_at(wanted, name), part);
    }
}

/* What an update has written includes the server's defaults, which would come back. */
Json *estimate_apply(const Json *body, const Json *live)
{
    AUTO(Json) ours = json_object();
    AUTO(Json) theirs = json_object();
    JSON_EACH (entry, json_at(live, "metadata", "managedFields")) {
        bool is_ours =
            field_manager_is_releases(entry) && json_text_is(entry, "Apply", "operation");
        field_set_add(is_ours ? ours : theirs, json_at(entry, "fieldsV1"));
    }
    AUTO(Json) result = estimate_overlay(body, live);
    if (!result)
        result = json_copy(live);
    drop_unset(result, body, (Owners){ours, theirs});
    return json_equal(result, live) ? NULL : TAKE(result);
}

static bool lacks_empty_value(const Json *wanted, const Json *live)
{
    if (!live)
        return json_type(wanted) != JSON_NULL;
    bool is_array = json_type(wanted) == JSON_ARRAY;
    const Json *beside = json_first(live);
    JSON_EACH (item, wanted) {
        if (lacks_empty_value(item, is_array ? beside : json_at(live, json_key(item))))
            return true;
        beside = json_next(beside);
    }
    return false;
}

static bool has_other_writer(const Json *live)
{
    JSON_EACH (manager, json_at(live, "metadata", "managedFields"))
        if (!json_text_is(manager, "helm", "manager") &&
            !json_text_is(manager, "status", "subresource"))
            return true;
    return false;
}

bool estimate_may_miss_drift(const Json *body, const Json *live)
{
    JSON_EACH (member, body)
        if (!text_equal(json_key(member), "status") &&
            lacks_empty_value(member, json_at(live, json_key(member))))
            return true;
    return has_other_writer(live);
}

static void append_token(Buffer *pointer, const char *key)
{
    buffer_append_byte(pointer, '/');
    for (; *key; key++) {
        if (*key == '~' || *key == '/')
            buffer_append_text(pointer, *key == '~' ? "~0" : "~1");
        else
            buffer_append_byte(pointer, *key);
    }
}

static void list_differences(const Json *body, const Json *live, const Json *result,
                             Buffer *pointer, TextList *pointers)
{
    bool is_list = json_type(body) == JSON_ARRAY;
    if (json_equal(live, result))
        return;
    if (!json_first(body) || json_type(body) != json_type(live) ||
        (is_list && json_count(live) != json_count(result))) {
        text_list_add(pointers, buffer_text(pointer));
        return;
    }
    size_t length = pointer->length;
    size_t index = 0;
    const Json *before = json_first(live);
    const Json *after = json_first(result);
    JSON_EACH (item, body) {
        if (is_list)
            buffer_printf(pointer, "/%zu", index++);
        else
            append_token(pointer, json_key(item));
        list_differences(item, is_list ? before : json_at(live, json_key(item)),
                         is_list ? after : json_at(result, json_key(item)), pointer, pointers);
        buffer_truncate(pointer, length);
        before = json_next(before);
        after = json_next(after);
    }
}

void estimate_list_differences(const Json *body, const Json *live, const Json *result,
                               TextList *pointers)
{
    SCOPED(Buffer) pointer = {0};
    list_differences(body, live, result, &pointer, pointers);
}
