#include "keeping.h"

#include "frames.h"
#include "keelson/value/json.h"

bool questions_ask(Questions *questions, FrameType type, Map *question, Arena *arena, Value *answer,
                   Error *err)
{
    SCOPED(Buffer) key = {0};
    buffer_printf(&key, "%d", type);
    if (!json_encode(&key, value_map(question), 0, err))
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

Value keeping_describe(Arena *arena, const Kept *kept)
{
    Map *generated = map_new(arena);
    map_put(generated, "holders", kept->holders);
    map_put(generated, "origins", value_map(kept->origins));
    map_put(generated, "secrets", kept->secrets);
    map_put(generated, "renewAt", value_int(kept->renew_at));
    map_put(generated, "hasTwins", value_bool(kept->has_twins));
    return value_map(generated);
}
