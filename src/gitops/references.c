/* kustomize matches field names in any case, and by Unicode's folding. */
#include "references.h"

#include <strings.h>

typedef struct {
    const char *field;
    const char *member; /* of the field's items; NULL if the items are paths themselves */
    Role role;
} Reference;

static const Reference in_kustomizations[] = {
    {"resources", NULL, ROLE_RESOURCE},
    {"bases", NULL, ROLE_RESOURCE},
    {"components", NULL, ROLE_RESOURCE},
    {"crds", NULL, ROLE_YAML},
    {"configurations", NULL, ROLE_YAML},
    {"openapi", "path", ROLE_DATA},
    {"patches", "path", ROLE_YAML},
    {"patchesJson6902", "path", ROLE_YAML},
    {"patchesStrategicMerge", NULL, ROLE_YAML_OR_INLINE},
    {"replacements", "path", ROLE_YAML},
    {"configMapGenerator", "files", ROLE_KEYED_DATA},
    {"configMapGenerator", "envs", ROLE_DATA},
    {"configMapGenerator", "env", ROLE_DATA},
    {"secretGenerator", "files", ROLE_KEYED_DATA},
    {"secretGenerator", "envs", ROLE_DATA},
    {"secretGenerator", "env", ROLE_DATA},
    {"generators", NULL, ROLE_PLUGIN},
    {"transformers", NULL, ROLE_PLUGIN},
    {"validators", NULL, ROLE_PLUGIN},
    {0},
};

static const Reference in_plugins[] = {
    {"path", NULL, ROLE_YAML},
    {"paths", NULL, ROLE_YAML_OR_INLINE},
    {"files", NULL, ROLE_KEYED_DATA},
    {"envs", NULL, ROLE_DATA},
    {"env", NULL, ROLE_DATA},
    {"targetFilePath", NULL, ROLE_YAML},
    {"replacements", "path", ROLE_YAML},
    {0},
};

static const char harmless_fields[] =
    " apiVersion kind metadata namespace namePrefix nameSuffix commonLabels commonAnnotations "
    "labels images imageTags replicas vars generatorOptions sortOptions buildMetadata ";

static const char harmless_plugins[] =
    " AnnotationsTransformer ConfigMapGenerator HashTransformer ImageTagTransformer "
    "LabelTransformer NamespaceTransformer PatchJson6902Transformer PatchStrategicMergeTransformer "
    "PatchTransformer PrefixSuffixTransformer PrefixTransformer ReplacementTransformer "
    "ReplicaCountTransformer SecretGenerator SuffixTransformer ValueAddTransformer ";

typedef struct {
    ReferenceRewriter *rewrite;
    void *argument;
} Rewriting;

bool references_is_inline(Role role, const char *written)
{
    return (role == ROLE_YAML_OR_INLINE || role == ROLE_PLUGIN) &&
           (strchr(written, '\n') || *written == '{');
}

static bool is_among(const char *words, const char *word)
{
    AUTO(char) padded = text_format(" %s ", word);
    return !strchr(word, ' ') && strcasestr(words, padded);
}

static bool check_keys(const Json *object, Error *err)
{
    JSON_EACH (member, json_type(object) == JSON_OBJECT ? object : NULL)
        for (const char *at = json_key(member); *at; at++)
            if (*at & 0x80)
                return error_set(err, "the field %s is not known", json_key(member));
    return true;
}

static Json *rewrite_path(const Rewriting *rewriting, Role role, const char *written)
{
    const char *equals = role == ROLE_KEYED_DATA ? strchr(written, '=') : NULL;
    AUTO(char) path = rewriting->rewrite(rewriting->argument, role, equals ? equals + 1 : written);
    if (!path || role != ROLE_KEYED_DATA)
        return path ? json_string(path) : NULL;
    AUTO(char) keyed = equals ? text_format("%.*s=%s", (int)(equals - written), written, path)
                              : text_format("%s=%s", basename(written), path);
    return json_string(keyed);
}

/* `value` is a path, or a list of them. False if it is one, and is to be left out. */
static bool rewrite_paths(const Rewriting *rewriting, Role role, Json *parent, Json *value)
{
    if (*json_as_text(value)) {
        Json *rewritten = rewrite_path(rewriting, role, json_as_text(value));
        if (rewritten)
            json_replace_item(parent, value, rewritten);
        return rewritten != NULL;
    }
    for (Json *item = json_first(value), *next; item; item = next) {
        next = json_next(item);
        if (!*json_as_text(item) || !rewrite_paths(rewriting, role, value, item))
            json_remove_item(value, item);
    }
    return true;
}

/* False if a path that `object` cannot do without is left out. */
static bool rewrite_members(const Rewriting *rewriting, Json *object, const char *key, Role role)
{
    bool is_whole = true;
    for (Json *member = json_first(object), *next; member; member = next) {
        next = json_next(member);
        if (strcasecmp(text_or_empty(json_key(member)), key) != 0 ||
            rewrite_paths(rewriting, role, object, member))
            continue;
        json_remove_item(object, member);
        is_whole = false;
    }
    return is_whole;
}

static bool rewrite_items(const Rewriting *rewriting, const Reference *row, Json *field, Error *err)
{
    if (json_type(field) == JSON_OBJECT) {
        rewrite_members(rewriting, field, row->member, row->role);
        return check_keys(field, err);
    }
    for (Json *item = json_first(field), *next; item; item = next) {
        next = json_next(item);
        if (!check_keys(item, err))
            return false;
        /* Long ago, `patches` was a list of paths. */
        bool stays = json_type(item) == JSON_STRING
                         ? rewrite_paths(rewriting, row->role, field, item)
                         : rewrite_members(rewriting, item, row->member, row->role);
        if (!stays)
            json_remove_item(field, item);
    }
    return true;
}

static bool rewrite_all(const Rewriting *rewriting, const Reference *table, Json *object,
                        Error *err)
{
    for (const Reference *row = table; row->field; row++) {
        if (!row->member)
            rewrite_members(rewriting, object, row->field, row->role);
        JSON_EACH (field, row->member ? object : NULL)
            if (strcasecmp(json_key(field), row->field) == 0 &&
                !rewrite_items(rewriting, row, field, err))
                return false;
    }
    return true;
}

static bool is_known(const char *field)
{
    for (const Reference *row = in_kustomizations; row->field; row++)
        if (strcasecmp(row->field, field) == 0)
            return true;
    return is_among(harmless_fields, field);
}

bool references_rewrite(Json *kustomization, ReferenceRewriter *rewrite, void *argument, Error *err)
{
    JSON_EACH (field, kustomization)
        if (!is_known(json_key(field)))
            return error_set(err,
                             strncasecmp(json_key(field), "helm", strlen("helm")) == 0
                                 ? "%s would run Helm, and a plan runs no program for its files"
                                 : "the field %s is not known",
                             json_key(field));
    return rewrite_all(&(Rewriting){rewrite, argument}, in_kustomizations, kustomization, err);
}

bool references_rewrite_plugin(Json *settings, ReferenceRewriter *rewrite, void *argument,
                               Error *err)
{
    if (!json_text_is(settings, "builtin", "apiVersion") ||
        !is_among(harmless_plugins, json_text(settings, "kind")))
        return error_set(err, "%s is a plugin, and a plan runs no program for its files",
                         json_text(settings, "kind"));
    json_remove(json_at(settings, "metadata"), "annotations");
    return check_keys(settings, err) &&
           rewrite_all(&(Rewriting){rewrite, argument}, in_plugins, settings, err);
}
