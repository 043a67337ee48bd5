/* A `checksum/` annotation includes a Secret's template again, which draws again. Those draws are
 * made to give what the Secret's own give. */
#include "state.h"

enum {
    TELLING = 4,
    SAME_DOT = 1 << 20, /* counts for more than any likeness of the output */
};

static bool is_in(const Trace *trace, const Run *run, const Step *step)
{
    return step >= trace->steps.items + run->first && step < trace->steps.items + run->end;
}

static bool reaches_data(const Keeper *keeper, const Run *run)
{
    const Trace *trace = &keeper->current->trace;
    for (size_t i = run->first; i < run->end; i++) {
        const Slot *slot = replay_find(keeper, trace->steps.items[i].id);
        if (slot && slot->in_data)
            return true;
    }
    return false;
}

/* Then it is a password of its own, which only shares a helper with another. */
static bool is_value_in_data(const Keeper *keeper, const Step *digest)
{
    VECTOR_EACH (slot, &keeper->all_slots)
        if ((*slot)->in_data && (*slot)->expected.length >= TELLING &&
            strcasestr(digest->text.data, (*slot)->expected.data))
            return true;
    return false;
}

static bool is_hashed(const Keeper *keeper, const Run *run)
{
    const Trace *trace = &keeper->current->trace;
    VECTOR_EACH (digest, &trace->varying) {
        if ((*digest)->role != ROLE_DIGEST || *digest < trace->steps.items + run->end)
            continue;
        Span hashed = (*digest)->inputs[0];
        bool has_run = text_holds(hashed, span_trim(run->output));
        VECTOR_EACH (step, &trace->varying)
            has_run = has_run || (is_in(trace, run, *step) && (*step)->text.length >= TELLING &&
                                  text_holds(hashed, span_trim((*step)->text)));
        if (has_run && (run->is_file || !is_value_in_data(keeper, *digest)))
            return true;
    }
    return false;
}

static const Run *find_twin(const Keeper *keeper, const Run *run)
{
    const Run *best = NULL;
    size_t best_score = 0;
    VECTOR_EACH (other, &keeper->current->trace.runs) {
        if (other == run || other->name != run->name)
            continue;
        size_t score = 1 + (other->dot == run->dot ? SAME_DOT : 0) +
                       text_common_start(other->output, run->output);
        if (score > best_score && reaches_data(keeper, other)) {
            best = other;
            best_score = score;
        }
    }
    return best;
}

/* The same visit to the same site. */
static const Step *find_same_step(const Trace *trace, const Run *run, size_t index, const Run *twin)
{
    const Step *steps = trace->steps.items;
    size_t visits = 0;
    for (size_t i = run->first; i < index; i++)
        visits += steps[i].site == steps[index].site;
    for (size_t i = twin->first; i < twin->end; i++)
        if (steps[i].site == steps[index].site && visits-- == 0)
            return &steps[i];
    return NULL;
}

static void link_steps(Keeper *keeper, const Run *run, const Run *twin)
{
    const Trace *trace = &keeper->current->trace;
    for (size_t i = run->first; i < run->end; i++) {
        const Step *step = &trace->steps.items[i];
        const Step *same = step->varies ? find_same_step(trace, run, i, twin) : NULL;
        if (!same || same->role != step->role || !replay_find(keeper, same->id))
            continue;
        Slot *own = replay_slot(keeper, step), *other = replay_slot(keeper, same);
        if (own == other || own->in_data || own != replay_find(keeper, step->id))
            continue;
        own->twin = other;
        keeper->has_twins = true;
    }
}

void twins_pair(Keeper *keeper)
{
    const Trace *trace = &keeper->current->trace;
    size_t paired_from = SIZE_MAX;
    /* Outer runs come first this way, and speak for those inside them. */
    for (size_t i = trace->runs.count; i-- > 0;) {
        const Run *run = &trace->runs.items[i];
        if (!run->is_included || run->first >= paired_from || reaches_data(keeper, run))
            continue;
        const Run *twin = find_twin(keeper, run);
        if (!twin || !is_hashed(keeper, run))
            continue;
        link_steps(keeper, run, twin);
        paired_from = run->first;
    }
}
