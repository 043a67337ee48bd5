#include "toml.h"

#include <math.h>

#include "keelson/base/vector.h"
#include "keelson/value/format.h"
#include "keelson/value/map.h"
#include "keelson/value/number.h"
#include "time/instant.h"

typedef struct {
    Buffer *out;
    size_t start;  /* where the document starts in `out` */
    Buffer header; /* the dotted key of the table being written */
    Error *err;
} Writer;

typedef VECTOR(MapEntry) Members;

static void writer_clear(Writer *writer)
{
    buffer_clear(&writer->header);
}
DEFINE_SCOPED(Writer, writer_clear)

static void members_clear(Members *members)
{
    free(members->items);
}
DEFINE_SCOPED(Members, members_clear)

static bool check_limits(const Writer *writer, int depth)
{
    return (depth <= VALUE_DEPTH_LIMIT && writer->out->length <= VALUE_TEXT_LIMIT) ||
           error_set_kind(writer->err, ERROR_LIMIT,
                          "toml: the value is past the limit of %d levels or %d MiB",
                          VALUE_DEPTH_LIMIT, VALUE_TEXT_LIMIT >> 20);
}

static void write_string(Buffer *out, Span text)
{
    static const char letters[0x80] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                       ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < 0x80 && letters[byte])
            buffer_append(out, (char[]){'\\', letters[byte]}, 2);
        else if (iscntrl(byte))
            buffer_printf(out, "\\u%04x", byte);
        else
            buffer_append_byte(out, (char)byte);
    }
    buffer_append_byte(out, '"');
}

static void write_key(Buffer *out, Span key)
{
    size_t bare = 0;
    while (bare < key.length && toml_is_bare((unsigned char)key.data[bare]))
        bare++;
    if (key.length && bare == key.length)
        span_append(out, key);
    else
        write_string(out, key);
}

static void write_float(Buffer *out, double number)
{
    size_t start = out->length;
    if (!isfinite(number)) {
        buffer_append_text(out, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
        return;
    }
    number_print_float(out, number, 'g', -1);
    if (!strpbrk(out->data + start, ".e"))
        buffer_append_text(out, ".0");
}

static void write_time(Buffer *out, Time time)
{
    static const struct {
        const char *zone;
        const char *layout;
    } local_forms[] = {
        {"datetime-local", "2006-01-02T15:04:05.999999999"},
        {"date-local", "2006-01-02"},
        {"time-local", "15:04:05.999999999"},
    };
    const char *layout = TIME_RFC3339_NANO;
    for (size_t i = 0; i < LENGTH(local_forms); i++) {
        if (strcmp(time.zone->name, local_forms[i].zone) == 0)
            layout = local_forms[i].layout;
    }
    time_format(out, time, span_of(layout));
}

static bool is_table(Value value)
{
    return value_kind(value) >= KIND_MAP && !value.type->encodes_as_text;
}

static bool is_array_of_tables(Value value)
{
    if (value_kind(value) != KIND_LIST)
        return false;
    for (size_t i = 0; i < value.list.count; i++) {
        if (!is_table(value.list.items[i]))
            return false;
    }
    return value.list.count > 0;
}

static bool needs_header(Value value)
{
    return is_table(value) || is_array_of_tables(value);
}

/* What needs a header comes last. */
static void gather_members(Members *members, Value table)
{
    for (int late = 0; late <= 1 && !value_is_nil(table); late++) {
        bool is_map = value_kind(table) == KIND_MAP;
        for (size_t i = 0; is_map ? i < map_count(table.map) : table.type->fields[i].name != NULL;
             i++) {
            MapEntry member =
                is_map ? map_entries(table.map)[i]
                       : (MapEntry){span_of(table.type->fields[i].name), table.object.fields[i]};
            if (needs_header(member.value) == late && (is_map || value_field(table, member.key)))
                VECTOR_PUSH(members, member);
        }
    }
}

static bool write_inline(Writer *writer, Value value, int depth);

static bool write_pair(Writer *writer, const MapEntry *member, int depth)
{
    write_key(writer->out, member->key);
    buffer_append_text(writer->out, " = ");
    return write_inline(writer, member->value, depth + 1);
}

static bool write_inline_table(Writer *writer, Value table, int depth)
{
    SCOPED(Members) members = {0};
    gather_members(&members, table);
    buffer_append_byte(writer->out, '{');
    VECTOR_EACH (member, &members) {
        if (value_is_nil(member->value))
            continue;
        if (!write_pair(writer, member, depth))
            return false;
        /* As in Helm, a nil at the end leaves a comma behind. */
        buffer_append_text(writer->out, member + 1 < members.items + members.count ? ", " : "");
    }
    buffer_append_byte(writer->out, '}');
    return true;
}

static bool write_array(Writer *writer, Value list, int depth)
{
    bool bytes = value_kind(list) == KIND_BYTES;
    buffer_append_byte(writer->out, '[');
    for (size_t i = 0; i < (bytes ? list.string.length : list.list.count); i++) {
        Value item = bytes ? value_int((unsigned char)list.string.data[i]) : list.list.items[i];
        if (value_is_nil(item))
            return error_set(writer->err, "toml: cannot encode array with nil element");
        buffer_append_text(writer->out, i ? ", " : "");
        if (!write_inline(writer, item, depth + 1))
            return false;
    }
    buffer_append_byte(writer->out, ']');
    return true;
}

static bool write_inline(Writer *writer, Value value, int depth)
{
    Kind kind = value_kind(value);
    SCOPED(Buffer) text = {0};
    if (!check_limits(writer, depth))
        return false;
    if (kind == KIND_LIST || kind == KIND_BYTES)
        return write_array(writer, value, depth);
    if (is_table(value))
        return write_inline_table(writer, value, depth);
    if (kind == KIND_COMPLEX)
        return error_set(writer->err, "unsupported type: complex128");
    if (value.type == &type_time) {
        write_time(writer->out, time_of(value));
    } else if (kind == KIND_FLOAT) {
        write_float(writer->out, value.number);
    } else if (kind == KIND_INT && value.type != &type_duration) {
        number_print_int(writer->out, value.integer);
    } else if (kind == KIND_BOOL || kind == KIND_UINT) {
        return format_value(writer->out, value, writer->err);
    } else {
        if (!format_value(&text, value, writer->err))
            return false;
        write_string(writer->out, span_of_buffer(&text));
    }
    return true;
}

static bool write_table(Writer *writer, Value table, int depth);

/* An empty line comes before each table of an array, and before each one at the top. */
static bool write_section(Writer *writer, const MapEntry *member, int depth)
{
    Buffer *out = writer->out;
    size_t outer_length = writer->header.length;
    buffer_append(&writer->header, ".", depth > 0);
    write_key(&writer->header, member->key);
    Value value = member->value;
    bool is_array = !is_table(value);
    List tables = is_array ? value.list : (List){&value, 1};
    for (size_t i = 0; i < tables.count; i++) {
        buffer_append(out, "\n", (is_array || depth == 0) && out->length > writer->start);
        span_append_fill(out, ' ', 2 * (size_t)depth);
        buffer_printf(out, is_array ? "[[%s]]\n" : "[%s]\n", writer->header.data);
        if (!write_table(writer, tables.items[i], depth + 1))
            return false;
    }
    buffer_truncate(&writer->header, outer_length);
    return true;
}

static bool write_table(Writer *writer, Value table, int depth)
{
    SCOPED(Members) members = {0};
    if (!check_limits(writer, depth))
        return false;
    gather_members(&members, table);
    VECTOR_EACH (member, &members) {
        if (value_is_nil(member->value))
            continue;
        if (needs_header(member->value)) {
            if (!write_section(writer, member, depth))
                return false;
            continue;
        }
        span_append_fill(writer->out, ' ', 2 * (size_t)depth);
        if (!write_pair(writer, member, depth))
            return false;
        buffer_append_byte(writer->out, '\n');
    }
    return true;
}

bool toml_write(Buffer *out, Value value, Error *err)
{
    SCOPED(Writer) writer = {out, out->length, .err = err};
    if (!value.type || is_array_of_tables(value))
        return error_set(err, "toml: top-level values must be Go maps or structs");
    return is_table(value) ? write_table(&writer, value, 0) : write_inline(&writer, value, 0);
}
