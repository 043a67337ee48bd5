/* References: from an address and a fragment to a node. */
#include <ctype.h>

#include "../fields.h"
#include "keelson/base/arena_vector.h"
#include "keelson/value/number.h"
#include "node.h"

/* The length of "SCHEME:", or 0. */
static size_t scheme_length(const char *uri)
{
    size_t length = strcspn(uri, ":/?#");
    return length > 0 && uri[length] == ':' ? length + 1 : 0;
}

bool schema_is_remote(const char *uri)
{
    Span scheme = {uri, scheme_length(uri)};
    return span_is(scheme, "http:") || span_is(scheme, "https:") || span_is(scheme, "urn:");
}

static char *without_dot_parts(const char *path)
{
    SCOPED(TextList) written = {0};
    SCOPED(TextList) kept = {0};
    text_list_split(&written, path, '/');
    VECTOR_EACH (part, &written) {
        if (!text_equal(*part, ".") && !text_equal(*part, ".."))
            text_list_add(&kept, *part);
        else if (text_equal(*part, "..") && kept.count > 0)
            free(kept.items[--kept.count]);
    }
    if (text_ends_with(path, "/"))
        text_list_add(&kept, "");
    return text_list_join(&kept, "/");
}

char *schema_resolve_uri(const char *base, const char *reference)
{
    AUTO(char) address = text_format("%.*s", (int)strcspn(reference, "#"), reference);
    if (!*address)
        return text_copy(base);
    if (scheme_length(address))
        return TAKE(address);
    const char *path = base + scheme_length(base);
    if (text_starts_with(address, "//"))
        return text_format("%.*s%s", (int)(path - base), base, address);
    if (text_starts_with(path, "//"))
        path += 2 + strcspn(path + 2, "/");

    const char *last = *address == '/' ? NULL : strrchr(path, '/');
    AUTO(char) joined = text_format("%.*s/%s", last ? (int)(last - path) : 0, path, address);
    AUTO(char) shortest = without_dot_parts(joined);
    return text_format("%.*s/%s", (int)(path - base), base, shortest);
}

static char *percent_decoded(const char *text)
{
    SCOPED(Buffer) out = {0};
    for (const char *at = text; *at; at++) {
        uint64_t byte = (unsigned char)*at;
        if (*at == '%' && isxdigit((unsigned char)at[1]) &&
            number_parse_uint((Span){at + 1, 2}, 16, &byte))
            at += 2;
        buffer_append_byte(&out, (char)byte);
    }
    return buffer_take(&out);
}

/* One step of a JSON pointer; nil if it leads nowhere. */
static Value step_into(Value json, Span token)
{
    uint64_t index = 0;
    if (value_kind(json) == KIND_LIST)
        return number_parse_uint(token, 10, &index) && index < json.list.count
                   ? json.list.items[index]
                   : VALUE_NIL;
    SCOPED(Buffer) key = {0};
    for (size_t i = 0; i < token.length; i++) {
        char character = token.data[i];
        if (character == '~' && i + 1 < token.length)
            character = token.data[++i] == '1' ? '/' : '~';
        buffer_append_byte(&key, character);
    }
    return map_get(field_map(json), buffer_text(&key));
}

static Node *find_target(Schema *schema, Resource *resource, const char *fragment, Error *err)
{
    Value json = resource->root->json;
    if (*fragment && *fragment != '/') {
        const Node *anchored = schema_anchor(schema, resource, fragment);
        json = anchored ? anchored->json : VALUE_NIL;
    }
    for (const char *at = fragment; *at == '/';) {
        Span token = {at + 1, strcspn(at + 1, "/")};
        json = step_into(json, token);
        at = token.data + token.length;
    }
    if (json.type)
        return schema_node(schema, json, resource, err);
    error_set_kind(err, ERROR_INVALID, "there is nothing at that place");
    return NULL;
}

static Resource *find_resource(const Schema *schema, const char *uri)
{
    VECTOR_EACH (resource, &schema->resources)
        if (text_equal((*resource)->uri, uri))
            return *resource;
    return text_equal(uri, "file:///values.schema.json") ? schema->resources.items[0] : NULL;
}

static bool link_rule(Schema *schema, const Node *node, Rule *rule, TextList *warnings, Error *err)
{
    const char *reference = rule->argument.string.data;
    AUTO(char) uri = schema_resolve_uri(node->resource->uri, reference);
    Resource *resource = find_resource(schema, uri);
    if (!resource && !schema_is_remote(uri))
        return error_set_kind(err, ERROR_INVALID, "a schema cannot refer to another file");
    if (!resource) {
        AUTO(char) warning = text_format(
            "values.schema.json refers to %s, which is not fetched; those values go unchecked",
            uri);
        text_list_add_once(warnings, warning);
        return true;
    }
    const char *mark = strchr(reference, '#');
    AUTO(char) fragment = percent_decoded(mark ? mark + 1 : "");
    Child target = {
        .name = value_text(&schema->arena, fragment).string,
        .node = find_target(schema, resource, fragment, err),
    };
    if (!target.node)
        return false;
    ARENA_PUSH(&schema->arena, &rule->children, target);
    return true;
}

typedef VECTOR(Node *) Queue;

static void enqueue(Schema *schema, Queue *queue, Node *node)
{
    if (node && !node->linked) {
        node->linked = true;
        ARENA_PUSH(&schema->arena, queue, node);
    }
}

bool schema_link(Schema *schema, TextList *warnings, Error *err)
{
    Queue queue = {0};
    enqueue(schema, &queue, schema->nodes.items[0]);
    for (size_t i = 0; i < queue.count; i++) {
        Node *node = queue.items[i];
        VECTOR_EACH (rule, &node->rules) {
            if (rule->keyword->takes == TAKES_REFERENCE &&
                !link_rule(schema, node, rule, warnings, err))
                return error_wrap(err, "%s \"%s\"", rule->keyword->name,
                                  rule->argument.string.data);
            VECTOR_EACH (child, &rule->children)
                enqueue(schema, &queue, child->node);
        }
        /* A dynamic reference can end at the root or an anchor of any resource that is entered. */
        enqueue(schema, &queue, node->resource->root);
        if (node == node->resource->root && node->resource->draft == DRAFT_2020) {
            MAP_EACH (anchor, node->resource->anchors)
                enqueue(schema, &queue, schema->nodes.items[anchor->value.integer]);
        }
    }
    return true;
}
