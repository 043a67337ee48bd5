/* A hash, or a text in capitals, does not give its draw back. So a revision stores such draws under
 * the text that came of them, and the next one finds them by the text that it reads at the place.
 */
#include "armour.h"
#include "state.h"

enum {
    ANCESTOR_LIMIT = 256,
    TELLING = 4, /* a shorter result counts only as a whole argument */
    EXPOSED = 8, /* a shorter one is in any object by chance */
    KEY_LIMIT = 1 << 10,
};

static bool feeds(const Trace *trace, const Step *earlier, const Step *step)
{
    if (earlier >= trace->steps.items + step->first_inner)
        return text_holds(step->text, earlier->text);
    for (size_t i = 0; i < LENGTH(step->inputs); i++)
        if (earlier->text.length < TELLING ? span_equal(step->inputs[i], earlier->text)
                                           : text_holds(step->inputs[i], earlier->text))
            return true;
    return false;
}

/* Fills `roots`, and tells whether a digest is on the way. */
static bool find_roots(Keeper *keeper, size_t index, Slot *slot)
{
    const Trace *trace = &keeper->current->trace;
    const Step *ancestors[ANCESTOR_LIMIT] = {trace->varying.items[index]};
    size_t count = 1;
    bool has_digest = ancestors[0]->role == ROLE_DIGEST;
    while (index-- > 0 && count < LENGTH(ancestors)) {
        const Step *step = trace->varying.items[index];
        bool is_ancestor = false;
        for (size_t i = 0; i < count && !is_ancestor; i++)
            is_ancestor = feeds(trace, step, ancestors[i]);
        if (!is_ancestor)
            continue;
        ancestors[count++] = step;
        has_digest |= step->role == ROLE_DIGEST || step->role == ROLE_HASH;
        if (role_is_draw(step->role) && !role_is_checked(step->role) &&
            !replay_slot(keeper, step)->in_data)
            ARENA_PUSH(keeper->arena, &slot->roots, replay_slot(keeper, step));
    }
    return has_digest;
}

/* The part of a result that varies. */
static Span core_of(const Slot *slot, Span text)
{
    if (slot->role == ROLE_HASH && text.length > BCRYPT_BODY_LENGTH)
        return span_from(text, text.length - BCRYPT_BODY_LENGTH);
    if (text.length <= slot->head + slot->tail)
        return span_of("");
    return span_slice(text, slot->head, text.length - slot->tail);
}

static bool recall(Keeper *keeper, Error *err)
{
    Value answer;
    if (keeper->origins)
        return true;
    if (!keeper->host.recall(keeper->host.context, map_new(keeper->arena), &answer, err))
        return false;
    Value origins = map_get(answer.map, "origins");
    keeper->origins = value_kind(origins) == KIND_MAP ? origins.map : map_new(keeper->arena);
    return true;
}

static bool restore(Keeper *keeper, const Slot *slot, Span earlier)
{
    const Value *draws = map_find(keeper->origins, core_of(slot, earlier));
    if (!draws || value_kind(*draws) != KIND_LIST || draws->list.count != slot->roots.count)
        return false;
    for (size_t i = 0; i < slot->roots.count; i++)
        if (!slot->roots.items[i]->is_fixed)
            replay_fix(keeper, slot->roots.items[i],
                       trace_text_of(keeper->arena, draws->list.items[i]));
    return true;
}

/* An object that has the draw itself must agree with the one that has its hash. If the draw is not
 * known, both are made anew. */
static void renew_if_exposed(Keeper *keeper, const Slot *slot)
{
    VECTOR_EACH (step, &keeper->current->trace.varying) {
        if (!role_is_draw((*step)->role) || (*step)->text.length < EXPOSED)
            continue;
        Slot *root = replay_slot(keeper, *step);
        VECTOR_EACH (own, &slot->roots)
            VECTOR_EACH (object, &keeper->current->others)
                if (*own == root && !root->is_fixed && text_holds(*object, (*step)->text))
                    replay_fix(keeper, root, (*step)->other);
    }
}

bool origins_restore(Keeper *keeper, Error *err)
{
    const Trace *trace = &keeper->current->trace;
    VECTOR(Slot *) unknown = {0};
    for (size_t i = 0; i < trace->varying.count; i++) {
        Slot *slot = replay_find(keeper, trace->varying.items[i]->id);
        if (!slot || !slot->in_data || slot->roots.count || slot->role >= ROLE_KEY ||
            slot->role == ROLE_TEXT || slot->role == ROLE_NUMBER)
            continue;
        bool has_digest = find_roots(keeper, i, slot);
        if (!slot->roots.count || !(slot->kept.length || slot->candidates.count))
            continue;
        if (!recall(keeper, err))
            return false;
        bool is_restored = slot->kept.length && restore(keeper, slot, slot->kept);
        slot->is_forced = is_restored && !has_digest;
        VECTOR_EACH (candidate, &slot->candidates)
            is_restored = is_restored || restore(keeper, slot, *candidate);
        if (!is_restored)
            ARENA_PUSH(keeper->arena, &unknown, slot);
    }
    VECTOR_EACH (slot, &unknown)
        renew_if_exposed(keeper, *slot);
    return true;
}

static bool has_lost_root(const Slot *slot)
{
    VECTOR_EACH (root, &slot->roots)
        if ((*root)->is_lost)
            return true;
    return false;
}

Map *origins_list(Keeper *keeper)
{
    Arena *arena = keeper->arena;
    Map *origins = map_new(arena);
    VECTOR_EACH (slot, &keeper->all_slots)
        VECTOR_EACH (root, &(*slot)->roots)
            (*root)->is_lost |= (*slot)->was_replaced;
    VECTOR_EACH (each, &keeper->all_slots) {
        const Slot *slot = *each;
        if (!slot->roots.count || has_lost_root(slot))
            continue;
        Span core = core_of(slot, role_is_draw(slot->role) ? trace_text_of(arena, slot->value)
                                                           : slot->last);
        Value draws = value_list(arena, &type_list, 0);
        VECTOR_EACH (root, &slot->roots)
            value_list_push(arena, &draws,
                            value_string_borrowed(trace_text_of(arena, (*root)->value)));
        if (core.length >= TELLING && core.length <= KEY_LIMIT)
            map_set(origins, value_string(arena, core).string, draws);
    }
    return origins;
}
