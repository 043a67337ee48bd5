/* The questions that a render asks of the parent, and what it reports of generated values. */
#pragma once

#include "keelson/base/render_protocol.h"
#include "keelson/generated/keeper.h"

/* The answers so far, so that each render of a job sees the same cluster. */
typedef struct {
    Arena *arena;
    Map *answers;
} Questions;

/* `type` is FRAME_LOOKUP or FRAME_RECALL. The answer is a map in `arena`. */
bool questions_ask(Questions *questions, FrameType type, Map *question, Arena *arena, Value *answer,
                   Error *err);

/* The member "generated" of FRAME_DONE. */
Value keeping_describe(Arena *arena, const Kept *kept);
