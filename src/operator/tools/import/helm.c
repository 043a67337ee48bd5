/* Releases that Helm has installed, from their records. */
#include "converters.h"
#include "keelson/kube/list.h"
#include "keelson/renderer/documents.h"
#include "keelson/store/record.h"
#include "secret_values.h"

static bool read_secrets(const char *manifest, SecretContents *texts, Error *err)
{
    SCOPED(Manifest) objects = {0};
    if (!manifest_parse(&objects, manifest, NULL, err))
        return error_wrap(err, "looking for the Secrets in Helm's record");
    VECTOR_EACH (object, &objects)
        secret_contents_add(texts, object->body);
    return true;
}

/* Gives the Secret that the ChartRelease reads, or NULL if it needs none. */
static Json *carry_values(Conversion *c, const Json *content)
{
    SCOPED(SecretContents) texts = {0};
    if (!json_first(json_at(content, "config")) ||
        !read_secrets(json_text(content, "manifest"), &texts, &c->failure))
        return NULL;
    JSON_EACH (hook, json_at(content, "hooks"))
        if (!read_secrets(json_text(hook, "manifest"), &texts, &c->failure))
            return NULL;
    AUTO(Json) values = json_copy(json_at(content, "config"));
    AUTO(Json) hidden = secret_values_take(values, &texts);
    conversion_set_values(c, values);
    if (!json_first(hidden))
        return NULL;

    AUTO(char) name = text_format("%s-imported-values", c->name);
    AUTO(Json) file = conversion_yaml(c, hidden);
    json_set(c->spec, "valuesFrom", json_build("[{'kind': 'Secret', 'name': %s}]", name));
    conversion_note(c, "the values that land in a Secret are left out, and read from Secret %s. %s",
                    name,
                    c->request->writes_secrets ? "Apply it first, and keep it out of Git"
                                               : "To get it, run this again with --secrets FILE");
    return json_build("{'apiVersion': 'v1', 'kind': 'Secret', 'metadata': {'name': %s,"
                      " 'namespace': %s}, 'stringData': {'values.yaml': %j}}",
                      name, c->namespace, file);
}

static void convert(Conversion *c, const Json *content)
{
    const char *chart = json_text(content, "chart", "metadata", "name");
    const char *version = json_text(content, "chart", "metadata", "version");
    AUTO(char) cause = text_format(
        "Helm does not record where chart %s %s came from, and --repository is not given", chart,
        version);
    if (c->request->repository)
        json_set_text(conversion_set_repository(c, c->request->repository, chart), "version",
                      version);
    else
        conversion_await_chart(c, cause);
    /* Flux, for one, may keep the records away from the objects. */
    const char *target = json_text(content, "namespace");
    if (*target && !text_equal(target, c->namespace)) {
        json_set_text(c->spec, "targetNamespace", target);
        json_set_text(c->spec, "storageNamespace", c->namespace);
    }
}

static bool import_release(const ImportRequest *request, const Json *identity, Json *results,
                           Error *err)
{
    const char *namespace = json_text(identity, "namespace");
    Target target = {.kube = request->kube,
                     .release = {.name = json_text(identity, "name"),
                                 .namespace = namespace,
                                 .storage_namespace = namespace}};
    SCOPED(RecordHeads) heads = {0};
    if (!record_list(&target, 0, &heads, err))
        return false;
    const RecordHead *head = record_heads_deployed(&heads);
    if (!head)
        return true;
    AUTO(Record) record = record_load(&target, head->revision, err);
    if (!record)
        return false;

    SCOPED(Conversion) c = conversion_begin(request, namespace, target.release.name);
    convert(&c, record->content);
    AUTO(Json) secret = carry_values(&c, record->content);
    if (*head->owner)
        conversion_note(&c, "ChartRelease %s wrote this revision", head->owner);
    AUTO(char) title = text_format("Helm release %s/%s, revision %d", namespace,
                                   target.release.name, head->revision);
    Json *result = conversion_finish(&c, title, NULL, err);
    if (!result)
        return false;
    json_set(result, "secret", TAKE(secret));
    json_append(results, result);
    return true;
}

bool helm_import(const ImportRequest *request, Json *results, Error *err)
{
    AUTO(char) path = kube_path("v1", "secrets", request->namespace, NULL);
    kube_path_add(&path, "labelSelector", "owner=helm,status=" RECORD_DEPLOYED);
    AUTO(Json) secrets = kube_list_all(request->kube, path, KUBE_METADATA, err);
    AUTO(Json) releases = json_object();
    JSON_EACH (secret, secrets) {
        const char *namespace = json_text(secret, "metadata", "namespace");
        const char *name = json_text(secret, "metadata", "labels", "name");
        AUTO(char) key = text_format("%s/%s", namespace, name);
        if (!request->name || text_equal(name, request->name))
            json_set(releases, key, json_build("{'namespace': %s, 'name': %s}", namespace, name));
    }
    JSON_EACH (identity, releases)
        if (!import_release(request, identity, results, err))
            return false;
    return secrets || error_wrap(err, "listing Helm's records");
}
