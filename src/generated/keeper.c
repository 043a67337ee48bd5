/* The order of the renders. */
#include <time.h>

#include "state.h"

enum {
    PASS_LIMIT = 4,   /* each one settles a further layer of values that are derived from others */
    REPEAT_LIMIT = 8, /* each one adds an authority that has to sign */
    VARY_ATTEMPTS = 3,
};

static void round_free(Round *round)
{
    if (round)
        arena_clear(&round->own_arena);
    free(round);
}
DEFINE_AUTO(Round, round_free)

Keeper *keeper_new(Arena *arena, const KeeperHost *host)
{
    Keeper *keeper = NEW(Keeper);
    *keeper = (Keeper){.arena = arena, .host = *host, .slots = map_new(arena)};
    return keeper;
}

void keeper_free(Keeper *keeper)
{
    if (keeper)
        round_free(keeper->current);
    free(keeper);
}

static Round *render(Keeper *keeper, Mode mode, Error *err)
{
    AUTO(Round) round = NEW(Round);
    round->keeper = keeper;
    round->mode = mode;
    round->trace.arena = mode == MODE_PROBE ? keeper->arena : &round->own_arena;
    Observer observer = replay_observer(round);
    if (!keeper->host.render(keeper->host.context, round->trace.arena, &observer, &round->rendered,
                             err))
        return NULL;
    if (round->trace.draws || mode != MODE_PROBE)
        objects_sort(round);
    return TAKE(round);
}

/* Some draws break a chart that does not quote them. */
static Round *render_other(Keeper *keeper, Error *err)
{
    for (int attempt = 1;; attempt++) {
        SCOPED(Error) failure = {0};
        Round *round = render(keeper, MODE_VARY, &failure);
        if (round)
            return round;
        if (attempt == VARY_ATTEMPTS || failure.kind == ERROR_LIMIT) {
            error_move(err, &failure);
            return NULL;
        }
    }
}

/* `keys` gets a list for each holder of the first render. */
static bool match_places(Keeper *keeper, const Round *other, Value *keys, bool *varies, Error *err)
{
    Round *round = keeper->current;
    trace_compare(&round->trace, &other->trace);
    VECTOR_EACH (holder, &round->holders) {
        const Holder *counterpart = objects_counterpart(round, holder, other);
        Places places = {0};
        if (counterpart && !objects_list_places(keeper, holder, counterpart, &places, err))
            return false;
        VECTOR_EACH (place, &places) {
            keys_match(keeper, place);
            spots_match(keeper, place);
        }
        *varies |= places.count > 0;
        if (!keys)
            continue;
        Value *own = &keys[holder - round->holders.items];
        *own = value_list(keeper->arena, &type_list, 0);
        VECTOR_EACH (place, &places)
            value_list_push(keeper->arena, own, value_string_borrowed(place->key));
    }
    if (!keys_match_elsewhere(keeper, err))
        return false;
    twins_pair(keeper);
    return origins_restore(keeper, err);
}

static bool replay(Keeper *keeper, Error *err)
{
    keeper->has_declined = false;
    for (int i = 0; i < REPEAT_LIMIT; i++) {
        keeper->must_repeat = false;
        round_free(TAKE(keeper->current));
        keeper->current = render(keeper, MODE_REPLAY, err);
        if (!keeper->current || !keeper->must_repeat)
            return keeper->current;
    }
    return error_set_kind(err, ERROR_LIMIT,
                          "the chart's certificates are chained past the limit of %d",
                          REPEAT_LIMIT);
}

static bool has_stand_ins(const Keeper *keeper)
{
    VECTOR_EACH (slot, &keeper->all_slots)
        if (role_is_draw((*slot)->role) && !(*slot)->is_settled)
            return true;
    return false;
}

static bool settle(Keeper *keeper, Value *keys, Error *err)
{
    for (int pass = 0; pass < PASS_LIMIT; pass++) {
        bool varies = false;
        AUTO(Round) other = render_other(keeper, err);
        if (!other || !match_places(keeper, other, pass ? NULL : keys, &varies, err))
            return false;
        round_free(TAKE(other));
        if (!varies && (pass || !has_stand_ins(keeper)))
            return true;
        if (!replay(keeper, err))
            return false;
        if (!keeper->has_declined)
            return true;
    }
    return true;
}

static void sum_up_slots(Keeper *keeper, Kept *kept)
{
    VECTOR_EACH (each, &keeper->all_slots) {
        const Slot *slot = *each;
        /* One that is due as soon as it is made would be renewed without end. */
        if (slot->renew_at > time(NULL) && (!kept->renew_at || slot->renew_at < kept->renew_at))
            kept->renew_at = slot->renew_at;
        if (!slot->lost_at.length || slot->rank)
            continue;
        AUTO(char) warning = text_format(
            "%s has a generated value that was not found in its earlier text, so it is new",
            slot->lost_at.data);
        ARENA_PUSH(keeper->arena, &keeper->warnings, value_text(keeper->arena, warning).string);
    }
    kept->warnings = keeper->warnings;
    kept->has_twins = keeper->has_twins;
    kept->origins = origins_list(keeper);
}

static bool run(Keeper *keeper, Kept *kept, Error *err)
{
    keeper->current = render(keeper, MODE_PROBE, err);
    if (!keeper->current)
        return false;
    /* What the first render made is in the keeper's arena. */
    const Round first = *keeper->current;
    Value *keys = arena_new(keeper->arena, (first.holders.count + 1) * sizeof *keys);
    if (first.trace.draws && !settle(keeper, keys, err))
        return false;
    const Round *last = keeper->current;
    if (keeper->odd_texts.count &&
        !objects_have_same_shape(&first.rendered.objects, &last->rendered.objects))
        return error_set_kind(err, ERROR_INVALID,
                              "a value that is kept from a Secret or a ConfigMap would change the "
                              "structure of the manifest, since the chart does not quote it. Set "
                              "the value, or rotate it");
    VECTOR_EACH (holder, &first.holders) {
        const Holder *final = objects_counterpart(&first, holder, last);
        Value own = keys[holder - first.holders.items];
        if (!final || !own.list.count)
            continue;
        Map *described = map_clone(keeper->arena, final->identity);
        map_put(described, "keys", own);
        value_list_push(keeper->arena, &kept->holders, value_map(described));
    }
    kept->rendered = last->rendered;
    sum_up_slots(keeper, kept);
    return true;
}

bool keeper_run(Keeper *keeper, Kept *kept, Error *err)
{
    *kept = (Kept){.holders = value_list(keeper->arena, &type_list, 0)};
    return run(keeper, kept, err);
}

void keeper_anticipate(Keeper *keeper, Kept *kept)
{
    SCOPED(Error) ignored = {0};
    AUTO(Round) next = render(keeper, MODE_REPLAY, &ignored);
    if (!next || !objects_differ_only_in_digests(keeper->current, next))
        return;
    round_free(keeper->current);
    keeper->current = TAKE(next);
    kept->rendered = keeper->current->rendered;
}
