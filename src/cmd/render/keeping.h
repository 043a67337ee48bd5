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

/* Lets each lookup that found nothing find the rendered Secret or ConfigMap of that name.
 * Tells whether there was such a lookup. */
bool questions_anticipate(Questions *questions, const Kept *kept, const char *namespace);

/* The member "generated" of FRAME_DONE. */
Value keeping_describe(Arena *arena, const Kept *kept);
