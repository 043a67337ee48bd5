#include "revision/chart_source.h"

#include "decide/admission.h"
#include "keelson/source/configmap.h"
#include "keelson/source/flux.h"
#include "pass/redact.h"
#include "pass/report.h"

#define SOONEST_RETRY SECONDS(1)
#define LATEST_RETRY MINUTES(2)

static const Json *repository_of(const Reconcile *r)
{
    return json_at(r->resource, "spec", "chart", "repository");
}

static const Json *source_ref_of(const Reconcile *r)
{
    return json_at(r->resource, "spec", "chart", "sourceRef");
}

static bool fail_chart(Reconcile *r, const Error *err)
{
    return reconcile_fail(
        r, err->kind == ERROR_INVALID ? REASON_CHART_INVALID : REASON_CHART_NOT_FOUND, err);
}

/* To the rest of a pass, ERROR_UNAVAILABLE is trouble with the API server. */
static bool fail_remote(Reconcile *r, Error *err)
{
    if (err->kind == ERROR_CONFLICT)
        return reconcile_fail(r, REASON_PROGRESSING, err);
    if (err->kind == ERROR_UNAVAILABLE)
        err->kind = ERROR_NOT_FOUND;
    return fail_chart(r, err);
}

/* No worker is held while a source is asked, so that one that hangs stops no other release. */
static void step_aside(Reconcile *r)
{
    if (!reconcile_is_preview(r))
        job_step_aside(r->job);
}

static void step_back(Reconcile *r)
{
    if (!reconcile_is_preview(r))
        job_return(r->job);
}

static RepositoryRequest make_request(Reconcile *r, const Json *wanted)
{
    return (RepositoryRequest){
        .repositories = &r->shared->repositories,
        .asker = r->spec->key,
        .wanted = wanted,
        .deployed = r->status.chart.version,
        .allowed = kube_is_impersonating(r->home_kube) ? r->shared->allowed_repositories : NULL,
        .note_secret = redact_note_value,
        .secrets = &r->secrets,
    };
}

static bool open_remote(Reconcile *r, const SourceScope *scope, Inputs *inputs, Error *err)
{
    if (repository_of(r)) {
        RepositoryRequest request = make_request(r, repository_of(r));
        request.version = inputs->version;
        inputs->remote = repository_open(&request, scope, err);
        return inputs->remote != NULL;
    }
    RepositoryRequest request = make_request(r, source_ref_of(r));
    inputs->remote =
        reconcile_discover(r, r->home_kube, err) ? flux_open(&request, scope, err) : NULL;
    if (!inputs->remote)
        return false;
    free(inputs->source);
    inputs->source = flux_origin(flux_source_of(inputs->remote));
    return true;
}

/* The archive is fetched here too unless a stored revision may do, so that its outage is told. */
static bool ask(Reconcile *r, RemoteChart *chart, Error *err)
{
    if (!remote_chart_find(chart, err))
        return false;
    const HistoryEntry *latest = history_latest(&r->status.history);
    if (!latest || !text_equal(latest->chart.digest, remote_chart_digest(chart).text))
        return remote_chart_fetch(chart, err);
    remote_chart_warm(chart);
    return true;
}

/* Of everything that selects the chart. */
static Digest digest_question(const Reconcile *r, const Inputs *inputs)
{
    const Json *flux = flux_source_of(inputs->remote);
    AUTO(Json) question = json_build("[%j, %s]", json_at(r->resource, "spec", "chart"),
                                     flux ? flux_spec_digest(flux).text : "");
    return json_digest(question);
}

static void note_answer(Reconcile *r, const Inputs *inputs)
{
    SourceAnswer *answer = &r->status.source;
    text_replace(&answer->question, digest_question(r, inputs).text);
    text_replace(&answer->digest, *inputs->chart_digest.text ? inputs->chart_digest.text : NULL);
    text_replace(&answer->build, text_is_empty(inputs->build) ? NULL : inputs->build);
}

/* The longer an outage has lasted, the less often the source is asked. */
static void come_back_later(Reconcile *r)
{
    const Condition *condition = status_condition(&r->status, CONDITION_SOURCE_READY);
    Milliseconds lasted =
        SECONDS(time(NULL) - clock_parse_timestamp(text_or_empty(condition->since)));
    Milliseconds delay = lasted < SOONEST_RETRY ? SOONEST_RETRY : lasted;
    reconcile_come_back(r, delay < LATEST_RETRY ? delay : LATEST_RETRY);
}

static bool fall_back(Reconcile *r, Inputs *inputs, Error *err)
{
    const HistoryEntry *latest = history_latest(&r->status.history);
    Digest question = digest_question(r, inputs);
    Admission admission = {
        .entry = latest,
        .answer = &r->status.source,
        .question = question.text,
        .repository = repository_of(r),
        .origin = inputs->source,
    };
    if (reconcile_is_preview(r) || !spec_admits_entry(&admission))
        return fail_remote(r, err);
    remote_chart_assume(inputs->remote, latest->chart.digest, err->message);
    inputs->chart_digest = remote_chart_digest(inputs->remote);
    inputs->build = source_ref_of(r) ? text_copy(r->status.source.build) : NULL;
    error_clear(err);
    come_back_later(r);
    return true;
}

static bool find_remote(Reconcile *r, const SourceScope *scope, Inputs *inputs, Error *err)
{
    if (!open_remote(r, scope, inputs, err)) {
        if (err->kind != ERROR_UNAVAILABLE && err->kind != ERROR_CANCELLED)
            report_source(r, err);
        return fail_chart(r, err);
    }
    const Json *flux = flux_source_of(inputs->remote);
    if (flux && !flux_check_given(flux, scope, err))
        return fail_remote(r, err);
    step_aside(r);
    bool found = ask(r, inputs->remote, err);
    step_back(r);

    if (found) {
        inputs->chart_digest = remote_chart_digest(inputs->remote);
        inputs->build = flux ? flux_build_metadata(flux) : NULL;
    } else if (err->kind == ERROR_CANCELLED) {
        return false;
    } else if (err->kind == ERROR_UNAVAILABLE || err->kind == ERROR_CONFLICT) {
        report_source(r, err);
        return fall_back(r, inputs, err);
    }
    bool has_answered =
        found || (err->kind != ERROR_FORBIDDEN && (!flux || flux_check_ready(flux, NULL)));
    report_source(r, has_answered ? NULL : err);
    note_answer(r, inputs);
    return found || fail_remote(r, err);
}

/* The status keeps the source's answer for the end of the route. */
static bool find_step(Reconcile *r, const SourceScope *scope, Inputs *inputs, Error *err)
{
    if (!open_remote(r, scope, inputs, err))
        return fail_chart(r, err);
    step_aside(r);
    bool found = remote_chart_find(inputs->remote, err);
    step_back(r);
    if (found)
        inputs->chart_digest = remote_chart_digest(inputs->remote);
    return found || fail_remote(r, err);
}

bool chart_source_list_versions(Reconcile *r, const Json *given, TextList *versions, Error *err)
{
    SourceScope scope = {.kube = r->home_kube, .namespace = r->spec->namespace, .given = given};
    RepositoryRequest request = make_request(r, repository_of(r));
    step_aside(r);
    bool listed = repository_list_versions(&request, &scope, versions, err);
    step_back(r);
    return listed || fail_remote(r, err);
}

static bool read_local(Reconcile *r, const SourceScope *scope, Inputs *inputs, Error *err)
{
    const char *configmap = inputs->given_chart ? inputs->given_chart : r->spec->chart_configmap;
    status_remove_condition(&r->status, CONDITION_SOURCE_READY);
    shape_clear(&source_answer_shape, &r->status.source);
    if (inputs->given_archive)
        buffer_append(&inputs->archive, inputs->given_archive->data, inputs->given_archive->length);
    else if (!configmap_fetch_chart(scope, configmap, &inputs->archive, err))
        return fail_chart(r, err);
    inputs->chart_digest = digest_of(buffer_text(&inputs->archive), inputs->archive.length);
    return true;
}

bool chart_source_find(Reconcile *r, const SourceScope *scope, Inputs *inputs, Error *err)
{
    inputs->source = repository_of(r) ? repository_origin(repository_of(r))
                                      : text_format("configmap://%s", r->spec->namespace);
    if (inputs->version)
        return find_step(r, scope, inputs, err);
    bool is_given = inputs->given_archive || inputs->given_chart;
    if (!is_given && (repository_of(r) || source_ref_of(r)))
        return find_remote(r, scope, inputs, err);
    /* A chart that stands in for a Flux source's has that one's identity, if there is one yet. */
    SCOPED(Error) ignored = {0};
    if (source_ref_of(r) && open_remote(r, scope, inputs, &ignored))
        remote_chart_free(TAKE(inputs->remote));
    return read_local(r, scope, inputs, err);
}

bool chart_source_is_unchanged(Reconcile *r)
{
    if (!repository_of(r))
        return true;
    SCOPED(Error) ignored = {0};
    SourceScope scope = {.kube = r->home_kube, .namespace = r->spec->namespace};
    RepositoryRequest request = make_request(r, repository_of(r));
    AUTO(RemoteChart) chart = repository_open(&request, &scope, &ignored);
    if (!chart)
        return false;
    step_aside(r);
    bool found = ask(r, chart, &ignored);
    step_back(r);
    return found && text_equal(remote_chart_digest(chart).text, r->status.source.digest);
}

bool chart_source_load_archive(Reconcile *r, Inputs *inputs, Error *err)
{
    AUTO(RemoteChart) remote = TAKE(inputs->remote);
    if (!remote)
        return true;
    bool waits = !remote_chart_is_at_hand(remote);
    if (waits)
        step_aside(r);
    bool loaded = remote_chart_download(remote, &inputs->archive, err);
    if (waits)
        step_back(r);
    if (!loaded && err->kind == ERROR_UNAVAILABLE)
        report_source(r, err);
    return loaded || fail_remote(r, err);
}
