#include "witness.h"

#include "contrast.h"
#include "keelson/generated/keeper.h"

enum {
    FIRST_CAPACITY = 256,
    RESULT_LIMIT = 4 << 10, /* a longer result is a manifest, or a part of one */
};

/* What a call gives in the shadow. */
typedef enum {
    RULE_RUN,     /* its own result; a stand-in for the real one if it fails */
    RULE_NEST,    /* its own result, or its failure */
    RULE_REPEAT,  /* the real result, so that the same branches and loops are taken */
    RULE_REPLACE, /* a stand-in for the real result */
    RULE_LOOK_UP, /* the real result, with stand-ins for the data of Secrets */
    /* These run, and give a stand-in for the real result if theirs... */
    RULE_DECODE, /* is another */
    RULE_PARSE,  /* has another shape */
    RULE_SELECT, /* is of another kind */
} Rule;

static const struct {
    Rule rule;
    const char *names;
} rules[] = {
    {RULE_NEST, " include tpl "},
    {RULE_REPEAT, " eq ne lt le gt ge contains hasPrefix hasSuffix regexMatch mustRegexMatch "
                  "semverCompare has mustHas hasKey deepEqual until untilStep now "},
    {RULE_REPLACE, " buildCustomCert derivePassword "},
    {RULE_LOOK_UP, " lookup "},
    {RULE_DECODE, " b64dec b32dec decryptAES regexFind mustRegexFind "},
    {RULE_PARSE, " fromYaml fromYamlArray fromJson mustFromJson fromJsonArray fromToml split "
                 "splitn splitList regexSplit mustRegexSplit regexFindAll mustRegexFindAll "},
    {RULE_SELECT, " index get dig "},
};

/* One call of the real render. */
typedef struct {
    uint64_t id;      /* 0 if the slot is free */
    uint32_t repeats; /* of the first call at a site: how often it has been passed in this render */
    uint32_t size;
    Rule rule;
    bool has_result;
    bool is_reached;
    Span input; /* its last argument, if that is a text */
    Value result;
} Noted;

struct Witness {
    Observer observer;
    Observer guide;
    Arena *arena;
    const Observer *inner;
    const StandIns *stand_ins;
    bool is_noting;
    bool saw_secret;
    bool starts_noting;
    Noted *notes; /* open addressing */
    size_t count, capacity;
    struct {
        const Function *function;
        Rule rule;
    } known_rules[FIRST_CAPACITY];
    uint64_t caller; /* the file, or the call that includes what runs */
    int depth;
    uint64_t failed, real_failed;
};

static Rule find_rule(const Function *function)
{
    AUTO(char) word = text_format(" %s ", function->name);
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (strstr(rules[i].names, word))
            return rules[i].rule;
    return keeper_is_draw(function) ? RULE_REPLACE : RULE_RUN;
}

static Rule rule_of(Witness *witness, const Function *function)
{
    size_t at = (uintptr_t)function / sizeof *function % LENGTH(witness->known_rules);
    if (witness->known_rules[at].function != function)
        witness->known_rules[at].rule = find_rule(function);
    witness->known_rules[at].function = function;
    return witness->known_rules[at].rule;
}

/* FNV-1a, never 0. */
static uint64_t mix(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    hash ^= hash >> 32;
    return hash ? hash : 1;
}

static Noted *slot_of(const Witness *witness, uint64_t id)
{
    size_t at = id % witness->capacity;
    while (witness->notes[at].id && witness->notes[at].id != id)
        at = (at + 1) % witness->capacity;
    return &witness->notes[at];
}

static void grow(Witness *witness)
{
    const Noted *old = witness->notes;
    size_t capacity = witness->capacity;
    witness->capacity = capacity ? capacity * 2 : FIRST_CAPACITY;
    witness->notes = arena_new(witness->arena, witness->capacity * sizeof *old);
    for (size_t i = 0; i < capacity; i++)
        if (old[i].id)
            *slot_of(witness, old[i].id) = old[i];
}

static Noted *note_of(Witness *witness, uint64_t id)
{
    if (witness->count * 4 >= witness->capacity * 3)
        grow(witness);
    Noted *note = slot_of(witness, id);
    witness->count += !note->id;
    note->id = id;
    return note;
}

/* The same in both renders, as long as they take the same path. */
static uint64_t identify(Witness *witness, const Call *call, size_t offset)
{
    const char *name = call->function->name;
    uint64_t site = mix(mix(witness->caller, name, strlen(name)), &offset, sizeof offset);
    uint32_t turn = note_of(witness, site)->repeats++;
    return turn ? mix(site, &turn, sizeof turn) : site;
}

static bool looks_up_secrets(const Call *call, Rule rule)
{
    return rule == RULE_LOOK_UP && span_is(call->args[1].string, "Secret");
}

static bool is_noted(Witness *witness, const Call *call, Rule rule)
{
    witness->is_noting |= rule == RULE_REPLACE || looks_up_secrets(call, rule);
    return witness->is_noting;
}

static Span input_of(const Call *call)
{
    Value last = call->count ? call->args[call->count - 1] : VALUE_NIL;
    return value_kind(last) == KIND_STRING ? last.string : span_of("");
}

/* A failure to parse gives a map with the key "Error". */
static uint32_t size_of(Value value)
{
    if (value_kind(value) == KIND_MAP)
        return map_find(value.map, span_of("Error")) ? UINT32_MAX : (uint32_t)map_count(value.map);
    return value_kind(value) == KIND_LIST ? (uint32_t)value.list.count : 0;
}

static bool note_call(void *context, Call *call, size_t offset)
{
    Witness *witness = context;
    const Observer *inner = witness->inner;
    Rule rule = rule_of(witness, call->function);
    if (!is_noted(witness, call, rule))
        return inner->call(inner->context, call, offset);

    uint64_t caller = witness->caller;
    uint64_t id = witness->caller = identify(witness, call, offset);
    bool succeeded = inner->call(inner->context, call, offset);
    witness->caller = caller;
    if (!succeeded) {
        witness->real_failed = witness->real_failed ? witness->real_failed : id;
        return false;
    }
    Noted *note = note_of(witness, id);
    note->rule = rule;
    note->has_result = true;
    note->input = input_of(call);
    note->result = call->result;
    note->size = rule == RULE_PARSE ? size_of(call->result) : 0;
    witness->saw_secret |=
        rule == RULE_REPLACE || (looks_up_secrets(call, rule) && value_is_true(call->result));
    return rule != RULE_LOOK_UP ||
           value_copy(witness->arena, call->result, &note->result, call->err);
}

static bool is_astray(const Noted *real, Value own)
{
    if (real->rule == RULE_DECODE)
        return !value_equal(real->result, own);
    bool is_same_kind = value_kind(real->result) == value_kind(own);
    if (real->rule == RULE_PARSE)
        return !is_same_kind || real->size != size_of(own);
    return real->rule == RULE_SELECT && !is_same_kind;
}

/* Only of plain data is there a stand-in. */
static bool may_stand_in(const Noted *real)
{
    Kind kind = value_kind(real->result);
    return real->has_result && real->rule != RULE_NEST && kind != KIND_STRUCT &&
           kind != KIND_POINTER;
}

static bool answer(const Witness *witness, const Noted *real, Rule rule, Call *call)
{
    const StandIns *stand_ins = witness->stand_ins;
    if (rule == RULE_LOOK_UP && !real->has_result)
        return call_return(call, value_map(map_new(call->arena)));
    if (rule == RULE_LOOK_UP && span_equal(real->input, input_of(call)))
        return call_return(call, stand_in_for_found(stand_ins, real->result));
    if (real->has_result && rule == RULE_REPEAT)
        return call_return(call, real->result);
    if (!real->has_result || (rule != RULE_REPLACE && rule != RULE_LOOK_UP)) {
        call->stands_in = true;
        bool succeeded = call->function->body(call);
        if (!may_stand_in(real) || (succeeded && !is_astray(real, call->result)))
            return succeeded;
        error_clear(call->err);
    }
    return call_return(call, stand_in_for(stand_ins, real->result, VALUE_NIL));
}

static bool guide_call(void *context, Call *call, size_t offset)
{
    Witness *witness = context;
    Rule rule = rule_of(witness, call->function);
    if (!is_noted(witness, call, rule))
        return call->function->body(call);

    uint64_t caller = witness->caller;
    uint64_t id = witness->caller = identify(witness, call, offset);
    Noted *note = note_of(witness, id);
    note->is_reached = true;
    const Noted real = *note;
    bool succeeded = answer(witness, &real, rule, call);
    witness->caller = caller;
    if (!succeeded)
        witness->failed = witness->failed ? witness->failed : id;
    else if (value_kind(real.result) == KIND_STRING && value_kind(call->result) == KIND_STRING &&
             real.result.string.length <= RESULT_LIMIT &&
             !span_equal(real.result.string, call->result.string))
        contrast_texts(real.result.string, call->result.string, witness->stand_ins->originals);
    return succeeded;
}

static void guide_enter(void *context, Span name, Value dot)
{
    (void)dot;
    Witness *witness = context;
    if (!witness->depth++)
        witness->caller = mix(1, name.data, name.length);
}

static void guide_leave(void *context, Span output)
{
    (void)output;
    ((Witness *)context)->depth--;
}

static void note_enter(void *context, Span name, Value dot)
{
    const Observer *inner = ((Witness *)context)->inner;
    guide_enter(context, name, dot);
    inner->enter(inner->context, name, dot);
}

static void note_leave(void *context, Span output)
{
    const Observer *inner = ((Witness *)context)->inner;
    guide_leave(context, output);
    inner->leave(inner->context, output);
}

Witness *witness_new(Arena *arena, const Observer *inner, bool has_secret_values)
{
    Witness *witness = arena_new(arena, sizeof *witness);
    *witness = (Witness){
        .observer = {.enter = note_enter,
                     .leave = note_leave,
                     .call = note_call,
                     .context = witness},
        .guide = {.enter = guide_enter,
                  .leave = guide_leave,
                  .call = guide_call,
                  .context = witness},
        .arena = arena,
        .inner = inner,
        .is_noting = has_secret_values,
        .starts_noting = has_secret_values,
        .saw_secret = has_secret_values,
    };
    return witness;
}

const Observer *witness_observer(const Witness *witness)
{
    return &witness->observer;
}

bool witness_saw_secret(const Witness *witness)
{
    return witness->saw_secret;
}

const Observer *witness_guide(Witness *witness, const StandIns *stand_ins)
{
    witness->stand_ins = stand_ins;
    witness->is_noting = witness->starts_noting;
    witness->failed = 0;
    for (size_t i = 0; i < witness->capacity; i++) {
        witness->notes[i].repeats = 0;
        witness->notes[i].is_reached = false;
    }
    return &witness->guide;
}

bool witness_saw_same_failure(const Witness *witness)
{
    return witness->failed && witness->failed == witness->real_failed;
}

static void add_if_derived(const Noted *note, const StandIns *stand_ins)
{
    if (note->rule == RULE_LOOK_UP)
        stand_in_for_found(stand_ins, note->result);
    if (note->rule == RULE_REPLACE)
        stand_in_for(stand_ins, note->result, VALUE_NIL);
    if (value_kind(note->result) == KIND_STRING && note->result.string.length <= RESULT_LIMIT &&
        text_set_has(&stand_ins->originals->known, note->input.data))
        secret_texts_add(stand_ins->originals, note->result.string.data);
}

void witness_add_unreached(const Witness *witness, const StandIns *stand_ins)
{
    for (size_t known = SIZE_MAX; known != stand_ins->originals->texts.count;) {
        known = stand_ins->originals->texts.count;
        for (size_t i = 0; i < witness->capacity; i++)
            if (witness->notes[i].has_result && !witness->notes[i].is_reached)
                add_if_derived(&witness->notes[i], stand_ins);
    }
}
