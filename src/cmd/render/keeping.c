#include "keeping.h"

#include "frames.h"
#include "keelson/value/json.h"

static bool write_key(Buffer *key, FrameType type, Map *question, Error *err)
{
    buffer_printf(key, "%d", type);
    return json_encode(key, value_map(question), 0, err);
}

bool questions_ask(Questions *questions, FrameType type, Map *question, Arena *arena, Value *answer,
                   Error *err)
{
    SCOPED(Buffer) key = {0};
    if (!write_key(&key, type, question, err))
        return false;
    const Value *known = map_find(questions->answers, span_of_buffer(&key));
    Frame frame = {FRAME_FOUND, known ? known->string : span_of("")};
    /* The first render is in the job's own arena, and always asks. */
    if (!known || (type == FRAME_LOOKUP && arena == questions->arena)) {
        if (!frame_send_json(type, question, err) || !frame_receive(questions->arena, &frame, err))
            return false;
        if (frame.type != FRAME_FOUND)
            return error_set(err, "%s", frame.payload.data);
        map_set(questions->answers, value_string(questions->arena, span_of_buffer(&key)).string,
                value_string_borrowed(frame.payload));
    }
    return json_read(arena, frame.payload, NUMBERS_EXACT, answer, err) &&
           (value_kind(*answer) == KIND_MAP || error_set(err, "the answer is not an object"));
}

/* The lookup that would find a Secret or a ConfigMap; NULL for any other object. */
static Map *lookup_of(Arena *arena, Span json, const char *namespace)
{
    Value object;
    if (!json_read(arena, json, NUMBERS_EXACT, &object, NULL) || value_kind(object) != KIND_MAP)
        return NULL;
    Value metadata = map_get(object.map, "metadata");
    if (value_kind(metadata) != KIND_MAP || !map_get(object.map, "data").type)
        return NULL;
    Value own = map_get(metadata.map, "namespace");
    Map *question = map_new(arena);
    map_put(question, "apiVersion", map_get(object.map, "apiVersion"));
    map_put(question, "kind", map_get(object.map, "kind"));
    map_put(question, "namespace", value_is_true(own) ? own : value_text(arena, namespace));
    map_put(question, "name", map_get(metadata.map, "name"));
    return question;
}

bool questions_anticipate(Questions *questions, const Kept *kept, const char *namespace)
{
    bool any = false;
    VECTOR_EACH (json, &kept->rendered.objects) {
        SCOPED(Arena) scratch = {0};
        SCOPED(Buffer) key = {0};
        Map *question = lookup_of(&scratch, *json, namespace);
        if (!question || !write_key(&key, FRAME_LOOKUP, question, NULL))
            continue;
        Value *answer = map_find(questions->answers, span_of_buffer(&key));
        if (!answer || !span_is(answer->string, "{}"))
            continue;
        *answer = value_string(questions->arena, *json);
        any = true;
    }
    return any;
}

Value keeping_describe(Arena *arena, const Kept *kept)
{
    Map *generated = map_new(arena);
    map_put(generated, "holders", kept->holders);
    map_put(generated, "origins", value_map(kept->origins));
    map_put(generated, "renewAt", value_int(kept->renew_at));
    map_put(generated, "hasTwins", value_bool(kept->has_twins));
    return value_map(generated);
}
