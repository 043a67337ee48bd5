#include "trace.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    STEP_LIMIT = 200000, /* past it, only draws are noted */
    OUTPUT_KEPT = 1 << 10,
};

static const struct {
    const char *name;
    Role role;
} roles[] = {
    {"now", ROLE_CLOCK},
    {"sha1sum", ROLE_DIGEST},
    {"sha256sum", ROLE_DIGEST},
    {"sha512sum", ROLE_DIGEST},
    {"adler32sum", ROLE_DIGEST},
    {"b64enc", ROLE_BASE64},
    {"tpl", ROLE_TPL},
    {"randAlpha", ROLE_TEXT},
    {"randNumeric", ROLE_TEXT},
    {"randAlphaNum", ROLE_TEXT},
    {"randAscii", ROLE_TEXT},
    {"randBytes", ROLE_TEXT},
    {"uuidv4", ROLE_TEXT},
    {"randInt", ROLE_NUMBER},
    {"shuffle", ROLE_SHUFFLE},
    {"encryptAES", ROLE_CIPHER},
    {"bcrypt", ROLE_HASH},
    {"htpasswd", ROLE_HASH},
    {"genPrivateKey", ROLE_KEY},
    {"genCA", ROLE_CERTIFICATE},
    {"genCAWithKey", ROLE_CERTIFICATE},
    {"genSelfSignedCert", ROLE_CERTIFICATE},
    {"genSelfSignedCertWithKey", ROLE_CERTIFICATE},
    {"genSignedCert", ROLE_CERTIFICATE},
    {"genSignedCertWithKey", ROLE_CERTIFICATE},
};

static Role find_role(const Function *function)
{
    for (size_t i = 0; i < LENGTH(roles); i++)
        if (strcmp(roles[i].name, function->name) == 0)
            return roles[i].role;
    return ROLE_OTHER;
}

bool keeper_is_draw(const Function *function)
{
    return role_is_draw(find_role(function));
}

Role trace_role(Trace *trace, const Function *function)
{
    size_t at = (uintptr_t)function / sizeof *function % ROLE_CACHE_SIZE;
    if (trace->roles[at].function == function)
        return trace->roles[at].role;
    Role role = find_role(function);
    trace->roles[at].function = function;
    return trace->roles[at].role = role;
}

/* These only tell calls apart within one job. */
static uint64_t mix(uint64_t sum, uint64_t number)
{
    sum = (sum ^ number) * 0x9E3779B97F4A7C15 + 1;
    return sum ^ sum >> 29;
}

static uint64_t mix_text(uint64_t sum, Span text)
{
    for (size_t i = 0; i < text.length; i++)
        sum = mix(sum, (unsigned char)text.data[i]);
    return mix(sum, text.length);
}

/* A map that is deeper than `depth` counts by its address. No value is marked as read. */
static uint64_t mix_value(uint64_t sum, Value value, int depth)
{
    size_t count = 0;
    switch (value_kind(value)) {
    case KIND_STRING:
        return mix_text(sum, value.string);
    case KIND_INT:
    case KIND_FLOAT:
        return mix(sum, value.natural);
    case KIND_LIST:
        for (size_t i = 0; depth && i < value.list.count; i++)
            sum = mix_value(sum, value.list.items[i], depth - 1);
        return sum;
    case KIND_MAP:
        if (!depth || !value.map || map_peek(value.map, span_of("Template")))
            return mix(sum, (uintptr_t)value.map);
        for (MapEntry *entry = map_peek_entries(value.map, &count); count--; entry++)
            sum = mix_value(mix_text(sum, entry->key), entry->value, depth - 1);
        return sum;
    default:
        return sum;
    }
}

Span trace_text_of(Arena *arena, Value value)
{
    if (value_kind(value) == KIND_STRING)
        return value.string;
    if (value_kind(value) == KIND_INT) {
        char digits[sizeof "-9223372036854775808"];
        snprintf(digits, sizeof digits, "%" PRId64, value.integer);
        return value_text(arena, digits).string;
    }
    const Value *pem =
        value_kind(value) == KIND_STRUCT ? value_field(value, span_of("Cert")) : NULL;
    return pem ? pem->string : span_of("");
}

Span trace_key(Arena *arena, uint64_t id)
{
    return (Span){arena_copy(arena, &id, sizeof id), sizeof id};
}

void trace_enter(Trace *trace, Span name, Value dot)
{
    size_t depth = trace->stack.count;
    Run run = {.name = mix_text(0, name),
               .is_file = text_holds(name, span_of("/templates/")),
               .is_included = depth > 0,
               .first = trace->steps.count,
               .draws_before = trace->draws,
               .given = dot};
    run.path = mix(depth ? trace->stack.items[depth - 1].path : 0, run.name);
    ARENA_PUSH(trace->arena, &trace->stack, run);
}

void trace_leave(Trace *trace, Span output)
{
    Run run = trace->stack.items[--trace->stack.count];
    if (run.draws_before == trace->draws)
        return;
    output.length = output.length < OUTPUT_KEPT ? output.length : OUTPUT_KEPT;
    run.output = value_string(trace->arena, output).string;
    run.end = trace->steps.count;
    run.dot = mix_value(0, run.given, 2);
    ARENA_PUSH(trace->arena, &trace->runs, run);
}

static uint64_t count_visit(Trace *trace, uint64_t place)
{
    if (!trace->counts)
        trace->counts = map_new(trace->arena);
    Value *count = map_find(trace->counts, (Span){(const char *)&place, sizeof place});
    if (count)
        return ++count->natural;
    map_set(trace->counts, trace_key(trace->arena, place), value_int(0));
    return 0;
}

Step trace_begin(Trace *trace, const Call *call, Role role, size_t offset)
{
    const Run *run = &trace->stack.items[trace->stack.count - 1];
    uint64_t place = mix_text(mix(run->path, offset), span_of(call->function->name));
    Step step = {.id = mix(place, count_visit(trace, place)),
                 .site = mix(run->name, offset),
                 .role = role,
                 .first_inner = trace->steps.count};
    if (!role_is_draw(role))
        return step;
    trace->draws++;
    for (size_t i = 0; i < call->count; i++)
        step.arguments = value_kind(call->args[i]) == KIND_STRUCT
                             ? mix_text(step.arguments, trace_text_of(trace->arena, call->args[i]))
                             : mix_value(step.arguments, call->args[i], 1);
    return step;
}

void trace_finish(Trace *trace, Step step, const Call *call)
{
    if (trace->steps.count >= STEP_LIMIT && !role_is_draw(step.role))
        return;
    step.text = trace_text_of(trace->arena, call->result);
    if (!step.text.length)
        return;
    step.is_number = value_kind(call->result) == KIND_INT;
    if (step.role == ROLE_CERTIFICATE)
        step.key = value_field(call->result, span_of("Key"))->string;
    for (size_t i = call->count, count = 0; i-- > 0 && count < LENGTH(step.inputs);) {
        step.inputs[count] = trace_text_of(trace->arena, call->args[i]);
        count += step.inputs[count].length > 0;
    }
    ARENA_PUSH(trace->arena, &trace->steps, step);
}

void trace_compare(Trace *trace, const Trace *other)
{
    SCOPED(Arena) scratch = {0};
    Map *by_id = map_new(&scratch);
    VECTOR_EACH (step, &other->steps)
        registry_set(by_id, trace_key(&scratch, step->id), step);
    trace->varying.count = 0;
    VECTOR_EACH (step, &trace->steps) {
        const Step *same = registry_find(by_id, (Span){(const char *)&step->id, sizeof step->id});
        step->varies = same && !span_equal(same->text, step->text);
        step->arguments_vary = same && same->arguments != step->arguments;
        step->other = same ? same->text : step->text;
        if (step->varies)
            ARENA_PUSH(trace->arena, &trace->varying, step);
    }
}
