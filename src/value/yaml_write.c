#include "yaml_write.h"

#include <ctype.h>

#include "encoding.h"
#include "keelson/value/map.h"
#include "yaml_scalar.h"

enum {
    STEP = 2
};

typedef struct {
    size_t indent; /* of the node's own entries or items */
    int depth;
    bool under_key;
} Place;

typedef struct {
    MapEntry *items;
    size_t count;
    Arena keys;
} Entries;

static void entries_clear(Entries *entries)
{
    free(entries->items);
    arena_clear(&entries->keys);
}
DEFINE_SCOPED(Entries, entries_clear)

void yaml_write_word(YamlWriter *writer, Span word)
{
    if (!writer->after_space)
        buffer_append_byte(writer->out, ' ');
    span_append(writer->out, word);
    writer->column += word.length + !writer->after_space;
    writer->after_space = writer->in_margin = false;
}

void yaml_write_margin(YamlWriter *writer, size_t indent)
{
    if (!writer->in_margin || writer->column > indent ||
        (writer->column == indent && !writer->after_space)) {
        buffer_append_byte(writer->out, '\n');
        writer->column = 0;
    }
    span_append_fill(writer->out, ' ', indent - writer->column);
    writer->column = indent;
    writer->after_space = writer->in_margin = true;
}

static void write_mark(YamlWriter *writer, size_t indent, const char *mark)
{
    yaml_write_margin(writer, indent);
    yaml_write_word(writer, span_of(mark));
    writer->in_margin = true;
}

static bool write_node(YamlWriter *writer, Value value, Place place);

static bool write_list(YamlWriter *writer, Value list, Place place)
{
    bool bytes = value_kind(list) == KIND_BYTES;
    size_t count = bytes ? list.string.length : list.list.count;
    if (count == 0)
        yaml_write_word(writer, span_of("[]"));
    if (place.under_key && writer->style == YAML_COMPACT)
        place.indent -= STEP;
    for (size_t i = 0; i < count; i++) {
        Value item = bytes ? value_int((unsigned char)list.string.data[i]) : list.list.items[i];
        write_mark(writer, place.indent, "-");
        if (!write_node(writer, item, (Place){place.indent + STEP, place.depth + 1, false}))
            return false;
    }
    return true;
}

static bool write_entry(YamlWriter *writer, const MapEntry *entry, Place place)
{
    bool is_short = yaml_write_is_short_key(entry->key);
    if (is_short)
        yaml_write_margin(writer, place.indent);
    else
        write_mark(writer, place.indent, "?");
    if (!yaml_write_string(writer, entry->key, place.indent + STEP, is_short))
        return false;
    writer->after_space |= is_short;
    if (is_short)
        yaml_write_word(writer, span_of(":"));
    else
        write_mark(writer, place.indent, ":");
    return write_node(writer, entry->value,
                      (Place){place.indent + STEP, place.depth + 1, is_short});
}

static int compare_entries(const void *a, const void *b, void *style)
{
    return yaml_key_order(((const MapEntry *)a)->key, ((const MapEntry *)b)->key,
                          *(YamlStyle *)style);
}

/* toYamlPretty knows nothing of JSON names, and takes every field in lower case. */
static const char *lower_case_key(Arena *arena, const Field *field)
{
    if (islower((unsigned char)field->name[0]))
        return NULL;
    char *key = arena_copy(arena, field->name, strlen(field->name));
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return key;
}

static void gather_entries(Entries *entries, Value value, YamlStyle style)
{
    bool is_map = value_kind(value) == KIND_MAP;
    size_t most = is_map ? map_count(value.map) : encoding_field_count(value.type);
    entries->items = memory_resize(NULL, most + 1, sizeof *entries->items);
    if (is_map) {
        MAP_EACH (entry, value.map)
            entries->items[entries->count++] = *entry;
    }
    for (size_t i = 0; !is_map && i < most; i++) {
        const char *key = style == YAML_COMPACT
                              ? encoding_field_key(value, i)
                              : lower_case_key(&entries->keys, &value.type->fields[i]);
        if (key)
            entries->items[entries->count++] = (MapEntry){span_of(key), value.object.fields[i]};
    }
    if (is_map || style == YAML_COMPACT)
        qsort_r(entries->items, entries->count, sizeof *entries->items, compare_entries, &style);
}

static bool write_mapping(YamlWriter *writer, Value value, Place place)
{
    SCOPED(Entries) entries = {0};
    gather_entries(&entries, value, writer->style);
    if (entries.count == 0)
        yaml_write_word(writer, span_of("{}"));
    for (size_t i = 0; i < entries.count; i++) {
        if (!write_entry(writer, &entries.items[i], place))
            return false;
    }
    return true;
}

/* toYaml goes through JSON, from which a whole number comes back as an integer. */
static void print_float(Buffer *text, double number, YamlStyle style)
{
    Value integer;
    if (style == YAML_COMPACT) {
        number_print_json(text, number == 0 ? 0 : number);
        if (encoding_parse_integer(span_of_buffer(text), 10, &integer))
            return;
        buffer_truncate(text, 0);
    }
    yaml_scalar_print_float(text, number, false);
}

static bool write_simple(YamlWriter *writer, Value value)
{
    SCOPED(Buffer) text = {0};
    if ((writer->style == YAML_COMPACT || value_kind(value) == KIND_COMPLEX) &&
        !encoding_check_number(value, writer->err))
        return false;
    if (value_kind(value) == KIND_BOOL)
        buffer_append_text(&text, value.boolean ? "true" : "false");
    else if (value_kind(value) == KIND_INT)
        number_print_int(&text, value.integer);
    else if (value_kind(value) == KIND_UINT)
        number_print_uint(&text, value.natural);
    else if (value_kind(value) == KIND_FLOAT)
        print_float(&text, value.number, writer->style);
    else
        buffer_append_text(&text, "null");
    yaml_write_word(writer, span_of_buffer(&text));
    return true;
}

static bool write_node(YamlWriter *writer, Value value, Place place)
{
    if (!encoding_check_limits(writer->out, place.depth, writer->err))
        return false;
    Kind kind = value_kind(value);
    bool pretty = writer->style == YAML_PRETTY;
    size_t text_indent = place.indent ? place.indent : STEP;
    if (kind == KIND_STRING)
        return yaml_write_string(writer, value.string, text_indent, false);
    if (pretty && (kind == KIND_BYTES || kind == KIND_LIST))
        return write_list(writer, value, place);

    SCOPED(Buffer) text = {0};
    if (encoding_as_text(&text, value)) {
        if (!pretty || !yaml_scalar_is_timestamp(span_of_buffer(&text)))
            return yaml_write_string(writer, span_of_buffer(&text), text_indent, false);
        yaml_write_word(writer, span_of_buffer(&text));
        return true;
    }
    if (kind < KIND_LIST || (value_is_nil(value) && !(pretty && kind == KIND_MAP)))
        return write_simple(writer, value);
    return kind == KIND_LIST ? write_list(writer, value, place)
                             : write_mapping(writer, value, place);
}

bool yaml_write(Buffer *out, Value value, YamlStyle style, Error *err)
{
    YamlWriter writer = {out, style, err, .after_space = true, .in_margin = true};
    if (!write_node(&writer, value, (Place){0}))
        return false;
    yaml_write_margin(&writer, 0);
    return encoding_check_limits(out, 0, err);
}
