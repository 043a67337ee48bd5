/* Finds where keys, certificates and hashes land, and gathers those that were there before. */
#include "armour.h"
#include "keelson/value/json.h"
#include "state.h"

enum {
    HASH_CANDIDATES = 16, /* each takes as long to check as to make */
    PEM_SAMPLE = 64,
};

/* Where `text` is among those found, or SIZE_MAX. */
static size_t position_of(const Spans *found, Span text)
{
    for (size_t i = 0; i < found->count; i++)
        if (span_ends_with(text, found->items[i]))
            return i;
    return SIZE_MAX;
}

/* The one at the same position comes first. */
static void offer(Keeper *keeper, Spans *offered, const Spans *earlier, size_t position,
                  size_t limit)
{
    for (size_t i = 0; i < earlier->count && i < limit; i++)
        ARENA_PUSH(keeper->arena, offered, earlier->items[(position + i) % earlier->count]);
}

static ArmourKind kind_of(const Step *step)
{
    return step->role == ROLE_HASH  ? ARMOUR_HASH
           : step->role == ROLE_KEY ? ARMOUR_KEY
                                    : ARMOUR_CERTIFICATE;
}

/* Tells whether the step's result is among those found. */
static bool note(Keeper *keeper, const Step *step, const Armoured *found, const Armoured *earlier)
{
    if (step->role < ROLE_HASH)
        return false;
    Slot *slot = replay_slot(keeper, step);
    ArmourKind kind = kind_of(step);
    size_t position = position_of(&found->of[kind], step->text);
    size_t key_position = position_of(&found->of[ARMOUR_KEY], step->key);
    slot->shows |= position != SIZE_MAX;
    slot->key_shows |= key_position != SIZE_MAX;
    /* Nothing but its position tells one key from another. */
    if (position != SIZE_MAX && (kind != ARMOUR_KEY || position < earlier->of[kind].count))
        offer(keeper, &slot->candidates, &earlier->of[kind], position,
              kind == ARMOUR_KEY    ? 1
              : kind == ARMOUR_HASH ? HASH_CANDIDATES
                                    : SIZE_MAX);
    if (key_position != SIZE_MAX)
        offer(keeper, &slot->keys, &earlier->of[ARMOUR_KEY], key_position, SIZE_MAX);
    return position != SIZE_MAX || key_position != SIZE_MAX;
}

void keys_match(Keeper *keeper, const Place *place)
{
    Armoured found = {0}, earlier = {0};
    armour_collect(keeper->arena, place->text, &found);
    armour_collect(keeper->arena, place->earlier, &earlier);
    VECTOR_EACH (step, &keeper->current->trace.varying) {
        if (!note(keeper, *step, &found, &earlier))
            continue;
        Slot *slot = replay_slot(keeper, *step);
        slot->in_data = slot->is_fixed = true;
        slot->is_settled = false;
        slot->blind_arguments = (*step)->arguments_vary ? (*step)->arguments : 0;
    }
}

/* An authority that is only in a caBundle has to stay for the certificate that it signed, and a
 * certificate has to stay for an authority that cannot sign again. */
static void want_relatives(Keeper *keeper, const Step *step)
{
    Slot *slot = replay_slot(keeper, step);
    slot->is_wanted |= slot->in_data && !slot->shows;
    VECTOR_EACH (other, &keeper->current->trace.varying) {
        bool is_issuer =
            (*other)->role == ROLE_CERTIFICATE && (span_equal((*other)->text, step->inputs[0]) ||
                                                   span_equal((*other)->text, step->inputs[1]));
        if (!is_issuer)
            continue;
        Slot *issuer = replay_slot(keeper, *other);
        issuer->is_wanted |= slot->in_data && !issuer->shows;
        slot->is_wanted |= issuer->in_data && !slot->in_data;
    }
}

static bool recall_armoured(Keeper *keeper, Span json, Armoured *earlier, Error *err)
{
    Value object;
    List forms = {0};
    if (!json_read(keeper->current->trace.arena, json, NUMBERS_EXACT, &object, err) ||
        !objects_recall(keeper, objects_identity(keeper->arena, object.map), &forms, err))
        return false;
    for (size_t i = 0; i < forms.count; i++) {
        SCOPED(Buffer) text = {0};
        if (!json_encode(&text, forms.items[i], 0, err))
            return false;
        armour_collect(keeper->arena, span_of_buffer(&text), earlier);
    }
    return true;
}

/* A line from the middle of a PEM block, which is there even if a chart takes off its ends. */
static bool holds_line_of(Span text, Span pem)
{
    span_take(&pem, '\n');
    return pem.length > PEM_SAMPLE && text_holds(text, span_slice(pem, 0, PEM_SAMPLE));
}

static bool match_text(Keeper *keeper, Span text, bool is_object, Error *err)
{
    Armoured found = {0}, earlier = {0};
    bool has_recalled = false;
    armour_collect(keeper->current->trace.arena, text, &found);
    VECTOR_EACH (step, &keeper->current->trace.varying) {
        if ((*step)->role < ROLE_KEY)
            continue;
        Slot *slot = replay_slot(keeper, *step);
        slot->shows |= holds_line_of(text, (*step)->text);
        slot->key_shows |= (*step)->key.length && holds_line_of(text, (*step)->key);
        if (!note(keeper, *step, &found, &(Armoured){0}) || !slot->is_wanted || !is_object)
            continue;
        if (!has_recalled && !recall_armoured(keeper, text, &earlier, err))
            return false;
        has_recalled = slot->is_fixed = true;
        slot->is_settled = false;
        note(keeper, *step, &found, &earlier);
    }
    return true;
}

bool keys_match_elsewhere(Keeper *keeper, Error *err)
{
    Round *round = keeper->current;
    bool has_keys = false;
    VECTOR_EACH (step, &round->trace.varying) {
        has_keys |= (*step)->role >= ROLE_KEY;
        if ((*step)->role == ROLE_CERTIFICATE)
            want_relatives(keeper, *step);
    }
    if (!has_keys)
        return true;
    VECTOR_EACH (object, &round->others)
        if (!match_text(keeper, *object, true, err))
            return false;
    /* A holder's annotations are no data. */
    VECTOR_EACH (holder, &round->holders) {
        SCOPED(Buffer) text = {0};
        if (!json_encode(&text, map_get(holder->object, "metadata"), 0, err) ||
            !match_text(keeper, span_of_buffer(&text), false, err))
            return false;
    }
    return match_text(keeper, round->rendered.notes, false, err);
}
