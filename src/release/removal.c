/* Carries out a plan's verdicts. */
#include "keelson/kube/failure.h"
#include "keelson/kube/write.h"
#include "keelson/release/ownership.h"
#include "removal_steps.h"

enum {
    ATTEMPTS = 5,
    REASON_LIMIT = 300,
};

static bool may_pass(const Error *failure)
{
    return failure->kind == ERROR_CANCELLED || failure->kind == ERROR_UNAVAILABLE;
}

/* Names the object in `failure`. Tells whether the plan goes on without it. */
static bool give_up(const RemovalPlan *plan, Removal *removal, Error *failure, Error *err)
{
    AUTO(char) title = object_title(removal->object->body);
    error_wrap(failure, "deleting %s", title);
    if (!plan->best_effort || failure->kind == ERROR_CANCELLED)
        return error_move(err, failure);
    release_event(plan->release, EVENT_WARNING, "LeftBehind", "%s", failure->message);
    verdict_clear(&removal->verdict);
    return true;
}

static bool save(const RemovalPlan *plan, Removal *removals, size_t count, Error *err)
{
    SCOPED(Error) failure = {0};
    if (removal_save(plan, removals, count, &failure))
        return true;
    bool prunes = plan->occasion == OCCASION_PRUNE || plan->occasion == OCCASION_UNREQUESTED_PRUNE;
    if (may_pass(&failure) || !(prunes || plan->best_effort))
        return error_move(err, &failure);
    for (Removal *removal = removals; removal < removals + count; removal++)
        if (removal->verdict.fate == FATE_SAVE_AND_DELETE)
            removal->verdict = (Verdict){.fate = FATE_RETAIN, .reason = text_copy(failure.message)};
    return true;
}

/* Or a delete that cannot succeed would take a snapshot at every retry. */
static bool try_deletes(const RemovalPlan *plan, Error *err)
{
    VECTOR_EACH (removal, &plan->removals) {
        SCOPED(Error) failure = {0};
        if (removal->verdict.fate != FATE_SAVE_AND_DELETE ||
            kube_delete(plan->release->kube, removal->object->path, removal->identity, KUBE_DRY_RUN,
                        &failure))
            continue;
        bool is_final = failure.kind != ERROR_CONFLICT && failure.cause != CAUSE_NO_DRY_RUN;
        if (is_final && !give_up(plan, removal, &failure, err))
            return false;
    }
    return true;
}

static bool reconsider(const RemovalPlan *plan, Removal *removal, Error *err)
{
    bool was_saved = removal->verdict.fate == FATE_SAVE_AND_DELETE;
    int64_t generation = json_integer(removal->identity, "metadata", "generation");
    if (!removal_observe(plan, removal, removal->facts.is_custom, err))
        return false;
    if (was_saved && generation == json_integer(removal->identity, "metadata", "generation"))
        return true;
    return save(plan, removal, 1, err);
}

/* The one function that deletes an object of a release. The delete holds only for the version of
 * the object that the verdict is about. */
static bool delete_by_verdict(const RemovalPlan *plan, Removal *removal, Error *err)
{
    for (int attempt = 1; verdict_deletes(&removal->verdict) && !removal->facts.terminating;
         attempt++) {
        if (kube_delete(plan->release->kube, removal->object->path, removal->identity,
                        plan->orphans ? KUBE_ORPHAN : 0, err))
            return true;
        if (err->kind != ERROR_CONFLICT)
            return false;
        if (attempt == ATTEMPTS)
            return error_set_kind(err, ERROR_UNAVAILABLE, "it keeps changing");
        if (!reconsider(plan, removal, err))
            return false;
    }
    return true;
}

static bool retain(const RemovalPlan *plan, Removal *removal, Error *err)
{
    AUTO(char) reason = text_printable(removal->verdict.reason, REASON_LIMIT);
    text_replace(&removal->verdict.reason, reason);
    bool marks = plan->occasion != OCCASION_UNINSTALL;
    if (removal->facts.retained)
        return true;
    if (marks &&
        !ownership_annotate(plan->release, removal->object, ANNOTATION_RETAINED, reason, err))
        return false;

    const Json *body = removal->object->body;
    const char *namespace = json_text(body, "metadata", "namespace");
    const char *resource = removal->object->resource;
    AUTO(char) title = object_title(body);
    release_event(plan->release, EVENT_WARNING,
                  removal->facts.is_namespace ? "NamespaceKept" : "Retained",
                  "%s stays: %s. To delete it, run: kubectl delete %.*s %s%s%s", title, reason,
                  (int)strlen(resource) - text_ends_with(resource, "."), resource,
                  json_text(body, "metadata", "name"), *namespace ? " -n " : "", namespace);
    return true;
}

bool removal_plan_carry_out(RemovalPlan *plan, Error *err)
{
    if (!plan->removals.count)
        return true;
    if (!try_deletes(plan, err) || !save(plan, plan->removals.items, plan->removals.count, err))
        return false;
    for (size_t i = plan->removals.count; i-- > 0;) {
        Removal *removal = &plan->removals.items[i];
        SCOPED(Error) failure = {0};
        bool done = delete_by_verdict(plan, removal, &failure) &&
                    (removal->verdict.fate != FATE_RETAIN || retain(plan, removal, &failure));
        if (!done && !give_up(plan, removal, &failure, err))
            return false;
    }
    return true;
}

bool removal_await_gone(const Release *release, const char *path, PollTimer *timer, Error *err)
{
    for (;;) {
        AUTO(Json) live = NULL;
        if (!kube_find(release->kube, path, 0, &live, err))
            return false;
        if (!json_at(live, "metadata", "deletionTimestamp"))
            return true;
        AUTO(char) title = object_title(live);
        const Json *finalizer = json_first(json_at(live, "metadata", "finalizers"));
        AUTO(char) awaited = finalizer ? text_format("%s to be deleted (finalizer %s)", title,
                                                     json_as_text(finalizer))
                                       : text_format("%s to be deleted", title);
        if (!release_wait(release, timer, awaited, err))
            return false;
    }
}

bool removal_plan_await(const RemovalPlan *plan, Error *err)
{
    PollTimer timer = {0};
    VECTOR_EACH (removal, &plan->removals)
        if (!plan->best_effort && verdict_deletes(&removal->verdict) &&
            !removal_await_gone(plan->release, removal->object->path, &timer, err))
            return false;
    return true;
}
