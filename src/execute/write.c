#include "write.h"

#include "keelson/kube/discovery.h"
#include "keelson/kube/failure.h"
#include "keelson/object/body.h"
#include "keelson/object/estimate.h"
#include "keelson/object/local_merge.h"
#include "rewrite.h"

/* For these kinds the server says only that something in the spec cannot change. */
static const struct {
    const char *kind;
    const char *members;
} fixed_specs[] = {
    {"StatefulSet", "podManagementPolicy selector serviceName volumeClaimTemplates"},
    {"PersistentVolumeClaim", "accessModes dataSource dataSourceRef resources selector "
                              "storageClassName volumeMode volumeName"},
};

static void add_changed_members(TextList *fields, const Json *body, const Json *live)
{
    SCOPED(TextList) members = {0};
    for (size_t i = 0; i < LENGTH(fixed_specs); i++)
        if (json_text_is(body, fixed_specs[i].kind, "kind"))
            text_list_split(&members, fixed_specs[i].members, ' ');
    VECTOR_EACH (name, &members) {
        AUTO(Json) part = json_build("{'spec': {%s: %j}}", *name, json_at(body, "spec", *name));
        AUTO(Json) changed = json_at(body, "spec", *name) ? estimate_overlay(part, live) : NULL;
        if (changed)
            VECTOR_PUSH(fields, text_format("spec.%s", *name));
    }
}

static void explain_immutable(const Rewrite *rewrite, Error *failure)
{
    SCOPED(TextList) fields = {0};
    VECTOR_EACH (path, &rewrite->remarks.invalid_fields) {
        size_t count = fields.count;
        if (text_equal(*path, "spec"))
            add_changed_members(&fields, rewrite->body, rewrite->live);
        if (fields.count == count)
            text_list_add_once(&fields, *path);
    }
    AUTO(char) names = text_list_join(&fields, ", ");
    const char *reason = rewrite->remarks.reason;
    kube_fail(failure, (KubeFailure){ERROR_INVALID, CAUSE_IMMUTABLE},
              "%s cannot be changed in place (%s)", names, reason ? reason : "it is immutable");
}

/* Tells a change that is refused from an object that is invalid, of which a create gives the
 * plainer account. */
static void explain_refusal(const Rewrite *rewrite, Error *failure)
{
    bool has_fields = failure->cause == CAUSE_VALIDATION && rewrite->remarks.invalid_fields.count;
    if (!rewrite->live || !(has_fields || failure->cause == CAUSE_SCHEMA))
        return;
    SCOPED(Error) as_new = {0};
    if (rewrite_is_valid_as_new(rewrite->target, rewrite->object, rewrite->body, NULL, &as_new)) {
        if (has_fields)
            explain_immutable(rewrite, failure);
    } else if (as_new.cause == CAUSE_SCHEMA || as_new.cause == CAUSE_VALIDATION) {
        error_move(failure, &as_new);
    }
}

static bool update_may_pass(const Rewrite *write, const Error *failure)
{
    bool is_invalid = failure->cause == CAUSE_SCHEMA || failure->cause == CAUSE_VALIDATION ||
                      failure->cause == CAUSE_OLD_VERSION;
    return is_invalid && (!write->live || local_merge_is_affordable(write->body, write->live));
}

/* An apply that names a resourceVersion creates an object that is absent, and conflicts with one
 * that is there. One that names a UID fails on any other object. So an apply never reaches an
 * object that its step was not decided on. */
static Json *apply_server_side(const Rewrite *write, Error *err)
{
    AUTO(Json) pinned = write->flags & KUBE_DRY_RUN ? NULL : json_copy(write->body);
    Json *metadata = json_at(pinned, "metadata");
    if (pinned && write->live)
        json_set_text(metadata, "uid", json_text(write->live, "metadata", "uid"));
    else if (pinned)
        json_set_text(metadata, "resourceVersion", "1");
    return kube_apply(write->target->kube, write->object->path, pinned ? pinned : write->body,
                      write->flags | KUBE_AS_HELM, err);
}

static Json *write_noting(const Target *target, const Object *object, const Json *body,
                          const Json *live, KubeFlags flags, TextList *dropped, Error *err)
{
    SCOPED(Rewrite) write = {
        .target = target,
        .object = object,
        .body = body,
        .live = live,
        .flags = flags,
        .keeps_what_is_refused = object->is_rolled_back && !object->is_recreatable,
    };
    SCOPED(Error) failure = {0};
    Json *written = apply_server_side(&write, &failure);
    /* An apply that removes a map's last field removes the map, even one that the body has. */
    bool has_answer = written && !(flags & (KUBE_DRY_RUN | KUBE_METADATA));
    if (has_answer && body_lost_empty_map(body, live, written)) {
        json_free(written);
        written = apply_server_side(&write, &failure);
    }
    if (!written && update_may_pass(&write, &failure)) {
        write.flags &= KUBE_DRY_RUN;
        write.renames_versions = failure.cause == CAUSE_OLD_VERSION;
        error_clear(&failure);
        written = rewrite_run(&write, &failure);
        if (!written)
            explain_refusal(&write, &failure);
        else
            *target->needs_updates = true;
    }
    VECTOR_EACH (path, &write.remarks.unknown_fields)
        text_list_add_once(dropped, *path);
    if (!written)
        error_move(err, &failure);
    return written;
}

Json *write_object(const Target *target, const Object *object, const Json *body, const Json *live,
                   Error *err)
{
    SCOPED(TextList) dropped = {0};
    return write_noting(target, object, body, live, 0, &dropped, err);
}

Json *write_dry_run(const Target *target, const Object *object, const Json *body, const Json *live,
                    TextList *dropped, Error *err)
{
    KubeFlags flags = KUBE_DRY_RUN | (live ? 0 : KUBE_METADATA);
    return write_noting(target, object, body, live, flags, dropped, err);
}

bool write_is_beaten(const Error *failure)
{
    return failure->cause == CAUSE_OTHER &&
           (failure->kind == ERROR_CONFLICT || failure->kind == ERROR_NOT_FOUND);
}

char *write_describe_trouble(const Object *object, const Error *trouble)
{
    AUTO(char) title = object_title(object->body);
    return text_format("the API server to take %s: %s", title, trouble->message);
}

bool write_await(const Target *target, PollTimer *timer, const Object *object, const Error *trouble,
                 Error *err)
{
    AUTO(char) awaited = write_describe_trouble(object, trouble);
    return target_wait(target, timer, awaited, err) && discovery_refresh(target->kube, err);
}
