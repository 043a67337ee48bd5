#include "functions.h"

#include "execution.h"
#include "keelson/value/number.h"
#include "keelson/value/registry.h"
#include "keelson/value/rune.h"

enum {
    CACHE_LIMIT = 64 /* compiled patterns, which hold memory outside the arena */
};

/* The matches of the first argument in the second, in turn. */
typedef struct {
    const Regex *regex;
    Span text;
    Span *groups;
    size_t group_count;
    size_t next_start;
    Span before; /* the text between the last two matches */
    Span after;  /* the text after the last match */
    bool has_matched;
} Search;

static void search_clear(Search *search)
{
    free(search->groups);
}
DEFINE_SCOPED(Search, search_clear)

/* Borrowed until the next call. */
static const Regex *compile(Call *call, Error *err)
{
    Engine *engine = call->engine;
    Span pattern = call->args[0].string;
    Regex *regex = registry_find(engine->regexes, pattern);
    if (regex || !(regex = regex_compile(pattern, err)))
        return regex;
    if (map_count(engine->regexes) == CACHE_LIMIT) {
        MapEntry *evicted = &map_entries(engine->regexes)[CACHE_LIMIT - 1];
        regex_free(registry_thing(&evicted->value));
        map_remove(engine->regexes, evicted->key);
    }
    registry_set(engine->regexes, pattern, regex);
    return regex;
}

static bool search_start(Search *search, Call *call, bool with_groups)
{
    search->regex = compile(call, call->err);
    if (!search->regex)
        return false;
    search->text = search->after = call->args[1].string;
    search->group_count = with_groups ? regex_group_count(search->regex) : 1;
    search->groups = memory_new(search->group_count * sizeof *search->groups);
    return true;
}

/* An empty match right after another one does not count. */
static bool search_next(Search *search)
{
    Span text = search->text;
    while (search->next_start <= text.length && regex_find(search->regex, text, search->next_start,
                                                           search->groups, search->group_count)) {
        Span match = search->groups[0];
        size_t end = (size_t)(match.data - text.data) + match.length;
        search->next_start = end + (!match.length && end == text.length);
        if (!match.length && end < text.length)
            rune_next(text, &search->next_start);
        if (match.length || !search->has_matched || match.data != search->after.data) {
            search->before = (Span){search->after.data, (size_t)(match.data - search->after.data)};
            search->after = span_from(text, end);
            return search->has_matched = true;
        }
    }
    return false;
}

static bool match(Call *call)
{
    bool must = call->function->variant == MUST;
    const Regex *regex = compile(call, must ? call->err : NULL);
    return (regex || !must) &&
           call_return(call, value_bool(regex && regex_matches(regex, call->args[1].string)));
}

static bool find(Call *call)
{
    SCOPED(Search) search = {0};
    return search_start(&search, call, false) &&
           call_return_text(call, search_next(&search) ? search.groups[0] : span_of(""));
}

static bool add_piece(Call *call, Span piece)
{
    value_list_push(call->arena, &call->result, value_string(call->arena, piece));
    return call_check_list(call, call->result.list.count);
}

/* A negative count asks for all. */
static bool find_all(Call *call)
{
    SCOPED(Search) search = {0};
    if (!search_start(&search, call, false))
        return false;
    call->result = value_zero(&type_string_list);
    while (call->result.list.count != call->args[2].natural && search_next(&search)) {
        if (!add_piece(call, search.groups[0]))
            return false;
    }
    return true;
}

/* An empty match at either end of the text makes no piece. */
static bool split(Call *call)
{
    SCOPED(Search) search = {0};
    uint64_t most = call->args[2].natural;
    if (!search_start(&search, call, false))
        return false;
    if (most == 0)
        return call_return(call, value_zero(&type_string_list));
    call->result = value_list(call->arena, &type_string_list, 0);
    bool has_tail = search.text.length || call->args[0].string.length;
    while (search.text.length && call->result.list.count + 1 != most && search_next(&search)) {
        has_tail = search.after.length || search.groups[0].length;
        if (search.after.data != search.text.data && !add_piece(call, search.before))
            return false;
    }
    return !has_tail || add_piece(call, search.after);
}

/* Reads NAME or {NAME} from the start of `rest`. */
static bool take_group_name(Span *rest, Span *name)
{
    bool braced = span_starts_with(*rest, span_of("{"));
    size_t end = braced;
    for (size_t next = end; next < rest->length; end = next) {
        Rune rune = rune_next(*rest, &next);
        if (!rune_is_letter(rune) && !rune_is_digit(rune) && rune != '_')
            break;
    }
    if (end == braced || (braced && !span_starts_with(span_from(*rest, end), span_of("}"))))
        return false;
    *name = span_slice(*rest, braced, end);
    *rest = span_from(*rest, end + braced);
    return true;
}

static Span group_named(const Search *search, Span name)
{
    uint64_t number = 0;
    if (!number_parse_uint(name, 10, &number) || (name.data[0] == '0' && name.length > 1))
        number = (uint64_t)regex_group_number(search->regex, name);
    return number < search->group_count ? search->groups[number] : span_of("");
}

static void expand(Buffer *out, const Search *search, Span replacement)
{
    for (size_t at; (at = span_find(replacement, span_of("$"))) != SPAN_NOT_FOUND &&
                    out->length <= TEMPLATE_OUTPUT_LIMIT;) {
        span_append(out, span_slice(replacement, 0, at));
        replacement = span_from(replacement, at + 1);
        Span name = {0};
        if (take_group_name(&replacement, &name)) {
            span_append(out, group_named(search, name));
            continue;
        }
        buffer_append_byte(out, '$');
        replacement = span_from(replacement, span_starts_with(replacement, span_of("$")));
    }
    span_append(out, replacement);
}

/* The variant is true where "$" in the replacement names a group. */
static bool replace_all(Call *call)
{
    Span replacement = call->args[2].string;
    bool expands = call->function->variant && memchr(replacement.data, '$', replacement.length);
    SCOPED(Search) search = {0};
    if (!search_start(&search, call, expands))
        return false;
    SCOPED(Buffer) result = {0};
    while (search_next(&search)) {
        span_append(&result, search.before);
        if (expands)
            expand(&result, &search, replacement);
        else
            span_append(&result, replacement);
        if (!call_check_text(call, result.length))
            return false;
    }
    span_append(&result, search.after);
    return call_return_buffer(call, &result);
}

static bool quote_pattern(Call *call)
{
    Span text = call->args[0].string;
    SCOPED(Buffer) result = {0};
    for (size_t i = 0; i < text.length; i++) {
        buffer_append(&result, "\\", text.data[i] && strchr("\\.+*?()|[]{}^$", text.data[i]));
        buffer_append_byte(&result, text.data[i]);
    }
    return call_check_text(call, result.length) && call_return_buffer(call, &result);
}

const Function regex_functions[] = {
    {"regexMatch", "ss", match, 0},
    {"mustRegexMatch", "ss", match, MUST},
    {"regexFind", "ss", find, 0},
    {"mustRegexFind", "ss", find, 0},
    {"regexFindAll", "ssi", find_all, 0},
    {"mustRegexFindAll", "ssi", find_all, 0},
    {"regexSplit", "ssi", split, 0},
    {"mustRegexSplit", "ssi", split, 0},
    {"regexReplaceAll", "sss", replace_all, true},
    {"mustRegexReplaceAll", "sss", replace_all, true},
    {"regexReplaceAllLiteral", "sss", replace_all, false},
    {"mustRegexReplaceAllLiteral", "sss", replace_all, false},
    {"regexQuoteMeta", "s", quote_pattern, 0},
    {0},
};
