/* k3s's HelmChart, with the HelmChartConfig of the same name. */
#include <string.h>
#include <strings.h>

#include "converters.h"

enum {
    SET_DEPTH_LIMIT = 30 /* the dots that Helm takes in a key of --set */
};

static const FieldMapping same_meaning[] = {
    {"targetNamespace", "targetNamespace", JSON_STRING},
    {"createNamespace", "createNamespace", JSON_BOOLEAN},
    {"timeout", "timeout", JSON_STRING},
    {"takeOwnership", "takeOwnership", JSON_BOOLEAN},
};

#define AUTHORITY "put the certificate under ca.crt in the Secret of secretRef"
#define NO_JOB "Keelson runs no Job"

static const Advice advice[] = {
    {"repoCA", AUTHORITY},
    {"repoCAConfigMap", AUTHORITY},
    {"insecureSkipTLSVerify", AUTHORITY},
    {"authPassCredentials", "credentials go only to the repository's own host"},
    {"failurePolicy", "Keelson retries or rolls back (spec.onFailure), and never uninstalls"},
    {"bootstrap", "Keelson needs a cluster that already runs pods"},
    {"backOffLimit", NO_JOB},
    {"jobImage", NO_JOB},
    {"podSecurityContext", NO_JOB},
    {"securityContext", NO_JOB},
    {0},
};

static void carry_content(Conversion *c, const char *content)
{
    SCOPED(Buffer) one_line = {0};
    for (const char *at = content; *at; at++)
        if (!strchr(" \r\n", *at))
            buffer_append_byte(&one_line, *at);
    Json *configmap = conversion_add_configmap(c, "chart");
    json_set_text(json_ensure(configmap, "binaryData"), "chart.tgz", buffer_text(&one_line));
    json_set_text(json_ensure(c->spec, "chart", "configMap"), "name",
                  json_text(configmap, "metadata", "name"));
}

/* As for Helm, the chart's name may have ":TAG", "@DIGEST" or both after it. */
static Json *carry_artifact(Conversion *c, const char *reference)
{
    const char *name = strrchr(reference, '/');
    const char *tag = name + strcspn(name, ":@");
    const char *digest = strchrnul(tag, '@');
    AUTO(char) url = text_format("%.*s", (int)(tag - reference), reference);
    Json *repository = conversion_set_artifact(c, url);
    if (*tag == ':') {
        AUTO(char) version = text_format("%.*s", (int)(digest - tag - 1), tag + 1);
        json_set_text(repository, "version", version);
    }
    if (*digest)
        json_set_text(repository, "digest", digest + 1);
    return repository;
}

static void carry_chart(const Fields *chart)
{
    Conversion *c = chart->conversion;
    const char *content = fields_take_text(chart, "chartContent");
    if (*content) {
        carry_content(c, content);
        return;
    }
    const char *name = fields_take_text(chart, "chart");
    bool is_artifact = text_starts_with(name, "oci://");
    if (!is_artifact && (strstr(name, "://") || !*name || !fields_peek(chart, "repo"))) {
        AUTO(char) cause =
            text_format("spec.chart of %s is not carried over: it names no chart in a repository",
                        chart->title);
        conversion_await_chart(c, cause);
        return;
    }
    Json *repository = is_artifact
                           ? carry_artifact(c, name)
                           : conversion_set_repository(c, fields_take_text(chart, "repo"), name);
    fields_carry(chart, &(FieldMapping){"version", "version", JSON_STRING}, 1, repository);
    const char *version = json_text(repository, "version");
    if (json_at(repository, "url") && !conversion_is_pinned(repository) && !holds_variable(version))
        conversion_note(c,
                        "spec.version of %s differs: it names no single version, so Keelson "
                        "upgrades the chart at the takeover and whenever a new version comes out. "
                        "Set chart.repository.version to stay on one",
                        chart->title);
    bool is_registry = text_starts_with(json_text(repository, "url"), "oci://");
    if (is_registry)
        fields_carry(chart, &(FieldMapping){"plainHTTP", "plainHTTP", JSON_BOOLEAN}, 1, repository);
    const char *login = is_registry && fields_peek(chart, "dockerRegistrySecret")
                            ? "dockerRegistrySecret"
                            : "authSecret";
    fields_carry(chart, &(FieldMapping){login, "secretRef", JSON_OBJECT}, 1, repository);
}

/* A layer is the text of a values file, or an entry for spec.valuesFrom. */
static void add_layers(const Fields *fields, Json *layers)
{
    const char *content = fields_take_text(fields, "valuesContent");
    const Json *values = fields_take(fields, "values", JSON_OBJECT);
    if (*content)
        json_append(layers, json_string(content));
    if (json_count(values))
        json_append(layers, conversion_yaml(fields->conversion, values));
    JSON_EACH (item, fields_peek(fields, "valuesSecrets")) {
        Fields secret = fields_within(fields, item);
        const char *name = fields_take_text(&secret, "name");
        fields_take_if(&secret, "ignoreUpdates", "false");
        JSON_EACH (key, fields_take(&secret, "keys", JSON_ARRAY))
            json_append(layers, json_build("{'kind': 'Secret', 'name': %s, 'key': %j}", name, key));
    }
}

/* spec.valuesYAML comes after spec.valuesFrom, so only the last layer can go there. The other texts
 * keep their places by way of a ConfigMap. */
static void carry_layers(Conversion *c, const Json *layers)
{
    Json *configmap = NULL;
    JSON_EACH (layer, layers) {
        if (json_type(layer) != JSON_STRING) {
            json_append(json_ensure_array(c->spec, "valuesFrom"), json_copy(layer));
        } else if (!json_next(layer)) {
            json_set(c->spec, "valuesYAML", json_copy(layer));
        } else {
            configmap = configmap ? configmap : conversion_add_configmap(c, "k3s-values");
            Json *data = json_ensure(configmap, "data");
            AUTO(char) key = text_format("values-%zu.yaml", json_count(data) + 1);
            json_set(data, key, json_copy(layer));
            json_append(json_ensure_array(c->spec, "valuesFrom"),
                        json_build("{'kind': 'ConfigMap', 'name': %s, 'key': %s}",
                                   json_text(configmap, "metadata", "name"), key));
        }
    }
}

/* NULL for what only Helm's own parser of --set gives a meaning: null, lists and escapes. */
static Json *typed_value(const Json *value)
{
    const char *text = json_as_text(value);
    if (json_type(value) == JSON_NUMBER || json_type(value) == JSON_BOOLEAN)
        return json_copy(value);
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return json_boolean(strcasecmp(text, "true") == 0);
    bool is_plain = json_type(value) == JSON_STRING && strcasecmp(text, "null") != 0 &&
                    *text != '{' && !strchr(text, '\\');
    return is_plain ? json_copy(value) : NULL;
}

static void set_at_path(const Fields *chart, const char *path, const Json *value)
{
    Conversion *c = chart->conversion;
    Json *values = json_ensure(c->spec, "values");
    for (int depth = 0; depth <= SET_DEPTH_LIMIT; depth++) {
        AUTO(char) key = conversion_take_key(&path);
        if (!*path) {
            json_set(values, key, json_copy(value));
            return;
        }
        values = json_ensure(values, key);
        path++;
    }
    error_set_kind(conversion_first_failure(c), ERROR_LIMIT,
                   "%s: a key of spec.set is deeper than the limit of %d", chart->title,
                   SET_DEPTH_LIMIT);
}

static void carry_set(const Fields *chart)
{
    Conversion *c = chart->conversion;
    JSON_EACH (member, fields_take(chart, "set", JSON_OBJECT)) {
        AUTO(Json) value = strchr(json_key(member), '[') ? NULL : typed_value(member);
        if (value)
            set_at_path(chart, json_key(member), value);
        else
            conversion_note(c,
                            "spec.set.%s of %s is not carried over: write a list, a null or an "
                            "escape out in spec.valuesYAML",
                            json_key(member), chart->title);
    }
}

void k3s_convert(Conversion *c, const Json *chart)
{
    Fields fields = fields_of(c, chart);
    Found found = conversion_find(c, c->file, K3S_API, "HelmChartConfig", c->namespace, c->name);
    if (found.other_file)
        conversion_note(c,
                        "HelmChartConfig %s is not carried over: it is ambiguous, as both %s and "
                        "%s have one",
                        c->name, json_text(found.file, "path"),
                        json_text(found.other_file, "path"));
    Fields config = fields_of(c, found.object);
    conversion_remark(c, "Unlike k3s, Keelson waits for the workloads and corrects drift; `wait: "
                         "false` and `drift: Ignore` turn that off");
    carry_chart(&fields);
    fields_carry(&fields, same_meaning, LENGTH(same_meaning), c->spec);
    fields_take_if(&fields, "helmVersion", "v3");

    AUTO(Json) layers = json_array();
    add_layers(&fields, layers);
    add_layers(&config, layers);
    carry_layers(c, layers);
    carry_set(&fields);
    fields_report(&fields, advice);
    fields_report(&config, advice);
}
