/* A HelmRelease's chart under --keep-sources: source-controller goes on fetching it. */
#include <string.h>

#include "converters.h"

enum {
    NAME_DIGITS = 6
};

static const FieldMapping reference_fields[] = {
    {"kind", "kind", JSON_STRING},
    {"name", "name", JSON_STRING},
    {"namespace", "namespace", JSON_STRING},
};

/* Not helm-controller's own NAMESPACE-NAME, which it edits and deletes. Releases of many namespaces
 * may share the source's, so there the name also says whose it is. */
static char *helm_chart_name(const Conversion *c, const char *namespace)
{
    if (text_equal(namespace, c->namespace))
        return text_format("%s-chart", c->name);
    if (*c->namespace)
        return text_format("%s-%s-chart", c->namespace, c->name);
    Digest of_path = digest_of_text(json_text(c->file, "path"));
    return text_format("%s-chart-%.*s", c->name, NAME_DIGITS, of_path.text + strlen("sha256:"));
}

static void complete_artifact(Json *spec)
{
    json_remove(spec, "reconcileStrategy");
    if (!json_at(spec, "layerSelector"))
        json_set(spec, "layerSelector",
                 json_build("{'mediaType': %s, 'operation': 'copy'}", FLUX_CHART_LAYER));
}

/* helm-controller makes a HelmChart of spec.chart, beside the source, or else an OCIRepository. Now
 * the user's files do. */
static Json *add_source(const Fields *release)
{
    Conversion *c = release->conversion;
    bool is_artifact = flux_has_artifact_template(release->rest);
    const char *kind = is_artifact ? "OCIRepository" : "HelmChart";
    const char *version = fields_take_text(release, "chart.spec.version");
    Json *template = fields_take(release, "chart", JSON_OBJECT);
    Json *spec = json_at(template, "spec");
    json_set_text(spec, "version", *version && !is_artifact ? version : NULL);
    if (is_artifact)
        complete_artifact(spec);
    if (!json_at(spec, "interval"))
        json_set(spec, "interval", json_copy(fields_peek(release, "interval")));
    if (!json_at(spec, "interval"))
        json_set_text(spec, "interval", "10m");

    AUTO(Json) named = json_detach(json_at(spec, "sourceRef"), "namespace");
    const char *namespace = *json_as_text(named) ? json_as_text(named) : c->namespace;
    AUTO(char) name = helm_chart_name(c, namespace);
    Json *chart = json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s}}",
                             FLUX_SOURCE_API, kind, name);
    json_set_text(json_at(chart, "metadata"), "namespace", *namespace ? namespace : NULL);
    json_merge(json_at(chart, "metadata"), json_at(template, "metadata"));
    json_set(chart, "spec", json_copy(spec));
    json_append(c->objects, chart);

    Json *reference = json_build("{'kind': %s, 'name': %s}", kind, name);
    if (!text_equal(namespace, c->namespace)) {
        json_set_text(reference, "namespace", namespace);
        conversion_remark(c, "A HelmChart has to be in the namespace of its source, so keep it out "
                             "of a kustomization that sets another");
    }
    return reference;
}

void flux_keep_source(const Fields *release)
{
    Json *chart = json_at(release->conversion->spec, "chart");
    if (!fields_peek(release, "chartRef")) {
        json_set(chart, "sourceRef", add_source(release));
        return;
    }
    Fields reference = fields_within(release, fields_peek(release, "chartRef"));
    fields_drop(&reference, "apiVersion");
    fields_carry(&reference, reference_fields, LENGTH(reference_fields),
                 json_ensure(chart, "sourceRef"));
}
