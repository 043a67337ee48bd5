#include "departure.h"

#include "pass/records.h"
#include "pass/rights.h"
#include "pass/signature.h"

void departure_clear(Departure *departure)
{
    free(TAKE(departure->successor));
}

static bool check_going(const Cluster *cluster, const char *path, bool *going, Error *err)
{
    AUTO(Json) object = NULL;
    if (!kube_find(cluster->kube, path, KUBE_METADATA, &object, err))
        return false;
    *going = *going || !object || json_at(object, "metadata", "deletionTimestamp");
    return true;
}

bool departure_check_namespace(const Cluster *cluster, const char *namespace, bool *going,
                               Error *err)
{
    AUTO(char) path = kube_path("v1", "namespaces", NULL, namespace);
    return check_going(cluster, path, going, err);
}

static bool names_same_release(const Peer *peer, const Spec *spec)
{
    return !peer->deleting && spec_shares_release(peer->spec, spec) &&
           text_equal(peer->spec->target_namespace, spec->target_namespace) &&
           !text_equal(peer->spec->key, spec->key);
}

/* One that has not reached its cluster yet can only be judged by its Secret. */
static bool shares_cluster(const Peer *peer, const Spec *spec, const char *cluster)
{
    if (peer->cluster && cluster)
        return text_equal(peer->cluster, cluster);
    return text_equal(peer->spec->kubeconfig, spec->kubeconfig) &&
           text_equal(peer->spec->namespace, spec->namespace);
}

static bool is_yet_to_connect(const Peer *peer)
{
    return !peer->cluster && !*peer->reason && !peer->spec->suspend && peer->selected;
}

static bool find_successor(const Home *home, const char *cluster, char **successor, Error *err)
{
    SCOPED(TextList) keys = {0};
    RELEASE_CACHE_EACH (peer, &home->shared->releases) {
        if (!names_same_release(peer, home->spec))
            continue;
        if (shares_cluster(peer, home->spec, cluster))
            text_list_add(&keys, peer->spec->key);
        else if (is_yet_to_connect(peer))
            return error_set_kind(
                err, ERROR_UNAVAILABLE,
                "waiting to see whether a new ChartRelease takes the release over");
    }
    text_list_sort(&keys);
    for (size_t i = 0; i < keys.count && !*successor; i++) {
        bool allowed = false;
        if (!can_control_release(home, keys.items[i], &allowed, err))
            return false;
        *successor = allowed ? TAKE(keys.items[i]) : NULL;
    }
    return true;
}

static void orphan_unless_purged(Departure *departure, const Spec *spec, const char *cause)
{
    if (departure->kind != DEPARTURE_UNINSTALL || spec->deletion_policy == DELETION_PURGE)
        return;
    departure->kind = DEPARTURE_ORPHAN;
    departure->cause = cause;
}

/* What is being deleted together with the ChartRelease. */
typedef struct {
    const Cluster *home;
    char *paths[3];
    bool is_going[3];
} Company;

enum {
    ITS_NAMESPACE,
    ITS_CRD,
    ITS_ACCOUNT,
};

static void company_clear(Company *company)
{
    for (size_t i = 0; i < LENGTH(company->paths); i++)
        free(company->paths[i]);
}
DEFINE_SCOPED(Company, company_clear)

static bool look_at_company(size_t index, void *argument, Error *err)
{
    Company *company = argument;
    return !company->paths[index] ||
           check_going(company->home, company->paths[index], &company->is_going[index], err);
}

bool departure_observe(Reconcile *r, Departure *departure, Error *err)
{
    const Spec *spec = r->spec;
    SCOPED(Company) company = {.home = &r->home.shared->home};
    company.paths[ITS_NAMESPACE] = kube_path("v1", "namespaces", NULL, spec->namespace);
    company.paths[ITS_CRD] = crd_path(RELEASE_PLURAL "." RELEASE_GROUP);
    if (kube_is_impersonating(r->home.kube))
        company.paths[ITS_ACCOUNT] =
            kube_path("v1", "serviceaccounts", spec->namespace, spec_account(spec));
    if (!task_each(LENGTH(company.paths), LENGTH(company.paths), look_at_company, &company, err))
        return false;
    bool all_are_going = company.is_going[ITS_CRD];
    bool loses_secret = spec->kubeconfig && company.is_going[ITS_NAMESPACE];
    departure->loses_access = company.is_going[ITS_NAMESPACE] || company.is_going[ITS_ACCOUNT];
    const char *cluster = status_cluster_id(&r->reporter.status, spec);
    if (!all_are_going && !find_successor(&r->home, cluster, &departure->successor, err))
        return false;

    if (all_are_going)
        departure->kind = DEPARTURE_ORPHAN_WITH_ALL;
    else if (departure->successor)
        departure->kind = DEPARTURE_HAND_OVER;
    else if (spec->deletion_policy == DELETION_ORPHAN)
        departure->kind = DEPARTURE_ORPHAN;
    else if (spec->suspend)
        orphan_unless_purged(departure, spec, "the ChartRelease was suspended");
    else if (loses_secret)
        orphan_unless_purged(departure, spec, "its kubeconfig Secret goes with the namespace");
    return true;
}

bool departure_abandon(Departure *departure, const Status *status, const Error *failure)
{
    if (failure->reason == REASON_PROGRESSING && error_may_pass(failure))
        return false;
    if (failure->kind == ERROR_NOT_FOUND)
        departure->cause = "its kubeconfig Secret is gone";
    else if (!status->cluster.uid)
        departure->cause = "its cluster was never reached";
    else if (departure->kind != DEPARTURE_UNINSTALL || departure->loses_access)
        departure->cause = "its cluster cannot be reached";
    else
        return false;
    departure->kind = DEPARTURE_ABANDON;
    free(TAKE(departure->successor));
    return true;
}

void departure_heed_history(Departure *departure, const Ledger *ledger)
{
    const RecordHead *deployed = record_heads_deployed(&ledger->records);
    bool takes_over = false;
    VECTOR_EACH (entry, ledger->history)
        takes_over |= !entry_is_own(entry);
    if (takes_over &&
        !(deployed && entry_is_own(history_find(ledger->history, deployed->revision))))
        orphan_unless_purged(departure, ledger->spec, "its takeover never deployed a revision");
}

static bool hand_over(const Target *target, Ledger *ledger, const HistoryEntry *entry,
                      const char *successor, Error *err)
{
    AUTO(Record) record = NULL;
    if (!records_load(ledger, entry, &record, err))
        return false;
    SCOPED(RecordStamp) stamp = signature_stamp(ledger, successor, entry);
    return !record || record_save(target, record, &stamp, err);
}

/* Helm refuses to upgrade a release that is pending. Without its signature, a record is taken over
 * by a later ChartRelease of the same name, and cannot be uninstalled by one that never got it. */
static bool leave_to_helm(const Target *target, const RecordHead *head, bool stays_signed,
                          Error *err)
{
    bool is_pending = text_starts_with(head->status, "pending");
    if (!is_pending && (stays_signed || !*head->signature))
        return true;
    AUTO(Record) record = record_load(target, head->revision, err);
    if (!record)
        return false;
    if (is_pending)
        record_set_status(record, RECORD_FAILED, "Its ChartRelease was deleted");
    RecordStamp stamp = {0};
    if (stays_signed)
        stamp = (RecordStamp){head->owner, head->signed_status, head->signature};
    return record_save(target, record, &stamp, err);
}

bool departure_leave_records(const Target *target, Ledger *ledger, const Departure *departure,
                             Error *err)
{
    VECTOR_EACH (head, &ledger->records) {
        const HistoryEntry *entry = history_find(ledger->history, head->revision);
        bool left = departure->kind == DEPARTURE_HAND_OVER
                        ? !entry || hand_over(target, ledger, entry, departure->successor, err)
                        : leave_to_helm(target, head, departure->kind != DEPARTURE_ORPHAN, err);
        if (!left)
            return false;
    }
    return true;
}
