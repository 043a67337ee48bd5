#include "observe.h"

#include "keelson/kube/write.h"
#include "pass/rights.h"
#include "revision/takeover.h"

typedef struct {
    Json *live;
    CrdFacts facts;
} LiveCrd;

typedef struct {
    Reconcile *r;
    const CrdBundle *bundle;
    CrdClaimant claimant;
    Predecessor predecessor;
    LiveCrd *live_crds;
} Survey;

static void survey_clear(Survey *survey)
{
    for (size_t i = 0; i < survey->bundle->count; i++)
        json_free(survey->live_crds[i].live);
    free(survey->live_crds);
    predecessor_clear(&survey->predecessor);
}
DEFINE_SCOPED(Survey, survey_clear)

static bool has_same_versions(const Json *a, const Json *b)
{
    JSON_EACH (version, json_at(a, "spec", "versions"))
        if (!crd_version(b, json_text(version, "name")))
            return false;
    return json_count(json_at(a, "spec", "versions")) == json_count(json_at(b, "spec", "versions"));
}

/* Where the digests differ, only the API server can say whether its defaulting makes them equal. */
static bool compare_definitions(const Survey *survey, const CrdEntry *entry, LiveCrd *seen,
                                Error *err)
{
    const Json *live = seen->live;
    seen->facts.same_definition = json_equal(json_at(live, "spec"), json_at(entry->crd, "spec"));
    if (seen->facts.same_definition)
        return true;
    Digest live_digest = crd_definition_digest(live);
    seen->facts.same_definition =
        text_equal(live_digest.text, crd_definition_digest(entry->crd).text);
    CrdOwnership ownership = crd_ownership(live);
    bool is_other_version = text_equal(ownership.origin, survey->claimant.origin) &&
                            crd_compare_versions(ownership.version, survey->claimant.version) != 0;
    if (seen->facts.same_definition || is_other_version || !has_same_versions(live, entry->crd))
        return true;

    SCOPED(Error) failure = {0};
    AUTO(char) path = crd_path(crd_name(live));
    AUTO(Json) trial =
        crd_compose(&survey->claimant, entry, live, &seen->facts, CRD_CLAIM_DEFINITION);
    json_set(trial, "metadata", json_copy(json_at(live, "metadata")));
    AUTO(Json) defaulted =
        kube_replace(survey->r->target.kube, path, trial, KUBE_DRY_RUN, &failure);
    seen->facts.same_definition =
        defaulted && text_equal(live_digest.text, crd_definition_digest(defaulted).text);
    return defaulted || failure.kind == ERROR_INVALID || failure.kind == ERROR_FORBIDDEN ||
           error_move(err, &failure);
}

static bool look_at(size_t index, void *argument, Error *err)
{
    Survey *survey = argument;
    Reconcile *r = survey->r;
    const CrdEntry *entry = &survey->bundle->items[index];
    LiveCrd *seen = &survey->live_crds[index];
    AUTO(char) path = crd_path(crd_name(entry->crd));
    VECTOR_EACH (provider, &r->spec->crds.from)
        seen->facts.provided |=
            peer_ships(release_cache_find(&r->home.shared->releases, provider->key),
                       crd_name(entry->crd)) != NULL;

    if (r->spec->crds.policy == CRD_POLICY_SKIP)
        return true;
    if (seen->facts.provided)
        return rights_read_provided_crd(r->target.cluster, &r->target, crd_name(entry->crd),
                                        &seen->live, err);
    if (kube_find(r->target.kube, path, 0, &seen->live, err) &&
        (!seen->live || compare_definitions(survey, entry, seen, err)))
        return true;
    return error_wrap(err, "reading CRD %s", crd_name(entry->crd));
}

/* Sets `*key` to the first of the releases that has a say in the CRD. */
static bool first_that_can_block(const Home *home, const Cluster *cluster, TextList *keys,
                                 const char *crd, char **key, Error *err)
{
    VECTOR_EACH (candidate, keys) {
        bool allowed = false;
        if (!can_block_crd_change(home, cluster, *candidate, crd, &allowed, err))
            return false;
        if (allowed) {
            *key = TAKE(*candidate);
            break;
        }
    }
    return true;
}

static bool find_newer_user(const Survey *survey, const char *crd, CrdFacts *facts, Error *err)
{
    SCOPED(TextList) keys = {0};
    AUTO(char) user = NULL;
    RELEASE_CACHE_EACH (peer, &survey->r->home.shared->releases) {
        const PeerCrd *shipped = peer_ships(peer, crd);
        if (shipped && !shipped->skipped && !text_equal(peer->spec->key, survey->r->spec->key) &&
            text_equal(peer->origin, survey->claimant.origin) &&
            crd_compare_versions(peer->latest_version, survey->claimant.version) > 0)
            text_list_add(&keys, peer->spec->key);
    }
    bool asked =
        first_that_can_block(&survey->r->home, survey->r->target.cluster, &keys, crd, &user, err);
    facts->has_newer_user = user != NULL;
    return asked;
}

static bool yields(const Peer *owner, const char *claimant, const char *crd)
{
    VECTOR_EACH (item, &owner->crds)
        if (text_equal(item->name, crd) && item->dropped)
            return true;
    return references_find(&owner->spec->crds.from, claimant) ||
           owner->spec->crds.policy == CRD_POLICY_SKIP;
}

static void gather_facts(const Survey *survey, const CrdEntry *entry, LiveCrd *seen)
{
    const Reconcile *r = survey->r;
    const char *name = crd_name(entry->crd);
    CrdOwnership ownership = crd_ownership(seen->live);
    AUTO(char) owner_key = text_format("%s/%s", ownership.owner_namespace, ownership.owner_name);
    const Peer *owner = release_cache_find(&r->home.shared->releases, owner_key);
    if (owner && !peer_may_be_in(owner, r->target.cluster->id))
        owner = NULL;
    const CrdItem *item = crd_items_find(&r->reporter.status.crds.items, name);

    CrdFacts *facts = &seen->facts;
    facts->owner_exists = owner != NULL;
    facts->owner_yields = owner && yields(owner, r->spec->key, name);
    facts->owned_before = item && text_equal(item->owner, r->spec->key) &&
                          json_text_is(seen->live, item->uid, "metadata", "uid");
    facts->settled =
        item && !survey->claimant.new_render &&
        status_holds(&r->reporter.status, CONDITION_CRDS_READY, home_generation(&r->home));
    facts->moved_upstream = crd_was_moved_upstream(seen->live, entry->crd);
    facts->helm_version =
        takeover_version_of(&survey->predecessor, &survey->claimant, entry, seen->live);
}

static bool add_dropped(const Survey *survey, CrdPlan *plan, Error *err)
{
    Reconcile *r = survey->r;
    SCOPED(TextList) known = {0};
    reconcile_list_own_crds(r->target.cluster, &r->reporter, &known);
    text_list_sort(&known);
    VECTOR_EACH (name, &known) {
        AUTO(char) path = crd_path(*name);
        AUTO(Json) live = NULL;
        if (!crd_bundle_find(survey->bundle, *name) &&
            !kube_find(r->target.kube, path, 0, &live, err))
            return error_wrap(err, "reading CRD %s", *name);
        if (crd_is_owned_by(live, r->spec->namespace, r->spec->name))
            crd_plan_add_dropped(plan, &survey->claimant, TAKE(live));
    }
    return true;
}

bool crds_observe(Reconcile *r, const Revision *revision, CrdPlan *plan, Error *err)
{
    const Spec *spec = r->spec;
    const CrdBundle *bundle = &revision->bundle;
    SCOPED(Survey) survey = {r, bundle, .live_crds = memory_new(bundle->count * sizeof(LiveCrd))};
    survey.claimant = (CrdClaimant){
        .namespace = spec->namespace,
        .name = spec->name,
        .helm_namespace = spec->target_namespace,
        .helm_release = spec->release_name,
        .chart = revision->entry.chart.name,
        .version = revision->entry.chart.version,
        .origin = revision->entry.origin,
        .policy = spec->crds.policy,
        .existing = spec->crds.existing,
        .downgrade = spec->crds.downgrade,
        .new_render = revision_is_new(revision),
    };
    if (bundle->count && !takeover_observe(&r->target, &r->ledger, &survey.predecessor, err))
        return error_wrap(err, "reading the Helm release to take over");
    if (!task_each(bundle->count, target_width(&r->target), look_at, &survey, err))
        return false;

    for (size_t i = 0; i < bundle->count; i++) {
        LiveCrd *seen = &survey.live_crds[i];
        if (spec->crds.downgrade &&
            !find_newer_user(&survey, crd_name(bundle->items[i].crd), &seen->facts, err))
            return false;
        if (seen->live)
            gather_facts(&survey, &bundle->items[i], seen);
        crd_plan_add(plan, &survey.claimant, &bundle->items[i], TAKE(seen->live), &seen->facts);
    }
    return spec->crds.policy == CRD_POLICY_SKIP || add_dropped(&survey, plan, err);
}

bool crds_find_other_user(const Home *home, const Cluster *cluster, const char *crd, char **user,
                          Error *err)
{
    SCOPED(TextList) keys = {0};
    RELEASE_CACHE_EACH (peer, &home->shared->releases)
        if (!text_equal(peer->spec->key, home->spec->key) &&
            (release_cache_uses(&home->shared->releases, peer, crd) ||
             references_find(&peer->spec->crds.from, home->spec->key)))
            text_list_add(&keys, peer->spec->key);
    return first_that_can_block(home, cluster, &keys, crd, user, err);
}
