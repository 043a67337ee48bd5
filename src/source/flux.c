#include "keelson/source/flux.h"

#include <string.h>

#include "keelson/kube/discovery.h"
#include "keelson/source/allowed.h"
#include "remote_chart.h"

enum {
    BUILD_DIGITS = 12,
    MESSAGE_LIMIT = 1024,
};

/* The members of a source's spec that say when and how to fetch, and not what. */
static const char *const incidental_keys[] = {
    "interval",      "timeout",        "suspend",  "secretRef",
    "certSecretRef", "proxySecretRef", "provider", "serviceAccountName",
};

/* Words in the message of a source that has been asked, and lacks the chart. Flux gives the same
 * reasons for that as for an outage. */
static const char *const absence_signs[] = {
    "MANIFEST_UNKNOWN", "NAME_UNKNOWN",       ": not found",
    "no match found",   "could not locate a", "unable to locate any",
};

static const Json *condition_of(const Json *source, const char *type)
{
    return json_find(json_at(source, "status", "conditions"), "type", type);
}

static bool is_current(const Json *source, const Json *observer)
{
    return json_integer(observer, "observedGeneration") >=
           json_integer(source, "metadata", "generation");
}

static ErrorKind kind_of_failure(const Json *source, const char *message)
{
    if (json_text_is(condition_of(source, "SourceVerified"), "False", "status"))
        return ERROR_INVALID;
    for (size_t i = 0; i < LENGTH(absence_signs); i++)
        if (strstr(message, absence_signs[i]))
            return ERROR_NOT_FOUND;
    bool is_stalled = json_text_is(condition_of(source, "Stalled"), "True", "status");
    return is_stalled ? ERROR_NOT_FOUND : ERROR_UNAVAILABLE;
}

/* An ExternalArtifact is written by any controller, which need not give it conditions. */
bool flux_check_ready(const Json *source, Error *err)
{
    const Json *ready = condition_of(source, "Ready");
    const char *message = json_text(ready, "message");
    bool is_external = json_text_is(source, "ExternalArtifact", "kind");
    bool is_seen = is_current(source, ready) || is_current(source, json_at(source, "status")) ||
                   (is_external && !json_at(ready, "observedGeneration"));
    if (is_seen && json_text_is(ready, "False", "status")) {
        AUTO(char) printable = text_printable(message, MESSAGE_LIMIT);
        return error_set_kind(err, kind_of_failure(source, message), "it is not ready: %s",
                              printable);
    }
    bool is_ready = json_text_is(ready, "True", "status") || (is_external && !ready);
    if (is_seen && is_ready && json_at(source, "status", "artifact"))
        return true;
    error_set_kind(err, ERROR_UNAVAILABLE, "Flux has not made its artifact yet");
    if (err)
        err->cause = CAUSE_SOURCE_PENDING;
    return false;
}

char *flux_origin(const Json *source)
{
    const char *url = json_text(source, "spec", "url");
    const char *slash = strrchr(url, '/');
    if (slash)
        return text_format("%.*s", (int)(slash - url), url);
    bool is_chart = json_text_is(source, "HelmChart", "kind");
    const Json *upstream = json_at(source, "spec", "sourceRef");
    return text_format("flux://%s/%s/%s", json_text(source, "metadata", "namespace"),
                       json_text(is_chart ? upstream : source, "kind"),
                       json_text(is_chart ? upstream : json_at(source, "metadata"), "name"));
}

Digest flux_spec_digest(const Json *source)
{
    AUTO(Json) spec = json_object();
    json_merge(spec, json_at(source, "spec"));
    for (size_t i = 0; i < LENGTH(incidental_keys); i++)
        json_remove(spec, incidental_keys[i]);
    return json_digest(spec);
}

static bool is_same_object(const Json *given, const Json *source, const char *usual_namespace)
{
    const char *namespace = json_text(given, "metadata", "namespace");
    return json_text_is(source, json_text(given, "kind"), "kind") &&
           json_text_is(source, json_text(given, "metadata", "name"), "metadata", "name") &&
           json_text_is(source, *namespace ? namespace : usual_namespace, "metadata", "namespace");
}

/* A file lacks the defaults that the API server adds, so it is laid over the live spec. */
bool flux_check_given(const Json *source, const SourceScope *scope, Error *err)
{
    JSON_EACH (given, scope->given) {
        if (!is_same_object(given, source, scope->namespace))
            continue;
        AUTO(Json) changed = json_copy(source);
        json_merge(json_ensure(changed, "spec"), json_at(given, "spec"));
        if (!text_equal(flux_spec_digest(changed).text, flux_spec_digest(source).text))
            return error_set_kind(err, ERROR_NOT_FOUND,
                                  "the files change %s %s, so Flux does not have their chart yet. "
                                  "Give it with --chart",
                                  json_text(source, "kind"), json_text(source, "metadata", "name"));
    }
    return true;
}

/* A revision is [TAG@]ALGORITHM:DIGITS, or for an ExternalArtifact perhaps only a version. */
char *flux_build_metadata(const Json *source)
{
    const char *colon = strrchr(json_text(source, "status", "artifact", "revision"), ':');
    bool has_digest = colon && strspn(colon + 1, "0123456789abcdef") >= BUILD_DIGITS;
    if (!has_digest || json_text_is(source, "HelmChart", "kind"))
        return text_copy("");
    return text_format("%.*s", BUILD_DIGITS, colon + 1);
}

char *flux_foresee_build_metadata(const RemoteChart *chart)
{
    const char *colon = strchr(chart->location.tagged.text, ':');
    return text_format("%.*s", BUILD_DIGITS, colon ? colon + 1 : "");
}

static bool locate(RemoteChart *chart, Error *err)
{
    const Json *artifact = json_at(chart->flux, "status", "artifact");
    Location *location = &chart->location;
    if (!flux_check_ready(chart->flux, err))
        return false;
    if (!text_starts_with(json_text(artifact, "digest"), "sha256:") ||
        !location_parse_digest(&location->digest, json_text(artifact, "digest")))
        return error_set_kind(err, ERROR_INVALID,
                              "its artifact has no SHA-256 digest. Run source-controller with "
                              "--artifact-digest-algo=sha256");
    if (!url_parse(&location->url, NULL, json_text(artifact, "url"), err))
        return error_set(err, "its artifact's URL cannot be used: %s", err->message);
    return allowed_check_url(chart->request.allowed, &location->url, err);
}

static bool read_source(RemoteChart *chart, Kube *kube, const char *namespace, Error *err)
{
    const Json *wanted = chart->request.wanted;
    SCOPED(KubeResource) resource = {0};
    if (!discovery_find_any_version(kube, FLUX_SOURCE_GROUP "/v1", json_text(wanted, "kind"),
                                    &resource, err))
        return err->kind == ERROR_NOT_FOUND &&
               error_set(err, "the cluster does not serve that kind. Install Flux's "
                              "source-controller, or use spec.chart.repository");
    AUTO(char) path =
        kube_path(resource.api_version, resource.plural, namespace, json_text(wanted, "name"));
    if (!kube_find(kube, path, 0, &chart->flux, err))
        return false;
    return chart->flux || error_set(err, "it does not exist");
}

RemoteChart *flux_open(const RepositoryRequest *request, const SourceScope *scope, Error *err)
{
    const Json *wanted = request->wanted;
    const char *namespace =
        *json_text(wanted, "namespace") ? json_text(wanted, "namespace") : scope->namespace;
    AUTO(RemoteChart) chart = NEW(RemoteChart);
    chart->request = *request;
    chart->title =
        text_format("%s %s/%s", json_text(wanted, "kind"), namespace, json_text(wanted, "name"));
    chart->locate = locate;
    if (!read_source(chart, scope->kube, namespace, err)) {
        remote_chart_blame(chart, err);
        return NULL;
    }
    remote_open_anonymous(&chart->remote, &chart->request,
                          json_text(chart->flux, "metadata", "uid"));
    return TAKE(chart);
}

const Json *flux_source_of(const RemoteChart *chart)
{
    return chart->flux;
}
