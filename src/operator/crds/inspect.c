#include "inspect.h"

#include "checker.h"
#include "keelson/kube/list.h"
#include "pass/report.h"
#include "retire.h"

static bool is_optional(const CrdChange *change, const char *version)
{
    VECTOR_EACH (inspection, &change->inspections)
        if (text_equal(inspection->read_at, version) && !inspection->optional)
            return false;
    return true;
}

static bool read_storage(const Target *target, const CrdChange *change, Error *err)
{
    const char *storage = crd_storage_version(change->live);
    AUTO(char) path = crd_objects_path(change->live, storage);
    SCOPED(KubeList) list = {.kube = target->kube, .path = path, .flags = KUBE_METADATA};
    while (kube_list_next(&list))
        continue;
    return kube_list_finish(&list, err);
}

static void note_unverifiable(Findings *findings, const char *crd, const char *version,
                              const Error *failure)
{
    Finding *finding = findings_get(findings, crd, version ? version : "", "", CHECK_UNVERIFIABLE);
    free(finding->detail);
    finding->detail =
        text_format("its objects cannot be listed or checked, so the change is unverifiable (%s)",
                    failure->message);
}

/* A dead webhook is a fact about the CRD. Any other outage says nothing about its objects. */
static bool ends_the_pass(const Error *failure)
{
    return failure->kind == ERROR_FORBIDDEN ||
           (error_may_pass(failure) && failure->cause != CAUSE_WEBHOOK_DOWN);
}

bool crds_may_skip_version(const Target *target, const CrdChange *change, const char *version,
                           Error *failure)
{
    if (ends_the_pass(failure) || failure->kind == ERROR_LIMIT || !crd_has_webhook(change->live) ||
        !is_optional(change, version))
        return false;
    SCOPED(Error) of_storage = {0};
    if (read_storage(target, change, &of_storage))
        return true;
    return ends_the_pass(&of_storage) && error_move(failure, &of_storage);
}

static bool inspect_version(const CheckRequest *request, const char *version, Error *err)
{
    const char *crd = crd_name(request->change->live);
    SCOPED(Error) failure = {0};
    if (checker_list(request, version, NULL, &failure))
        return true;
    if (crds_may_skip_version(&request->r->target, request->change, version, &failure))
        report_event(&request->r->reporter, EVENT_WARNING, "CRDChangeUnchecked",
                     "CRD %s was checked at its storage version only: %s", crd, failure.message);
    else if (ends_the_pass(&failure))
        return error_move(err, &failure);
    else
        note_unverifiable(request->findings, crd, version, &failure);
    return true;
}

static bool inspect_change(Reconcile *r, Revision *revision, CrdChange *change, Findings *findings,
                           Error *err)
{
    SCOPED(TextList) versions = {0};
    VECTOR_EACH (inspection, &change->inspections)
        text_list_add_once(&versions, inspection->read_at);
    if (versions.count && !revision_parse(&r->target, revision, err))
        return false;
    SCOPED(Findings) unchecked = {0};
    CheckRequest request = {.r = r,
                            .revision = revision,
                            .change = change,
                            .findings = findings,
                            .unchecked = &unchecked};
    VECTOR_EACH (version, &versions)
        if (!inspect_version(&request, *version, err))
            return false;
    crd_change_note_unchecked(change, &unchecked);
    return true;
}

/* A slip in the values must not be enough to delete a CRD with other people's objects. */
static bool inspect_dropped(Reconcile *r, const CrdStep *step, Findings *findings, Error *err)
{
    AUTO(char) reason = NULL;
    if (r->spec->crds.on_delete != ON_DELETE_DELETE)
        return true;
    if (!crds_reason_to_keep(r, step->live, ON_DELETE_DELETE, &reason, err))
        return false;
    if (reason)
        return true;

    const char *version = crd_readable_version(step->live);
    AUTO(char) path = crd_objects_path(step->live, version);
    SCOPED(KubeList) list = {.kube = r->target.kube, .path = path, .flags = KUBE_METADATA};
    for (Json *object; (object = kube_list_next(&list));) {
        if (release_owns(&r->target.release, object) &&
            !json_at(object, "metadata", "annotations", ANNOTATION_RETAINED))
            continue;
        Finding *finding = findings_get(findings, step->name, version, "", CHECK_DROPPED);
        text_replace(&finding->detail,
                     "the chart no longer renders it, and spec.crds.onDelete would delete it");
        finding_count_object(finding, object);
    }
    if (list.failure.message && !ends_the_pass(&list.failure))
        note_unverifiable(findings, step->name, version, &list.failure);
    return !ends_the_pass(&list.failure) || kube_list_finish(&list, err);
}

bool crds_inspect(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err)
{
    VECTOR_EACH (step, &plan->steps) {
        if ((step->change && !inspect_change(r, revision, step->change, &plan->findings, err)) ||
            (step->action == CRD_DROPPED && !inspect_dropped(r, step, &plan->findings, err)))
            return error_wrap(err, "checking the objects of CRD %s", step->name);
    }
    return true;
}
