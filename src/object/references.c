#include "keelson/object/references.h"

static const struct {
    const char *word;
    const char *kind;
} words[] = {
    {"secret", "Secret"},
    {"configmap", "ConfigMap"},
    {"claim", "PersistentVolumeClaim"},
};

typedef struct {
    const char *namespace;
    TextSet *keys;
} Referrer;

/* `value` is a name, a mapping with one, or a list of either. */
static void add(const Referrer *referrer, const char *kind, const Json *value)
{
    JSON_EACH (item, json_type(value) == JSON_ARRAY ? value : NULL)
        add(referrer, kind, item);
    const char *name =
        json_type(value) == JSON_OBJECT ? json_text(value, "name") : json_as_text(value);
    const char *namespace = json_text(value, "namespace");
    ObjectRef ref = {.group = "",
                     .kind = (char *)kind,
                     .namespace = (char *)(*namespace ? namespace : referrer->namespace),
                     .name = (char *)name};
    AUTO(char) key = *name ? object_ref_key(&ref) : NULL;
    if (key)
        text_set_add(referrer->keys, key);
}

static void walk(const Referrer *referrer, const Json *node)
{
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasestr(text_or_empty(json_key(node)), words[i].word) ||
            json_text_is(node, words[i].kind, "kind"))
            add(referrer, words[i].kind, node);
    JSON_EACH (item, node)
        walk(referrer, item);
}

void references_list(const Object *object, TextSet *keys)
{
    Referrer referrer = {.namespace = object->ref.namespace, .keys = keys};
    JSON_EACH (member, object_has_keys(&object->ref) ? NULL : object->body)
        if (!text_equal(json_key(member), "metadata"))
            walk(&referrer, member);
}
