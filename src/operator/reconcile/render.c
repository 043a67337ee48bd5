/* Renders a new revision, in as many passes as the chart's questions about its own CRDs call for.
 */
#include "crds/extract.h"
#include "crds/phase.h"
#include "keelson/kube/discovery.h"
#include "keelson/release/hooks.h"
#include "keelson/release/patches.h"
#include "reconcile/history.h"
#include "reconcile/lookup.h"
#include "reconcile/revision.h"

enum {
    ASKED_API_LIMIT = 500,
    WARNING_LIMIT = 5,
};

typedef struct {
    Rendering rendering;
    CrdBundle bundle;
    Lookups lookups;
    Error failure;
} Pass;

static void pass_clear(Pass *pass)
{
    rendering_clear(&pass->rendering);
    crd_bundle_clear(&pass->bundle);
    error_clear(&pass->failure);
}
DEFINE_SCOPED(Pass, pass_clear)

static void run_pass(Pass *pass, RenderRequest request, const TextList *apis)
{
    Reconcile *r = pass->lookups.r;
    request.apis = apis;
    request.argument = &pass->lookups;
    if (renderer_render(&request, &pass->rendering, &pass->failure) &&
        !patches_apply(json_at(r->resource, "spec", "patches"), &r->release,
                       &pass->rendering.documents, &pass->failure))
        json_set_text(pass->rendering.report, "stage", "values");
    VECTOR_EACH (document, &pass->rendering.documents)
        crds_extract(document, &pass->bundle);
}

static bool asked_for_any(const Pass *pass, const TextList *apis)
{
    VECTOR_EACH (api, apis)
        if (json_has_text(json_at(pass->rendering.report, "askedApis"), *api))
            return true;
    return false;
}

static void add_all_but(TextList *list, const TextList *items, const TextList *unwanted)
{
    VECTOR_EACH (item, items)
        if (!text_list_has(unwanted, *item))
            text_list_add(list, *item);
}

/* The chart sees the APIs that its own bundle is about to add. */
static void render_with_own_apis(Pass *pass, RenderRequest request, TextList *apis)
{
    run_pass(pass, request, apis);
    SCOPED(TextList) bundled = {0};
    SCOPED(TextList) added = {0};
    revision_coming_apis(pass->lookups.r, &pass->bundle, &bundled);
    add_all_but(&added, &bundled, apis);
    if (!asked_for_any(pass, &added))
        return;

    VECTOR_EACH (api, &added)
        text_list_add(apis, *api);
    SCOPED(Pass) first = TAKE(*pass);
    pass->lookups = first.lookups;
    run_pass(pass, request, apis);
    crd_bundle_complete(&pass->bundle, &first.bundle);
}

/* A chart may leave out a CRD only because it exists. A pass that hides it brings it back. */
static bool recover_omitted_crds(Pass *pass, RenderRequest request, const TextList *apis,
                                 Error *err)
{
    Reconcile *r = pass->lookups.r;
    SCOPED(TextList) known = {0};
    SCOPED(TextList) omitted = {0};
    SCOPED(TextList) hidden_apis = {0};
    crd_phase_known_names(r, &known);
    VECTOR_EACH (name, &known) {
        AUTO(char) path = crd_path(*name);
        AUTO(Json) live = NULL;
        if (crd_bundle_find(&pass->bundle, *name))
            continue;
        if (!kube_find(r->shared->kube, path, 0, &live, err))
            return false;
        text_list_add(&omitted, *name);
        crd_list_apis(live, &hidden_apis);
    }
    if (!omitted.count || !(pass->lookups.asked_for_crds || asked_for_any(pass, &hidden_apis)))
        return true;

    SCOPED(TextList) fewer_apis = {0};
    add_all_but(&fewer_apis, apis, &hidden_apis);
    SCOPED(Pass) blind = {.lookups = {r, .hidden_crds = &omitted}};
    run_pass(&blind, request, &fewer_apis);
    if (blind.lookups.failure == ERROR_UNAVAILABLE || blind.lookups.failure == ERROR_CANCELLED)
        return error_set_kind(err, blind.lookups.failure, "%s", blind.failure.message);
    if (blind.failure.message && (!blind.rendering.report || blind.failure.kind == ERROR_CANCELLED))
        return error_move(err, &blind.failure);
    VECTOR_EACH (entry, &blind.bundle)
        if (text_list_has(&omitted, crd_name(entry->crd)))
            crd_bundle_add(&pass->bundle, TAKE(*entry));
    return true;
}

static bool fail_pass(Reconcile *r, Pass *pass, Error *err)
{
    const char *stage = json_text(pass->rendering.report, "stage");
    error_move(err, &pass->failure);
    if (pass->lookups.failure)
        err->kind = pass->lookups.failure;
    if (text_equal(stage, "chart") || text_equal(stage, "kubeVersion"))
        return reconcile_fail(r, REASON_CHART_INVALID, err);
    return reconcile_fail(
        r, text_equal(stage, "values") ? REASON_VALUES_INVALID : REASON_RENDER_FAILED, err);
}

static void sort_documents(Documents *documents, Revision *revision, Buffer *manifest, Json *hooks)
{
    VECTOR_EACH (document, documents) {
        if (document->from_crds) {
            manifest_take(&revision->beside_crds, document);
        } else if (document_is_hook(document)) {
            json_append(hooks, hook_from_document(document));
        } else if (document->text) {
            manifest_write_document(manifest, document);
            manifest_take(&revision->manifest, document);
        }
    }
}

static Json *make_entry(const RenderRequest *request, const Inputs *inputs, const Json *report,
                        const TextList *apis)
{
    const char *chart = json_text(report, "metadata", "name");
    AUTO(char) origin = text_format("%s/%s", inputs->source, chart);
    Json *entry = json_build("{'revision': %d, 'operation': %s, 'chart': {'name': %s, 'version': "
                             "%s, 'digest': %s}, 'origin': %s, 'inputs': %s}",
                             request->revision, request->upgrade ? "upgrade" : "install", chart,
                             json_text(report, "metadata", "version"), inputs->chart_digest.text,
                             origin, inputs->digest.text);
    entry_set_stage(entry, STAGE_PRE_HOOKS);
    JSON_EACH (asked, json_at(report, "askedApis")) {
        AUTO(char) api = text_printable(json_as_text(asked), 256);
        if (json_count(json_at(entry, "apis")) < ASKED_API_LIMIT)
            json_set(json_ensure(entry, "apis"), api, json_boolean(text_list_has(apis, api)));
    }
    return entry;
}

static void assemble(Reconcile *r, const RenderRequest *request, Pass *pass, Revision *revision)
{
    SCOPED(Buffer) manifest = {0};
    Json *hooks = json_array();
    sort_documents(&pass->rendering.documents, revision, &manifest, hooks);
    revision->is_new = revision->parsed = true;
    revision->bundle = TAKE(pass->bundle);
    revision->record = record_new(&r->release, request->revision, pass->rendering.report,
                                  buffer_text(&manifest), hooks);
    record_set_status(revision->record, request->upgrade ? "pending-upgrade" : "pending-install",
                      request->upgrade ? "Preparing upgrade" : "Initial install underway");
    json_set_text(revision->entry, "record", record_digest(revision->record).text);
    JSON_EACH (warning, json_at(pass->rendering.report, "warnings"))
        if (revision->warnings.count < WARNING_LIMIT)
            text_list_add(&revision->warnings, json_as_text(warning));
}

bool revision_render(Reconcile *r, Inputs *inputs, Revision *revision, Error *err)
{
    AUTO(char) kube_version = discovery_server_version(r->kube, err);
    if (!kube_version || !inputs_load_archive(r, inputs, err))
        return false;
    const RecordHead *latest = record_heads_latest(&r->records);
    RenderRequest request = {&inputs->archive,
                             inputs->values.items,
                             inputs->values.count,
                             r->release.name,
                             r->release.namespace,
                             latest ? latest->revision + 1 : 1,
                             record_heads_deployed(&r->records) != NULL,
                             kube_version,
                             .lookup = lookup_answer,
                             .allowance = r->release.allowance};
    SCOPED(TextList) apis = {0};
    discovery_list_apis(r->kube, &apis);

    SCOPED(Pass) pass = {.lookups = {.r = r}};
    render_with_own_apis(&pass, request, &apis);
    if (pass.failure.message)
        return fail_pass(r, &pass, err);
    if (r->spec->crds.policy != CRD_POLICY_SKIP) {
        if (!recover_omitted_crds(&pass, request, &apis, err))
            return reconcile_fail(r, REASON_RENDER_FAILED, err);
        if (!crd_bundle_validate(&pass.bundle, err))
            return reconcile_fail(r, REASON_CHART_INVALID, err);
    }
    revision->entry = make_entry(&request, inputs, pass.rendering.report, &apis);
    assemble(r, &request, &pass, revision);
    return true;
}
