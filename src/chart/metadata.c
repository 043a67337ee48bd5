#include "metadata.h"

#include <utf8proc.h>

#include "fields.h"
#include "keelson/base/semver.h"
#include "keelson/base/text.h"
#include "keelson/value/yaml.h"
#include "schema/schema.h"

typedef enum {
    SHAPE_TEXT,
    SHAPE_LINE, /* text, kept to printable characters and spaces */
    SHAPE_FLAG,
    SHAPE_LINES,
    SHAPE_RECORDS,
    SHAPE_ANY_LIST,
    SHAPE_TEXT_MAP,
} Shape;

typedef struct MetadataField {
    const char *key;
    const char *go_name;
    Shape shape;
    const struct MetadataField *record;
} MetadataField;

static const MetadataField maintainer_fields[] = {
    {"name", "Name", SHAPE_LINE, NULL},
    {"email", "Email", SHAPE_LINE, NULL},
    {"url", "URL", SHAPE_LINE, NULL},
    {0},
};

static const MetadataField dependency_fields[] = {
    {"name", "Name", SHAPE_LINE, NULL},
    {"version", "Version", SHAPE_LINE, NULL},
    {"repository", "Repository", SHAPE_LINE, NULL},
    {"condition", "Condition", SHAPE_LINE, NULL},
    {"tags", "Tags", SHAPE_LINES, NULL},
    {"enabled", "Enabled", SHAPE_FLAG, NULL},
    {"import-values", "ImportValues", SHAPE_ANY_LIST, NULL},
    {"alias", "Alias", SHAPE_TEXT, NULL},
    {0},
};

static const MetadataField chart_fields[] = {
    {"name", "Name", SHAPE_LINE, NULL},
    {"home", "Home", SHAPE_LINE, NULL},
    {"sources", "Sources", SHAPE_LINES, NULL},
    {"version", "Version", SHAPE_TEXT, NULL},
    {"description", "Description", SHAPE_LINE, NULL},
    {"keywords", "Keywords", SHAPE_LINES, NULL},
    {"maintainers", "Maintainers", SHAPE_RECORDS, maintainer_fields},
    {"icon", "Icon", SHAPE_LINE, NULL},
    {"apiVersion", "APIVersion", SHAPE_TEXT, NULL},
    {"condition", "Condition", SHAPE_LINE, NULL},
    {"tags", "Tags", SHAPE_LINE, NULL},
    {"appVersion", "AppVersion", SHAPE_LINE, NULL},
    {"deprecated", "Deprecated", SHAPE_FLAG, NULL},
    {"annotations", "Annotations", SHAPE_TEXT_MAP, NULL},
    {"kubeVersion", "KubeVersion", SHAPE_LINE, NULL},
    {"dependencies", "Dependencies", SHAPE_RECORDS, dependency_fields},
    {"type", "Type", SHAPE_TEXT, NULL},
    {0},
};

static const MetadataField lock_fields[] = {
    {"generated", "Generated", SHAPE_TEXT, NULL},
    {"digest", "Digest", SHAPE_TEXT, NULL},
    {"dependencies", "Dependencies", SHAPE_RECORDS, dependency_fields},
    {0},
};

static const struct {
    const Type *type;
    const char *description;
} shapes[] = {
    [SHAPE_TEXT] = {&type_string, "a string"},
    [SHAPE_LINE] = {&type_string, "a string"},
    [SHAPE_FLAG] = {&type_bool, "true or false"},
    [SHAPE_LINES] = {&type_list, "a list of strings"},
    [SHAPE_RECORDS] = {&type_list, "a list of maps"},
    [SHAPE_ANY_LIST] = {&type_list, "a list"},
    [SHAPE_TEXT_MAP] = {&type_string_map, "a map of strings"},
};

static Value printable_line(Arena *arena, Span text)
{
    SCOPED(Buffer) line = {0};
    for (size_t at = 0; at < text.length;) {
        int32_t code = 0;
        ssize_t width =
            utf8proc_iterate((const uint8_t *)text.data + at, (ssize_t)(text.length - at), &code);
        Span character = span_slice(text, at, at + (width > 0 ? width : 1));
        utf8proc_category_t category = utf8proc_category(code);
        if (span_trim(character).length == 0)
            buffer_append_byte(&line, ' ');
        else if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO)
            span_append(&line, character);
        at += character.length;
    }
    return value_string(arena, span_of_buffer(&line));
}

static bool read_record(Arena *arena, const MetadataField *fields, Value written, Map *record,
                        Error *err);

static bool misshapen(const MetadataField *field, Error *err)
{
    return error_set_kind(err, ERROR_INVALID, "%s must be %s", field->key,
                          shapes[field->shape].description);
}

static bool read_string(Arena *arena, const MetadataField *field, Value *value, Error *err)
{
    if (!field_as_string(arena, *value, value))
        return misshapen(field, err);
    if (field->shape == SHAPE_LINE || field->shape == SHAPE_LINES)
        *value = printable_line(arena, value->string);
    return true;
}

static bool read_item(Arena *arena, const MetadataField *field, Value earlier, Value *item,
                      Error *err)
{
    if (field->shape == SHAPE_LINES)
        return read_string(arena, field, item, err);
    if (field->shape == SHAPE_ANY_LIST)
        return true;
    Value written = *item;
    if (value_kind(written) != KIND_MAP)
        return misshapen(field, err);
    *item = earlier.type ? earlier : value_map(map_new(arena));
    return read_record(arena, field->record, written, item->map, err) ||
           error_wrap(err, "%s", field->key);
}

/* Brings the value into the field's shape. A record is laid over the earlier one in its place. */
static bool read_field(Arena *arena, const MetadataField *field, List earlier, Value *value,
                       Error *err)
{
    const Type *type = shapes[field->shape].type;
    if (type->kind == KIND_STRING)
        return read_string(arena, field, value, err);
    if (value_kind(*value) != type->kind)
        return misshapen(field, err);
    if (!value_copy(arena, *value, value, err))
        return false;
    value->type = type;
    for (size_t i = 0; type->kind == KIND_LIST && i < value->list.count; i++) {
        Value below = i < earlier.count ? earlier.items[i] : VALUE_NIL;
        if (!read_item(arena, field, below, &value->list.items[i], err))
            return false;
    }
    MAP_EACH (entry, field_map(*value))
        if (!read_string(arena, field, &entry->value, err))
            return false;
    return true;
}

static bool read_record(Arena *arena, const MetadataField *fields, Value written, Map *record,
                        Error *err)
{
    for (const MetadataField *field = fields; field->key; field++) {
        Value value = field_get(written, field->key);
        Kind kind = shapes[field->shape].type->kind;
        bool is_collection = kind == KIND_LIST || kind == KIND_MAP;
        if (!value.type) {
            if (is_collection && map_find(field_map(written), span_of(field->key)))
                map_remove(record, span_of(field->key));
            continue;
        }
        if (!read_field(arena, field, field_list(record, field->key), &value, err))
            return false;
        if (value_is_true(value) || kind == KIND_MAP || field->record == dependency_fields)
            map_put(record, field->key, value);
        else
            map_remove(record, span_of(field->key));
    }
    return true;
}

static bool read_document(Arena *arena, Span text, Value *written, Error *err)
{
    if (!yaml_read(arena, text, NUMBERS_EXACT, written, err))
        return false;
    return !written->type || value_kind(*written) == KIND_MAP ||
           error_set_kind(err, ERROR_INVALID, "it must be a map of fields");
}

bool metadata_read(Arena *arena, Map *metadata, Span text, Error *err)
{
    Value written = VALUE_NIL;
    return read_document(arena, text, &written, err) &&
           read_record(arena, chart_fields, written, metadata, err);
}

bool metadata_check_lock(Span text, Error *err)
{
    SCOPED(Arena) scratch = {0};
    Map *lock = map_new(&scratch);
    Value written = VALUE_NIL;
    if (!read_document(&scratch, text, &written, err) ||
        !read_record(&scratch, lock_fields, written, lock, err))
        return false;
    return !field_get(written, "generated").type ||
           schema_format_fits("date-time", span_of(field_text(lock, "generated"))) ||
           error_set_kind(err, ERROR_INVALID, "generated must be a time like 2025-01-31T12:00:00Z");
}

static bool check_dependencies(List dependencies, Error *err)
{
    static const char alias_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    SCOPED(Arena) scratch = {0};
    Map *seen = map_new(&scratch);
    for (size_t i = 0; i < dependencies.count; i++) {
        const char *alias = field_text(dependencies.items[i].map, "alias");
        const char *name = *alias ? alias : field_text(dependencies.items[i].map, "name");
        if (alias[strspn(alias, alias_characters)])
            return error_set_kind(err, ERROR_INVALID,
                                  "the alias \"%s\" may hold only letters, digits, - and _", alias);
        if (map_find(seen, span_of(name)))
            return error_set_kind(err, ERROR_INVALID,
                                  "two dependencies are called \"%s\"; give one an alias", name);
        map_put(seen, name, VALUE_NIL);
    }
    return true;
}

bool metadata_check(const Map *metadata, Error *err)
{
    const char *name = field_text(metadata, "name");
    const char *version = field_text(metadata, "version");
    const char *type = field_text(metadata, "type");
    Semver parsed;
    if (!*name || !*version)
        return error_set_kind(err, ERROR_INVALID, "%s is required", *name ? "version" : "name");
    if (strchr(name, '/') || text_equal(name, ".") || text_equal(name, ".."))
        return error_set_kind(err, ERROR_INVALID, "the name \"%s\" must not be a path", name);
    if (!semver_parse(&parsed, version, NULL))
        return error_set_kind(err, ERROR_INVALID, "version \"%s\" is not a semantic version",
                              version);
    if (*type && !text_equal(type, "application") && !text_equal(type, "library"))
        return error_set_kind(err, ERROR_INVALID, "type must be application or library");
    return check_dependencies(field_list(metadata, "dependencies"), err);
}

static Map *record_for_templates(Arena *arena, const MetadataField *fields, const Map *record)
{
    Map *shown = map_new(arena);
    for (const MetadataField *field = fields; field->key; field++) {
        const Type *type = shapes[field->shape].type;
        Value value = map_get(record, field->key);
        if (field->record || (!value.type && type->kind == KIND_LIST)) {
            List items = field_list(record, field->key);
            value = value_list(arena, type, items.count);
            for (size_t i = 0; field->record && i < items.count; i++)
                value.list.items[i] =
                    value_map(record_for_templates(arena, field->record, items.items[i].map));
        }
        map_put(shown, field->go_name, value.type ? value : value_zero(type));
    }
    return shown;
}

Map *metadata_for_templates(Arena *arena, const Map *metadata)
{
    return record_for_templates(arena, chart_fields, metadata);
}
