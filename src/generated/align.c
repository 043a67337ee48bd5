#include "align.h"

#include <ctype.h>

enum {
    CONTEXT_LIMIT = 256,
    VALUE_LIMIT = 8 << 10,
    DISTINCTIVE = 8,      /* a value this long is not matched by chance */
    WORK_LIMIT = 1 << 28, /* holes times bytes */
};

typedef struct {
    Span text;
    Hole *holes;
    size_t count;
    Span earlier;
    char *claimed; /* a flag for each byte of `earlier` */
} Alignment;

typedef struct {
    Match match;
    size_t score;
    Span found;
} Candidate;

/* The fixed text before a hole, or with `count` after the last. */
static Span literal_before(const Alignment *a, size_t index)
{
    return span_slice(a->text, index ? a->holes[index - 1].end : 0,
                      index < a->count ? a->holes[index].start : a->text.length);
}

static bool belongs(const Hole *hole, char byte)
{
    return isalnum((unsigned char)byte) || (byte && strchr(hole->signs, byte));
}

static size_t run_length(const Hole *hole, Span text, size_t limit)
{
    size_t length = 0;
    while (length < text.length && length < limit && belongs(hole, text.data[length]))
        length++;
    return length;
}

/* Only the values differ, and their lengths do not. */
static bool align_exactly(const Alignment *a)
{
    if (a->text.length != a->earlier.length)
        return false;
    for (size_t i = 0; i <= a->count; i++) {
        Span literal = literal_before(a, i);
        if (memcmp(literal.data, a->earlier.data + (literal.data - a->text.data), literal.length) !=
            0)
            return false;
    }
    for (Hole *hole = a->holes; hole < a->holes + a->count; hole++) {
        size_t length = hole->end - hole->start;
        if (run_length(hole, span_from(a->earlier, hole->start), length) < length)
            return false;
    }
    for (Hole *hole = a->holes; hole < a->holes + a->count; hole++) {
        hole->found = span_slice(a->earlier, hole->start, hole->end);
        hole->match = MATCH_EXACT;
    }
    return true;
}

/* A word has small letters alone. */
static bool looks_drawn(Span found, Span model)
{
    bool is_word = true, model_is_word = true;
    for (size_t i = 0; i < found.length; i++)
        is_word &= islower((unsigned char)found.data[i]) != 0;
    for (size_t i = 0; i < model.length; i++)
        model_is_word &= islower((unsigned char)model.data[i]) != 0;
    return found.length >= DISTINCTIVE && (!is_word || model_is_word);
}

static bool is_boundary(const Alignment *a, size_t at)
{
    return at == 0 || at == a->earlier.length || !isalnum((unsigned char)a->earlier.data[at - 1]) ||
           !isalnum((unsigned char)a->earlier.data[at]);
}

static Span first_bytes(Span text)
{
    return span_slice(text, 0, text.length < CONTEXT_LIMIT ? text.length : CONTEXT_LIMIT);
}

static Span last_bytes(Span text)
{
    return span_from(text, text.length < CONTEXT_LIMIT ? 0 : text.length - CONTEXT_LIMIT);
}

/* Whether all of the hole's line up to it is the same, as far as that is fixed text. */
static bool is_led_up_to(const Alignment *a, size_t index, size_t start, size_t left)
{
    Span before = last_bytes(literal_before(a, index));
    Span same = span_from(before, before.length - left);
    if (memchr(same.data, '\n', same.length))
        return true;
    const char *newline = memrchr(before.data, '\n', before.length);
    size_t line = newline ? (size_t)(before.data + before.length - newline - 1) : before.length;
    if (left < line)
        return false;
    if (index && !newline && line)
        return true;
    if (index && !newline)
        return start && a->claimed[start - 1];
    return start == left || a->earlier.data[start - left - 1] == '\n' || left == CONTEXT_LIMIT;
}

/* How well what is at [start, end) fits the hole. */
static Candidate judge(const Alignment *a, size_t index, size_t start, size_t end, size_t left,
                       bool is_led)
{
    const Hole *hole = &a->holes[index];
    Span model = span_slice(a->text, hole->start, hole->end);
    Span found = span_slice(a->earlier, start, end);
    Span after = first_bytes(literal_before(a, index + 1));
    size_t right = text_common_start(after, span_from(a->earlier, end));
    bool ends_line = end == a->earlier.length || a->earlier.data[end] == '\n';
    bool is_closed = right || (ends_line && (!after.length || *after.data == '\n'));
    bool is_plain = run_length(hole, found, found.length) == found.length;
    bool has_shape = is_plain && found.length == model.length;
    Candidate candidate = {
        .score =
            4 * (left + right + is_led + (is_closed || (has_shape && ends_line))) + 2 * has_shape,
        .found = found};

    bool is_alone = a->count == 1 &&
                    !memchr(last_bytes(a->earlier).data, '\n', last_bytes(a->earlier).length - 1);
    bool opens = is_boundary(a, start), closes = is_boundary(a, end);
    bool adjoins = !after.length && index + 1 < a->count;
    bool is_drawn = looks_drawn(found, model);
    bool is_same_token = has_shape && opens && closes && (is_drawn || (left > 1 && is_closed));
    bool is_only_choice =
        is_alone && is_plain && is_drawn && closes && is_closed && (has_shape || (left && opens));
    if (is_led && (is_closed || (has_shape && (closes || adjoins))))
        candidate.match = MATCH_CONTEXT;
    else if (is_same_token || is_only_choice ||
             (is_alone && is_drawn && has_shape && opens && is_led))
        candidate.match = MATCH_LIKELY;
    candidate.score += opens && closes;
    return candidate;
}

/* What the new text has too is somebody's setting, and was not generated for this hole. */
static bool is_still_there(const Alignment *a, Span found)
{
    for (size_t i = 0; i <= a->count; i++)
        if (text_holds(literal_before(a, i), found))
            return true;
    return false;
}

static void consider(const Alignment *a, Candidate *best, Candidate candidate)
{
    if (!candidate.match || (best->match && candidate.score <= best->score))
        return;
    if (memchr(a->claimed + (candidate.found.data - a->earlier.data), true, candidate.found.length))
        return;
    if (candidate.match == MATCH_CONTEXT || !is_still_there(a, candidate.found))
        *best = candidate;
}

static Candidate find_best(const Alignment *a, size_t index)
{
    const Hole *hole = &a->holes[index];
    size_t length = hole->end - hole->start;
    Span before = last_bytes(literal_before(a, index));
    Candidate best = {0};
    for (size_t start = 0; start < a->earlier.length; start++) {
        size_t left = text_common_end(before, span_slice(a->earlier, 0, start));
        bool is_led = !a->claimed[start] && is_led_up_to(a, index, start, left);
        if (is_led) {
            for (size_t end = start; end < a->earlier.length && end - start < VALUE_LIMIT &&
                                     a->earlier.data[end] != '\n';)
                consider(a, &best, judge(a, index, start, ++end, left, true));
            continue;
        }
        bool opens = is_boundary(a, start);
        if (a->claimed[start] || (!opens && a->count > 1))
            continue;
        size_t run = run_length(hole, span_from(a->earlier, start), opens ? VALUE_LIMIT : length);
        if (run >= length)
            consider(a, &best, judge(a, index, start, start + length, left, false));
        if (run && opens)
            consider(a, &best, judge(a, index, start, start + run, left, false));
    }
    return best;
}

/* A prefix or a suffix that the text no longer has is no part of the value, unless any sign may be.
 */
static Span narrow(const Alignment *a, const Hole *hole, Span found)
{
    Span model = span_slice(a->text, hole->start, hole->end);
    if (strchr(hole->signs, ' '))
        return found;
    size_t first = (size_t)(found.data - a->earlier.data);
    for (size_t at = first; at + model.length <= first + found.length; at++) {
        Span part = span_slice(a->earlier, at, at + model.length);
        if (is_boundary(a, at) && is_boundary(a, at + model.length) &&
            run_length(hole, part, part.length) == part.length && looks_drawn(part, model))
            return part;
    }
    return found;
}

static bool is_claimed(const Alignment *a, Span found)
{
    return memchr(a->claimed + (found.data - a->earlier.data), true, found.length);
}

/* The surest match is settled first, so that a new value cannot take its neighbour's. */
static void align_by_context(const Alignment *a)
{
    Candidate *candidates = memory_new(a->count * sizeof *candidates);
    for (size_t i = 0; i < a->count; i++)
        candidates[i] = find_best(a, i);
    for (;;) {
        size_t best = a->count;
        for (size_t i = 0; i < a->count; i++)
            if (!a->holes[i].match && candidates[i].match &&
                (best == a->count || candidates[i].score > candidates[best].score))
                best = i;
        if (best == a->count)
            break;
        if (is_claimed(a, candidates[best].found)) {
            candidates[best] = find_best(a, best);
            continue;
        }
        Hole *hole = &a->holes[best];
        hole->match = candidates[best].match;
        hole->found = narrow(a, hole, candidates[best].found);
        memset(a->claimed + (hole->found.data - a->earlier.data), true, hole->found.length);
        if (best + 1 < a->count && hole[1].start == hole->end)
            candidates[best + 1] = find_best(a, best + 1);
    }
    free(candidates);
}

void align_holes(Span text, Hole *holes, size_t count, Span earlier)
{
    if (!count || !earlier.length)
        return;
    if (count == 1 && holes->end - holes->start == text.length) {
        holes->match = MATCH_WHOLE;
        holes->found = earlier;
        return;
    }
    AUTO(char) claimed = memory_new(earlier.length);
    Alignment alignment = {text, holes, count, earlier, claimed};
    if (!align_exactly(&alignment) && count * earlier.length < WORK_LIMIT)
        align_by_context(&alignment);
}
