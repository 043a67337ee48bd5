/* Where a HelmRelease's chart is: in a HelmRepository, perhaps by way of a HelmChart, or an
 * OCIRepository. */
#include <string.h>

#include "converters.h"

static const Remark remarks[] = {
    {"interval", "the repository is asked at each spec.interval"},
    {"provider", "Keelson uses no cloud identity; put a login in the Secret"},
    {"passCredentials", "credentials go only to the repository's own host"},
    {"proxySecretRef", "set HTTPS_PROXY for the operator"},
    {"verify", "Keelson checks no signatures; pin spec.chart.repository.digest"},
    {"valuesFiles", "copy those files' content to spec.valuesYAML"},
    {0},
};

/* The API server fills these in, and Keelson does as they say or near enough. */
static const char *const defaults[][2] = {
    {"provider", "generic"},
    {"timeout", "60s"},
    {"type", "default"},
    {"type", "oci"},
    {"reconcileStrategy", "ChartVersion"},
    {"layerSelector.mediaType", "application/vnd.cncf.helm.chart.content.v1.tar+gzip"},
    {"layerSelector.operation", "copy"},
};

static void take_defaults(const Fields *fields, const Fields *release)
{
    for (size_t i = 0; i < LENGTH(defaults); i++)
        fields_take_if(fields, defaults[i][0], defaults[i][1]);
    fields_take_if(fields, "interval", json_as_text(fields_peek(release, "interval")));
}

static const char *namespace_of(const Json *object)
{
    return json_text(object, "metadata", "namespace");
}

/* The object that a reference names. If it cannot be had, the release waits for a ConfigMap. */
static const Json *follow(const Fields *holder, const char *path, const char *namespace)
{
    Conversion *c = holder->conversion;
    const Json *reference = fields_take(holder, path, JSON_OBJECT);
    const char *kind = json_text(reference, "kind");
    const char *name = json_text(reference, "name");
    if (!*name) {
        if (!c->failure.message)
            error_set_kind(&c->failure, ERROR_INVALID, "%s names no source for its chart",
                           holder->title);
        return NULL;
    }
    bool is_usable = text_equal(kind, "HelmRepository") ||
                     (text_equal(path, "chartRef") &&
                      (text_equal(kind, "OCIRepository") || text_equal(kind, "HelmChart")));
    const char *named = json_text(reference, "namespace");
    const Json *found =
        is_usable ? conversion_find(c, FLUX_SOURCE_API, kind, *named ? named : namespace, name)
                  : NULL;
    if (found)
        return found;
    const char *absence = c->request->given ? "is not in the files" : "does not exist";
    AUTO(char) cause =
        text_format("the %s of %s is not carried over: %s %s %s", path, holder->title, kind, name,
                    is_usable ? absence : "is no source that Keelson reads");
    conversion_await_chart(c, cause);
    return NULL;
}

static void carry_access(const Fields *source, const char *namespace, Json *repository)
{
    Conversion *c = source->conversion;
    const char *login = fields_take_text(source, "secretRef.name");
    const char *certificates = fields_take_text(source, "certSecretRef.name");
    const char *secret = *login ? login : certificates;
    if (fields_take_switch(source, "insecure") &&
        text_starts_with(json_text(repository, "url"), "oci://"))
        json_set(repository, "plainHTTP", json_boolean(true));
    if (*secret)
        json_set(repository, "secretRef", json_build("{'name': %s}", secret));
    if (*certificates && !text_equal(secret, certificates))
        conversion_note(
            c,
            "spec.certSecretRef of %s is not carried over: add the keys of Secret %s to "
            "Secret %s",
            source->title, certificates, secret);
    if (*secret && *namespace && !text_equal(namespace, c->namespace))
        conversion_note(c, "Secret %s/%s of %s has to be copied to the ChartRelease's namespace",
                        namespace, secret, source->title);
}

static void carry_artifact(const Fields *release, const Json *object)
{
    Fields source = fields_of(release->conversion, object);
    Json *repository =
        conversion_set_artifact(release->conversion, fields_take_text(&source, "url"));
    const char *digest = fields_take_text(&source, "ref.digest");
    const char *range = fields_take_text(&source, "ref.semver");
    const char *tag = fields_take_text(&source, "ref.tag");
    AUTO(char) version = text_copy(*range ? range : *tag ? tag : "latest");
    /* A tag that is a version has "_" for "+". */
    if (strchr(version, '_') && strchr("v0123456789", *version))
        *strchr(version, '_') = '+';
    json_set_text(repository, *digest ? "digest" : "version", *digest ? digest : version);
    carry_access(&source, namespace_of(object), repository);
    take_defaults(&source, release);
    fields_report(&source, remarks);
}

/* `chart` is a HelmChart's spec, or the template of one in a HelmRelease. */
static void carry_chart(const Fields *release, const Fields *chart, const char *namespace)
{
    Conversion *c = release->conversion;
    const Json *object = follow(chart, "sourceRef", namespace);
    take_defaults(chart, release);
    if (!object)
        return;
    Fields source = fields_of(c, object);
    Json *repository = conversion_set_repository(c, fields_take_text(&source, "url"),
                                                 fields_take_text(chart, "chart"));
    fields_carry(chart, &(Carried){"version", "version", JSON_STRING}, 1, repository);
    carry_access(&source, namespace_of(object), repository);
    take_defaults(&source, release);
    fields_report(&source, remarks);
}

void flux_convert_chart(const Fields *release)
{
    Conversion *c = release->conversion;
    if (!fields_peek(release, "chartRef")) {
        Fields chart = fields_within(release, fields_peek(release, "chart.spec"));
        carry_chart(release, &chart, c->namespace);
        return;
    }
    const Json *object = follow(release, "chartRef", c->namespace);
    if (json_text_is(object, "OCIRepository", "kind")) {
        carry_artifact(release, object);
    } else if (object) {
        Fields chart = fields_of(c, object);
        carry_chart(release, &chart, namespace_of(object));
        fields_report(&chart, remarks);
    }
}
