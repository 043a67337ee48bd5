/* Draws whose earlier result is kept only if it still fits the call's arguments. */
#include <crypt.h>

#include "armour.h"
#include "state.h"

static bool is_shuffle_of(Span a, Span b)
{
    long counts[0x100] = {0};
    for (size_t i = 0; i < a.length && a.length == b.length; i++) {
        counts[(unsigned char)a.data[i]]++;
        counts[(unsigned char)b.data[i]]--;
    }
    for (size_t i = 0; i < LENGTH(counts); i++)
        if (counts[i])
            return false;
    return a.length == b.length;
}

static bool decrypts_to(const Call *call, Span encrypted)
{
    SCOPED(Error) ignored = {0};
    Value args[] = {call->args[0], value_string_borrowed(encrypted)};
    Call decrypt = {.engine = call->engine,
                    .arena = call->arena,
                    .err = &ignored,
                    .function = engine_function(call->engine, "decryptAES"),
                    .args = args,
                    .count = LENGTH(args)};
    return decrypt.function->body(&decrypt) &&
           span_equal(decrypt.result.string, call->args[1].string);
}

static bool is_hash_of(Span body, Span password)
{
    AUTO(char) hash = text_format(BCRYPT_PREFIX "%s", body.data);
    AUTO(char) room = memory_new(sizeof(struct crypt_data));
    return text_equal(hash, crypt_rn(password.data, hash, room, sizeof(struct crypt_data)));
}

static bool fits(Role role, const Call *call, Span candidate)
{
    switch (role) {
    case ROLE_SHUFFLE:
        return is_shuffle_of(candidate, call->args[0].string);
    case ROLE_CIPHER:
        return decrypts_to(call, candidate);
    case ROLE_HASH:
        return is_hash_of(candidate, call->args[call->count - 1].string);
    default:
        return certificates_key_fits(candidate, call->args[0].string);
    }
}

/* The stand-in has the user's name, or says what is wrong with the arguments. */
static bool return_hash(Call *call, Span body)
{
    call->stands_in = true;
    if (!call->function->body(call))
        return false;
    Span made = call->result.string;
    if (!text_holds(made, span_of(BCRYPT_PREFIX)) || made.length < BCRYPT_BODY_LENGTH)
        return true;
    SCOPED(Buffer) text = {0};
    span_append(&text, span_slice(made, 0, made.length - BCRYPT_BODY_LENGTH));
    span_append(&text, body);
    return call_return_buffer(call, &text);
}

bool checked_settle(Keeper *keeper, Slot *slot, Call *call, uint64_t arguments)
{
    bool is_blind = slot->blind_arguments && slot->blind_arguments == arguments;
    if (slot->role == ROLE_CERTIFICATE)
        return certificates_settle(keeper, slot, call, is_blind);
    slot->was_replaced = false;
    VECTOR_EACH (candidate, &slot->candidates) {
        if (!is_blind && !fits(slot->role, call, *candidate))
            continue;
        slot->was_replaced = is_blind;
        return slot->role == ROLE_HASH ? return_hash(call, *candidate)
                                       : call_return(call, value_string_borrowed(*candidate));
    }
    /* Something kept has gone into the arguments. The next pass shows whether a lost draw has too.
     */
    if (slot->blind_arguments && slot->candidates.count) {
        slot->is_fixed = false;
        keeper->has_declined = true;
    }
    call->stands_in = slot->role == ROLE_KEY && !slot->shows && !keeper->has_opaque_data;
    return call->function->body(call);
}
