#include "spec.h"

#define CHOICE(value, ...) choose(value, (const char *const[]){__VA_ARGS__, NULL})

/* The position of the value among the names; the first is the default. */
static int choose(const Json *value, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (text_equal(json_as_text(value), names[i]))
            return i;
    return 0;
}

static const char *text_or(const Json *value, const char *fallback)
{
    return *json_as_text(value) ? json_as_text(value) : fallback;
}

static int integer_or(const Json *value, int fallback)
{
    return value ? (int)json_as_integer(value) : fallback;
}

static Milliseconds duration_or(const Json *value, Milliseconds fallback)
{
    clock_parse_duration(json_as_text(value), &fallback, NULL);
    return fallback;
}

static void read_references(References *references, const Json *list, const char *namespace)
{
    JSON_EACH (item, list)
        VECTOR_PUSH(references,
                    (Reference){text_format("%s/%s", text_or(json_at(item, "namespace"), namespace),
                                            json_text(item, "name")),
                                text_copy(json_text(item, "version"))});
}

static RetainFlags read_retain(const Json *list)
{
    if (!list)
        return RETAIN_CUSTOM_RESOURCES;
    return (json_has_text(list, "CustomResources") ? RETAIN_CUSTOM_RESOURCES : 0) |
           (json_has_text(list, "Volumes") ? RETAIN_VOLUMES : 0) |
           (json_has_text(list, "Finalizers") ? RETAIN_FINALIZERS : 0);
}

static void read_crds(Spec *spec, const Json *crds)
{
    spec->crds.policy = CHOICE(json_at(crds, "policy"), "Manage", "CreateOnly", "Skip");
    spec->crds.existing = CHOICE(json_at(crds, "existing"), "Fail", "Skip", "Overwrite");
    spec->crds.on_delete = CHOICE(json_at(crds, "onDelete"), "Keep", "DeleteIfUnused", "Delete");
    spec->crds.downgrade = json_is_true(crds, "downgrade");
    spec->crds.has_window = json_at(crds, "window") != NULL;
    spec->crds.window.ahead = integer_or(json_at(crds, "window", "ahead"), 1);
    spec->crds.window.behind = integer_or(json_at(crds, "window", "behind"), 0);
    spec->crds.approve = text_copy(json_text(crds, "approve"));
    read_references(&spec->crds.from, json_at(crds, "from"), spec->namespace);
}

static char *read_flux_source(const Json *reference, const char *namespace)
{
    if (!reference)
        return text_copy("");
    return text_format("%s/%s/%s", json_text(reference, "kind"),
                       text_or(json_at(reference, "namespace"), namespace),
                       json_text(reference, "name"));
}

Spec *spec_read(const Json *resource)
{
    const Json *json = json_at(resource, "spec");
    const char *namespace = json_text(resource, "metadata", "namespace");
    const char *name = json_text(resource, "metadata", "name");
    const char *target = text_or(json_at(json, "targetNamespace"), namespace);
    const Json *annotations = json_at(resource, "metadata", "annotations");
    Spec *spec = NEW(Spec);
    *spec = (Spec){
        .namespace = text_copy(namespace),
        .name = text_copy(name),
        .key = release_key_of(resource),
        .chart_configmap = text_copy(json_text(json, "chart", "configMap", "name")),
        .flux_source = read_flux_source(json_at(json, "chart", "sourceRef"), namespace),
        .release_name = text_copy(text_or(json_at(json, "releaseName"), name)),
        .target_namespace = text_copy(target),
        .storage_namespace = text_copy(text_or(json_at(json, "storageNamespace"), target)),
        .service_account = text_copy(json_text(json, "serviceAccountName")),
        .interval = duration_or(json_at(json, "interval"), MINUTES(10)),
        .timeout = duration_or(json_at(json, "timeout"), MINUTES(5)),
        .drift = CHOICE(json_at(json, "drift"), "Correct", "Report", "Ignore"),
        .unused_values = CHOICE(json_at(json, "unusedValues"), "Warn", "Fail", "Ignore"),
        .generated_values = CHOICE(json_at(json, "generatedValues"), "Keep", "Renew"),
        .rotate = text_copy(json_text(annotations, ANNOTATION_ROTATE)),
        .approval =
            CHOICE(json_at(json, "approval"), "Accidents", "Destructive", "Always", "Never"),
        .approved = text_copy(json_text(annotations, ANNOTATION_APPROVE)),
        .recreate = json_copy(json_at(json, "recreate")),
        .disposable = json_copy(json_at(json, "disposable")),
        .retain = read_retain(json_at(json, "retain")),
        .retries = integer_or(json_at(json, "retries"), -1),
        .max_history = integer_or(json_at(json, "maxHistory"), 5),
        .create_namespace = json_is_true(json, "createNamespace"),
        .wait = !json_at(json, "wait") || json_is_true(json, "wait"),
        .test = json_is_true(json, "test"),
        .rolls_back = json_text_is(json, "Rollback", "onFailure"),
        .take_ownership = json_is_true(json, "takeOwnership"),
        .deletion_policy = CHOICE(json_at(json, "deletionPolicy"), "Uninstall", "Purge", "Orphan"),
        .steps = json_text_is(json, "Minor", "step"),
        .suspend = json_is_true(json, "suspend") || json_at(annotations, ANNOTATION_SUSPEND),
        .command = text_copy(json_text(annotations, ANNOTATION_COMMAND)),
        .skips_dry_run = json_text_is(annotations, "true", ANNOTATION_SKIP_DRY_RUN),
    };
    JSON_EACH (source, json_at(json, "valuesFrom"))
        VECTOR_PUSH(&spec->inputs,
                    text_format("%s/%s", json_text(source, "kind"), json_text(source, "name")));
    const char *secret = json_text(json, "chart", "repository", "secretRef", "name");
    if (*secret)
        VECTOR_PUSH(&spec->inputs, text_format("Secret/%s", secret));
    const char *keys = json_text(json, "chart", "repository", "verify", "secretRef", "name");
    if (*keys)
        VECTOR_PUSH(&spec->inputs, text_format("Secret/%s", keys));
    if (json_at(json, "kubeConfig")) {
        spec->kubeconfig = text_copy(json_text(json, "kubeConfig", "secretRef", "name"));
        VECTOR_PUSH(&spec->inputs, text_format("Secret/%s", spec->kubeconfig));
    }
    read_references(&spec->depends_on, json_at(json, "dependsOn"), namespace);
    json_read_texts(&spec->skipped_hooks, json_at(json, "hooks", "skip"));
    spec->drift_ignore = json_copy(json_at(json, "driftIgnore"));
    read_crds(spec, json_at(json, "crds"));
    return spec;
}

static void references_clear(References *references)
{
    VECTOR_EACH (reference, references) {
        free(reference->key);
        free(reference->range);
    }
    free(references->items);
}

void spec_free(Spec *spec)
{
    if (!spec)
        return;
    char *texts[] = {spec->namespace,       spec->name,         spec->key,
                     spec->chart_configmap, spec->release_name, spec->target_namespace,
                     spec->service_account, spec->crds.approve, spec->storage_namespace};
    for (size_t i = 0; i < LENGTH(texts); i++)
        free(texts[i]);
    free(spec->flux_source);
    free(spec->kubeconfig);
    free(spec->rotate);
    free(spec->approved);
    free(spec->command);
    text_list_clear(&spec->inputs);
    text_list_clear(&spec->skipped_hooks);
    references_clear(&spec->depends_on);
    references_clear(&spec->crds.from);
    json_free(spec->recreate);
    json_free(spec->disposable);
    json_free(spec->drift_ignore);
    free(spec);
}

const char *spec_account(const Spec *spec)
{
    return *spec->service_account ? spec->service_account : "default";
}

bool spec_shares_release(const Spec *a, const Spec *b)
{
    return text_equal(a->release_name, b->release_name) &&
           text_equal(a->storage_namespace, b->storage_namespace);
}

char *release_request(const Json *resource)
{
    const Json *metadata = json_at(resource, "metadata");
    Digest mark = digest_of_text(json_text(metadata, "annotations", ANNOTATION_RECONCILE));
    return text_format("%d-%.8s", (int)json_integer(metadata, "generation"),
                       mark.text + strlen("sha256:"));
}

char *release_key_of(const Json *resource)
{
    return text_format("%s/%s", json_text(resource, "metadata", "namespace"),
                       json_text(resource, "metadata", "name"));
}

const Reference *references_find(const References *references, const char *key)
{
    VECTOR_EACH (reference, references)
        if (text_equal(reference->key, key))
            return reference;
    return NULL;
}
