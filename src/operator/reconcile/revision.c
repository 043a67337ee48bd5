#include "reconcile/revision.h"

#include <string.h>

#include "keelson/kube/discovery.h"
#include "keelson/release/apply.h"
#include "keelson/release/vault.h"
#include "reconcile/finalizer.h"
#include "reconcile/history.h"
#include "reconcile/status.h"
#include "reconcile/takeover.h"

#define BUNDLE_TYPE "keelson.dev/bundle.v1"
#define LABEL_BUNDLE_OF KEELSON_PREFIX "bundle-of"

void revision_clear(Revision *revision)
{
    if (revision->is_new)
        json_free(revision->entry);
    record_free(revision->record);
    crd_bundle_clear(&revision->bundle);
    manifest_clear(&revision->manifest);
    manifest_clear(&revision->beside_crds);
    text_list_clear(&revision->warnings);
    *revision = (Revision){0};
}

static char *bundle_name(const Reconcile *r, const Json *entry)
{
    const char *colon = strchr(json_text(entry, "bundle"), ':');
    return text_format("keelson.bundle.%s.%.12s", r->release.name, colon ? colon + 1 : "");
}

/* Sets `*intact` if the stored bundle is what the entry says. */
static bool load_bundle(Reconcile *r, const Json *entry, CrdBundle *bundle, bool *intact,
                        Error *err)
{
    *intact = !strchr(json_text(entry, "bundle"), ':');
    if (*intact)
        return true;
    AUTO(char) name = bundle_name(r, entry);
    SCOPED(Buffer) text = {0};
    SCOPED(Error) failure = {0};
    Vault vault = {r->kube, r->release.namespace, name, BUNDLE_TYPE,
                   .allowance = r->release.allowance};
    if (vault_read(&vault, &text, &failure) &&
        allowance_cover(r->release.allowance, json_footprint(&text), &failure))
        *intact = json_text_is(entry, digest_of(buffer_text(&text), text.length).text, "bundle") &&
                  crd_bundle_read(bundle, &text, NULL);
    else if (failure.kind != ERROR_NOT_FOUND && failure.kind != ERROR_INVALID &&
             failure.kind != ERROR_LIMIT)
        return error_move(err, &failure);
    return true;
}

void revision_coming_apis(const Reconcile *r, const CrdBundle *bundle, TextList *apis)
{
    VECTOR_EACH (entry, bundle)
        if (r->spec->crds.policy != CRD_POLICY_SKIP)
            crd_list_apis(entry->crd, apis);
}

static bool has_same_answers(const Reconcile *r, const Json *entry, const CrdBundle *bundle)
{
    SCOPED(TextList) coming = {0};
    revision_coming_apis(r, bundle, &coming);
    JSON_EACH (answer, json_at(entry, "apis"))
        if (json_as_boolean(answer) != (discovery_has_api(r->kube, json_key(answer)) ||
                                        text_list_has(&coming, json_key(answer))))
            return false;
    return true;
}

/* An upgrade that was rolled back is tried again only when somebody asks. */
static bool is_asked_again(const Reconcile *r, const Json *entry)
{
    return json_at(entry, "rollback") && entry_stage(entry) == STAGE_DONE &&
           (!json_equal(json_at(r->status, "observedGeneration"),
                        json_at(r->resource, "metadata", "generation")) ||
            !json_text_is(r->status,
                          json_text(r->resource, "metadata", "annotations", ANNOTATION_RECONCILE),
                          "lastHandledReconcile"));
}

bool revision_restore(Reconcile *r, const Inputs *inputs, Revision *revision, Error *err)
{
    const RecordHead *head = record_heads_latest(&r->records);
    SCOPED(Revision) stored = {.entry = history_latest(r)};
    if (!head || head->revision != entry_revision(stored.entry) ||
        !json_text_is(stored.entry, inputs->digest.text, "inputs") ||
        text_starts_with(head->status, "uninstall") || is_asked_again(r, stored.entry))
        return true;

    bool intact = false;
    if (!history_load_record(r, stored.entry, &stored.record, err) ||
        !load_bundle(r, stored.entry, &stored.bundle, &intact, err))
        return error_wrap(err, "reading the stored revision");
    if (stored.record && intact && has_same_answers(r, stored.entry, &stored.bundle))
        *revision = TAKE(stored);
    return true;
}

bool revision_parse(const Reconcile *r, Revision *revision, Error *err)
{
    if (!revision->parsed)
        revision->parsed = manifest_parse(&revision->manifest, &r->release,
                                          json_text(revision->record->content, "manifest"), err);
    return revision->parsed;
}

bool revision_check(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(TextList) coming = {0};
    revision_coming_apis(r, &revision->bundle, &coming);
    AUTO(char) path = kube_path("v1", "namespaces", NULL, r->release.namespace);
    SCOPED(Error) failure = {0};
    if (!r->spec->create_namespace && !text_equal(r->release.namespace, r->spec->namespace) &&
        !r->records.count && !kube_succeeded(kube_get(r->kube, path, KUBE_METADATA, &failure)) &&
        failure.kind == ERROR_NOT_FOUND)
        error_set(err, "namespace %s does not exist. Create it, or set spec.createNamespace: true",
                  r->release.namespace);
    else if (record_make_fit(revision->record, err) &&
             apply_check(&r->release, &revision->manifest, &coming, err))
        return true;
    return reconcile_fail(
        r, err->kind == ERROR_CONFLICT ? REASON_RESOURCE_CONFLICT : reconcile_failure_reason(r),
        err);
}

static bool store_bundle(Reconcile *r, const Json *entry, const Buffer *text, Error *err)
{
    AUTO(char) name = bundle_name(r, entry);
    AUTO(Json) metadata = json_build("{'labels': {%s: %s}}", LABEL_BUNDLE_OF, r->release.name);
    return vault_write(
        &(Vault){r->kube, r->release.namespace, name, BUNDLE_TYPE, .metadata = metadata}, text,
        true, err);
}

bool revision_store(Reconcile *r, Revision *revision, Error *err)
{
    if (r->spec->create_namespace && !apply_ensure_namespace(&r->release, &revision->manifest, err))
        return reconcile_fail(r, REASON_INSTALL_FAILED, err);
    if (!takeover_strip_records(r, err) || !takeover_note_history(r, err))
        return false;

    SCOPED(Buffer) bundle = {0};
    crd_bundle_write(&bundle, &revision->bundle);
    Json *entry = history_add(r, revision->entry);
    revision->is_new = false;
    if (bundle.length)
        json_set_text(entry, "bundle", digest_of(bundle.data, bundle.length).text);
    AUTO(char) doing = text_format(
        "%s %s %s", json_text_is(entry, "install", "operation") ? "Installing" : "Upgrading to",
        json_text(entry, "chart", "name"), json_text(entry, "chart", "version"));
    status_set_condition(r, CONDITION_RELEASED, REASON_PROGRESSING, doing);
    if (!(finalizer_can_carry_history(r) ? finalizer_add_with_history(r, err)
                                         : status_progress(r, err, "%s", doing)))
        return false;

    if ((bundle.length && !store_bundle(r, entry, &bundle, err)) ||
        !history_save_record(r, revision->record, err))
        return reconcile_fail(
            r, err->kind == ERROR_CONFLICT ? REASON_PROGRESSING : reconcile_failure_reason(r), err);
    VECTOR_EACH (warning, &revision->warnings)
        reconcile_event(r, EVENT_WARNING, "RenderWarning", "%s", *warning);
    return history_trim_records(r, err);
}

bool revision_sweep_bundles(Reconcile *r, Error *err)
{
    SCOPED(TextList) needed = {0};
    JSON_EACH (entry, json_at(r->status, "history"))
        if (strchr(json_text(entry, "bundle"), ':'))
            VECTOR_PUSH(&needed, bundle_name(r, entry));
    AUTO(char) selector = text_format(LABEL_BUNDLE_OF "=%s", r->release.name);
    KubeFlags flags = r->phase == PHASE_UNINSTALL ? 0 : KUBE_CACHED;
    AUTO(Json) parts = vault_list_parts(r->kube, r->release.namespace, selector, flags, err);
    return (parts && vault_delete_parts(r->kube, parts, &needed, err)) ||
           error_wrap(err, "deleting old CRD bundles");
}
