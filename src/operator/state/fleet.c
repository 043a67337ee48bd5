#include "state/fleet.h"

#include <string.h>
#include <utlist.h>

#include "keelson/kube/login.h"
#include "keelson/kube/overlay.h"

#define SYSTEM_NAMESPACE "/api/v1/namespaces/kube-system"

enum {
    SOURCE_LIMIT = 100,
    UID_LIMIT = 64,
};

Remote *remote_hold(Remote *remote)
{
    if (remote)
        remote->users++;
    return remote;
}

Remote *fleet_find(Fleet *fleet, const Digest *source)
{
    for (Remote *remote = fleet->remotes; remote; remote = remote->next)
        if (remote->is_listed && text_list_has(&remote->sources, source->text))
            return remote_hold(remote);
    return NULL;
}

static Remote *add_remote(Fleet *fleet, const Json *login, Error *err)
{
    Kube *kube = login_open(fleet->home, login, err);
    if (!kube)
        return NULL;
    Remote *remote = NEW(Remote);
    *remote = (Remote){.cluster = cluster_make(kube),
                       .fleet = fleet,
                       .login = json_copy(login),
                       .is_listed = true};
    remote->cluster.id = NULL;
    DL_APPEND(fleet->remotes, remote);
    if (fleet->watch)
        fleet->watch(remote, fleet->argument);
    return remote;
}

Remote *fleet_open(Fleet *fleet, const Digest *source, const Json *login, Error *err)
{
    Remote *remote = fleet->remotes;
    while (remote && !(remote->is_listed && json_equal(remote->login, login)))
        remote = remote->next;
    if (!remote)
        remote = add_remote(fleet, login, err);
    if (!remote)
        return NULL;
    if (remote->sources.count == SOURCE_LIMIT)
        text_list_clear(&remote->sources);
    text_list_add_once(&remote->sources, source->text);
    return remote_hold(remote);
}

void remote_release(Remote *remote)
{
    if (!remote || --remote->users || !remote->fleet->watch)
        return;
    remote->is_listed = false;
    kube_cut_off(remote->cluster.kube, "no release uses the cluster any more");
    wait_queue_wake(&remote->changed);
}

void remote_free(Remote *remote)
{
    DL_DELETE(remote->fleet->remotes, remote);
    cluster_clear(&remote->cluster);
    kube_free(remote->cluster.kube);
    json_free(remote->login);
    text_list_clear(&remote->sources);
    free(remote->uid);
    error_clear(&remote->outage);
    free(remote);
}

void fleet_close_idle(const Fleet *fleet)
{
    for (const Remote *remote = fleet->remotes; remote; remote = remote->next)
        kube_close_idle(remote->cluster.kube, NEVER);
}

void fleet_clear(Fleet *fleet)
{
    for (Remote *remote = fleet->remotes, *next; remote; remote = next) {
        next = remote->next;
        remote_free(remote);
    }
    free(TAKE(fleet->home_uid));
}

static bool read_home_uid(Fleet *fleet, Error *err)
{
    SCOPED(Error) failure = {0};
    if (fleet->home_uid)
        return true;
    AUTO(Json) namespace = kube_get(fleet->home, SYSTEM_NAMESPACE, KUBE_METADATA, &failure);
    if (error_may_pass(&failure))
        return error_move(err, &failure);
    text_replace(&fleet->home_uid, json_text(namespace, "metadata", "uid"));
    return true;
}

static bool identify(Remote *remote, Error *err)
{
    AUTO(Json) namespace =
        kube_get(remote->cluster.kube, SYSTEM_NAMESPACE, KUBE_METADATA | KUBE_PROBE, err);
    const char *uid = json_text(namespace, "metadata", "uid");
    if (!namespace)
        return false;
    if (!*uid || strlen(uid) > UID_LIMIT)
        return error_set(err, "its answer is not an API server's");
    /* What is known of the first would mislead, so its users have to open a new Remote. */
    if (remote->uid && !text_equal(uid, remote->uid)) {
        remote->is_listed = false;
        return error_set(err, "another cluster has taken its place");
    }
    if (remote->uid)
        return true;
    remote->uid = text_copy(uid);
    remote->cluster.id = text_equal(uid, remote->fleet->home_uid) ? HOME_CLUSTER : remote->uid;
    return true;
}

/* The watch on the CRDs may take seconds to catch up after an outage. */
static bool look(Remote *remote, Error *err)
{
    if (!identify(remote, err))
        return false;
    if (remote->probe_ended && !remote->outage.message)
        return true;
    kube_cut_off(remote->cluster.kube, NULL);
    return cluster_list_crds(&remote->cluster, err) &&
           (!remote->fleet->only_plans || overlay_begin(remote->cluster.kube, err));
}

/* libcurl says how long it has tried, and a new message would make a new event. */
static bool differ_only_in_numbers(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static void note_outage(Remote *remote, Error *failure)
{
    if (failure->kind == ERROR_FORBIDDEN)
        error_append(failure, ". The kubeconfig's user needs to get the namespace kube-system, and "
                              "to get, list and watch CRDs");
    else if (failure->kind != ERROR_CANCELLED)
        failure->kind = ERROR_UNAVAILABLE;
    error_wrap(failure, "the cluster at %s", login_server(remote->login));
    if (!remote->outage.message ||
        !differ_only_in_numbers(remote->outage.message, failure->message))
        error_move(&remote->outage, failure);
    kube_cut_off(remote->cluster.kube, remote->outage.message);
}

static void probe(Remote *remote)
{
    SCOPED(Error) failure = {0};
    Milliseconds began = clock_now();
    remote->is_probing = true;
    if (look(remote, &failure))
        error_clear(&remote->outage);
    else
        note_outage(remote, &failure);
    remote->is_probing = false;
    remote->probe_began = began;
    remote->probe_ended = clock_now();
    wait_queue_wake(&remote->changed);
}

bool remote_reach(Remote *remote, Milliseconds since, Error *err)
{
    Milliseconds now = clock_now();
    if (!read_home_uid(remote->fleet, err))
        return false;
    while (remote->probe_began <= since &&
           !(remote->outage.message && remote->probe_ended >= now)) {
        if (!remote->is_probing) {
            probe(remote);
            break;
        }
        if (!wait_queue_wait(&remote->changed, NEVER, err))
            return false;
    }
    return !remote->outage.message || error_copy(err, &remote->outage);
}
