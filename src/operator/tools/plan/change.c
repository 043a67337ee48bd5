/* Plans several releases as one change. They are taken in dependency order, and one that fails is
 * tried again whenever another has moved, as the operator would. */
#include "keelson/kube/overlay.h"
#include "planner.h"

typedef struct {
    char *key;
    Json *resource;  /* NULL if it was not admitted */
    Json *result;    /* of its last pass */
    Json *steps;     /* the result of the steps that it has taken */
    TextList notes;  /* from its admission */
    size_t tried_at; /* one more than the number of moves at its last pass */
    bool done;
    bool is_ordered;
} Item;

typedef struct {
    Planner planner;
    VECTOR(Item) items;
    VECTOR(size_t) order;
    size_t moves; /* the passes that have changed what others see */
} Change;

static void change_clear(Change *change)
{
    VECTOR_EACH (item, &change->items) {
        free(item->key);
        json_free(item->resource);
        json_free(item->result);
        json_free(item->steps);
        text_list_clear(&item->notes);
    }
    free(change->items.items);
    free(change->order.items);
    Planner *planner = &change->planner;
    operator_clear(&planner->shared);
    json_free(planner->leases);
    json_free(planner->handed_over);
    error_clear(&planner->no_leases);
    tenancy_clear(&planner->tenancy);
}
DEFINE_SCOPED(Change, change_clear)

static Item *find_item(const Change *change, const char *key)
{
    VECTOR_EACH (item, &change->items)
        if (text_equal(item->key, key))
            return item;
    return NULL;
}

static void add_item(Change *change, const Json *given, bool deletes)
{
    Kube *kube = change->planner.shared.home.kube;
    const char *name = json_text(given, "metadata", "name");
    Item item = {.key = release_key_of(given)};
    SCOPED(Error) failure = {0};
    if (!*name)
        error_set(&failure, "a ChartRelease has no metadata.name");
    else if (find_item(change, item.key))
        error_set(&failure, "it is given more than once");
    else if (deletes)
        item.resource =
            plan_admit_deletion(kube, json_text(given, "metadata", "namespace"), name, &failure);
    else
        item.resource = plan_admit(kube, given, &failure);
    overlay_take_gaps(kube, &item.notes);
    item.done = !item.resource;
    if (item.resource)
        plan_see_release(&change->planner, item.resource);
    else
        item.result = plan_error(item.key, failure.message);
    VECTOR_PUSH(&change->items, item);
}

static void add_in_order(Change *change, Item *item)
{
    if (!item || item->is_ordered)
        return;
    item->is_ordered = true;
    const Peer *peer = release_cache_find(&change->planner.shared.releases, item->key);
    if (item->resource && !peer->deleting) {
        VECTOR_EACH (provider, &peer->spec->crds.from)
            add_in_order(change, find_item(change, provider->key));
        VECTOR_EACH (dependency, &peer->spec->depends_on)
            add_in_order(change, find_item(change, dependency->key));
    }
    VECTOR_PUSH(&change->order, (size_t)(item - change->items.items));
}

static Digest seen_by_others(const Change *change, const Item *item)
{
    const Peer *peer = release_cache_find(&change->planner.shared.releases, item->key);
    return peer ? peer->peer_digest : (Digest){0};
}

static void try_item(Change *change, Item *item)
{
    Digest before = seen_by_others(change, item);
    bool goes_on = false;
    json_free(item->result);
    item->result = plan_pass(&change->planner, item->resource, &goes_on);
    bool passes = !json_at(item->result, "message");
    bool changes = json_text_is(item->result, "changes", "result");
    change->moves += changes || !text_equal(before.text, seen_by_others(change, item).text);
    item->done = passes && !goes_on;
    item->tried_at = goes_on ? 0 : change->moves + 1;
    if (goes_on)
        item->steps = plan_join_steps(item->steps, TAKE(item->result));
}

static void try_all(Change *change)
{
    for (bool tried = true; tried;) {
        tried = false;
        VECTOR_EACH (index, &change->order) {
            Item *item = &change->items.items[*index];
            if (item->done || item->tried_at > change->moves)
                continue;
            try_item(change, item);
            tried = true;
        }
    }
}

static Json *take_result(Item *item)
{
    Json *result = plan_join_steps(TAKE(item->steps), TAKE(item->result));
    VECTOR_EACH (note, &item->notes)
        json_append(json_ensure_array(result, "notes"), json_string(*note));
    return result;
}

Json *plan_change(Kube *kube, const PlanRequest *request, Error *err)
{
    SCOPED(Change) change = {
        .planner = {.request = request, .shared = {.home = cluster_make(kube)}}};
    Planner *planner = &change.planner;
    planner->cluster = &planner->shared.home;
    planner->shared.signing_keys.namespace = request->operator_namespace;
    if (!signing_keys_read_existing(&planner->shared.signing_keys, kube, err))
        return NULL;
    if (!overlay_begin(kube, err) || !operator_fill(&planner->shared, err))
        return NULL;
    if (!plan_read_leases(planner, err))
        return NULL;
    JSON_EACH (deleted, request->deleted)
        add_item(&change, deleted, true);
    JSON_EACH (given, request->given)
        if (object_is(given, RELEASE_GROUP, RELEASE_KIND))
            add_item(&change, given, false);
    if (!plan_announce_given(planner, err))
        return NULL;
    VECTOR_EACH (item, &change.items)
        add_in_order(&change, item);
    try_all(&change);

    Json *results = json_array();
    VECTOR_EACH (index, &change.order)
        json_append(results, take_result(&change.items.items[*index]));
    return results;
}
