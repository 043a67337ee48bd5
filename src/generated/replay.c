/* Stands between a template and its functions, and gives each call the result that it is to have.
 */
#include <ctype.h>
#include <errno.h>

#include "state.h"

enum {
    REDRAW_LIMIT = 40
};

Slot *replay_find(const Keeper *keeper, uint64_t id)
{
    return registry_find(keeper->slots, (Span){(const char *)&id, sizeof id});
}

Slot *replay_slot(Keeper *keeper, const Step *step)
{
    Slot *slot = replay_find(keeper, step->id);
    if (slot)
        return slot->twin ? slot->twin : slot;
    slot = arena_new(keeper->arena, sizeof *slot);
    slot->role = step->role;
    registry_set(keeper->slots, trace_key(keeper->arena, step->id), slot);
    ARENA_PUSH(keeper->arena, &keeper->all_slots, slot);
    return slot;
}

Span replay_admit(Keeper *keeper, Span text)
{
    Span copy = value_string(keeper->arena, text).string;
    for (size_t i = 0; i < copy.length; i++) {
        if (!isalnum((unsigned char)copy.data[i]) && !strchr("+/=._-", copy.data[i])) {
            ARENA_PUSH(keeper->arena, &keeper->odd_texts, copy);
            break;
        }
    }
    return copy;
}

/* `text` is followed by a NUL. */
static bool read_number(Span text, int64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoll(text.data, &end, 10);
    return text.length && end == text.data + text.length && !errno;
}

bool replay_fix(Keeper *keeper, Slot *slot, Span text)
{
    int64_t number = 0;
    text = replay_admit(keeper, text);
    if (slot->role == ROLE_NUMBER && !read_number(text, &number))
        return false;
    slot->value = slot->role == ROLE_NUMBER ? value_int(number) : value_string_borrowed(text);
    slot->is_fixed = true;
    return true;
}

/* A short draw is repeated until it differs, or its place would not be found. */
static bool draw_other(const Slot *slot, Call *call)
{
    call->stands_in = true;
    for (int i = 0; i < REDRAW_LIMIT; i++) {
        if (!call->function->body(call))
            return false;
        if (!value_equal(call->result, slot->value))
            break;
    }
    return true;
}

static bool is_usable(const Slot *slot, const Call *call, Mode mode, uint64_t arguments)
{
    if (!slot->value.type)
        return false;
    if (slot->role == ROLE_NUMBER)
        return slot->value.integer >= call->args[0].integer &&
               slot->value.integer < call->args[1].integer;
    if (slot->role == ROLE_TEXT || mode == MODE_VARY)
        return true;
    return slot->is_settled && slot->arguments == arguments;
}

static bool draw(Round *round, const Step *step, Call *call)
{
    Keeper *keeper = round->keeper;
    Slot *slot = replay_slot(keeper, step);
    if (round->mode == MODE_VARY && !slot->is_fixed)
        return draw_other(slot, call);
    if (is_usable(slot, call, round->mode, step->arguments))
        return call_return(call, slot->value);

    bool settles = round->mode == MODE_REPLAY && role_is_checked(slot->role);
    call->stands_in = !settles;
    slot->is_settled = settles || slot->role < ROLE_HASH;
    if (!(settles ? checked_settle(keeper, slot, call, step->arguments)
                  : call->function->body(call)))
        return false;
    slot->arguments = step->arguments;
    slot->value = call->result;
    if (value_kind(call->result) == KIND_STRING)
        slot->value = value_string(keeper->arena, call->result.string);
    if (slot->role == ROLE_CERTIFICATE) {
        const Value *made = call->result.object.fields;
        Value pair[] = {value_string(keeper->arena, made[0].string),
                        value_string(keeper->arena, made[1].string)};
        slot->value = value_object(keeper->arena, call->result.type, pair, NULL);
    }
    return true;
}

static void replace_derived(Round *round, Slot *slot, Call *call)
{
    Span text = trace_text_of(call->arena, call->result);
    int64_t number = 0;
    if (round->mode == MODE_REPLAY && slot->kept.length && !slot->is_fixed) {
        slot->is_fixed = slot->is_forced || span_equal(text, slot->expected);
        round->keeper->has_declined |= !slot->is_fixed;
    }
    if (slot->is_fixed && value_kind(call->result) == KIND_STRING)
        call->result = value_string_borrowed(slot->kept);
    else if (slot->is_fixed && value_kind(call->result) == KIND_INT &&
             read_number(slot->kept, &number))
        call->result.integer = number;
    if (round->mode != MODE_REPLAY)
        return;
    slot->last =
        value_string(round->keeper->arena, trace_text_of(call->arena, call->result)).string;
    slot->was_replaced = !span_equal(slot->last, text);
}

/* Whoever can edit a Secret must not get to write a template. */
static bool check_tpl(const Keeper *keeper, Call *call)
{
    VECTOR_EACH (text, &keeper->odd_texts)
        if (text_holds(*text, span_of("{{")) && text_holds(call->args[0].string, *text))
            return error_set(call->err, "a kept value holds \"{{\", and would be run as a "
                                        "template. Set the value, or rotate it");
    return true;
}

/* The first draw may be inside the call. */
static bool derive(Round *round, Role role, Call *call, size_t offset)
{
    Trace *trace = &round->trace;
    size_t first_inner = trace->steps.count;
    if (role == ROLE_TPL && !check_tpl(round->keeper, call))
        return false;
    if (!call->function->body(call))
        return false;
    Kind kind = value_kind(call->result);
    if (!trace->draws || (kind != KIND_STRING && kind != KIND_INT))
        return true;
    Step step = trace_begin(trace, call, role, offset);
    step.first_inner = first_inner;
    Slot *slot = replay_find(round->keeper, step.id);
    if (slot)
        replace_derived(round, slot->twin ? slot->twin : slot, call);
    trace_finish(trace, step, call);
    return true;
}

/* The time is no generated value, so it must not differ between the renders. */
static bool tell_time(Round *round, Call *call)
{
    Keeper *keeper = round->keeper;
    if (keeper->now.type)
        return call_return(call, keeper->now);
    call->arena = keeper->arena;
    if (!call->function->body(call))
        return false;
    keeper->now = call->result;
    return true;
}

static bool on_call(void *context, Call *call, size_t offset)
{
    Round *round = context;
    Role role = trace_role(&round->trace, call->function);
    if (role == ROLE_CLOCK)
        return tell_time(round, call);
    if (!role_is_draw(role))
        return derive(round, role, call, offset);
    Step step = trace_begin(&round->trace, call, role, offset);
    if (!draw(round, &step, call))
        return false;
    trace_finish(&round->trace, step, call);
    return true;
}

static void on_enter(void *context, Span name, Value dot)
{
    trace_enter(&((Round *)context)->trace, name, dot);
}

static void on_leave(void *context, Span output)
{
    trace_leave(&((Round *)context)->trace, output);
}

Observer replay_observer(Round *round)
{
    return (Observer){.enter = on_enter, .leave = on_leave, .call = on_call, .context = round};
}
