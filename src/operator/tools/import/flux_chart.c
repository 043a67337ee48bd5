/* Where a HelmRelease's chart is: in a HelmRepository, perhaps by way of a HelmChart, or an
 * OCIRepository. */
#include <string.h>

#include "converters.h"

#define KEEP_SOURCES "; or use --keep-sources"

static const Advice advice[] = {
    {"provider", "Keelson uses no cloud identity; put a login in the Secret" KEEP_SOURCES},
    {"serviceAccountName", "put the account's pull secret in secretRef" KEEP_SOURCES},
    {"passCredentials", "credentials go only to the repository's own host" KEEP_SOURCES},
    {"proxySecretRef", "set HTTPS_PROXY for the operator" KEEP_SOURCES},
    {"verify", FLUX_VERIFY_ADVICE},
    {"valuesFile*", "copy those files' content to spec.valuesYAML" KEEP_SOURCES},
    {0},
};

/* The API server fills these in, and Keelson does as they say or near enough. */
static const char *const defaults[][2] = {
    {"provider", "generic"},
    {"timeout", "60s"},
    {"timeout", "1m"},
    {"timeout", "1m0s"},
    {"suspend", "false"},
    {"passCredentials", "false"},
    {"ignoreMissingValuesFiles", "false"},
    {"type", "default"},
    {"type", "oci"},
    {"reconcileStrategy", "ChartVersion"},
    {"layerSelector.mediaType", FLUX_CHART_LAYER},
    {"layerSelector.operation", "copy"},
    {"layerSelector.operation", "extract"},
};

/* Keelson has one interval, so it is the source's where that finds a new version sooner. */
static void take_defaults(const Fields *fields, const Fields *release)
{
    for (size_t i = 0; i < LENGTH(defaults); i++)
        fields_take_if(fields, defaults[i][0], defaults[i][1]);
    const Json *repository = json_at(release->conversion->spec, "chart", "repository");
    const Json *interval = fields_take(fields, "interval", JSON_STRING);
    Milliseconds present = flux_duration(fields_peek(release, "interval"));
    bool is_sooner = flux_duration(interval) && (!present || flux_duration(interval) < present);
    if (repository && is_sooner && !field_is_variable(fields_peek(release, "interval")) &&
        !conversion_is_pinned(repository))
        json_set(release->rest, "interval", json_copy(interval));
}

static const char *namespace_of(const Json *object)
{
    return json_text(object, "metadata", "namespace");
}

static char *explain_absence(const Conversion *c, const Found *found)
{
    if (found->other_file)
        return text_format("is ambiguous, as %s and %s each have one",
                           json_text(found->file, "path"), json_text(found->other_file, "path"));
    return text_copy(c->request->files ? "is not in the files" : "does not exist");
}

/* The object that a reference in the file `from` names. If it cannot be had, the release waits for
 * a ConfigMap. */
static Found follow(const Fields *holder, const Json *from, const char *path, const char *namespace)
{
    Conversion *c = holder->conversion;
    const Json *reference = fields_take(holder, path, JSON_OBJECT);
    const char *kind = json_text(reference, "kind");
    const char *name = json_text(reference, "name");
    const char *named = json_text(reference, "namespace");
    bool is_usable = text_equal(kind, "HelmRepository") ||
                     (text_equal(path, "chartRef") &&
                      (text_equal(kind, "OCIRepository") || text_equal(kind, "HelmChart")));
    Found found = {0};
    if (is_usable)
        found = conversion_find(c, from, FLUX_SOURCE_API, kind, *named ? named : namespace, name);
    if (found.object)
        return found;
    AUTO(char) absence =
        is_usable ? explain_absence(c, &found) : text_copy("can be read only with --keep-sources");
    AUTO(char) cause = text_format("the %s of %s is not carried over: %s %s %s", path,
                                   holder->title, kind, name, absence);
    conversion_await_chart(c, cause);
    return found;
}

static void check_secret(const Fields *source, const char *namespace, const char *secret)
{
    Conversion *c = source->conversion;
    if (*secret && *namespace && !text_equal(namespace, c->namespace))
        conversion_note(c, "Secret %s/%s of %s has to be copied to the ChartRelease's namespace",
                        namespace, secret, source->title);
}

/* Keyless signatures and Notation's stay behind. */
static void carry_verify(const Fields *source, const char *namespace, Json *repository)
{
    const Json *verify = fields_peek(source, "verify");
    const char *secret = json_text(verify, "secretRef", "name");
    bool is_cosign = !json_at(verify, "provider") || json_text_is(verify, "cosign", "provider");
    if (!*secret || !is_cosign || !text_starts_with(json_text(repository, "url"), "oci://"))
        return;
    json_set(repository, "verify", json_build("{'secretRef': {'name': %s}}", secret));
    check_secret(source, namespace, secret);
    fields_drop(source, "verify.secretRef");
    fields_drop(source, "verify.provider");
}

static void carry_access(const Fields *source, const char *namespace, Json *repository)
{
    Conversion *c = source->conversion;
    const char *login = fields_take_text(source, "secretRef.name");
    const char *certificates = fields_take_text(source, "certSecretRef.name");
    const char *secret = *login ? login : certificates;
    const Json *insecure = fields_take_or_variable(source, "insecure", JSON_BOOLEAN);
    if ((json_as_boolean(insecure) || field_is_variable(insecure)) &&
        text_starts_with(json_text(repository, "url"), "oci://"))
        json_set(repository, "plainHTTP", json_copy(insecure));
    if (*secret)
        json_set(repository, "secretRef", json_build("{'name': %s}", secret));
    if (*certificates && !text_equal(secret, certificates))
        conversion_note(
            c,
            "spec.certSecretRef of %s is not carried over: add the keys of Secret %s to "
            "Secret %s",
            source->title, certificates, secret);
    check_secret(source, namespace, secret);
}

static void carry_artifact(const Fields *release, const Fields *source, const char *namespace)
{
    Json *repository =
        conversion_set_artifact(release->conversion, fields_take_text(source, "url"));
    const char *digest = fields_take_text(source, "ref.digest");
    const char *range = fields_take_text(source, "ref.semver");
    const char *tag = fields_take_text(source, "ref.tag");
    AUTO(char) version = text_copy(*range ? range : *tag ? tag : "latest");
    /* A tag that is a version has "_" for "+". */
    if (strchr(version, '_') && strchr("v0123456789", *version))
        *strchr(version, '_') = '+';
    json_set_text(repository, *digest ? "digest" : "version", *digest ? digest : version);
    carry_access(source, namespace, repository);
    carry_verify(source, namespace, repository);
    conversion_remark(release->conversion,
                      "Flux adds an OCIRepository's digest to the chart's version, and without "
                      "--keep-sources Keelson does not. Pods that have the version in a label will "
                      "restart once");
    take_defaults(source, release);
}

/* `chart` is a HelmChart's spec, or the template of one in a HelmRelease. */
static void carry_chart(const Fields *release, const Fields *chart, const Json *file,
                        const char *namespace)
{
    Conversion *c = release->conversion;
    const Json *object = follow(chart, file, "sourceRef", namespace).object;
    if (!object) {
        take_defaults(chart, release);
        return;
    }
    Fields source = fields_of(c, object);
    Json *repository = conversion_set_repository(c, fields_take_text(&source, "url"),
                                                 fields_take_text(chart, "chart"));
    fields_carry(chart, &(FieldMapping){"version", "version", JSON_STRING}, 1, repository);
    carry_access(&source, namespace_of(object), repository);
    carry_verify(chart, namespace_of(object), repository);
    take_defaults(chart, release);
    take_defaults(&source, release);
    fields_report(&source, advice);
}

void flux_convert_chart(const Fields *release)
{
    Conversion *c = release->conversion;
    if (!fields_peek(release, "chartRef")) {
        Fields chart = fields_within(release, fields_peek(release, "chart.spec"));
        if (flux_has_artifact_template(release->rest)) {
            fields_take_if(&chart, "version", "*");
            carry_artifact(release, &chart, c->namespace);
        } else {
            carry_chart(release, &chart, c->file, c->namespace);
        }
        fields_drop(release, "chart.kind");
        return;
    }
    Found found = follow(release, c->file, "chartRef", c->namespace);
    if (json_text_is(found.object, "OCIRepository", "kind")) {
        Fields source = fields_of(c, found.object);
        carry_artifact(release, &source, namespace_of(found.object));
        fields_report(&source, advice);
    } else if (found.object) {
        Fields chart = fields_of(c, found.object);
        carry_chart(release, &chart, found.file, namespace_of(found.object));
        fields_report(&chart, advice);
    }
}
