#include "keelson/changes/rejection.h"

#include "keelson/base/text.h"

enum {
    PASSIVE = 1 << 0, /* as a hook, it starts nothing */
    RIGHTS = 1 << 1,
    MUTATION = 1 << 2,
    ADMISSION = 1 << 3,
};

static const struct {
    const char *kind;
    int traits;
} kinds[] = {
    {"ConfigMap", PASSIVE},
    {"Secret", PASSIVE},
    {"ServiceAccount", PASSIVE},
    {"Service", PASSIVE},
    {"Namespace", PASSIVE},
    {"NetworkPolicy", PASSIVE},
    {"PersistentVolumeClaim", PASSIVE},
    {"Role", PASSIVE | RIGHTS},
    {"RoleBinding", PASSIVE | RIGHTS},
    {"ClusterRole", PASSIVE | RIGHTS},
    {"ClusterRoleBinding", PASSIVE | RIGHTS},
    {"MutatingWebhookConfiguration", ADMISSION | MUTATION},
    {"MutatingAdmissionPolicy", ADMISSION | MUTATION},
    {"MutatingAdmissionPolicyBinding", ADMISSION | MUTATION},
    {"ValidatingWebhookConfiguration", ADMISSION},
    {"ValidatingAdmissionPolicy", ADMISSION},
    {"ValidatingAdmissionPolicyBinding", ADMISSION},
    {"ResourceQuota", ADMISSION},
    {"LimitRange", ADMISSION | MUTATION},
    {"PriorityClass", ADMISSION},
    {"RuntimeClass", ADMISSION},
    {"StorageClass", ADMISSION},
    {"List", RIGHTS | ADMISSION | MUTATION}, /* a hook, which may hold any of those */
};

static int traits_of(const char *kind)
{
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (text_equal(kinds[i].kind, kind))
            return kinds[i].traits;
    return 0;
}

/* A webhook counts even if its configuration stays, since the revision may replace its server. */
void revision_effects_add(RevisionEffects *effects, const char *kind, bool changes)
{
    int traits = traits_of(kind);
    effects->changes_rights |= changes && traits & RIGHTS;
    effects->changes_mutation |= changes && traits & MUTATION;
    effects->affects_admission |= traits & ADMISSION && (changes || strstr(kind, "Webhook"));
    effects->services += changes && text_equal(kind, "Service");
}

void revision_effects_add_hook(RevisionEffects *effects, const char *kind)
{
    revision_effects_add(effects, kind, true);
    effects->runs_code |= !(traits_of(kind) & PASSIVE);
    effects->awaits_code |=
        text_equal(kind, "Job") || text_equal(kind, "Pod") || text_equal(kind, "List");
}

static RejectionVerdict unless(bool may_pass)
{
    return may_pass ? REJECTION_MAY_PASS : REJECTION_FINAL;
}

/* A hook may also replace the CRD by which a custom resource is validated. Only one that is awaited
 * can be relied on for that, or to delete an object that cannot be changed. */
static RejectionVerdict judge_invalid(const Rejection *rejection, const RevisionEffects *effects)
{
    if (rejection->is_custom && effects->awaits_code)
        return REJECTION_MAY_PASS;
    if (rejection->cause == CAUSE_SCHEMA)
        return REJECTION_FINAL;
    if (effects->changes_mutation)
        return REJECTION_MAY_PASS;
    if (rejection->exists && (effects->awaits_code || rejection->starts_afresh))
        return REJECTION_FINAL_IF_INVALID_AS_NEW;
    return REJECTION_FINAL;
}

RejectionVerdict rejection_judge(const Rejection *rejection, const RevisionEffects *effects)
{
    switch (rejection->cause) {
    case CAUSE_WEBHOOK_DOWN:
    case CAUSE_API_DOWN:
    case CAUSE_NOT_SERVED:
    case CAUSE_NO_DRY_RUN:
    case CAUSE_INTERNAL:
        return REJECTION_MAY_PASS;
    case CAUSE_NO_NAMESPACE:
        return unless(effects->runs_code || rejection->namespace_changes);
    case CAUSE_ALLOCATED:
        return unless(effects->runs_code || effects->services > 1);
    case CAUSE_DENIED:
        return unless(effects->runs_code || effects->affects_admission ||
                      rejection->namespace_changes || rejection->names_new_object ||
                      rejection->starts_afresh);
    case CAUSE_VALIDATION:
    case CAUSE_IMMUTABLE:
    case CAUSE_SCHEMA:
    case CAUSE_OLD_VERSION:
        return judge_invalid(rejection, effects);
    case CAUSE_OTHER:
        break;
    }
    /* A binding to a role that is still to come is answered with 404. */
    if (rejection->kind == ERROR_FORBIDDEN || rejection->kind == ERROR_NOT_FOUND)
        return unless(effects->runs_code || effects->changes_rights ||
                      rejection->namespace_changes);
    return unless(rejection->kind == ERROR_CONFLICT ||
                  (rejection->kind == ERROR_UNAVAILABLE && effects->runs_code));
}
