/* What the drafts demand of each keyword's argument. */
#include <math.h>

#include "node.h"

static bool is_anything(Value argument __attribute__((unused)))
{
    return true;
}

static bool is_boolean(Value argument)
{
    return value_kind(argument) == KIND_BOOL;
}

static bool is_string(Value argument)
{
    return value_kind(argument) == KIND_STRING;
}

static bool is_list(Value argument)
{
    return value_kind(argument) == KIND_LIST;
}

static bool is_map(Value argument)
{
    return value_kind(argument) == KIND_MAP;
}

static bool is_positive(Value argument)
{
    return schema_is_number(argument) && argument.number > 0;
}

static bool is_count(Value argument)
{
    return schema_is_number(argument) && argument.number >= 0 &&
           argument.number == floor(argument.number);
}

static bool is_filled_list(Value argument)
{
    return is_list(argument) && argument.list.count > 0;
}

static bool is_set(Value argument)
{
    return is_filled_list(argument) && !schema_has_duplicates(argument.list);
}

static bool all_are(List list, bool (*fits)(Value))
{
    for (size_t i = 0; i < list.count; i++)
        if (!fits(list.items[i]))
            return false;
    return true;
}

static bool is_names(Value argument)
{
    return is_list(argument) && all_are(argument.list, is_string) &&
           !schema_has_duplicates(argument.list);
}

static bool is_type(Value argument)
{
    static const char *const types[] = {"array",  "boolean", "integer", "null",
                                        "number", "object",  "string"};
    for (size_t i = 0; is_string(argument) && i < LENGTH(types); i++)
        if (span_is(argument.string, types[i]))
            return true;
    return false;
}

static bool is_types(Value argument)
{
    return is_type(argument) || (is_set(argument) && all_are(argument.list, is_type));
}

static bool is_schema(Value argument)
{
    return is_map(argument) || is_boolean(argument);
}

static bool is_schema_or_list(Value argument)
{
    return is_schema(argument) || is_filled_list(argument);
}

static bool is_dependencies(Value argument)
{
    if (!is_map(argument))
        return false;
    MAP_EACH (entry, argument.map)
        if (!is_schema(entry->value) && !is_names(entry->value))
            return false;
    return true;
}

static const struct {
    bool (*fits)(Value argument);
    const char *description;
} demands[] = {
    [TAKES_ANYTHING] = {is_anything, "anything"},
    [TAKES_BOOLEAN] = {is_boolean, "true or false"},
    [TAKES_NUMBER] = {schema_is_number, "a number"},
    [TAKES_POSITIVE] = {is_positive, "a number above 0"},
    [TAKES_COUNT] = {is_count, "a whole number from 0 up"},
    [TAKES_STRING] = {is_string, "a string"},
    [TAKES_PATTERN] = {is_string, "a string"},
    [TAKES_REFERENCE] = {is_string, "a string"},
    [TAKES_TYPES] = {is_types, "the name of a JSON type, or a list of different ones"},
    [TAKES_LIST] = {is_list, "a list"},
    [TAKES_SET] = {is_set, "a list of one or more different values"},
    [TAKES_NAMES] = {is_names, "a list of different strings"},
    [TAKES_SCHEMA] = {is_schema, "a schema"},
    [TAKES_SCHEMA_OR_BOOLEAN] = {is_schema, "a schema"},
    [TAKES_SCHEMAS] = {is_filled_list, "a list of one or more schemas"},
    [TAKES_SCHEMA_OR_SCHEMAS] = {is_schema_or_list, "a schema, or a list of one or more"},
    [TAKES_SCHEMAS_BY_NAME] = {is_map, "an object of schemas"},
    [TAKES_SCHEMAS_BY_PATTERN] = {is_map, "an object of schemas"},
    [TAKES_DEFINITIONS] = {is_map, "an object of schemas"},
    [TAKES_DEPENDENCIES] = {is_dependencies, "an object of schemas or of lists of names"},
};

bool schema_check_argument(const Keyword *keyword, Draft draft, Value argument, Error *err)
{
    if (!demands[keyword->takes].fits(argument))
        return error_set_kind(err, ERROR_INVALID, "must be %s",
                              demands[keyword->takes].description);
    if (draft == DRAFT_4 && keyword->takes == TAKES_NAMES && argument.list.count == 0)
        return error_set_kind(err, ERROR_INVALID, "must not be empty in draft 4");
    return true;
}
