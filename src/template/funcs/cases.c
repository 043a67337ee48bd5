/* Upper and lower case, and the spellings of compound names. */
#include "functions.h"

#include "keelson/value/rune.h"

typedef enum {
    CASE_UPPER,
    CASE_LOWER,
    CASE_TITLE,
    CASE_UNTITLE,
    CASE_SWAPPED,
} Case;

typedef enum {
    WORD_NONE,
    WORD_CONNECTOR,
    WORD_PUNCTUATION,
    WORD_CAPITALISED, /* "Word" or "WORD" */
    WORD_LOWER,
    WORD_NUMBER,
    WORD_OTHER,
} WordType;

typedef struct {
    WordType type;
    Span text;
} Word;

static bool separates_words(Rune rune)
{
    if (rune >= 0x80)
        return rune_is_space(rune);
    return !rune_is_letter(rune) && !rune_is_digit(rune) && rune != '_';
}

static Rune in_case(Case wanted, Rune rune, Rune previous)
{
    switch (wanted) {
    case CASE_UPPER:
        return rune_to_upper(rune);
    case CASE_LOWER:
        return rune_to_lower(rune);
    case CASE_TITLE:
        return separates_words(previous) ? rune_to_title(rune) : rune;
    case CASE_UNTITLE:
        return rune_is_space(previous) ? rune_to_lower(rune) : rune;
    default:
        if (rune_is_lower(rune))
            return rune_is_space(previous) ? rune_to_title(rune) : rune_to_upper(rune);
        return rune_is_upper(rune) || rune_is_title(rune) ? rune_to_lower(rune) : rune;
    }
}

static bool change_case(Call *call)
{
    Span text = call->args[0].string;
    SCOPED(Buffer) result = {0};
    Rune previous = ' ';
    for (size_t at = 0; at < text.length;) {
        Rune rune = rune_next(text, &at);
        rune_append(&result, in_case((Case)call->function->variant, rune, previous));
        previous = rune;
    }
    return call_return_buffer(call, &result);
}

static bool is_connector(Rune rune)
{
    return rune == '-' || rune == '_' || rune_is_space(rune);
}

/* One connector before a word is dropped. Capitals that follow its first one are lowered. */
static bool camel_case(Call *call)
{
    Span text = call->args[0].string;
    SCOPED(Buffer) result = {0};
    Rune previous = ' ';
    bool started = false;
    bool in_capitals = false;
    for (size_t at = 0; at < text.length;) {
        Rune rune = rune_next(text, &at);
        if (is_connector(rune)) {
            if (!started || at == text.length || is_connector(rune_next(text, &(size_t){at})))
                rune_append(&result, rune);
        } else {
            in_capitals = rune_is_upper(rune) && (in_capitals || is_connector(previous));
            rune_append(&result, is_connector(previous) ? rune_to_upper(rune)
                                 : in_capitals          ? rune_to_lower(rune)
                                                        : rune);
            started = true;
        }
        previous = rune;
    }
    /* Sprig repeats the last character of a text that is nothing but connectors. */
    if (!started && text.length)
        rune_append(&result, previous);
    return call_return_buffer(call, &result);
}

static bool is_ideograph(Rune rune)
{
    return (rune >= 0x3400 && rune <= 0x4D85) || (rune >= 0x4E00 && rune <= 0x9FCC) ||
           (rune >= 0x20000 && rune <= 0x2B81D);
}

static WordType type_of_rune(Rune rune)
{
    if (is_connector(rune))
        return WORD_CONNECTOR;
    if (rune_is_punctuation(rune))
        return WORD_PUNCTUATION;
    if (rune_is_letter(rune) && !is_ideograph(rune))
        return rune_is_upper(rune) ? WORD_CAPITALISED : WORD_LOWER;
    return rune_is_number(rune) ? WORD_NUMBER : WORD_OTHER;
}

static WordType type_at(Span text, size_t at)
{
    return at < text.length ? type_of_rune(rune_next(text, &at)) : WORD_NONE;
}

/* A run of punctuation takes in the "-" and "_" that follow it. */
static size_t skip_run(Span text, size_t at, WordType type)
{
    for (size_t next = at; next < text.length; at = next) {
        Rune rune = rune_next(text, &next);
        if (type == WORD_PUNCTUATION ? !rune_is_punctuation(rune) : type_of_rune(rune) != type)
            break;
    }
    return at;
}

static Word take_word(Span *rest)
{
    WordType type = type_at(*rest, 0);
    size_t end = skip_run(*rest, 0, type);
    if (type == WORD_CAPITALISED && type_at(*rest, end) == WORD_LOWER) {
        size_t last_capital = end;
        rune_previous(*rest, &last_capital);
        end = last_capital ? last_capital : skip_run(*rest, end, WORD_LOWER);
    }
    Word word = {type, span_slice(*rest, 0, end)};
    *rest = span_from(*rest, end);
    return word;
}

/* Digits stay with the word before them ("bld4_floor") unless small letters follow ("http_2xx").
 * After digits, small letters and more digits start no new word. */
static bool needs_connector(WordType previous, WordType type, WordType next, bool after_digits)
{
    if (previous <= WORD_PUNCTUATION || type <= WORD_PUNCTUATION)
        return false;
    if (after_digits)
        return type != WORD_LOWER && type != WORD_NUMBER;
    return type != WORD_NUMBER || next == WORD_LOWER;
}

/* The variant is the connector. */
static bool connected_case(Call *call)
{
    Rune connector = call->function->variant;
    Span rest = call->args[0].string;
    SCOPED(Buffer) result = {0};
    WordType previous = WORD_NONE;
    bool after_digits = false;
    while (rest.length) {
        Word word = take_word(&rest);
        if (needs_connector(previous, word.type, type_at(rest, 0), after_digits))
            rune_append(&result, connector);
        for (size_t at = 0; at < word.text.length;) {
            Rune rune = rune_next(word.text, &at);
            rune_append(&result, word.type == WORD_CONNECTOR ? connector
                                 : rune_is_upper(rune)       ? rune_to_lower(rune)
                                                             : rune);
        }
        after_digits = word.type == WORD_NUMBER || (after_digits && word.type == WORD_LOWER);
        previous = word.type;
    }
    return call_return_buffer(call, &result);
}

const Function case_functions[] = {
    {"upper", "s", change_case, CASE_UPPER},
    {"lower", "s", change_case, CASE_LOWER},
    {"title", "s", change_case, CASE_TITLE},
    {"untitle", "s", change_case, CASE_UNTITLE},
    {"swapcase", "s", change_case, CASE_SWAPPED},
    {"camelcase", "s", camel_case, 0},
    {"snakecase", "s", connected_case, '_'},
    {"kebabcase", "s", connected_case, '-'},
    {0},
};
