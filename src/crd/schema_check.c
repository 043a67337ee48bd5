/* Takes an object through the API server's three steps: pruning, defaulting and validation. */
#include <math.h>

#include "schema_rules.h"

enum {
    NOTES_LIMIT = 2000 /* for one object */
};

typedef struct {
    SchemaNotes notes;
    Buffer path;
    Patterns *patterns;
} Walk;

static void walk_clear(Walk *walk)
{
    schema_notes_clear(&walk->notes);
    buffer_clear(&walk->path);
}
DEFINE_SCOPED(Walk, walk_clear)

static void note(Walk *walk, const char *key, Check check)
{
    size_t length = key ? schema_path_push(&walk->path, key) : walk->path.length;
    const char *path = buffer_text(&walk->path);
    if (walk->notes.count < NOTES_LIMIT && !schema_notes_have(&walk->notes, path, check))
        VECTOR_PUSH(&walk->notes, (SchemaNote){NULL, text_copy(path), check, true});
    buffer_truncate(&walk->path, length);
}

static const Json *schema_of_child(const Json *schema, const Json *container, const Json *child)
{
    return json_type(container) == JSON_ARRAY ? json_at(schema, "items")
                                              : schema_of_member(schema, json_key(child));
}

static size_t enter_child(Walk *walk, const Json *schema, const Json *container, const Json *child)
{
    bool named =
        json_type(container) == JSON_OBJECT && (json_at(schema, "properties", json_key(child)) ||
                                                !schema_of_member(schema, json_key(child)));
    return schema_path_push(&walk->path, named ? json_key(child) : NULL);
}

/* A null that the schema does not allow is replaced by the default; failing that, an object loses
 * the member. */
static void apply_defaults(Json *value, const Json *schema)
{
    bool is_object = json_type(value) == JSON_OBJECT;
    for (Json *child = json_first(value), *next; child; child = next) {
        next = json_next(child);
        const Json *inner = schema_of_child(schema, value, child);
        if (json_type(inner) != JSON_OBJECT || json_type(child) != JSON_NULL ||
            json_is_true(inner, "nullable"))
            continue;
        if (json_at(inner, "default"))
            json_replace_item(value, child, json_copy(json_at(inner, "default")));
        else if (is_object)
            json_remove_item(value, child);
    }
    JSON_EACH (property, is_object ? json_at(schema, "properties") : NULL)
        if (json_at(property, "default") && !json_at(value, json_key(property)))
            json_set(value, json_key(property), json_copy(json_at(property, "default")));
    JSON_EACH (child, schema ? value : NULL)
        apply_defaults(child, schema_of_child(schema, value, child));
}

/* What the old schema says of a value: its schema, and the default that it or a parent gives it. */
typedef struct {
    const Json *schema;
    const Json *fallback;
} Former;

static Former former_child(Former parent, const Json *container, const Json *child)
{
    const Json *schema = schema_of_child(parent.schema, container, child);
    const Json *inherited = json_at(parent.fallback, json_key(child));
    const Json *own = json_at(schema, "default");
    return (Former){schema, inherited && (!own || json_equal(inherited, child)) ? inherited : own};
}

static bool is_default(const Json *value, Former former)
{
    AUTO(Json) fallback = json_copy(former.fallback);
    apply_defaults(fallback, former.schema);
    return fallback && json_equal(value, fallback);
}

static bool is_header_key(const char *key)
{
    return text_equal(key, "apiVersion") || text_equal(key, "kind") || text_equal(key, "metadata");
}

/* `open` is inherited from a list that preserves unknown fields. */
static void prune(Walk *walk, Json *value, const Json *schema, Former former, bool open)
{
    bool is_resource = walk->path.length == 0 || json_is_true(schema, EMBEDS_RESOURCE);
    bool is_object = json_type(value) == JSON_OBJECT;
    open = open || json_is_true(schema, PRESERVES_UNKNOWN);
    for (Json *child = json_first(value), *next; child; child = next) {
        next = json_next(child);
        const Json *inner = schema_of_child(schema, value, child);
        Former old_inner = former_child(former, value, child);
        if ((is_object && is_resource && is_header_key(json_key(child))) || (!inner && open))
            continue;
        size_t length = enter_child(walk, schema, value, child);
        if (inner || !is_object) {
            prune(walk, child, inner, old_inner, open && !is_object);
        } else {
            if (!is_default(child, old_inner))
                note(walk, NULL, CHECK_FIELD_REMOVED);
            json_remove_item(value, child);
        }
        buffer_truncate(&walk->path, length);
    }
}

static bool has_type(const Json *value, const Json *schema)
{
    static const char *const names[] = {[JSON_BOOLEAN] = "boolean",
                                        [JSON_NUMBER] = "number",
                                        [JSON_STRING] = "string",
                                        [JSON_ARRAY] = "array",
                                        [JSON_OBJECT] = "object"};
    const char *wanted = json_text(schema, "type");
    JsonType type = json_type(value);
    bool is_integer = type == JSON_NUMBER && json_as_number(value) == floor(json_as_number(value));
    if (type == JSON_NULL && json_is_true(schema, "nullable"))
        return true;
    if (json_is_true(schema, INT_OR_STRING))
        return is_integer || type == JSON_STRING;
    return !*wanted || text_equal(wanted, names[type]) ||
           (is_integer && text_equal(wanted, "integer"));
}

static void validate(Walk *walk, const Json *value, const Json *schema);

static bool passes(const Walk *walk, const Json *value, const Json *schema)
{
    SCOPED(Walk) trial = {.patterns = walk->patterns};
    validate(&trial, value, schema);
    return trial.notes.count == 0;
}

static size_t count_passing(const Walk *walk, const Json *value, const Json *schemas)
{
    size_t count = 0;
    JSON_EACH (schema, schemas)
        count += passes(walk, value, schema);
    return count;
}

static bool meets_combinations(const Walk *walk, const Json *value, const Json *schema)
{
    const Json *all = json_at(schema, "allOf");
    const Json *any = json_at(schema, "anyOf");
    const Json *one = json_at(schema, "oneOf");
    const Json *none = json_at(schema, "not");
    return count_passing(walk, value, all) == json_count(all) &&
           (!json_first(any) || count_passing(walk, value, any) > 0) &&
           (!json_first(one) || count_passing(walk, value, one) == 1) &&
           (json_type(none) != JSON_OBJECT || !passes(walk, value, none));
}

static void validate_object(Walk *walk, const Json *value, const Json *schema)
{
    JSON_EACH (name, json_at(schema, "required"))
        if (!json_at(value, json_as_text(name)))
            note(walk, json_as_text(name), CHECK_REQUIRED);
    if (json_is_true(schema, EMBEDS_RESOURCE) &&
        !(*json_text(value, "apiVersion") && *json_text(value, "kind")))
        note(walk, NULL, CHECK_EMBEDDED);
}

static void validate(Walk *walk, const Json *value, const Json *schema)
{
    JsonType type = json_type(value);
    if (json_type(schema) != JSON_OBJECT)
        return;
    if (!has_type(value, schema)) {
        note(walk, NULL, type == JSON_NULL ? CHECK_NULLABLE : CHECK_TYPE);
        return;
    }
    for (const SchemaRule *rule = schema_rules; rule < schema_rules + schema_rule_count; rule++) {
        if (!rule->admits || (rule->applies_to != JSON_MISSING && rule->applies_to != type))
            continue;
        RuleInput input = {schema, json_at(schema, rule->keyword), value, walk->patterns};
        if (json_type(input.argument) > JSON_NULL && !rule->admits(&input))
            note(walk, NULL, rule->check);
    }
    if (type != JSON_NULL && !meets_combinations(walk, value, schema))
        note(walk, NULL, CHECK_COMBINATION);
    if (type == JSON_OBJECT)
        validate_object(walk, value, schema);
    JSON_EACH (child, value) {
        size_t length = enter_child(walk, schema, value, child);
        validate(walk, child, schema_of_child(schema, value, child));
        buffer_truncate(&walk->path, length);
    }
}

static void admit(Walk *walk, const Json *object, const Json *schema, const Json *old_schema)
{
    AUTO(Json) copy = json_copy(object);
    prune(walk, copy, schema, (Former){old_schema, NULL}, false);
    apply_defaults(copy, schema);
    validate(walk, copy, schema);
}

void schema_check(SchemaNotes *violations, const Json *object, const Json *old_schema,
                  const Json *new_schema, Patterns *patterns)
{
    SCOPED(Walk) after = {.patterns = patterns};
    SCOPED(Walk) before = {.patterns = patterns};
    admit(&after, object, new_schema, old_schema);
    if (after.notes.count)
        admit(&before, object, old_schema, NULL);
    VECTOR_EACH (found, &after.notes)
        if (!schema_notes_have(&before.notes, found->path, found->check))
            VECTOR_PUSH(violations, TAKE(*found));
}
