/* The base's releases are installed into a cluster of files by the same passes that then plan the
 * head's. */
#include "keelson/kube/discovery.h"
#include "keelson/kube/files.h"
#include "keelson/object/encryption.h"
#include "review.h"
#include "stand_in_clusters.h"

enum {
    /* Of installing the base: a release may bring an API that an earlier one has asked for. */
    SETTLING_ROUNDS = 3,
};

static void put_object(Planner *planner, const Json *written)
{
    if (object_is(written, RELEASE_GROUP, RELEASE_KIND) || is_flux_source(written) ||
        object_is(written, FLUX_RELEASE_GROUP, "HelmRelease"))
        return;
    AUTO(Json) object = object_without_ciphertext(written);
    files_put(planner->shared.home.kube, object, planner->request->namespace);
}

static void put_files(Planner *planner, const Checkout *files)
{
    VECTOR_EACH (object, &files->objects)
        if (crd_is_one((*object)->body) && crd_storage_version((*object)->body) &&
            (files->base == NULL ||
             !crd_index_has(&planner->shared.home.crds, crd_name((*object)->body))))
            plan_announce_crd(&planner->shared.home, NULL, json_copy((*object)->body), true);
    VECTOR_EACH (object, &files->objects)
        if (!crd_is_one((*object)->body))
            put_object(planner, (*object)->body);
}

static void take_out_files(Planner *planner, const Checkout *files)
{
    VECTOR_EACH (object, &files->objects)
        if (!crd_is_one((*object)->body) && !object_is((*object)->body, "", "Namespace"))
            files_remove(planner->shared.home.kube, (*object)->body, planner->request->namespace);
}

static Kube *target_of(const Planner *planner, const Json *resource)
{
    AUTO(Spec) spec = spec_read(resource);
    return planner->shared.fleet.stand_in(spec, planner->shared.fleet.argument)->kube;
}

/* A namespace that nothing here creates is taken to exist. */
static void put_namespaces(Planner *planner, const Json *resource)
{
    AUTO(Spec) spec = spec_read(resource);
    const char *names[] = {spec->namespace, spec->storage_namespace, spec->target_namespace};
    for (size_t i = 0; i < LENGTH(names); i++) {
        AUTO(Json) namespace = json_build(
            "{'apiVersion': 'v1', 'kind': 'Namespace', 'metadata': {'name': %s}}", names[i]);
        if (!i || !spec->create_namespace || !text_equal(names[i], spec->target_namespace))
            files_put(i ? target_of(planner, resource) : planner->shared.home.kube, namespace, "");
    }
}

static Json *as_stored(const Proposal *proposal, int generation, const Json *status)
{
    Json *resource = json_copy(proposal->resource);
    Json *metadata = json_at(resource, "metadata");
    json_set_text(metadata, "uid", proposal->key);
    json_set(metadata, "generation", json_number(generation));
    json_remove(metadata, "deletionTimestamp");
    json_remove(json_at(metadata, "annotations"), ANNOTATION_SKIP_DRY_RUN);
    json_set(resource, "status", json_copy(status));
    return resource;
}

static bool admit(Planner *planner, Proposal *proposal, int generation, const Json *status)
{
    SCOPED(Error) failure = {0};
    json_free(TAKE(proposal->result));
    json_free(TAKE(proposal->admitted));
    proposal->may_pass = false;
    if (proposal->failure.message)
        error_copy(&failure, &proposal->failure);
    else if (!proposal_load_chart(proposal, &failure))
        failure.reason = proposal->unfetchable ? REASON_CHART_NOT_FOUND : REASON_CHART_INVALID;
    if (failure.message) {
        plan_fail(proposal, &failure);
        return false;
    }
    proposal->is_direct = proposal->repository != NULL;
    proposal->admitted = as_stored(proposal, generation, status);
    AUTO(Json) windows = json_detach(json_at(proposal->admitted, "spec"), "windows");
    if (json_first(windows))
        text_list_add_once(&proposal->notes, "An upgrade waits for one of spec.windows to open");
    put_namespaces(planner, proposal->admitted);
    return true;
}

/* The base is taken to be installed, so nothing may hold it up. */
static void clear_the_way(Json *resource)
{
    Json *spec = json_at(resource, "spec");
    json_remove(spec, "suspend");
    json_remove(json_at(resource, "metadata", "annotations"), ANNOTATION_SUSPEND);
    json_remove(spec, "step");
    json_set_text(spec, "approval", "Never");
    json_set(spec, "takeOwnership", json_boolean(true));
    json_set_text(json_ensure(resource, "metadata", "annotations"), ANNOTATION_SKIP_DRY_RUN,
                  "true");
    if (json_text_is(spec, "Fail", "unusedValues"))
        json_remove(spec, "unusedValues");
    if (!json_text_is(spec, "Overwrite", "crds", "existing"))
        json_set_text(json_ensure(spec, "crds"), "existing", "Skip");
}

static bool has_outdated_apis(Kube *kube, const Proposal *base)
{
    bool is_outdated = false;
    JSON_EACH (entry, json_at(base->admitted, "status", "history")) {
        is_outdated = false;
        JSON_EACH (answer, json_at(entry, "apis"))
            is_outdated |= json_as_boolean(answer) != discovery_has_api(kube, json_key(answer));
    }
    return is_outdated;
}

static void install_base(const Review *review, Planner *planner)
{
    SCOPED(Chosen) due = {0};
    VECTOR_EACH (pair, &review->pairs) {
        if (!pair->base || !pair->is_installed || !admit(planner, pair->base, 1, NULL))
            continue;
        clear_the_way(pair->base->admitted);
        VECTOR_PUSH(&due, pair->base);
    }
    planner->installs = true;
    for (int round = 0; due.count && round < SETTLING_ROUNDS; round++) {
        plan_releases(planner, &due);
        due.count = 0;
        VECTOR_EACH (base, &review->base)
            if (base_is_in_place(*base) &&
                has_outdated_apis(target_of(planner, (*base)->admitted), *base))
                VECTOR_PUSH(&due, *base);
    }
    planner->installs = false;
}

static void see_named(const Review *review, Planner *planner, const References *references)
{
    VECTOR_EACH (reference, references) {
        if (proposals_find(&review->base, reference->key) ||
            proposals_find(&review->head, reference->key))
            continue;
        const char *slash = strchr(reference->key, '/');
        AUTO(char) namespace = text_format("%.*s", (int)(slash - reference->key), reference->key);
        AUTO(Json) resource = json_build("{'metadata': {'namespace': %s, 'name': %s}, 'spec': {}}",
                                         namespace, slash + 1);
        plan_see_as_ready(planner, resource);
    }
}

/* Until it is planned, each release counts as installed and well; so does one that another names,
 * and that neither side has. */
static void see_all_as_ready(const Review *review, Planner *planner, const Proposals *proposals)
{
    VECTOR_EACH (proposal, proposals) {
        const Json *resource =
            (*proposal)->resource ? (*proposal)->resource : (*proposal)->original;
        const Proposal *base = proposals_find(&review->base, (*proposal)->key);
        AUTO(Spec) spec = spec_read(resource);
        AUTO(Json) installed = base_is_in_place(base) && (*proposal)->resource
                                   ? as_stored(*proposal, 1, json_at(base->admitted, "status"))
                                   : NULL;
        if (installed)
            plan_see_release(planner, installed);
        else
            plan_see_as_ready(planner, resource);
        see_named(review, planner, &spec->depends_on);
        see_named(review, planner, &spec->crds.from);
    }
}

/* One whose base could not be installed keeps that error. */
static void admit_deletion(Proposal *base)
{
    if (!base_is_in_place(base)) {
        json_free(TAKE(base->admitted));
        return;
    }
    Json *resource = as_stored(base, 1, json_at(base->admitted, "status"));
    json_set_text(json_at(resource, "metadata"), "deletionTimestamp", clock_timestamp().text);
    json_free(base->admitted);
    base->admitted = resource;
}

static const char *approval_of(const Proposal *proposal)
{
    return json_text(proposal->original, "metadata", "annotations", ANNOTATION_APPROVE);
}

static void admit_head(Planner *planner, const Pair *pair)
{
    Proposal *head = pair->head;
    const Proposal *base = pair_moves(pair) ? NULL : pair->base;
    SCOPED(Error) failure = {0};
    const Json *status = base && base_is_in_place(base) ? json_at(base->admitted, "status") : NULL;
    if (!admit(planner, head, 2, status))
        return;
    if (pair->base && pair_moves(pair) && !pair->base->is_flux) {
        error_set(&failure, "the API server would refuse it: releaseName, targetNamespace, "
                            "storageNamespace and kubeConfig are immutable");
    } else if (base && !base_is_in_place(base) && base->may_pass) {
        error_set(&failure, "%s", json_text(base->result, "message"));
        failure.reason = REASON_CHART_NOT_FOUND;
    } else if (base && !base_is_in_place(base)) {
        AUTO(char) warning = text_format("This is shown as a first install, since the base's "
                                         "release cannot be installed: %s",
                                         json_text(base->result, "message"));
        text_list_add_once(&head->warnings, warning);
    } else if (base && *approval_of(head) && !text_equal(approval_of(head), approval_of(base))) {
        json_set_text(json_at(head->admitted, "spec"), "approval", "Never");
        text_list_add_once(&head->notes, "The change carries an approval, which only a plan "
                                         "against the cluster can check");
    }
    if (failure.message)
        plan_fail(head, &failure);
}

/* Flux uninstalls a release whose name or namespace changes, and then installs it anew. */
static void plan_moves(const Review *review, Planner *planner, Chosen *planned)
{
    VECTOR_EACH (pair, &review->pairs) {
        if (!pair_moves(pair) || !pair->base->is_flux)
            continue;
        admit_deletion(pair->base);
        json_remove(json_at(pair->base->admitted, "spec"), "suspend");
        text_list_add_once(&pair->base->warnings,
                           "Its release name or namespace changes, so Flux uninstalls it first");
        VECTOR_PUSH(planned, pair->base);
    }
    plan_releases(planner, planned);
}

static void plan_head(const Review *review, Planner *planner, Chosen *planned)
{
    SCOPED(Chosen) due = {0};
    plan_moves(review, planner, planned);
    VECTOR_EACH (pair, &review->pairs) {
        if (!pair->is_changed)
            continue;
        if (pair->head)
            admit_head(planner, pair);
        else
            admit_deletion(pair->base);
        if (!pair->head && !pair->base->admitted)
            peer_free(release_cache_take(&planner->shared.releases, pair->base->key));
        VECTOR_PUSH(&due, pair->head ? pair->head : pair->base);
    }
    plan_releases(planner, &due);
    VECTOR_EACH (proposal, &due)
        VECTOR_PUSH(planned, *proposal);
}

static void expect_charts(const Review *review, Repositories *repositories)
{
    VECTOR_EACH (pair, &review->pairs) {
        if (pair->base && pair->is_installed)
            repositories_expect(repositories, proposal_repository(pair->base));
        if (pair->head && pair->is_changed)
            repositories_expect(repositories, proposal_repository(pair->head));
    }
}

bool rehearse(Review *review, Chosen *planned, Error *err)
{
    const PlanRequest *request = review->request;
    AUTO(Kube) kube = kube_open_files(request->kube_version, &request->apis, err);
    if (!kube)
        return error_wrap(err, "--kube-version");
    SCOPED(Planner) planner;
    planner_begin(&planner, kube, request);
    SCOPED(StandInClusters) clusters;
    stand_in_clusters_begin(&clusters, &planner);
    planner.has_only_files = true;
    planner.width = 2 * task_processors();
    expect_charts(review, &planner.shared.repositories);
    AUTO(Json) own_crd = json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s}}",
                                    CRD_API_VERSION, CRD_KIND, RELEASE_PLURAL "." RELEASE_GROUP);
    files_put(kube, own_crd, "");
    VECTOR_EACH (base, &review->base)
        json_free(TAKE((*base)->admitted));

    stand_in_clusters_serve_any_version(&clusters, true);
    put_files(&planner, request->files->base);
    VECTOR_EACH (object, &request->files->objects)
        files_serve_kind_of(kube, (*object)->body);
    see_all_as_ready(review, &planner, &review->base);
    install_base(review, &planner);

    take_out_files(&planner, request->files->base);
    put_files(&planner, request->files);
    stand_in_clusters_serve_any_version(&clusters, false);
    see_all_as_ready(review, &planner, &review->base);
    see_all_as_ready(review, &planner, &review->head);
    planned->count = 0;
    plan_head(review, &planner, planned);
    VECTOR_EACH (proposal, planned)
        verdicts_complete(review, kube, pairs_find(review, *proposal), *proposal);
    return !loop_is_stopping() || error_set_kind(err, ERROR_CANCELLED, "interrupted");
}
