#include "keelson/object/placeholders.h"

#include "keelson/object/field_managers.h"
#include "keelson/object/field_set.h"
#include "keelson/object/immutable.h"

static bool is_filled(const Json *live)
{
    return live && json_type(live) != JSON_NULL;
}

/* One place in an object. */
typedef struct {
    const Json *live;
    const Json *ours; /* these two are the same part of the managers' fields */
    const Json *theirs;
    const char *path; /* as in placeholders_list_cleared() */
    const TextList *cleared;
    bool has_switched; /* a `type` above it changes, and may rule out what is filled in here */
} Place;

static char *path_to(const char *path, const Json *item)
{
    return text_format("%s/%s", path, json_key(item));
}

static void yield_nulls(Json *body, Place above);

static void yield_in_list(Json *body, Place list)
{
    SCOPED(ListKeys) keys = list_keys_read(json_first(list.ours) ? list.ours : list.theirs);
    AUTO(char) path = path_to(list.path, NULL);
    JSON_EACH (twin, keys.fields ? list.live : NULL) {
        AUTO(char) name = list_keys_name(&keys, twin);
        Place place = list;
        place.live = twin;
        place.ours = json_at(list.ours, name);
        place.theirs = json_at(list.theirs, name);
        place.path = path;
        JSON_EACH (entry, body)
            if (list_keys_match(&keys, entry, twin))
                yield_nulls(entry, place);
    }
}

/* What admission has filled in has no owner, or has the owner of the null. To leave out a field of
 * the release's own would remove it. */
static void yield_null(Json *body, Json *member, Place place)
{
    bool is_meant = place.has_switched || text_list_has(place.cleared, place.path);
    if (place.theirs || (!is_meant && !place.ours))
        json_remove_item(body, member);
    else if (!is_meant)
        json_replace_item(body, member, json_copy(place.live));
}

static void yield_nulls(Json *body, Place above)
{
    if (json_type(body) == JSON_ARRAY) {
        yield_in_list(body, above);
        return;
    }
    above.has_switched |=
        *json_text(body, "type") && !json_equal(json_at(body, "type"), json_at(above.live, "type"));
    for (Json *member = json_first(body), *next; member; member = next) {
        next = json_next(member);
        Place place = above;
        place.live = json_at(above.live, json_key(member));
        if (!is_filled(place.live) || (is_filled(member) && !json_first(member)))
            continue;
        AUTO(char) path = path_to(above.path, member);
        place.ours = field_set_member(above.ours, json_key(member));
        place.theirs = field_set_member(above.theirs, json_key(member));
        place.path = path;
        if (is_filled(member))
            yield_nulls(member, place);
        else
            yield_null(body, member, place);
    }
}

static void list_cleared(const Json *body, const Json *earlier, const char *above, TextList *paths)
{
    bool is_list = json_type(body) == JSON_ARRAY;
    JSON_EACH (item, body) {
        if (is_filled(item) && !json_first(item))
            continue;
        AUTO(char) path = path_to(above, item);
        const Json *before = is_list ? json_first(earlier) : json_at(earlier, json_key(item));
        for (; before; before = is_list ? json_next(before) : NULL) {
            if (!is_filled(item) && is_filled(before))
                text_list_add_once(paths, path);
            list_cleared(item, before, path, paths);
        }
    }
}

static bool has_null(const Json *json)
{
    JSON_EACH (item, json)
        if (has_null(item))
            return true;
    return !is_filled(json);
}

void placeholders_list_cleared(const Json *body, const Json *earlier, TextList *paths)
{
    if (has_null(body))
        list_cleared(body, earlier, "", paths);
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

/* An earlier null has made the field the release's own, so to leave it out would remove it. */
static void keep_filled_in(Json *body, const Json *live, const Json *ours)
{
    JSON_EACH (member, json_at(body, "spec") ? json_at(live, "spec") : NULL) {
        const char *key = json_key(member);
        if (json_at(body, "spec", key) || !field_set_member(field_set_member(ours, "spec"), key))
            continue;
        AUTO(char) path = text_format("spec.%s", key);
        if (immutable_is_filled_in(body, path))
            json_set(json_at(body, "spec"), key, json_copy(member));
    }
}

void placeholders_yield(Json *body, const Json *live, const TextList *cleared)
{
    static const char *const sections[] = {"data", "binaryData"};
    AUTO(Json) ours = json_object();
    AUTO(Json) theirs = json_object();
    JSON_EACH (entry, json_at(live, "metadata", "managedFields"))
        if (!json_text_is(entry, "status", "subresource"))
            field_set_add(field_manager_is_releases(entry) ? ours : theirs,
                          json_at(entry, "fieldsV1"));
    yield_nulls(
        body,
        (Place){.live = live, .ours = ours, .theirs = theirs, .path = "", .cleared = cleared});
    keep_filled_in(body, live, ours);
    if (!object_is(body, "", "Secret") && !object_is(body, "", "ConfigMap"))
        return;
    for (size_t i = 0; i < LENGTH(sections); i++)
        yield_keys(json_at(body, sections[i]), json_at(live, sections[i]),
                   field_set_member(ours, sections[i]));
}
