#include "user_values.h"

#include "ciphertext.h"
#include "keelson/base/text.h"
#include "keelson/chart/values.h"
#include "members.h"

/* SIZE_MAX if it has none. */
static size_t member_count(Value assignment, const char *key)
{
    Value count = member_value(assignment, key);
    return value_kind(count) == KIND_INT ? (size_t)count.integer : SIZE_MAX;
}

/* A file that SOPS has encrypted as one text is no map, which is not the thing to say of it. */
static bool merge_file(const UserValues *given, size_t index, Arena *arena, Map *into, Error *err)
{
    SCOPED(Error) failure = {0};
    if (values_merge_file(arena, into, given->files[index], &failure))
        return true;
    if (ciphertext_refuse_text(given->files[index], err))
        error_move(err, &failure);
    return error_wrap(err, "values source %zu of %zu", index + 1, given->file_count);
}

static AssignStyle style_of(Value assignment)
{
    const char *style = member_text(assignment, "style");
    if (text_equal(style, "typed"))
        return ASSIGN_TYPED;
    return text_equal(style, "string") ? ASSIGN_STRING : ASSIGN_JSON;
}

/* The parser's message would quote the text after a comma, which may be part of a password. */
static bool assign_in_turn(Value assignment, Arena *arena, Map *config, Map *inline_values,
                           Error *err)
{
    const char *text = member_text(assignment, "text");
    SCOPED(Error) failure = {0};
    if (ciphertext_refuse_text(span_of(text), err)) {
        if (values_assign_over(arena, config, inline_values, text, style_of(assignment), &failure))
            return true;
        error_set_kind(err, ERROR_INVALID,
                       "it cannot be set as --set does: another value is in its way, or its text "
                       "has a comma or a brace. For text as it is, use setAs: Literal");
    }
    return error_wrap(err, "spec.valuesFrom: targetPath %s", member_text(assignment, "path"));
}

static size_t count_sources(const UserValues *given)
{
    for (size_t i = 0; i < given->assignments.count; i++) {
        size_t count = member_count(given->assignments.items[i], "sources");
        if (count <= given->file_count)
            return count;
    }
    return given->file_count;
}

static bool merge_in_turn(const UserValues *given, Arena *arena, Map *config, Error *err)
{
    size_t sources = count_sources(given);
    Map *inline_values = map_new(arena);
    for (size_t file = sources; file < given->file_count; file++)
        if (!merge_file(given, file, arena, inline_values, err))
            return false;
    for (size_t file = 0; file <= sources; file++) {
        for (size_t i = 0; i < given->assignments.count; i++) {
            Value assignment = given->assignments.items[i];
            if (member_count(assignment, "after") == file &&
                !assign_in_turn(assignment, arena, config, inline_values, err))
                return false;
        }
        if (file < sources && !merge_file(given, file, arena, config, err))
            return false;
    }
    return values_merge_map(arena, config, inline_values, err);
}

bool user_values_merge(const UserValues *given, Arena *arena, Map *config, Error *err)
{
    if (!merge_in_turn(given, arena, config, err))
        return false;
    for (size_t i = 0; i < given->assignments.count; i++) {
        Value last = given->assignments.items[i];
        if (value_kind(last) == KIND_STRING &&
            !values_assign(arena, config, last.string.data, ASSIGN_JSON, NULL, err))
            return error_wrap(err, "spec.valuesFrom: targetPath");
    }
    return ciphertext_refuse_value(value_map(config), err) || error_wrap(err, "the values");
}
