/* Explains how a place differs between two renders by the calls whose results differ in the same
 * way, and gives each such call what stood in its spot before. */
#include <ctype.h>

#include "align.h"
#include "armour.h"
#include "keelson/base/base64.h"
#include "keelson/value/json.h"
#include "state.h"

enum {
    TINY = 4,       /* a shorter result may match by chance */
    NOT_CHANCE = 6, /* two draws do not share so many bytes at an end */
    BASE64_DEPTH = 6,
};

#define ALL_SIGNS " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

/* How a draw is written inside a quoted string. */
typedef enum {
    FORM_PLAIN,
    FORM_JSON,
    FORM_JSON_HTML,
    FORM_COUNT,
} Form;

typedef struct {
    Step *step;
    Form form;
    Span text, other; /* in the place's two texts */
} Spot;

static Span in_form(Arena *arena, Span text, Form form)
{
    if (form == FORM_PLAIN)
        return text;
    SCOPED(Buffer) quoted = {0};
    json_write_string(&quoted, text, form == FORM_JSON_HTML ? JSON_ESCAPE_HTML : 0);
    return value_string(arena, span_slice(span_of_buffer(&quoted), 1, quoted.length - 1)).string;
}

static Span out_of_form(Arena *arena, Span text, Form form)
{
    AUTO(char) quoted = text_format("\"%.*s\"", SPAN_FORMAT(text));
    Value value;
    return form != FORM_PLAIN && json_read(arena, span_of(quoted), NUMBERS_EXACT, &value, NULL)
               ? value.string
               : text;
}

static bool needs_escapes(const Step *step)
{
    return role_is_draw(step->role) &&
           (strpbrk(step->text.data, "\"\\<>&") || strpbrk(step->other.data, "\"\\<>&"));
}

/* Whether the spot's texts account for the first difference between `text` and `other`, which is at
 * `same`. If so, they become parts of those. */
static bool explains(Spot *spot, Span text, Span other, size_t same)
{
    size_t lead = text_common_start(spot->text, spot->other);
    if (lead > same || !span_starts_with(span_from(text, same - lead), spot->text) ||
        !span_starts_with(span_from(other, same - lead), spot->other))
        return false;
    spot->text.data = text.data + same - lead;
    spot->other.data = other.data + same - lead;
    return true;
}

/* It is generated throughout, as a password is that a loop builds from single letters. */
static bool is_dense(const Spot *spot)
{
    size_t equal = 0, run = 0;
    if (spot->text.length != spot->other.length || spot->text.length < NOT_CHANCE)
        return false;
    for (size_t i = 0; i < spot->text.length && run < NOT_CHANCE; i++) {
        run = spot->text.data[i] == spot->other.data[i] ? run + 1 : 0;
        equal += run > 0;
    }
    return run < NOT_CHANCE && equal * 3 <= spot->text.length;
}

/* The shortest result that explains the difference, and of equal ones the first. A draw or a number
 * is not taken apart, and neither is a dense text into tiny ones. */
static Spot find_spot(Keeper *keeper, Span text, Span other, size_t same)
{
    Trace *trace = &keeper->current->trace;
    Spot tightest = {0}, widest = {0}, whole = {0};
    VECTOR_EACH (step, &trace->varying) {
        for (Form form = FORM_PLAIN; form < (needs_escapes(*step) ? FORM_COUNT : 1); form++) {
            Spot spot = {*step, form, in_form(trace->arena, (*step)->text, form),
                         in_form(trace->arena, (*step)->other, form)};
            if (!explains(&spot, text, other, same))
                continue;
            if (!tightest.step || spot.text.length < tightest.text.length)
                tightest = spot;
            if (spot.text.length > widest.text.length && is_dense(&spot))
                widest = spot;
            if (spot.text.length > whole.text.length &&
                ((*step)->is_number || (*step)->role == ROLE_TEXT))
                whole = spot;
        }
    }
    if (whole.step && whole.text.length > tightest.text.length &&
        whole.text.length >= widest.text.length)
        return whole;
    return tightest.text.length < TINY && widest.step ? widest : tightest;
}

/* Of the bytes that two results share at one end, those that are not equal by chance. `step` leads
 * from the inner end of them outwards. */
static size_t fixed_length(const char *inner, size_t shared, ptrdiff_t step)
{
    size_t chance = 0;
    while (chance < shared && isalnum((unsigned char)inner[(ptrdiff_t)chance * step]))
        chance++;
    return chance >= NOT_CHANCE ? shared : shared - chance;
}

static bool shares_line(Span text, Span other)
{
    while (memchr(text.data, '\n', text.length))
        if (text_holds(other, span_trim(span_take(&text, '\n'))))
            return true;
    return false;
}

/* A derived result may have settings at its ends. False if it has them in between too. */
static bool trim(const Spot *spot, size_t *head, size_t *tail)
{
    Span text = spot->text, other = spot->other;
    *head = *tail = 0;
    if (role_is_draw(spot->step->role) || spot->step->role == ROLE_BASE64 || spot->step->is_number)
        return true;
    size_t shared = text_common_start(text, other);
    *head = shared ? fixed_length(text.data + shared - 1, shared, -1) : 0;
    shared = text_common_end(span_from(text, *head), span_from(other, *head));
    *tail = fixed_length(text.data + text.length - shared, shared, 1);
    return *head + *tail < text.length &&
           !shares_line(span_slice(text, *head, text.length - *tail), other);
}

static const char *signs_of(const Spot *spot, size_t head, size_t tail)
{
    static const char *const choices[] = {"", "-", "+/=", ALL_SIGNS};
    size_t choice = spot->step->role == ROLE_BASE64 || spot->step->role == ROLE_CIPHER ? 2 : 0;
    for (size_t i = 0; i < 2; i++) {
        Span text = i ? spot->other : spot->text;
        for (size_t at = head; at + tail < text.length; at++)
            while (choice + 1 < LENGTH(choices) && !isalnum((unsigned char)text.data[at]) &&
                   !strchr(choices[choice], text.data[at]))
                choice++;
    }
    return choices[choice];
}

static void keep_derived(Keeper *keeper, Slot *slot, const Spot *spot, const Hole *hole)
{
    Span text = spot->step->text;
    keeper->has_opaque_data = true;
    trim(spot, &slot->head, &slot->tail);
    slot->expected = value_string(keeper->arena, text).string;
    if (!hole->match || (int)hole->match < slot->rank)
        return;
    SCOPED(Buffer) kept = {0};
    span_append(&kept, span_slice(text, 0, slot->head));
    span_append(&kept, replay_admit(keeper, hole->found));
    span_append(&kept, span_from(text, text.length - slot->tail));
    slot->kept = value_string(keeper->arena, span_of_buffer(&kept)).string;
    slot->rank = (int)hole->match;
}

/* A new value is the other render's, so that whatever is derived from it is seen to follow it. */
static void keep_draw(Keeper *keeper, Slot *slot, const Spot *spot, const Hole *hole)
{
    Span found = hole->match ? out_of_form(keeper->arena, hole->found, spot->form) : span_of("");
    if (role_is_checked(slot->role)) {
        slot->is_fixed = true;
        slot->is_settled = false;
        slot->blind_arguments = spot->step->arguments_vary ? spot->step->arguments : 0;
        if (hole->match)
            ARENA_PUSH(keeper->arena, &slot->candidates, replay_admit(keeper, found));
        slot->rank |= (int)hole->match;
    } else if ((int)hole->match > slot->rank && replay_fix(keeper, slot, found)) {
        slot->rank = (int)hole->match;
    } else if (!slot->is_fixed) {
        replay_fix(keeper, slot, spot->step->other);
    }
}

static Span decode(Arena *arena, Span text)
{
    SCOPED(Buffer) decoded = {0};
    if (text.length)
        base64_decode(&decoded, text.data, text.length);
    return value_string(arena, span_of_buffer(&decoded)).string;
}

static void match(Keeper *keeper, const Place *place, int depth, Match ceiling);

static void use_spot(Keeper *keeper, const Place *place, const Spot *spot, Hole hole, int depth)
{
    Arena *arena = keeper->current->trace.arena;
    if (spot->step->role == ROLE_BASE64 && depth) {
        Place inner = {place->key, place->title, decode(arena, spot->text),
                       decode(arena, spot->other), decode(arena, hole.found)};
        match(keeper, &inner, depth - 1, hole.match);
        return;
    }
    Slot *slot = replay_slot(keeper, spot->step);
    slot->in_data = true;
    if (role_is_draw(slot->role))
        keep_draw(keeper, slot, spot, &hole);
    else
        keep_derived(keeper, slot, spot, &hole);
}

static void warn_of_unexplained(Keeper *keeper, const Place *place)
{
    AUTO(char) warning = text_format("%s has a generated value that cannot be told from the text "
                                     "around it, so it is made anew at each revision",
                                     place->title.data);
    keeper->has_opaque_data = true;
    VECTOR_EACH (given, &keeper->warnings)
        if (span_is(*given, warning))
            return;
    ARENA_PUSH(keeper->arena, &keeper->warnings, value_text(keeper->arena, warning).string);
}

/* A draw that needed no escapes does not show whether its place has them. */
static Form guess_form(const Spot *spot, Span before)
{
    bool is_quoted = false;
    for (size_t i = before.length; i > 0 && before.data[i - 1] != '\n'; i--)
        is_quoted ^= before.data[i - 1] == '"' && (i < 2 || before.data[i - 2] != '\\');
    bool shows_form =
        strpbrk(spot->step->text.data, "\"\\") || strpbrk(spot->step->other.data, "\"\\");
    return spot->form == FORM_PLAIN && is_quoted && !shows_form ? FORM_JSON : spot->form;
}

static Span after(Span text, Span part)
{
    return span_from(text, (size_t)(part.data - text.data) + part.length);
}

static void match(Keeper *keeper, const Place *place, int depth, Match ceiling)
{
    Arena *arena = keeper->current->trace.arena;
    Span whole = armour_blank(arena, place->text);
    Span text = whole, other = armour_blank(arena, place->other);
    VECTOR(Spot) spots = {0};
    VECTOR(Hole) holes = {0};
    while (!span_equal(text, other)) {
        size_t same = text_common_start(text, other), head = 0, tail = 0;
        Spot spot = find_spot(keeper, text, other, same);
        if (!spot.step || !trim(&spot, &head, &tail)) {
            warn_of_unexplained(keeper, place);
            text = span_from(text, same);
            other = span_from(other, same);
            span_take(&text, '\n');
            span_take(&other, '\n');
            continue;
        }
        size_t start = (size_t)(spot.text.data - whole.data);
        spot.form = guess_form(&spot, span_slice(whole, 0, start));
        ARENA_PUSH(arena, &spots, spot);
        ARENA_PUSH(arena, &holes,
                   (Hole){start + head, start + spot.text.length - tail,
                          .signs = signs_of(&spot, head, tail)});
        text = after(text, spot.text);
        other = after(other, spot.other);
    }

    align_holes(whole, holes.items, holes.count, armour_blank(arena, place->earlier));
    for (size_t i = 0; i < holes.count; i++) {
        Hole hole = holes.items[i];
        hole.match = hole.match < ceiling ? hole.match : ceiling;
        use_spot(keeper, place, &spots.items[i], hole, depth);
        if (place->earlier.length && !hole.match)
            replay_slot(keeper, spots.items[i].step)->lost_at = place->title;
    }
}

void spots_match(Keeper *keeper, const Place *place)
{
    match(keeper, place, BASE64_DEPTH, MATCH_WHOLE);
}
