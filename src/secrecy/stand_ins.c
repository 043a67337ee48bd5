#include "stand_ins.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "contrast.h"
#include "keelson/base/base64.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

enum {
    LETTERS = 26,
    SHIFT = 7,
    NUMBER_SIZE = 32,
};

static const double largest_exact = 1e15;

static char other_byte(char byte, Likeness likeness)
{
    unsigned char own = (unsigned char)byte;
    if (isdigit(own))
        return "5234567891"[own - '0'];
    if (isalpha(own)) {
        char first = isupper(own) ? 'A' : 'a';
        return (char)(first + (own - first + SHIFT) % LETTERS);
    }
    bool stays = isspace(own) || (likeness == LIKENESS_NEAR && ispunct(own));
    return (char)(stays ? byte : 'a' + own % LETTERS);
}

static Value other_text(const StandIns *stand_ins, Span text)
{
    if (!text.length || (strlen(text.data) == text.length && secret_is_switch(text.data)))
        return value_string(stand_ins->arena, text);
    secret_texts_add(stand_ins->originals, text.data);
    SCOPED(Buffer) other = {0};
    for (size_t i = 0; i < text.length; i++)
        buffer_append_byte(&other, other_byte(text.data[i], stand_ins->likeness));
    bool is_same = span_equal(text, span_of_buffer(&other));
    if (is_same || (stand_ins->likeness == LIKENESS_FAR &&
                    !isspace((unsigned char)text.data[text.length - 1])))
        buffer_append_byte(&other, other.data[other.length - 1] == '7' ? '3' : '7');
    return value_string(stand_ins->arena, span_of_buffer(&other));
}

static int64_t other_integer(const StandIns *stand_ins, int64_t number)
{
    char digits[NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    secret_texts_add(stand_ins->originals, digits);
    for (char *at = digits; number && *at; at++)
        *at = other_byte(*at, LIKENESS_NEAR);
    return strtoll(digits, NULL, 10);
}

static double other_real(const StandIns *stand_ins, double number)
{
    if (fabs(number) < largest_exact && number == (double)(int64_t)number)
        return (double)other_integer(stand_ins, (int64_t)number);
    return number * SHIFT / LETTERS;
}

/* A near one keeps its first byte, and so mostly its place in a `range`. */
static Span other_key(const StandIns *stand_ins, Span key)
{
    if (words_cover(stand_ins->public_words, key)) {
        if (stand_ins->public_keys)
            text_list_add_once(stand_ins->public_keys, key.data);
        return key;
    }
    Span other = other_text(stand_ins, key).string;
    if (stand_ins->likeness == LIKENESS_FAR)
        return other;
    AUTO(char) near = text_format("%c%s", key.data[0], other.data);
    return value_text(stand_ins->arena, near).string;
}

static Value replace(const StandIns *stand_ins, Value value, Value public, int depth);

static Map *replace_entries(const StandIns *stand_ins, Map *map, Map *public, bool keeps_keys,
                            int depth)
{
    Map *copy = map_new(stand_ins->arena);
    MAP_EACH (entry, map) {
        const Value *beside = map_find(public, entry->key);
        map_set(copy, beside || keeps_keys ? entry->key : other_key(stand_ins, entry->key),
                replace(stand_ins, entry->value, beside ? *beside : VALUE_NIL, depth + 1));
    }
    return copy;
}

static Value replace_items(const StandIns *stand_ins, Value list, Value public, int depth)
{
    List beside = value_kind(public) == KIND_LIST ? public.list : (List){0};
    Value copy = value_list(stand_ins->arena, list.type, list.list.count);
    for (size_t i = 0; i < list.list.count; i++)
        copy.list.items[i] = replace(stand_ins, list.list.items[i],
                                     i < beside.count ? beside.items[i] : VALUE_NIL, depth + 1);
    return copy;
}

static Value replace_fields(const StandIns *stand_ins, Value value, int depth)
{
    Value copy =
        value_object(stand_ins->arena, value.type, value.object.fields, value.object.state);
    for (size_t i = 0; value.type->fields[i].name; i++)
        copy.object.fields[i] = replace(stand_ins, copy.object.fields[i], VALUE_NIL, depth + 1);
    return copy;
}

static Value replace(const StandIns *stand_ins, Value value, Value public, int depth)
{
    Kind kind = value_kind(value);
    if (depth > VALUE_DEPTH_LIMIT)
        return VALUE_NIL;
    if (kind == KIND_LIST)
        return replace_items(stand_ins, value, public, depth);
    if (kind == KIND_STRUCT && value.type->fields && value.object.fields)
        return replace_fields(stand_ins, value, depth);
    if (kind == KIND_MAP)
        value.map = replace_entries(
            stand_ins, value.map, value_kind(public) == KIND_MAP ? public.map : NULL, false, depth);
    else if (value_equal(value, public))
        return value;
    if (kind == KIND_STRING || kind == KIND_BYTES)
        value.string = other_text(stand_ins, value.string).string;
    if (kind == KIND_INT)
        value.integer = other_integer(stand_ins, value.integer);
    return kind == KIND_FLOAT ? value_float(other_real(stand_ins, value.number)) : value;
}

Value stand_in_for(const StandIns *stand_ins, Value value, Value public)
{
    return replace(stand_ins, value, public, 0);
}

Map *stand_in_for_config(const StandIns *stand_ins, Map *config, Map *public)
{
    return replace_entries(stand_ins, config, public, true, 0);
}

static Map *map_at(Map *map, const char *key)
{
    Value member = map_get(map, key);
    return value_kind(member) == KIND_MAP ? member.map : NULL;
}

static void replace_encoded(const StandIns *stand_ins, Value *value)
{
    SCOPED(Buffer) plain = {0};
    if (value_kind(*value) != KIND_STRING ||
        !base64_decode(&plain, value->string.data, value->string.length))
        return;
    Span other = other_text(stand_ins, (Span){buffer_text(&plain), plain.length}).string;
    SCOPED(Buffer) encoded = {0};
    base64_encode(&encoded, other.data, other.length);
    *value = value_text(stand_ins->arena, buffer_text(&encoded));
}

static void replace_data(const StandIns *stand_ins, Value object)
{
    Value kind = value_kind(object) == KIND_MAP ? map_get(object.map, "kind") : VALUE_NIL;
    if (value_kind(kind) != KIND_STRING || !span_is(kind.string, "Secret"))
        return;
    Map *data = map_at(object.map, "data");
    MAP_EACH (entry, data)
        replace_encoded(stand_ins, &entry->value);
    Value *applied =
        map_find(map_at(map_at(object.map, "metadata"), "annotations"), span_of(LAST_APPLIED));
    if (applied)
        *applied = stand_in_for(stand_ins, *applied, VALUE_NIL);
}

Value stand_in_for_found(const StandIns *stand_ins, Value found)
{
    Value copy;
    if (!value_copy(stand_ins->arena, found, &copy, NULL) || value_kind(copy) != KIND_MAP)
        return value_map(map_new(stand_ins->arena));
    replace_data(stand_ins, copy);
    Value items = map_get(copy.map, "items");
    for (size_t i = 0; value_kind(items) == KIND_LIST && i < items.list.count; i++)
        replace_data(stand_ins, items.list.items[i]);
    return copy;
}

Map *config_without_secrets(Arena *arena, Map *config, Map *public)
{
    Map *rest = map_new(arena);
    MAP_EACH (entry, config) {
        const Value *beside = map_find(public, entry->key);
        if (beside && value_kind(*beside) == KIND_MAP && value_kind(entry->value) == KIND_MAP)
            map_set(rest, entry->key,
                    value_map(config_without_secrets(arena, entry->value.map, beside->map)));
        else if (beside && value_equal(*beside, entry->value))
            map_set(rest, entry->key, entry->value);
    }
    return rest;
}
