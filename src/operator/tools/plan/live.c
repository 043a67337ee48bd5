/* A plan against a cluster. */
#include "keelson/kube/discovery.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/list.h"
#include "keelson/kube/overlay.h"
#include "keelson/object/body.h"
#include "keelson/object/encryption.h"
#include "keelson/source/flux.h"
#include "planner.h"

typedef struct {
    Planner planner;
    Kube *kube;
    Side side;
    Proposals proposals;
    Json *compared; /* by object_key(): whether one in the files differs from the cluster's */
} Comparison;

static void comparison_clear(Comparison *comparison)
{
    planner_clear(&comparison->planner);
    proposals_clear(&comparison->proposals);
    side_clear(&comparison->side);
    json_free(comparison->compared);
}
DEFINE_SCOPED(Comparison, comparison_clear)

/* A file lacks the defaults that the API server adds to a source, so it is laid over the live one.
 */
static bool says_the_same(const Json *given, const Json *live)
{
    AUTO(Json) applied = json_copy(is_flux_source(given) ? live : given);
    if (is_flux_source(given)) {
        json_merge(json_ensure(applied, "spec"), json_at(given, "spec"));
        return text_equal(flux_spec_digest(applied).text, flux_spec_digest(live).text);
    }
    body_normalise(applied);
    static const char *const sections[] = {"data", "binaryData"};
    for (size_t i = 0; i < LENGTH(sections); i++) {
        const Json *wanted = json_at(applied, sections[i]), *present = json_at(live, sections[i]);
        if ((json_first(wanted) || json_first(present)) && !json_equal(wanted, present))
            return false;
    }
    return true;
}

/* One that the caller may not read counts as changed. */
static bool check_changed(Comparison *comparison, const Json *given, const char *usual_namespace,
                          bool *is_changed, Error *err)
{
    const char *own = json_text(given, "metadata", "namespace");
    const char *namespace = *own ? own : usual_namespace;
    const char *kind = json_text(given, "kind"), *name = json_text(given, "metadata", "name");
    AUTO(char) key = text_format("%s/%s/%s", kind, namespace, name);
    if (!json_at(comparison->compared, key) && !object_is_encrypted(given)) {
        AUTO(Json) live = NULL;
        SCOPED(Error) failure = {0};
        if (!side_read_live(comparison->kube, kind, namespace, name, &live, &failure) &&
            !kube_lacks_right(&failure))
            return error_move(err, &failure);
        json_set(comparison->compared, key, json_boolean(!live || !says_the_same(given, live)));
    }
    *is_changed |= json_is_true(comparison->compared, key);
    return true;
}

static bool check_reads(Comparison *comparison, const Proposal *proposal, bool only_sources,
                        bool *is_changed, Error *err)
{
    const char *namespace = json_text(proposal->original, "metadata", "namespace");
    VECTOR_EACH (read, &proposal->reads) {
        const Json *body = (*read)->body;
        bool is_there = *json_text(body, "metadata", "namespace") || proposal->written ||
                        text_equal(namespace, comparison->planner.request->namespace);
        if (is_there && (!only_sources || is_flux_source(body)) &&
            !check_changed(comparison, body, namespace, is_changed, err))
            return false;
    }
    return true;
}

static bool add_reader(Comparison *comparison, const Json *live, Error *err)
{
    AUTO(char) key = release_key_of(live);
    if (proposals_find(&comparison->proposals, key) ||
        json_at(live, "metadata", "deletionTimestamp"))
        return true;
    AUTO(Proposal) sketch = proposal_make(&comparison->side, NULL, live, NULL, "");
    bool is_changed = false;
    if (!check_reads(comparison, sketch, false, &is_changed, err))
        return false;
    if (is_changed)
        VECTOR_PUSH(&comparison->proposals,
                    proposal_make(&comparison->side, comparison->kube, live, NULL, ""));
    return true;
}

/* The releases that are not in the files, and read something that the files change. */
static bool add_readers(Comparison *comparison, const char *api_version, const char *kind,
                        Error *err)
{
    SCOPED(KubeResource) resource = {0};
    if (!comparison->side.entries ||
        !discovery_find_any_version(comparison->kube, api_version, kind, &resource, NULL))
        return true;
    AUTO(char) path = kube_path(resource.api_version, resource.plural, NULL, NULL);
    SCOPED(KubeList) list = {.kube = comparison->kube, .path = path};
    for (Json *live; (live = kube_list_next(&list));) {
        json_set_text(live, "apiVersion", resource.api_version);
        json_set_text(live, "kind", kind);
        if (!add_reader(comparison, live, err))
            return false;
    }
    return kube_lacks_right(&list.failure) || kube_list_finish(&list, err) ||
           error_wrap(err, "listing the %ss", kind);
}

static bool give_logins(Comparison *comparison, Proposal *proposal, Error *err)
{
    const Json *repository = proposal_repository(proposal);
    const char *namespace = proposal_login_namespace(proposal);
    const char *names[] = {json_text(repository, "secretRef", "name"),
                           json_text(repository, "verify", "secretRef", "name")};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const FileObject *written = side_find(&comparison->side, "Secret", namespace, names[i]);
        AUTO(Json) live = NULL;
        if ((!written || object_is_encrypted(written->body)) &&
            !side_read_live(comparison->kube, "Secret", namespace, names[i], &live, err))
            return false;
        if (live)
            proposal_give(proposal, live);
    }
    return true;
}

/* Flux's artifact will do for a ChartRelease, unless the files change its source. */
static bool choose_chart(Comparison *comparison, Proposal *proposal, Error *err)
{
    bool is_changed = false;
    if (!check_reads(comparison, proposal, true, &is_changed, err))
        return false;
    if (!proposal->is_flux && !proposal->chart_path && !(is_changed && proposal->repository)) {
        VECTOR_EACH (read, &proposal->reads)
            if (is_flux_source((*read)->body))
                json_append(proposal->given, json_copy((*read)->body));
        return true;
    }
    proposal->is_direct = !proposal->archive &&
                          (!proposal->is_flux ||
                           json_text_is(json_first(proposal->sources), "OCIRepository", "kind"));
    return (proposal_load_chart(proposal, err) || reason_give(REASON_CHART_NOT_FOUND, err)) &&
           (proposal->archive || give_logins(comparison, proposal, err));
}

/* A HelmRelease waits for HelmReleases, which the cluster's ChartReleases say nothing about. */
static void drop_unplanned_dependencies(const Comparison *comparison, Proposal *proposal)
{
    Json *spec = json_at(proposal->resource, "spec");
    AUTO(Json) all = json_detach(spec, "dependsOn");
    JSON_EACH (dependency, all) {
        const char *named = json_text(dependency, "namespace");
        AUTO(char) key = text_format(
            "%s/%s", *named ? named : json_text(proposal->resource, "metadata", "namespace"),
            json_text(dependency, "name"));
        if (proposals_find(&comparison->proposals, key))
            json_append(json_ensure_array(spec, "dependsOn"), json_copy(dependency));
    }
}

static void give_kubeconfig(const Comparison *comparison, Proposal *proposal)
{
    const Json *resource = proposal->resource;
    const FileObject *written =
        side_find(&comparison->side, "Secret", json_text(resource, "metadata", "namespace"),
                  json_text(resource, "spec", "kubeConfig", "secretRef", "name"));
    if (written)
        proposal_give(proposal, written->body);
}

static void admit(Comparison *comparison, Proposal *proposal)
{
    SCOPED(Error) failure = TAKE(proposal->failure);
    if (proposal->is_flux)
        drop_unplanned_dependencies(comparison, proposal);
    give_kubeconfig(comparison, proposal);
    if (!failure.message && choose_chart(comparison, proposal, &failure))
        proposal->admitted = plan_admit(comparison->kube, proposal->resource, &failure);
    overlay_take_gaps(comparison->kube, &proposal->notes);
    if (!proposal->admitted)
        plan_fail(proposal, &failure);
}

/* They go before the others. */
static void add_deletion(Comparison *comparison, Proposals *deletions, const Json *named)
{
    Proposal *proposal = NEW(Proposal);
    SCOPED(Error) failure = {0};
    *proposal = (Proposal){.key = release_key_of(named)};
    if (proposals_find(deletions, proposal->key) ||
        proposals_find(&comparison->proposals, proposal->key))
        error_set(&failure, "it is given more than once");
    else
        proposal->admitted =
            plan_admit_deletion(comparison->kube, json_text(named, "metadata", "namespace"),
                                json_text(named, "metadata", "name"), &failure);
    if (!proposal->admitted)
        plan_fail(proposal, &failure);
    VECTOR_PUSH(deletions, proposal);
}

static bool list_proposals(Comparison *comparison, Error *err)
{
    const PlanRequest *request = comparison->planner.request;
    SCOPED(Proposals) all = {0};
    proposals_list(&comparison->proposals, &comparison->side, comparison->kube, request->namespace);
    if (request->resource)
        VECTOR_PUSH(&comparison->proposals, proposal_make(&comparison->side, comparison->kube,
                                                          request->resource, NULL, ""));
    JSON_EACH (named, request->deleted)
        add_deletion(comparison, &all, named);
    size_t deletions = all.count;
    VECTOR_EACH (proposal, &comparison->proposals)
        VECTOR_PUSH(&all, *proposal);
    free(comparison->proposals.items);
    comparison->proposals = TAKE(all);

    size_t written = comparison->proposals.count - deletions;
    if (!add_readers(comparison, RELEASE_API_VERSION, RELEASE_KIND, err) ||
        !add_readers(comparison, FLUX_RELEASE_GROUP "/v2", "HelmRelease", err))
        return false;
    Proposals staying = {.items = comparison->proposals.items + deletions,
                         .count = comparison->proposals.count - deletions};
    Proposals in_files = {.items = staying.items, .count = written ? written : staying.count};
    if (!proposals_give_charts(&in_files, &request->charts, err))
        return false;
    VECTOR_EACH (proposal, &staying) {
        admit(comparison, *proposal);
        if ((*proposal)->admitted &&
            !plan_announce_namespace(
                comparison->kube, json_text((*proposal)->admitted, "metadata", "namespace"), err))
            return false;
    }
    return true;
}

/* A takeover makes a revision even if nothing changes, and Flux would make none. */
static void see_through_takeover(Json *result)
{
    bool changes =
        json_first(json_at(result, "objects")) ||
        !json_equal(json_at(result, "chart", "version"), json_at(result, "previous", "version"));
    JSON_EACH (item, json_at(result, "crds", "items"))
        changes |= json_first(json_at(item, "changes")) || json_text_is(item, "Created", "action");
    if (changes || !json_text_is(result, "changes", "result"))
        return;
    json_set_text(result, "result", "unchanged");
    json_set(result, "steps", json_array());
    json_set(result, "hooks", json_array());
    json_remove(result, "flux");
}

Json *plan_against_cluster(Kube *kube, const PlanRequest *request, Error *err)
{
    SCOPED(Comparison) comparison = {
        .kube = kube, .side = side_make(request->files, NULL), .compared = json_object()};
    Planner *planner = &comparison.planner;
    planner_begin(planner, kube, request);
    planner->shared.signing_keys.namespace = request->operator_namespace;
    if (!signing_keys_read_existing(&planner->shared.signing_keys, kube, err))
        return NULL;
    if (!overlay_begin(kube, err) || !operator_fill(&planner->shared, err))
        return NULL;
    if (!plan_read_leases(planner, err) || !list_proposals(&comparison, err) ||
        !plan_announce_given(planner, err))
        return NULL;
    plan_releases(planner, &comparison.proposals);

    Json *results = plan_list_problems(request->files);
    VECTOR_EACH (proposal, &comparison.proposals) {
        if ((*proposal)->is_flux)
            see_through_takeover((*proposal)->result);
        json_append(results, plan_take_result(request, *proposal, NULL));
    }
    return results;
}
