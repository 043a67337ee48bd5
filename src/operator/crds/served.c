#include "served.h"

#include "keelson/kube/discovery.h"

#define TIMEOUT SECONDS(30)
#define LONGEST_DELAY ((Milliseconds)500)
#define DISCOVERY_DELAY ((Milliseconds)50)
/* Reading a large CRD takes the API server's time from establishing it. */
#define NAME_CHECK_PERIOD SECONDS(1)

typedef struct {
    Milliseconds deadline;
    Milliseconds delay;
} Polling;

/* The CRDs are locked, so the worker is kept: those who wait for them cannot use it anyway. */
static bool poll_again(Polling *polling, Milliseconds longest, const char *crd, Error *err)
{
    if (clock_now() > polling->deadline)
        return error_set_kind(err, ERROR_UNAVAILABLE, "the API server does not serve CRD %s yet",
                              crd);
    polling->delay = polling->delay * 2 < longest ? polling->delay * 2 : longest;
    return task_sleep(polling->delay, err);
}

static bool is_discovered(const Kube *kube, const Json *crd)
{
    SCOPED(TextList) apis = {0};
    crd_list_apis(crd, &apis);
    VECTOR_EACH (api, &apis)
        if (!discovery_has_api(kube, *api))
            return false;
    return true;
}

/* By its own name: its kind may be there because another CRD has taken it. */
static bool is_listed(const Kube *kube, const char *name)
{
    SCOPED(KubeResource) resource = {0};
    return discovery_find_crd(kube, name, &resource, NULL);
}

static bool check_names(const Target *target, const char *name, bool *established, Error *err)
{
    AUTO(char) path = crd_path(name);
    AUTO(Json) crd = kube_get(target->kube, path, 0, err);
    const Json *accepted = json_find(json_at(crd, "status", "conditions"), "type", "NamesAccepted");
    *established = crd_is_established(crd);
    if (json_text_is(accepted, "False", "status") && !*established)
        return error_set(err, "CRD %s is not accepted: %s", name, json_text(accepted, "message"));
    return crd != NULL;
}

/* A CRD that appears in discovery is established. One that `was_listed` may be so for a namesake
 * that has just been deleted, and has to be read. */
static bool await_discovery(const Target *target, const CrdStep *step, bool was_listed,
                            Polling *polling, Error *err)
{
    const Json *crd = step->composed ? step->composed : step->live;
    bool established = !json_at(crd, "spec") || (crd_is_established(step->live) &&
                                                 !(step->change && step->change->recreates));
    Milliseconds next_check = was_listed ? 0 : clock_now() + NAME_CHECK_PERIOD;
    for (;;) {
        established = established || (!was_listed && is_listed(target->kube, step->name));
        if (!established && clock_now() >= next_check) {
            if (!check_names(target, step->name, &established, err))
                return false;
            next_check = was_listed ? 0 : clock_now() + NAME_CHECK_PERIOD;
        }
        if (established && is_discovered(target->kube, crd))
            return true;
        if (!poll_again(polling, DISCOVERY_DELAY, step->name, err) ||
            !discovery_refresh(target->kube, err))
            return false;
    }
}

static const Json *published_schema(const Json *document, const Json *crd)
{
    JSON_EACH (schema, json_at(document, "components", "schemas")) {
        const Json *kind = json_first(json_at(schema, "x-kubernetes-group-version-kind"));
        if (json_equal(json_at(kind, "kind"), json_at(crd, "spec", "names", "kind")) &&
            json_equal(json_at(kind, "group"), json_at(crd, "spec", "group")))
            return schema;
    }
    return NULL;
}

/* The server adds to these when it publishes a schema, so they never come out equal. */
static bool is_embellished(const SchemaNote *note)
{
    return strstr(note->path, "metadata") || text_ends_with(note->path, "apiVersion") ||
           text_ends_with(note->path, "kind") || note->check == CHECK_LOOSENED ||
           note->check == CHECK_COMBINATION || note->check == CHECK_DEFAULT;
}

static size_t count_differences(const Json *schema, const Json *other)
{
    SCOPED(SchemaNotes) notes = {0};
    schema_diff(&notes, schema, other);
    return notes.count;
}

/* True once the published schema shows none of the changes as still to come. If only embellished
 * ones were made, it has to be nearer to the new schema than to the old. */
static bool shows_change(const Json *published, const CrdChange *change, const char *version)
{
    const Json *wanted = crd_schema(change->wanted, version);
    SCOPED(SchemaNotes) outstanding = {0};
    schema_diff(&outstanding, published, wanted);
    bool has_plain = false;
    VECTOR_EACH (note, &change->notes) {
        if (!text_equal(note->version, version) || is_embellished(note))
            continue;
        has_plain = true;
        if (schema_notes_have(&outstanding, note->path, note->check))
            return false;
    }
    return published &&
           (has_plain ||
            outstanding.count <= count_differences(published, crd_schema(change->live, version)));
}

/* The OpenAPI document is rebuilt after the new schema is in use, and any user may read it. One
 * serves every CRD of its group version, so the last one fetched is kept in `*document`. */
static bool await_schema(const Cluster *cluster, const CrdStep *step, const char *version,
                         Json **document, Polling *polling, Error *err)
{
    if (!crd_serves(step->live, version) ||
        !count_differences(crd_schema(step->live, version), crd_schema(step->composed, version)))
        return true;
    AUTO(char) api_version = crd_api_version(step->composed, version);
    AUTO(char) path = text_format("/openapi/v3/apis/%s", api_version);
    for (bool fetched = false;; fetched = true) {
        if (json_text_is(*document, path, "path") &&
            shows_change(published_schema(*document, step->composed), step->change, version))
            return true;
        if (fetched && !poll_again(polling, LONGEST_DELAY, step->name, err))
            return false;
        json_free(TAKE(*document));
        if (!kube_find(cluster->kube, path, 0, document, err))
            return false;
        json_set_text(*document, "path", path);
    }
}

bool crds_await_served(const Cluster *cluster, const Target *target, const CrdPlan *plan,
                       Error *err)
{
    SCOPED(TextList) listed = {0};
    VECTOR_EACH (step, &plan->steps)
        if (is_listed(target->kube, step->name))
            text_list_add(&listed, step->name);

    AUTO(Json) document = NULL;
    VECTOR_EACH (step, &plan->steps) {
        Polling polling = {clock_now() + TIMEOUT, 5};
        if (step->entry &&
            !await_discovery(target, step, text_list_has(&listed, step->name), &polling, err))
            return false;
        JSON_EACH (version, step->change ? json_at(step->composed, "spec", "versions") : NULL)
            if (json_is_true(version, "served") &&
                !await_schema(cluster, step, json_text(version, "name"), &document, &polling, err))
                return false;
    }
    return true;
}
