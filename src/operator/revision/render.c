/* Renders a new revision, in as many jobs as the chart's questions about its own CRDs call for.
 */
#include "apis.h"
#include "chart_source.h"
#include "extract.h"
#include "generated.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/write.h"
#include "keelson/renderer/documents.h"
#include "keelson/renderer/hooks.h"
#include "lookup.h"
#include "pass/secrets.h"
#include "recall.h"
#include "secret_values.h"
#include "unused.h"

enum {
    WARNING_LIMIT = 5
};

typedef struct {
    Rendering rendering;
    CrdBundle bundle;
    Lookups lookups;
    Error failure;
} RenderJob;

static void render_job_clear(RenderJob *job)
{
    rendering_clear(&job->rendering);
    crd_bundle_clear(&job->bundle);
    error_clear(&job->failure);
}
DEFINE_SCOPED(RenderJob, render_job_clear)

static void run_job(RenderJob *job, RenderRequest request, const TextList *apis)
{
    request.apis = apis;
    request.argument = &job->lookups;
    kube_log_no_names(job->lookups.target->kube, true);
    renderer_render(&request, &job->rendering, &job->failure);
    kube_log_no_names(job->lookups.target->kube, false);
    VECTOR_EACH (document, &job->rendering.documents)
        crds_extract(document, &job->bundle);
}

static bool asked_for_any(const RenderJob *job, const TextList *apis)
{
    VECTOR_EACH (api, apis)
        if (json_has_text(json_at(job->rendering.report, "askedApis"), *api))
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
static void render_with_own_apis(const Spec *spec, RenderJob *job, RenderRequest request,
                                 TextList *apis)
{
    run_job(job, request, apis);
    SCOPED(TextList) bundled = {0};
    SCOPED(TextList) added = {0};
    apis_list_coming(spec, &job->bundle, &bundled);
    add_all_but(&added, &bundled, apis);
    if (!asked_for_any(job, &added))
        return;

    VECTOR_EACH (api, &added)
        text_list_add(apis, *api);
    SCOPED(RenderJob) first = TAKE(*job);
    job->lookups = first.lookups;
    run_job(job, request, apis);
    crd_bundle_complete(&job->bundle, &first.bundle);
}

/* A chart may leave out a CRD only because it exists. A render that hides it brings it back. */
static bool recover_omitted_crds(const Cluster *cluster, Reporter *reporter, RenderJob *job,
                                 RenderRequest request, const TextList *apis, Error *err)
{
    SCOPED(TextList) known = {0};
    SCOPED(TextList) omitted = {0};
    SCOPED(TextList) hidden_apis = {0};
    reconcile_list_own_crds(cluster, reporter, &known);
    VECTOR_EACH (name, &known) {
        AUTO(char) path = crd_path(*name);
        AUTO(Json) live = NULL;
        if (crd_bundle_find(&job->bundle, *name))
            continue;
        if (!kube_find(cluster->kube, path, 0, &live, err))
            return false;
        text_list_add(&omitted, *name);
        crd_list_apis(live, &hidden_apis);
    }
    if (!omitted.count || !(job->lookups.asked_for_crds || asked_for_any(job, &hidden_apis)))
        return true;

    SCOPED(TextList) fewer_apis = {0};
    add_all_but(&fewer_apis, apis, &hidden_apis);
    SCOPED(RenderJob) blind = {.lookups = {.target = job->lookups.target,
                                           .crds = job->lookups.crds,
                                           .hidden_crds = &omitted}};
    run_job(&blind, request, &fewer_apis);
    ErrorKind failure = blind.lookups.failure;
    if (failure == ERROR_UNAVAILABLE || failure == ERROR_CANCELLED || failure == ERROR_LIMIT)
        return error_set_kind(err, failure, "%s", blind.failure.message);
    if (blind.failure.message && (!blind.rendering.report || blind.failure.kind == ERROR_CANCELLED))
        return error_move(err, &blind.failure);
    VECTOR_EACH (entry, &blind.bundle)
        if (text_list_has(&omitted, crd_name(entry->crd)))
            crd_bundle_add(&job->bundle, TAKE(*entry));
    return true;
}

/* A chart that reads its own Secrets back generates nothing in an upgrade. So a rotation takes the
 * values of a render as for an install, and lets the chart read those back. */
static void rotate_read_back(const Ledger *ledger, RenderJob *job, RenderRequest request,
                             const TextList *apis)
{
    SCOPED(TextList) secrets = {0};
    generated_list_read_back(ledger, job->lookups.own_resources, &secrets);
    if (!secrets.count || job->failure.message)
        return;
    SCOPED(RenderJob) first = TAKE(*job);
    rendering_clear(&first.rendering);
    RenderRequest install = request;
    install.upgrade = false;
    job->lookups = first.lookups;
    job->lookups.hidden_secrets = &secrets;
    run_job(job, install, apis);
    job->lookups.hidden_secrets = NULL;
    if (job->failure.message)
        return;

    AUTO(Json) rotated = generated_extract(job->lookups.target, &job->rendering);
    render_job_clear(job);
    *job = (RenderJob){.lookups = first.lookups};
    job->lookups.rotated = rotated;
    run_job(job, request, apis);
    job->lookups.rotated = NULL;
    crd_bundle_complete(&job->bundle, &first.bundle);
}

static bool fail_job(RenderJob *job, Error *err)
{
    const char *stage = json_text(job->rendering.report, "stage");
    error_move(err, &job->failure);
    if (job->lookups.failure)
        err->kind = job->lookups.failure;
    if (text_equal(stage, "chart") || text_equal(stage, "kubeVersion"))
        return reason_give(REASON_CHART_INVALID, err);
    return reason_give(text_equal(stage, "values") ? REASON_VALUES_INVALID : REASON_RENDER_FAILED,
                       err);
}

static void sort_documents(Documents *documents, Revision *revision, Buffer *manifest, Json *hooks)
{
    VECTOR_EACH (document, documents) {
        if (document->from_crds) {
            manifest_take(&revision->crds_folder, document);
        } else if (document_is_hook(document)) {
            json_append(hooks, hook_from_document(document));
        } else if (document->text) {
            manifest_write_document(manifest, document);
            manifest_take(&revision->manifest, document);
        }
    }
}

static void fill_entry(HistoryEntry *entry, const RenderRequest *request, const Inputs *inputs,
                       const Json *report)
{
    const char *chart = json_text(report, "metadata", "name");
    entry->revision = request->revision;
    entry->operation = request->upgrade ? OPERATION_UPGRADE : OPERATION_INSTALL;
    entry->stage = STAGE_PRE_HOOKS;
    entry->chart = (ChartId){.name = text_copy(chart),
                             .version = text_copy(json_text(report, "metadata", "version")),
                             .digest = text_copy(inputs->chart_digest.text)};
    entry->origin = text_format("%s/%s", inputs->source, chart);
    entry->inputs = text_copy(inputs->digest.whole.text);
}

static void note_patches(Revision *revision, const Json *patches, const Json *report)
{
    const Json *patch = json_first(patches);
    int64_t index = 0;
    int document = 0;
    revision->unmatched_patches = json_object();
    JSON_EACH (match, json_at(report, "patches")) {
        for (; patch && index < json_integer(match, "index"); index++, document = 0)
            patch = json_next(patch);
        AUTO(Json) identity = json_build("[%j, %d]", patch, document++);
        AUTO(char) mark = text_format("%.12s", json_digest(identity).text + strlen("sha256:"));
        if (json_is_true(match, "matched"))
            text_list_add_once(&revision->entry.matched_patches, mark);
        else
            json_set(revision->unmatched_patches, mark, json_number(index));
    }
}

static void note_given(Revision *revision, const Inputs *inputs, const Json *report)
{
    revision->inputs = inputs->digest;
    revision->config = json_copy(json_at(report, "config"));
    VECTOR_EACH (source, &inputs->giving)
        text_list_add(&revision->entry.values_from, *source);
    VECTOR_EACH (source, &inputs->silent)
        text_list_add(&revision->silent_sources, *source);
    note_patches(revision, inputs->patches, report);
}

static void assemble(const Target *target, const RenderRequest *request, RenderJob *job,
                     Revision *revision)
{
    SCOPED(Buffer) manifest = {0};
    Json *hooks = json_array();
    sort_documents(&job->rendering.documents, revision, &manifest, hooks);
    revision->parsed = true;
    revision_note_crds_folder(target, revision);
    revision->bundle = TAKE(job->bundle);
    revision->record =
        record_new(target, request->revision, job->rendering.report, buffer_text(&manifest), hooks);
    record_set_status(revision->record, request->upgrade ? "pending-upgrade" : "pending-install",
                      request->upgrade ? "Preparing upgrade" : "Initial install underway");
    revision->entry.record = text_copy(record_digest(revision->record).text);
    JSON_EACH (warning, json_at(job->rendering.report, "warnings"))
        if (revision->warnings.count < WARNING_LIMIT)
            text_list_add(&revision->warnings, json_as_text(warning));
}

static void note_tried(Reporter *reporter, const Json *metadata)
{
    AUTO(char) chart =
        text_format("%s %s", json_text(metadata, "name"), json_text(metadata, "version"));
    text_replace(&reporter->tried, metadata ? chart : NULL);
}

bool revision_render(Reconcile *r, Inputs *inputs, Revision *revision, Error *err)
{
    free(TAKE(r->reporter.tried));
    AUTO(char) kube_version = discovery_server_version(r->target.kube, err);
    if (!kube_version || !chart_source_load_archive(&r->reporter, &r->worker, inputs, err))
        return false;
    if (!secret_values_recall_keys(&r->ledger, inputs, err))
        return false;
    const RecordHead *latest = record_heads_latest(&r->ledger.records);
    SCOPED(Recall) recall = {.target = &r->target,
                             .ledger = &r->ledger,
                             .forgets = generated_are_renewed(&r->ledger),
                             .hides_names = inputs->secret_sources != NULL};
    RenderRequest request = {&inputs->archive,
                             inputs->values.items,
                             inputs->values.count,
                             r->target.release.name,
                             r->target.release.namespace,
                             latest ? latest->revision + 1 : 1,
                             record_heads_deployed(&r->ledger.records) != NULL,
                             kube_version,
                             .assignments = inputs->assignments,
                             .patches = inputs->patches,
                             .track_values = r->spec->unused_values != UNUSED_VALUES_IGNORE,
                             .makes_cheap_keys = kube_is_files(r->target.kube),
                             .lookup = lookup_answer,
                             .recall = recall_answer,
                             .recall_argument = &recall,
                             .secret_sources = inputs->secret_sources,
                             .build = inputs->build,
                             .budget = r->target.budget};
    SCOPED(TextList) apis = {0};
    if (!apis_list(r->target.cluster, &r->target, &r->reporter, &apis, err))
        return false;
    if (inputs->coming_apis)
        add_all_but(&apis, inputs->coming_apis, &apis);

    SCOPED(RenderJob) job = {.lookups = {.target = &r->target,
                                         .crds = &r->target.cluster->crds,
                                         .own_resources = &revision->entry.looked_up}};
    render_with_own_apis(r->spec, &job, request, &apis);
    rotate_read_back(&r->ledger, &job, request, &apis);
    note_tried(&r->reporter, json_at(job.rendering.report, "metadata"));
    if (!apis_note_answers(&r->target, json_at(job.rendering.report, "askedApis"), &apis,
                           &revision->entry, err))
        return false;
    if (recall.failure.message)
        return error_move(err, &recall.failure) || reason_give(REASON_RENDER_FAILED, err);
    if (job.failure.message)
        return fail_job(&job, err);
    if (r->spec->crds.policy != CRD_POLICY_SKIP) {
        if (!recover_omitted_crds(r->target.cluster, &r->reporter, &job, request, &apis, err))
            return reason_give(REASON_RENDER_FAILED, err);
        if (recall.failure.message)
            return error_move(err, &recall.failure) || reason_give(REASON_RENDER_FAILED, err);
        if (!crd_bundle_validate(&job.bundle, err))
            return reason_give(REASON_CHART_INVALID, err);
    }
    fill_entry(&revision->entry, &request, inputs, job.rendering.report);
    note_given(revision, inputs, job.rendering.report);
    assemble(&r->target, &request, &job, revision);
    generated_take(&r->target, &r->ledger, revision, job.rendering.report);
    secrets_take(r->spec, job.rendering.report, revision->record, &r->reporter.secrets);
    secrets_hide_in_keys(&r->reporter.secrets, &revision->entry.looked_up);
    secrets_hide_in_keys(&r->reporter.secrets, &revision->entry.generated.secrets);
    digests_key_entry(&r->ledger, &revision->entry, revision->record, &inputs->digest);
    unused_take(&r->reporter, revision, job.rendering.report);
    return unused_check(&r->target, &r->ledger, revision, err);
}
