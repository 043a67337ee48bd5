#include <fnmatch.h>
#include <string.h>

#include "conversion.h"
#include "keelson/object/ref.h"

static const char *const type_names[] = {
    [JSON_BOOLEAN] = "true or false",     [JSON_NUMBER] = "a number",
    [JSON_STRING] = "a string in quotes", [JSON_ARRAY] = "a list",
    [JSON_OBJECT] = "a mapping",
};

Fields fields_of(Conversion *c, const Json *object)
{
    AUTO(char) title = object_title(object);
    return (Fields){c, json_as_text(conversion_keep(c, json_string(title))),
                    conversion_keep(c, json_copy(json_at(object, "spec")))};
}

Fields fields_within(const Fields *fields, Json *item)
{
    return (Fields){fields->conversion, fields->title, item};
}

/* Leaves in `*path` the last key. */
static Json *parent_of(const Fields *fields, const char **path)
{
    Json *parent = fields->rest;
    for (const char *dot; (dot = strchr(*path, '.')); *path = dot + 1) {
        AUTO(char) key = text_format("%.*s", (int)(dot - *path), *path);
        parent = json_at(parent, key);
    }
    return parent;
}

Json *fields_peek(const Fields *fields, const char *path)
{
    Json *parent = parent_of(fields, &path);
    return json_at(parent, path);
}

static Json *take(const Fields *fields, const char *path)
{
    Json *parent = parent_of(fields, &path);
    return conversion_keep(fields->conversion, json_detach(parent, path));
}

void fields_drop(const Fields *fields, const char *path)
{
    take(fields, path);
}

bool field_is_variable(const Json *value)
{
    return text_starts_with(json_as_text(value), "${") && text_ends_with(json_as_text(value), "}");
}

bool holds_variable(const char *text)
{
    return strstr(text, "${") != NULL;
}

Json *fields_take_or_variable(const Fields *fields, const char *path, JsonType type)
{
    return fields_take(fields, path,
                       field_is_variable(fields_peek(fields, path)) ? JSON_STRING : type);
}

Json *fields_take(const Fields *fields, const char *path, JsonType type)
{
    Json *value = take(fields, path);
    if (json_type(value) == type)
        return value;
    if (field_is_variable(value))
        conversion_note(fields->conversion,
                        "%s of %s is a variable, and is not carried over: Keelson's fields differ "
                        "by its value",
                        path, fields->title);
    else if (value && json_type(value) != JSON_NULL)
        error_set_kind(conversion_first_failure(fields->conversion), ERROR_INVALID,
                       "%s: the field %s must be %s", fields->title, path, type_names[type]);
    return NULL;
}

const char *fields_take_text(const Fields *fields, const char *path)
{
    return json_as_text(fields_take(fields, path, JSON_STRING));
}

bool fields_take_switch(const Fields *fields, const char *path)
{
    return json_as_boolean(fields_take(fields, path, JSON_BOOLEAN));
}

bool fields_take_if(const Fields *fields, const char *path, const char *value)
{
    const Json *present = fields_peek(fields, path);
    AUTO(char) text =
        json_type(present) == JSON_STRING ? text_copy(json_as_text(present)) : json_print(present);
    return text_equal(text, value) && take(fields, path);
}

static bool says_nothing(const Json *value)
{
    JsonType type = json_type(value);
    return type == JSON_MISSING || type == JSON_NULL ||
           (type == JSON_STRING && !*json_as_text(value));
}

void fields_carry(const Fields *fields, const FieldMapping *rows, size_t count, Json *into)
{
    for (size_t i = 0; i < count; i++) {
        const Json *value = fields_take_or_variable(fields, rows[i].from, rows[i].type);
        if (!says_nothing(value))
            json_set(into, rows[i].to, json_copy(value));
    }
}

static bool has_content(const Json *json)
{
    JSON_EACH (item, json)
        if (has_content(item))
            return true;
    return json_type(json) != JSON_OBJECT && json_type(json) != JSON_ARRAY && !says_nothing(json);
}

static const char *advice_for(const Advice *table, const char *path)
{
    for (; table->path; table++)
        if (fnmatch(table->path, path + strlen("spec."), 0) == 0)
            return table->text;
    return NULL;
}

static bool is_nested(const Json *json)
{
    return json_type(json) == JSON_OBJECT ||
           (json_type(json) == JSON_ARRAY && json_type(json_first(json)) == JSON_OBJECT);
}

/* Only paths are named: a value may be a secret. */
static void report_below(const Fields *fields, const Advice *table, const Json *json,
                         const char *prefix)
{
    size_t index = 0;
    JSON_EACH (item, json) {
        AUTO(char) path = json_type(json) == JSON_OBJECT
                              ? text_format("%s.%s", prefix, json_key(item))
                              : text_format("%s[%zu]", prefix, index++);
        const char *advice = advice_for(table, path);
        if (!advice && is_nested(item))
            report_below(fields, table, item, path);
        else if (has_content(item))
            conversion_note(fields->conversion, "%s of %s is not carried over%s%s", path,
                            fields->title, advice ? ": " : "", advice ? advice : "");
    }
}

void fields_report(const Fields *fields, const Advice *table)
{
    report_below(fields, table, fields->rest, "spec");
}
