#include "keelson/object/field_path.h"

#include <stdlib.h>

enum {
    DECIMAL = 10
};

static const Json *step_into_list(const Json *list, const char **path)
{
    char *end = NULL;
    if (**path != '[')
        return NULL;
    unsigned long index = strtoul(*path + 1, &end, DECIMAL);
    if (end == *path + 1 || *end != ']')
        return NULL;
    const Json *entry = json_first(list);
    for (; entry && index; index--)
        entry = json_next(entry);
    *path = end + 1;
    return entry;
}

/* A key may have dots in it, so the longest that fits counts. */
static const Json *step_into_map(const Json *map, const char **path)
{
    bool is_bracketed = **path == '[';
    const char *name = *path + (is_bracketed || **path == '.');
    const Json *found = NULL;
    size_t longest = 0;
    JSON_EACH (member, map) {
        size_t length = strlen(json_key(member));
        if (length < longest || !text_starts_with(name, json_key(member)))
            continue;
        if (is_bracketed ? name[length] == ']' : strchr(".[", name[length]) != NULL) {
            found = member;
            longest = length;
        }
    }
    if (found)
        *path = name + longest + is_bracketed;
    return found;
}

Trail trail_follow(const Json *root, const char *path)
{
    Trail trail = {0};
    for (const Json *node = root; node;) {
        VECTOR_PUSH(&trail.nodes, node);
        trail.is_complete = !*path;
        if (trail.is_complete)
            break;
        node = json_type(node) == JSON_ARRAY ? step_into_list(node, &path)
                                             : step_into_map(node, &path);
    }
    return trail;
}

const Json *trail_back(const Trail *trail, size_t steps)
{
    return steps < trail->nodes.count ? trail->nodes.items[trail->nodes.count - 1 - steps] : NULL;
}

void trail_clear(Trail *trail)
{
    free(TAKE(trail->nodes).items);
}

static bool write_path(Buffer *path, const Json *from, const Json *node)
{
    size_t length = path->length;
    size_t index = 0;
    JSON_EACH (item, from) {
        if (json_type(from) == JSON_ARRAY)
            buffer_printf(path, "[%zu]", index++);
        else
            buffer_printf(path, "%s%s", length ? "." : "", json_key(item));
        if (item == node || write_path(path, item, node))
            return true;
        buffer_truncate(path, length);
    }
    return false;
}

char *field_path_of(const Json *root, const Json *node)
{
    SCOPED(Buffer) path = {0};
    return write_path(&path, root, node) ? buffer_take(&path) : NULL;
}

const Json *schema_below(const Json *schema, const char *name)
{
    if (!name)
        return json_at(schema, "items");
    const Json *property = json_at(schema, "properties", name);
    const Json *others = json_at(schema, "additionalProperties");
    return property ? property : json_type(others) == JSON_OBJECT ? others : NULL;
}

/* The server prunes metadata by its own type, whatever the schema says. */
bool schema_keeps(const Json *schema, const Json *object, const char *path)
{
    SCOPED(Trail) trail = trail_follow(object, path);
    for (size_t i = 1; schema && i < trail.nodes.count; i++) {
        bool in_list = json_type(trail.nodes.items[i - 1]) == JSON_ARRAY;
        const char *name = in_list ? NULL : json_key(trail.nodes.items[i]);
        bool is_resource = i == 1 || json_is_true(schema, "x-kubernetes-embedded-resource");
        if (is_resource && text_equal(name, "metadata"))
            return false;
        if (!schema_below(schema, name))
            return json_is_true(schema, "x-kubernetes-preserve-unknown-fields");
        schema = schema_below(schema, name);
    }
    return schema && trail.is_complete;
}

static void list_dropped(const Json *schema, const Json *node, bool is_resource, Buffer *path,
                         TextList *paths)
{
    size_t length = path->length;
    size_t index = 0;
    JSON_EACH (item, node) {
        const char *name = json_type(node) == JSON_ARRAY ? NULL : json_key(item);
        const Json *below = schema_below(schema, name);
        if (is_resource && (text_equal(name, "apiVersion") || text_equal(name, "kind") ||
                            text_equal(name, "metadata")))
            continue;
        if (name)
            buffer_printf(path, "%s%s", length ? "." : "", name);
        else
            buffer_printf(path, "[%zu]", index++);
        if (below)
            list_dropped(below, item, json_is_true(below, "x-kubernetes-embedded-resource"), path,
                         paths);
        else if (name && !json_is_true(schema, "x-kubernetes-preserve-unknown-fields") &&
                 !json_is_true(schema, "additionalProperties"))
            text_list_add(paths, buffer_text(path));
        buffer_truncate(path, length);
    }
}

void schema_list_dropped(const Json *schema, const Json *object, TextList *paths)
{
    SCOPED(Buffer) path = {0};
    if (schema)
        list_dropped(schema, object, true, &path, paths);
}
