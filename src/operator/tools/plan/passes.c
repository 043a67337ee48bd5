/* Plans several releases as one change. They are taken in dependency order, and one that fails is
 * tried again whenever another has moved, as the operator would. */
#include "planner.h"

typedef struct {
    Proposal *proposal;
    Json *steps;     /* the result of the steps that it has taken */
    size_t tried_at; /* one more than the number of moves at its last pass */
    size_t number;   /* in the round, from 1; 0 if it is not in it */
    bool done;
    bool is_ordered;
} Item;

typedef VECTOR(Item *) Items;

typedef struct {
    Planner *planner;
    VECTOR(Item) items;
    Items order;
    Items round;
    size_t moves; /* the passes that have changed what others see */
} Change;

static void change_clear(Change *change)
{
    free(change->items.items);
    free(change->order.items);
    free(change->round.items);
}
DEFINE_SCOPED(Change, change_clear)

void planner_begin(Planner *planner, Kube *kube, const PlanRequest *request)
{
    *planner = (Planner){.request = request, .shared = operator_make(kube), .width = 1};
    planner->shared.fleet.only_plans = true;
    planner->shared.repositories.cache_folder = request->cache_folder;
}

void planner_clear(Planner *planner)
{
    operator_clear(&planner->shared);
    json_free(planner->leases);
    json_free(planner->handed_over);
    error_clear(&planner->no_leases);
    tenancy_clear(&planner->tenancy);
}

bool planner_await_turn(Planner *planner, size_t number, Error *err)
{
    while (planner->turn < number)
        if (!wait_queue_wait(&planner->turn_ended, NEVER, err))
            return false;
    return true;
}

/* Those that it names in crds.from and dependsOn. */
static Items list_needed(const Change *change, const Item *item)
{
    Items needed = {0};
    const Peer *peer = release_cache_find(&change->planner->shared.releases, item->proposal->key);
    if (!item->proposal->admitted || !peer || peer->deleting)
        return needed;
    const References *lists[] = {&peer->spec->crds.from, &peer->spec->depends_on};
    for (size_t i = 0; i < LENGTH(lists); i++)
        VECTOR_EACH (reference, lists[i])
            VECTOR_EACH (other, &change->items)
                if (text_equal(other->proposal->key, reference->key))
                    VECTOR_PUSH(&needed, other);
    return needed;
}

static void add_in_order(Change *change, Item *item)
{
    if (item->is_ordered)
        return;
    item->is_ordered = true;
    Items needed = list_needed(change, item);
    VECTOR_EACH (other, &needed)
        add_in_order(change, *other);
    free(needed.items);
    VECTOR_PUSH(&change->order, item);
}

static Digest seen_by_others(const Change *change, const Item *item)
{
    const Peer *peer = release_cache_find(&change->planner->shared.releases, item->proposal->key);
    return peer ? peer->peer_digest : (Digest){0};
}

/* The turn from which it may begin: a chart may look up what its dependencies have made. */
static size_t earliest_start(const Change *change, const Item *item)
{
    const Json *resource = item->proposal->admitted;
    size_t turn = 0;
    if (json_at(resource, "metadata", "deletionTimestamp") || json_at(resource, "spec", "step"))
        return item->number - 1;
    Items needed = list_needed(change, item);
    VECTOR_EACH (other, &needed)
        if ((*other)->number < item->number && (*other)->number > turn)
            turn = (*other)->number;
    free(needed.items);
    return turn;
}

/* No other release puts a chart into a repository. */
static bool is_final(const Proposal *proposal)
{
    return json_text_is(proposal->result, reason_name(REASON_CHART_NOT_FOUND), "reason") &&
           proposal_repository(proposal);
}

static bool try_item(size_t index, void *argument, Error *err)
{
    Change *change = argument;
    Planner *planner = change->planner;
    Item *item = change->round.items[index];
    Proposal *proposal = item->proposal;
    planner_await_turn(planner, earliest_start(change, item), err);
    Digest before = seen_by_others(change, item);
    bool goes_on = false;
    json_free(proposal->result);
    proposal->result = plan_pass(planner, proposal, index, &goes_on);

    bool passes = !json_at(proposal->result, "message");
    bool changes = json_text_is(proposal->result, "changes", "result");
    change->moves += changes || !text_equal(before.text, seen_by_others(change, item).text);
    item->done = (passes && !goes_on) || is_final(proposal);
    item->tried_at = goes_on ? 0 : change->moves + 1;
    if (goes_on)
        item->steps = plan_join_steps(item->steps, TAKE(proposal->result));
    planner->turn++;
    wait_queue_wake(&planner->turn_ended);
    if (planner->request->builder->progress)
        planner->request->builder->progress(planner->installs ? "Rendering the base" : "Planning",
                                            planner->turn, change->round.count);
    return true;
}

static bool try_round(Change *change)
{
    change->round.count = 0;
    VECTOR_EACH (item, &change->order) {
        bool is_due = !(*item)->done && (*item)->tried_at <= change->moves;
        if (is_due)
            VECTOR_PUSH(&change->round, *item);
        (*item)->number = is_due ? change->round.count : 0;
    }
    change->planner->turn = 0;
    SCOPED(Error) stopped = {0};
    task_each(change->round.count, change->planner->width, try_item, change, &stopped);
    return change->round.count > 0;
}

void plan_releases(Planner *planner, Proposals *proposals)
{
    SCOPED(Change) change = {.planner = planner};
    VECTOR_EACH (proposal, proposals) {
        VECTOR_PUSH(&change.items, (Item){.proposal = *proposal, .done = !(*proposal)->admitted});
        if ((*proposal)->admitted)
            plan_see_release(planner, (*proposal)->admitted);
    }
    VECTOR_EACH (item, &change.items)
        add_in_order(&change, item);
    while (try_round(&change))
        continue;
    for (size_t i = 0; i < change.order.count; i++) {
        Item *item = change.order.items[i];
        item->proposal->result = plan_join_steps(item->steps, item->proposal->result);
        proposals->items[i] = item->proposal;
    }
}
