#include "pass/abroad.h"

#include "keelson/kube/login.h"
#include "keelson/renderer/renderer.h"
#include "keelson/source/allowed.h"
#include "keelson/source/scope.h"
#include "pass/report.h"
#include "state/release_watches.h"

/* How long a failed probe also answers for a release that somebody has just changed. */
#define FRESH_OUTAGE SECONDS(1)

static bool read_kubeconfig(const Home *home, const Json *given, Buffer *text, Error *err)
{
    SourceScope scope = {.kube = home->kube, .namespace = home->spec->namespace, .given = given};
    const char *key = json_text(home->resource, "spec", "kubeConfig", "secretRef", "key");
    AUTO(Json) secret = source_read_object(&scope, "Secret", home->spec->kubeconfig, err);
    if (!secret)
        return false;
    bool is_there = *key ? source_read_key(secret, key, text)
                         : source_read_key(secret, "value", text) ||
                               source_read_key(secret, "value.yaml", text);
    return is_there || error_set_kind(err, ERROR_INVALID, "Secret %s has no key %s",
                                      home->spec->kubeconfig, *key ? key : "value or value.yaml");
}

/* The parser's message may quote a credential. */
static Json *parse(const Buffer *text, MemoryBudget *budget, Error *err)
{
    SCOPED(Error) failure = {0};
    AUTO(Json) kubeconfig = renderer_convert(buffer_text(text), budget, &failure);
    if (error_may_pass(&failure))
        error_move(err, &failure);
    else if (json_type(kubeconfig) != JSON_OBJECT)
        error_set_kind(err, ERROR_INVALID, "it is not a YAML mapping in UTF-8");
    else
        return login_read(kubeconfig, err);
    return NULL;
}

/* A command knows no settings, so it goes only where the operator has been. */
static bool check_allowed(const Reconcile *r, const char *server, Error *err)
{
    const Operator *shared = r->home.shared;
    if (!shared->trusted)
        return text_equal(server, r->reporter.status.cluster.server) ||
               error_set(err, "the operator has not reached %s; `keelson status` says why", server);
    return !kube_is_impersonating(r->home.kube) ||
           allowed_has_server(shared->allowed_clusters, server) ||
           error_set_kind(err, ERROR_FORBIDDEN,
                          "a release that acts as a service account may not reach %s. An admin "
                          "can add it to `keelson run --allowed-clusters`",
                          server);
}

static Remote *open_remote(const Reconcile *r, const Buffer *text, Error *err)
{
    Fleet *fleet = &r->home.shared->fleet;
    Digest source = digest_of(buffer_text(text), text->length);
    AUTO(Remote) known = fleet_find(fleet, &source);
    if (known)
        return check_allowed(r, login_server(known->login), err) ? TAKE(known) : NULL;
    AUTO(Json) login = parse(text, r->target.budget, err);
    if (!login || !check_allowed(r, login_server(login), err))
        return NULL;
    return fleet_open(fleet, &source, login, err);
}

/* Cluster API writes the Secret only once the cluster is made. */
static bool find_remote(Reconcile *r, const Json *given, Error *err)
{
    SCOPED(Buffer) text = {0};
    if (!read_kubeconfig(&r->home, given, &text, err)) {
        error_wrap(err, "spec.kubeConfig");
        return reason_give(err->kind == ERROR_NOT_FOUND ? REASON_CLUSTER_UNREACHABLE
                                                        : REASON_KUBECONFIG_INVALID,
                           err);
    }
    r->remote = open_remote(r, &text, err);
    if (r->remote)
        return true;
    error_wrap(err, "the kubeconfig in Secret %s", r->spec->kubeconfig);
    return reason_give(REASON_KUBECONFIG_INVALID, err);
}

/* The daemon keeps probing a cluster that is out, and queues its releases when it is back. */
static bool reach(const Reconcile *r, Error *err)
{
    const Job *job = r->worker.job;
    Remote *remote = r->remote;
    bool is_known_out = remote->outage.message &&
                        (!job->unsettled || clock_now() - remote->probe_ended < FRESH_OUTAGE);
    worker_step_aside(&r->worker);
    bool reached = remote_reach(remote, is_known_out ? 0 : job->asked, err);
    worker_return(&r->worker);
    if (!reached && err->kind == ERROR_UNAVAILABLE && remote->outage.message)
        err->reason = REASON_CLUSTER_UNREACHABLE;
    return reached;
}

static bool check_same_cluster(const Reconcile *r, Error *err)
{
    const Status *status = &r->reporter.status;
    if (!status->cluster.uid || !status->history.count ||
        text_equal(status->cluster.uid, r->remote->uid))
        return true;
    error_set_kind(err, ERROR_INVALID,
                   "Secret %s now leads to another cluster: the release is installed at %s, whose "
                   "kube-system has the UID %s, and that of %s has %s. Put the earlier kubeconfig "
                   "back; or to start anew, delete this ChartRelease with deletionPolicy: Orphan",
                   r->spec->kubeconfig, text_or_empty(status->cluster.server), status->cluster.uid,
                   login_server(r->remote->login), r->remote->uid);
    return reason_give(REASON_KUBECONFIG_INVALID, err);
}

static void aim(Reconcile *r, Cluster *cluster)
{
    r->target.cluster = cluster;
    kube_attach(r->target.kube, cluster->kube);
}

/* It is in the status before anything is written there. Other releases go by it too. */
static bool note_cluster(Reconcile *r, const char *uid, const char *server, bool is_home,
                         Error *err)
{
    ClusterStatus *status = &r->reporter.status.cluster;
    bool is_new = !text_equal(status->uid, uid);
    text_replace(&status->uid, uid);
    text_replace(&status->server, server);
    status->is_home = is_home;
    return !is_new || report_progress(&r->reporter, err, "Reached the cluster at %s", server);
}

static bool use_stand_in(Reconcile *r, Error *err)
{
    const Fleet *fleet = &r->home.shared->fleet;
    aim(r, fleet->stand_in(r->spec, fleet->argument));
    return note_cluster(r, r->target.cluster->id, "", false, err);
}

/* A release that is refused keeps no connection open. */
static void keep(const Reconcile *r, Remote *remote)
{
    if (r->worker.job->queue)
        release_watches_move(r->worker.job, &r->home.shared->home, remote);
}

bool abroad_connect(Reconcile *r, const Json *given, Error *err)
{
    if (r->target.cluster)
        return true;
    if (r->home.shared->fleet.stand_in)
        return use_stand_in(r, err);
    remote_release(TAKE(r->remote));
    if (!find_remote(r, given, err)) {
        if (!error_may_pass(err))
            keep(r, NULL);
        return false;
    }
    keep(r, r->remote);
    if (!reach(r, err))
        return false;
    if (!check_same_cluster(r, err)) {
        keep(r, NULL);
        return false;
    }
    Remote *remote = r->remote;
    bool is_home = !cluster_is_abroad(&remote->cluster);
    if (!note_cluster(r, remote->uid, login_server(remote->login), is_home, err))
        return false;
    aim(r, &remote->cluster);
    return true;
}

bool abroad_resume(Reconcile *r)
{
    Remote *remote = release_watches_remote(r->worker.job);
    if (r->target.cluster)
        return true;
    if (!remote || remote->outage.message || !remote->uid ||
        !text_equal(remote->uid, r->reporter.status.cluster.uid))
        return false;
    r->remote = remote_hold(remote);
    aim(r, &remote->cluster);
    return true;
}
