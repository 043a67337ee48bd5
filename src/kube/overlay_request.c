/* How a request is answered during an overlay. */
#include <string.h>

#include "address.h"
#include "keelson/kube/failure.h"
#include "overlay_state.h"

#define ACCESS_REVIEWS "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"

static void note_gap(Overlay *overlay, Gap gap, const char *thing)
{
    text_list_add_once(&overlay->gaps[gap], thing);
}

/* Puts the account among the open or the closed ones. */
static bool review_impersonation(Kube *caller, const char *user, Error *err)
{
    Overlay *overlay = caller->connection->overlay;
    if (text_set_has(&overlay->open_accounts, user) ||
        text_set_has(&overlay->closed_accounts, user))
        return true;
    SCOPED(TextList) parts = {0};
    SCOPED(Error) failure = {0};
    text_list_split(&parts, user, ':');
    bool allowed = false;
    if (parts.count == 4)
        kube_may(caller,
                 &(KubeAccess){.verb = "impersonate",
                               .group = "",
                               .plural = "serviceaccounts",
                               .namespace = parts.items[2],
                               .name = parts.items[3]},
                 &allowed, &failure);
    if (error_may_pass(&failure))
        return error_move(err, &failure) ||
               error_wrap(err, "asking whether you may act as %s", user);
    text_set_add(allowed ? &overlay->open_accounts : &overlay->closed_accounts, user);
    return true;
}

/* As the account where that can show something, and else as the caller. */
static Json *send_as_best(Kube *kube, const KubeRequest *request, bool *as_caller, Error *failure)
{
    Overlay *overlay = kube->connection->overlay;
    AUTO(Kube) caller = kube_as(kube, NULL, NULL);
    *as_caller = !kube->user;
    if (kube->user && !review_impersonation(caller, kube->user, failure))
        return NULL;
    if (kube->user && !text_set_has(&overlay->open_accounts, kube->user)) {
        note_gap(overlay, GAP_NO_IMPERSONATION, kube->user);
        /* The answer that refuses nothing, and that heeds every other release. */
        if (text_starts_with(request->path, ACCESS_REVIEWS))
            return json_build("{'status': {'allowed': true}}");
    } else {
        Json *answer = request_send(kube, request, failure);
        if (answer || !kube_lacks_right(failure) ||
            !text_set_has(&overlay->bound_users, kube->user))
            return answer;
        note_gap(overlay, GAP_RIGHTS_TO_COME, kube->user);
        error_clear(failure);
    }
    *as_caller = true;
    return request_send(caller, request, failure);
}

static Json *show(const Announced *announced, const KubeRequest *request, Error *err)
{
    if (!announced->object) {
        error_set_kind(err, ERROR_NOT_FOUND, "this change deletes %s", announced->path);
        return NULL;
    }
    if (text_equal(request->accept, ACCEPT_METADATA))
        return json_build("{'metadata': %j}", json_at(announced->object, "metadata"));
    return json_copy(announced->object);
}

static Json *read_live(Kube *kube, const KubeRequest *request, Error *failure)
{
    bool as_caller = false;
    Json *answer = send_as_best(kube, request, &as_caller, failure);
    kube->connection->overlay->caller_was_refused |=
        !answer && as_caller && kube_lacks_right(failure);
    return answer;
}

static Json *answer_read(Kube *kube, const KubeRequest *request, const KubeAddress *address,
                         Error *failure)
{
    Overlay *overlay = kube->connection->overlay;
    const Announced *announced = overlay_find(overlay, address->path);
    if (announced)
        return show(announced, request, failure);
    Json *answer = read_live(kube, request, failure);
    const AnnouncedApi *api = overlay_find_api(overlay, address->resource);
    if (answer || !api || failure->kind != ERROR_NOT_FOUND)
        return answer;

    /* The version may be one that is still to come. */
    if (!*address->name) {
        if (api->live_version)
            note_gap(overlay, GAP_NOT_SERVED_YET, address->resource);
        error_clear(failure);
        return json_build("{'items': []}");
    }
    if (!api->live_version)
        return NULL;
    const char *after_version =
        strchr(address->path + strlen("/apis//") + strlen(address->group), '/');
    AUTO(char) path =
        text_format("/apis/%s/%s%s", address->group, api->live_version, after_version);
    KubeRequest at_live_version = *request;
    at_live_version.path = path;
    error_clear(failure);
    return read_live(kube, &at_live_version, failure);
}

static bool names_announced(const Overlay *overlay, const KubeAddress *address,
                            const Error *failure)
{
    if (failure->cause == CAUSE_NO_NAMESPACE) {
        AUTO(char) path = kube_path("v1", "namespaces", NULL, address->namespace);
        const Announced *namespace = overlay_find(overlay, path);
        return namespace && namespace->object;
    }
    if (failure->cause != CAUSE_DENIED && failure->kind != ERROR_NOT_FOUND)
        return false;
    for (const Announced *other = overlay->objects; other; other = other->hh.next) {
        const char *name = strrchr(other->path, '/') + 1;
        if (!text_equal(name, address->name) && !text_equal(name, address->namespace) &&
            strstr(failure->message, name))
            return true;
    }
    return false;
}

static Json *leave_untried(Overlay *overlay, Gap gap, const KubeAddress *address, Error *failure)
{
    note_gap(overlay, gap, address->resource);
    error_set_kind(failure, ERROR_FORBIDDEN, "no dry run can be tried for %s", address->resource);
    failure->cause = CAUSE_NO_DRY_RUN;
    return NULL;
}

static Json *answer_dry_run(Kube *kube, const KubeRequest *request, const KubeAddress *address,
                            Error *failure)
{
    Overlay *overlay = kube->connection->overlay;
    if (overlay_find(overlay, address->path) || overlay_find_api(overlay, address->resource))
        return leave_untried(overlay, GAP_DEPENDS_ON_CHANGE, address, failure);
    bool as_caller = false;
    Json *answer = send_as_best(kube, request, &as_caller, failure);
    if (!answer && as_caller && kube_lacks_right(failure))
        return leave_untried(overlay, GAP_NO_RIGHT, address, failure);
    if (!answer && names_announced(overlay, address, failure))
        return leave_untried(overlay, GAP_DEPENDS_ON_CHANGE, address, failure);
    return answer;
}

Json *overlay_answer(Kube *kube, const KubeRequest *request, Error *err)
{
    SCOPED(KubeAddress) address = kube_address_read(request->path);
    SCOPED(Error) failure = {0};
    bool as_caller = false;
    Json *answer = NULL;
    if (text_equal(request->method, "GET"))
        answer = answer_read(kube, request, &address, &failure);
    else if (strstr(request->path + strlen(address.path), "dryRun=All"))
        answer = answer_dry_run(kube, request, &address, &failure);
    else if (text_equal(address.path, ACCESS_REVIEWS))
        answer = send_as_best(kube, request, &as_caller, &failure);
    else
        error_set(&failure, "a plan writes nothing, and %s %s would", request->method,
                  address.path);
    if (!answer)
        error_move(err, &failure);
    return answer;
}
