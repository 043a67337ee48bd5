/* Flux's HelmRelease, but for its chart, its actions and its patches. */
#include <string.h>

#include "converters.h"

enum {
    RELEASE_NAME_LIMIT = 53,
    NAME_DIGITS = 12,
};

static const FieldMapping same_meaning[] = {
    {"targetNamespace", "targetNamespace", JSON_STRING},
    {"install.createNamespace", "createNamespace", JSON_BOOLEAN},
    {"serviceAccountName", "serviceAccountName", JSON_STRING},
    {"interval", "interval", JSON_STRING},
    {"maxHistory", "maxHistory", JSON_NUMBER},
    {"test.enable", "test", JSON_BOOLEAN},
    {"suspend", "suspend", JSON_BOOLEAN},
};

static const FieldMapping dependency_fields[] = {
    {"name", "name", JSON_STRING},
    {"namespace", "namespace", JSON_STRING},
};

static const FieldMapping health_check_fields[] = {
    {"apiVersion", "apiVersion", JSON_STRING}, {"kind", "kind", JSON_STRING},
    {"inProgress", "inProgress", JSON_STRING}, {"failed", "failed", JSON_STRING},
    {"current", "current", JSON_STRING},
};

static const FieldMapping values_from_fields[] = {
    {"kind", "kind", JSON_STRING},     {"name", "name", JSON_STRING},
    {"valuesKey", "key", JSON_STRING}, {"targetPath", "targetPath", JSON_STRING},
    {"setAs", "setAs", JSON_STRING},   {"optional", "optional", JSON_BOOLEAN},
};

#define NO_UNINSTALL "Keelson never uninstalls a release that has failed"
#define ONE_TIMEOUT "one spec.timeout holds for every step"
#define ALL_ALIKE "Keelson treats installs, upgrades and rollbacks alike"

static const Advice advice[] = {
    {"kubeConfig.configMapRef", "Keelson has no cloud identities, so this release is suspended. "
                                "Put a kubeconfig in a Secret of that name, and resume it"},
    {"chart.spec.valuesFile*", "use --keep-sources, or copy those files to spec.valuesYAML"},
    {"chart.spec.verify", FLUX_VERIFY_ADVICE},
    {"install.remediation.remediateLastFailure", NO_UNINSTALL},
    {"upgrade.remediation.strategy", NO_UNINSTALL},
    {"*.strategy.retryInterval", "Keelson backs off, to five minutes between attempts"},
    {"upgrade.cleanupOnFail", "what a failed upgrade has made stays for the next attempt"},
    {"*.force", "name the objects that may be deleted and made anew in spec.recreate"},
    {"timeout", ONE_TIMEOUT},
    {"*.timeout", ONE_TIMEOUT},
    {"*.disableWait", ALL_ALIKE},
    {"*.disableHooks", ALL_ALIKE},
    {"*.disableWaitForJobs", "Keelson waits for Jobs, unless spec.wait is false"},
    {"postRenderers*.images", "set the images in the values, or in spec.patches"},
    {"postRenderers*.patchesJson6902", "write it in spec.patches"},
    {"postRenderers*.patchesStrategicMerge", "write it in spec.patches, with type: Strategic"},
    {0},
};

static const char rights_remark[] =
    "Flux by default runs a release that names no service account as cluster admin. For the same, "
    "run Keelson with --trusted-namespaces '*' (the chart's trustedNamespaces: ['*']), or list the "
    "releases' namespaces there. Otherwise such a release acts as its namespace's default account, "
    "and is Forbidden. For a release that names an account, Flux's defaults are "
    "--allowed-repositories '*' and --shared-namespaces '*'";

Milliseconds flux_duration(const Json *text)
{
    Milliseconds duration = 0;
    return clock_parse_duration(json_as_text(text), &duration, NULL) ? duration : 0;
}

bool flux_has_artifact_template(const Json *spec)
{
    return json_text_is(spec, "OCIRepository", "chart", "kind");
}

const char *flux_missing_part(const Json *release)
{
    const Json *spec = json_at(release, "spec");
    const Json *chart = json_at(spec, "chart", "spec");
    if (flux_has_artifact_template(spec) && *json_text(chart, "url"))
        return NULL;
    const Json *source =
        json_at(spec, "chartRef") ? json_at(spec, "chartRef") : json_at(chart, "sourceRef");
    if (!*json_text(source, "kind") || !*json_text(source, "name"))
        return "it names no source for its chart";
    return json_at(spec, "chartRef") || json_at(chart, "chart") ? NULL : "it names no chart";
}

/* The name has to be Flux's to the letter, or Keelson would install a second release. */
static void carry_release_name(const Fields *release)
{
    Conversion *c = release->conversion;
    const char *given = fields_take_text(release, "releaseName");
    const char *target = json_as_text(fields_peek(release, "targetNamespace"));
    AUTO(char) name =
        *given ? text_copy(given) : text_format("%s%s%s", target, *target ? "-" : "", c->name);
    Digest digest = digest_of_text(name);
    AUTO(char) shortened = text_format("%.*s-%.*s", RELEASE_NAME_LIMIT - NAME_DIGITS - 1, name,
                                       NAME_DIGITS, digest.text + strlen("sha256:"));
    if (strlen(name) > RELEASE_NAME_LIMIT)
        json_set_text(c->spec, "releaseName", shortened);
    else if (!text_equal(name, c->name))
        json_set_text(c->spec, "releaseName", name);
}

/* Flux keeps Helm's records beside the HelmRelease, and Keelson in the target namespace. */
static void carry_storage(const Fields *release)
{
    Conversion *c = release->conversion;
    const char *given = fields_take_text(release, "storageNamespace");
    const char *storage = *given ? given : c->namespace;
    const char *target = json_text(c->spec, "targetNamespace");
    if (text_equal(storage, *target ? target : c->namespace))
        return;
    if (*storage)
        json_set_text(c->spec, "storageNamespace", storage);
    else
        conversion_note(c,
                        "spec.storageNamespace of %s is its own namespace, which the file does not "
                        "say. Set it, or give -n; or else Keelson will not find the release",
                        release->title);
}

static void carry_list(const Fields *release, const char *key, const char *to,
                       const FieldMapping *rows, size_t count)
{
    if (json_type(fields_peek(release, key)) != JSON_ARRAY)
        fields_take(release, key, JSON_ARRAY);
    JSON_EACH (item, fields_peek(release, key)) {
        Fields fields = fields_within(release, item);
        Json *carried = json_object();
        fields_carry(&fields, rows, count, carried);
        json_append(json_ensure_array(release->conversion->spec, to), carried);
    }
}

/* Whether `values` has something at a dotted path, or in its way. */
static bool is_set(const Json *values, const char *path)
{
    AUTO(char) key = conversion_take_key(&path);
    const Json *value = json_at(values, key);
    return *path && json_type(value) == JSON_OBJECT ? is_set(value, path + 1) : value != NULL;
}

static void carry_target_path(const Fields *release, Json *source, size_t index)
{
    Conversion *c = release->conversion;
    const char *path = json_text(source, "targetPath");
    Fields fields = fields_within(release, source);
    bool is_literal = fields_take_switch(&fields, "literal");
    if (!*path)
        return;
    json_set_text(source, "setAs", is_literal ? "Literal" : "Typed");
    /* Flux's merge lets spec.values back in unless it shares the path's map with the result. */
    AUTO(char) key = conversion_take_key(&(const char *){path});
    bool may_differ = index > 0 || text_equal(key, path);
    if (may_differ && !strchr(path, '[') && is_set(fields_peek(release, "values"), path))
        conversion_note(c,
                        "spec.valuesFrom[%zu].targetPath of %s may differ: it wins over the same "
                        "path in spec.values, as Flux documents, but Flux does not always let it. "
                        "Remove one of the two",
                        index, release->title);
}

static void carry_values(const Fields *release)
{
    size_t index = 0;
    JSON_EACH (source, fields_peek(release, "valuesFrom"))
        carry_target_path(release, source, index++);
    carry_list(release, "valuesFrom", "valuesFrom", values_from_fields, LENGTH(values_from_fields));
    conversion_set_values(release->conversion,
                          fields_take_or_variable(release, "values", JSON_OBJECT));
}

/* Flux's counts have no bounds. A maxHistory below 0 keeps every record, as 0 does. */
static void bound_count(Json *spec, const char *key)
{
    int64_t count = json_integer(spec, key);
    if (count < 0 || count > INT32_MAX)
        json_set(spec, key, json_number(count < 0 ? 0 : INT32_MAX));
}

static const FieldMapping secret_key_fields[] = {
    {"kubeConfig.secretRef.name", "name", JSON_STRING},
    {"kubeConfig.secretRef.key", "key", JSON_STRING},
};

/* Without a kubeConfig, a release that somebody resumes would be installed at home. */
static void carry_kubeconfig(const Fields *release)
{
    Conversion *c = release->conversion;
    if (!json_count(fields_peek(release, "kubeConfig")))
        return;
    Json *reference = json_ensure(c->spec, "kubeConfig", "secretRef");
    fields_carry(release, secret_key_fields, LENGTH(secret_key_fields), reference);
    if (!json_at(reference, "name")) {
        json_set_text(reference, "name",
                      json_text(fields_peek(release, "kubeConfig"), "configMapRef", "name"));
        json_set(c->spec, "suspend", json_boolean(true));
    }
    if (json_at(c->spec, "serviceAccountName"))
        conversion_note(c,
                        "spec.serviceAccountName of %s may differ: Keelson also reads the "
                        "kubeconfig, the chart and the values as that account, in this cluster. "
                        "Give it those rights here, and list the server in --allowed-clusters",
                        release->title);
}

void flux_convert(Conversion *c, const Json *release)
{
    Fields fields = fields_of(c, release);
    conversion_remark(c, rights_remark);
    if (c->file)
        conversion_remark(c, "Comments are not carried over, so copy those that Renovate or Flux's "
                             "image automation reads");
    (c->request->keep_sources ? flux_keep_source : flux_convert_chart)(&fields);
    carry_release_name(&fields);
    fields_carry(&fields, same_meaning, LENGTH(same_meaning), c->spec);
    carry_storage(&fields);
    carry_kubeconfig(&fields);
    carry_list(&fields, "dependsOn", "dependsOn", dependency_fields, LENGTH(dependency_fields));
    carry_list(&fields, "healthCheckExprs", "healthChecks", health_check_fields,
               LENGTH(health_check_fields));
    flux_convert_actions(&fields);
    bound_count(c->spec, "maxHistory");
    bound_count(c->spec, "retries");
    flux_convert_drift(&fields);
    carry_values(&fields);
    flux_convert_patches(&fields);
    fields_report(&fields, advice);
}
