#include "keelson/object/field_set.h"

#include "keelson/object/field_path.h"

enum {
    PREFIX_LENGTH = 2
};

static Json *parse_key(const char *key)
{
    return json_parse(key + PREFIX_LENGTH, strlen(key + PREFIX_LENGTH), NULL);
}

static char *print_key(char prefix, const Json *value)
{
    AUTO(char) text = json_print(value);
    return text_format("%c:%s", prefix, text);
}

void field_set_add(Json *set, const Json *fields)
{
    JSON_EACH (member, fields) {
        const char *key = json_key(member);
        bool is_entry = text_starts_with(key, "k:") || text_starts_with(key, "v:");
        AUTO(Json) value = is_entry ? parse_key(key) : NULL;
        AUTO(char) respelled = value ? print_key(*key, value) : NULL;
        field_set_add(json_ensure(set, respelled ? respelled : key), member);
    }
}

const Json *field_set_member(const Json *set, const char *name)
{
    AUTO(char) key = text_format("f:%s", name);
    return json_at(set, key);
}

bool field_set_is_leaf(const Json *set)
{
    return set && !json_first(set);
}

ListKeys list_keys_read(const Json *set)
{
    ListKeys keys = {0};
    JSON_EACH (member, set) {
        keys.by_value = text_starts_with(json_key(member), "v:");
        if (text_starts_with(json_key(member), "k:"))
            keys.fields = parse_key(json_key(member));
        if (list_keys_exist(&keys))
            break;
    }
    return keys;
}

bool list_keys_exist(const ListKeys *keys)
{
    return keys->by_value || keys->fields;
}

static bool is_unset(const Json *value)
{
    return !value || json_type(value) == JSON_NULL;
}

/* Of the built-in kinds' keys, only a port's protocol has a default that is not empty. */
bool list_keys_match(const ListKeys *keys, const Json *wanted, const Json *live)
{
    if (keys->by_value)
        return json_equal(wanted, live);
    JSON_EACH (field, keys->fields) {
        const char *name = json_key(field);
        bool is_default = !text_equal(name, "protocol") || json_text_is(live, "TCP", name);
        bool matches = is_unset(json_at(wanted, name))
                           ? is_default && (json_count(keys->fields) > 1 || !*json_text(live, name))
                           : json_equal(json_at(wanted, name), json_at(live, name));
        if (!matches)
            return false;
    }
    return true;
}

char *list_keys_name(const ListKeys *keys, const Json *live)
{
    if (keys->by_value)
        return print_key('v', live);
    AUTO(Json) values = json_object();
    JSON_EACH (field, keys->fields)
        json_set(values, json_key(field), json_copy(json_at(live, json_key(field))));
    return print_key('k', values);
}

void list_keys_clear(ListKeys *keys)
{
    json_free(TAKE(keys->fields));
}

/* The server may have added defaults to a value that is written as a whole. */
static bool is_as_written(const Json *written, const Json *live, const Json *schema)
{
    if (is_unset(written))
        return json_equal(json_at(schema, "default"), live);
    if (json_type(written) != json_type(live) || !json_first(live))
        return json_equal(written, live);
    bool is_list = json_type(live) == JSON_ARRAY;
    const Json *beside = json_first(written);
    JSON_EACH (item, live) {
        const char *name = is_list ? NULL : json_key(item);
        if (!is_as_written(is_list ? beside : json_at(written, name), item,
                           schema_below(schema, name)))
            return false;
        beside = json_next(beside);
    }
    return true;
}

static const Json *find_entry(const ListKeys *keys, const Json *list, const Json *live,
                              bool is_manifest)
{
    JSON_EACH (entry, list)
        if (is_manifest ? list_keys_match(keys, entry, live) : list_keys_match(keys, live, entry))
            return entry;
    return NULL;
}

static FieldSource descend(FieldSource source, const ListKeys *keys, const char *key)
{
    FieldSource part = {.same_value = source.same_value};
    if (text_starts_with(key, "f:")) {
        part.manifest = json_at(source.manifest, key + PREFIX_LENGTH);
        part.live = json_at(source.live, key + PREFIX_LENGTH);
        part.schema = schema_below(source.schema, key + PREFIX_LENGTH);
    } else if (list_keys_exist(keys)) {
        AUTO(Json) identity = parse_key(key);
        part.manifest = find_entry(keys, source.manifest, identity, true);
        part.live = find_entry(keys, source.live, identity, false);
        part.schema = schema_below(source.schema, NULL);
    }
    return part;
}

Json *field_set_extract(Json *set, FieldSource source)
{
    if (is_unset(source.manifest))
        source.manifest = json_at(source.schema, "default");
    if (!source.manifest)
        return NULL;
    if (field_set_is_leaf(set)) {
        bool counts =
            !source.same_value || is_as_written(source.manifest, source.live, source.schema);
        return counts ? json_object() : NULL;
    }
    SCOPED(ListKeys) keys = list_keys_read(set);
    AUTO(Json) taken = json_object();
    for (Json *member = json_first(set), *next; member; member = next) {
        next = json_next(member);
        if (text_equal(json_key(member), "."))
            continue;
        Json *part = field_set_extract(member, descend(source, &keys, json_key(member)));
        json_set(taken, json_key(member), part);
        if (part && !json_first(member))
            json_remove_item(set, member);
    }
    /* What else a client has in a list's entry is the server's defaults, which go with the entry.
     */
    bool is_entry = text_starts_with(text_or_empty(json_key(set)), "k:");
    if (json_count(set) == 1 || (is_entry && !source.same_value))
        json_set(taken, ".", json_detach(set, "."));
    return json_first(taken) ? TAKE(taken) : NULL;
}
