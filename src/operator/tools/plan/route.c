/* The results of a route's steps as one: all the hooks and CRD changes on the way, and the objects
 * as the last step leaves them. */
#include "planner.h"

static void put_before(Json *result, const char *key, const Json *earlier, bool once)
{
    Json *joined = earlier ? json_copy(earlier) : json_array();
    JSON_EACH (item, json_at(result, key))
        if (!once || !json_has_text(joined, json_as_text(item)))
            json_append(joined, json_copy(item));
    json_set(result, key, joined);
}

static void join_crd(Json *items, const Json *earlier)
{
    Json *item = json_find(items, "name", json_text(earlier, "name"));
    if (!item) {
        json_append(items, json_copy(earlier));
        return;
    }
    put_before(item, "changes", json_at(earlier, "changes"), false);
    if (json_text_is(item, "Unchanged", "action") ||
        (json_text_is(item, "Updated", "action") && json_text_is(earlier, "Created", "action")))
        json_set_text(item, "action", json_text(earlier, "action"));
    if (!json_at(item, "migratesTo"))
        json_set(item, "migratesTo", json_copy(json_at(earlier, "migratesTo")));
}

/* Each of the route's revisions is compared with the cluster, so only the last one's objects count.
 */
static Json *without_objects(const Json *steps)
{
    Json *rest = json_array();
    JSON_EACH (step, steps)
        if (!json_text_is(step, wave_name(WAVE_APPLY), "wave") &&
            !text_starts_with(json_text(step, "wave"), wave_name(WAVE_DELETE)))
            json_append(rest, json_copy(step));
    return rest;
}

Json *plan_join_steps(Json *earlier, Json *next)
{
    AUTO(Json) before = earlier;
    if (!before)
        return next;
    AUTO(Json) steps = without_objects(json_at(before, "steps"));
    put_before(next, "steps", steps, false);
    put_before(next, "hooks", json_at(before, "hooks"), false);
    put_before(next, "notes", json_at(before, "notes"), true);
    put_before(next, "warnings", json_at(before, "warnings"), true);
    JSON_EACH (item, json_at(before, "crds", "items"))
        join_crd(json_ensure_array(json_ensure(next, "crds"), "items"), item);
    json_set(next, "previous", json_detach(before, "previous"));
    json_set(next, "route", json_detach(before, "route"));
    json_set(next, "revision", json_number(json_integer(before, "revision") + 1));
    if (!json_at(next, "message"))
        return next;

    AUTO(char) message =
        text_format("the route stops after %s: %s", json_text(before, "chart", "version"),
                    json_text(next, "message"));
    json_set_text(next, "message", message);
    return next;
}
