#include "keelson/object/placeholders.h"

#include "keelson/object/field_managers.h"
#include "keelson/object/field_set.h"

static bool is_filled(const Json *live)
{
    return live && json_type(live) != JSON_NULL;
}

static void yield_nulls(Json *body, const Json *live, const Json *theirs);

static void yield_in_list(Json *body, const Json *live, const Json *theirs)
{
    SCOPED(ListKeys) keys = list_keys_read(theirs);
    JSON_EACH (twin, keys.fields ? live : NULL) {
        AUTO(char) name = list_keys_name(&keys, twin);
        JSON_EACH (entry, json_at(theirs, name) ? body : NULL)
            if (list_keys_match(&keys, entry, twin))
                yield_nulls(entry, twin, json_at(theirs, name));
    }
}

/* `theirs` is the same part of all other managers' fields. */
static void yield_nulls(Json *body, const Json *live, const Json *theirs)
{
    if (json_type(body) == JSON_ARRAY) {
        yield_in_list(body, live, theirs);
        return;
    }
    for (Json *member = json_first(body), *next; member; member = next) {
        next = json_next(member);
        const Json *present = json_at(live, json_key(member));
        const Json *part = field_set_member(theirs, json_key(member));
        if (part && json_type(member) == JSON_NULL && is_filled(present))
            json_remove_item(body, member);
        else if (part)
            yield_nulls(member, present, part);
    }
}

/* A value that is the release's own was an earlier revision's, and the chart now means to clear it.
 */
static void yield_keys(Json *data, const Json *live, const Json *ours)
{
    for (Json *key = json_first(data), *next; key; key = next) {
        next = json_next(key);
        bool is_empty = json_type(key) == JSON_STRING && !*json_as_text(key);
        if (is_empty && *json_text(live, json_key(key)) && !field_set_member(ours, json_key(key)))
            json_remove_item(data, key);
    }
}

void placeholders_yield(Json *body, const Json *live)
{
    static const char *const sections[] = {"data", "binaryData"};
    AUTO(Json) ours = json_object();
    AUTO(Json) theirs = json_object();
    JSON_EACH (entry, json_at(live, "metadata", "managedFields"))
        if (!json_text_is(entry, "status", "subresource"))
            field_set_add(field_manager_is_releases(entry) ? ours : theirs,
                          json_at(entry, "fieldsV1"));
    yield_nulls(body, live, theirs);
    if (!object_is(body, "", "Secret") && !object_is(body, "", "ConfigMap"))
        return;
    for (size_t i = 0; i < LENGTH(sections); i++)
        yield_keys(json_at(body, sections[i]), json_at(live, sections[i]),
                   field_set_member(ours, sections[i]));
}
