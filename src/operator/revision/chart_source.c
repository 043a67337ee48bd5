#include "revision/chart_source.h"

#include "chart_version.h"
#include "decide/admission.h"
#include "keelson/source/configmap.h"
#include "keelson/source/flux.h"
#include "pass/report.h"

#define SOONEST_RETRY SECONDS(1)
#define LATEST_RETRY MINUTES(2)

static const Json *repository_of(const Home *home)
{
    return json_at(home->resource, "spec", "chart", "repository");
}

static const Json *source_ref_of(const Home *home)
{
    return json_at(home->resource, "spec", "chart", "sourceRef");
}

static bool fail_chart(Error *err)
{
    return reason_give(err->kind == ERROR_INVALID ? REASON_CHART_INVALID : REASON_CHART_NOT_FOUND,
                       err);
}

/* An outage of the source is not passing trouble, as one of the API server is. */
static bool fail_remote(Error *err)
{
    if (err->kind != ERROR_UNAVAILABLE)
        return fail_chart(err);
    err->reason = err->cause == CAUSE_SOURCE_PENDING ? REASON_PROGRESSING : REASON_CHART_NOT_FOUND;
    return false;
}

static RepositoryRequest make_request(const Home *home, Reporter *reporter, const Json *wanted)
{
    return (RepositoryRequest){
        .repositories = &home->shared->repositories,
        .asker = home->spec->key,
        .wanted = wanted,
        .deployed = reporter->status.chart.version,
        .allowed = kube_is_impersonating(home->kube) ? home->shared->allowed_repositories : NULL,
        .secrets = &reporter->secrets,
    };
}

static bool open_remote(const Home *home, Reporter *reporter, Worker *worker,
                        const SourceScope *scope, Inputs *inputs, Error *err)
{
    if (repository_of(home)) {
        RepositoryRequest request = make_request(home, reporter, repository_of(home));
        request.version = inputs->version;
        if (inputs->deployed.version)
            request.deployed = inputs->deployed.version;
        inputs->remote = repository_open(&request, scope, err);
        return inputs->remote != NULL;
    }
    RepositoryRequest request = make_request(home, reporter, source_ref_of(home));
    inputs->remote =
        worker_discover(worker, home->kube, err) ? flux_open(&request, scope, err) : NULL;
    if (!inputs->remote)
        return false;
    free(inputs->source);
    inputs->source = flux_origin(flux_source_of(inputs->remote));
    return true;
}

/* Of everything that selects the chart. */
static Digest digest_question(const Home *home, const Inputs *inputs)
{
    const Json *flux = flux_source_of(inputs->remote);
    AUTO(Json) question = json_build("[%j, %s]", json_at(home->resource, "spec", "chart"),
                                     flux ? flux_spec_digest(flux).text : "");
    return json_digest(question);
}

/* Whether spec.chart, as it is now, last stood for the deployed chart. */
static bool last_gave_deployed(const Home *home, const Status *status, const Inputs *inputs)
{
    return inputs->deployed.digest && text_equal(status->source.digest, inputs->deployed.digest) &&
           text_equal(status->source.question, digest_question(home, inputs).text);
}

static bool may_stay(const Home *home, const Status *status, const Inputs *inputs)
{
    const Json *repository = repository_of(home);
    const HistoryEntry *entry = history_find(&status->history, status->revision);
    AUTO(char) origin = text_format("%s/%s", inputs->source, json_text(repository, "name"));
    if (last_gave_deployed(home, status, inputs))
        return true;
    return inputs->deployed.digest && entry && text_equal(entry->origin, origin) &&
           !json_at(repository, "verify");
}

static bool find_version(const Home *home, Reporter *reporter, const SourceScope *scope,
                         Inputs *inputs, VersionNews *news, Error *err)
{
    const ChartId *deployed = &inputs->deployed;
    RepositoryRequest request = make_request(home, reporter, repository_of(home));
    request.deployed = deployed->version;
    bool is_same_chart = json_text_is(request.wanted, deployed->name, "name") ||
                         last_gave_deployed(home, &reporter->status, inputs);
    if (chart_version_find(request, scope, is_same_chart ? deployed : NULL, &inputs->remote, news,
                           err))
        return true;
    news->is_behind = news->is_behind && may_stay(home, &reporter->status, inputs);
    if (!news->is_behind)
        return false;
    remote_chart_assume(inputs->remote, deployed->digest, err->message);
    error_clear(err);
    return true;
}

/* The archive is fetched here too unless a stored revision may do, so that its outage is told. */
static bool ask(const Home *home, Reporter *reporter, const SourceScope *scope, Inputs *inputs,
                VersionNews *news, Error *err)
{
    bool found = repository_of(home) ? find_version(home, reporter, scope, inputs, news, err)
                                     : remote_chart_find(inputs->remote, err);
    if (!found || news->is_behind)
        return found;
    const HistoryEntry *latest = history_latest(&reporter->status.history);
    if (!latest || !text_equal(latest->chart.digest, remote_chart_digest(inputs->remote).text))
        return remote_chart_fetch(inputs->remote, err);
    remote_chart_warm(inputs->remote);
    return true;
}

static void note_answer(const Home *home, Reporter *reporter, const Inputs *inputs)
{
    SourceAnswer *answer = &reporter->status.source;
    text_replace(&answer->question, digest_question(home, inputs).text);
    text_replace(&answer->digest, *inputs->chart_digest.text ? inputs->chart_digest.text : NULL);
    const char *newest = remote_chart_newest(inputs->remote);
    text_replace(&answer->newest, *newest ? newest : NULL);
    text_replace(&answer->build, text_is_empty(inputs->build) ? NULL : inputs->build);
}

/* The longer an outage has lasted, the less often the source is asked. */
static void come_back_later(Reporter *reporter)
{
    const Condition *condition = status_condition(&reporter->status, CONDITION_SOURCE_READY);
    Milliseconds lasted =
        SECONDS(time(NULL) - clock_parse_timestamp(text_or_empty(condition->since)));
    Milliseconds delay = lasted < SOONEST_RETRY ? SOONEST_RETRY : lasted;
    report_come_back(reporter, delay < LATEST_RETRY ? delay : LATEST_RETRY);
}

static bool fall_back(const Home *home, Reporter *reporter, Inputs *inputs, Error *err)
{
    const HistoryEntry *latest = history_latest(&reporter->status.history);
    Digest question = digest_question(home, inputs);
    Admission admission = {
        .entry = latest,
        .answer = &reporter->status.source,
        .question = question.text,
        .repository = repository_of(home),
        .origin = inputs->source,
    };
    if (!inputs->outlasts_outage || !spec_admits_entry(&admission))
        return fail_remote(err);
    remote_chart_assume(inputs->remote, latest->chart.digest, err->message);
    inputs->chart_digest = remote_chart_digest(inputs->remote);
    inputs->build = source_ref_of(home) ? text_copy(reporter->status.source.build) : NULL;
    error_clear(err);
    come_back_later(reporter);
    return true;
}

static bool find_remote(const Home *home, Reporter *reporter, Worker *worker,
                        const SourceScope *scope, Inputs *inputs, Error *err)
{
    if (!open_remote(home, reporter, worker, scope, inputs, err)) {
        if (err->kind != ERROR_UNAVAILABLE && err->kind != ERROR_CANCELLED)
            report_source(reporter, err);
        return fail_chart(err);
    }
    const Json *flux = flux_source_of(inputs->remote);
    if (flux && !flux_check_given(flux, scope, err))
        return fail_remote(err);
    SCOPED(VersionNews) news = {0};
    worker_step_aside(worker);
    bool found = ask(home, reporter, scope, inputs, &news, err);
    worker_return(worker);

    if (found) {
        inputs->chart_digest = remote_chart_digest(inputs->remote);
        inputs->build = flux ? flux_build_metadata(flux) : NULL;
        if (json_text_is(inputs->given_source, "OCIRepository", "kind"))
            inputs->build = flux_foresee_build_metadata(inputs->remote);
    } else if (err->kind == ERROR_CANCELLED) {
        return false;
    } else if (err->kind == ERROR_UNAVAILABLE) {
        report_source(reporter, err);
        return fall_back(home, reporter, inputs, err);
    }
    bool has_answered =
        found || (err->kind != ERROR_FORBIDDEN && (!flux || flux_check_ready(flux, NULL)));
    report_source(reporter, has_answered ? NULL : err);
    note_answer(home, reporter, inputs);
    chart_version_report(reporter, inputs->deployed.version, &news);
    return found || fail_remote(err);
}

/* The status keeps the source's answer for the end of the route. */
static bool find_step(const Home *home, Reporter *reporter, Worker *worker,
                      const SourceScope *scope, Inputs *inputs, Error *err)
{
    if (!open_remote(home, reporter, worker, scope, inputs, err))
        return fail_chart(err);
    worker_step_aside(worker);
    bool found = remote_chart_find(inputs->remote, err);
    worker_return(worker);
    if (found)
        inputs->chart_digest = remote_chart_digest(inputs->remote);
    return found || fail_remote(err);
}

bool chart_source_list_versions(const Home *home, Reporter *reporter, Worker *worker,
                                const Json *given, TextList *versions, Error *err)
{
    SourceScope scope = {.kube = home->kube, .namespace = home->spec->namespace, .given = given};
    RepositoryRequest request = make_request(home, reporter, repository_of(home));
    worker_step_aside(worker);
    bool listed = repository_list_versions(&request, &scope, versions, err);
    worker_return(worker);
    return listed || fail_remote(err);
}

static void note_content(const Json *configmap, void *contents)
{
    chart_contents_note(contents, configmap);
}

static bool read_local(Reporter *reporter, SourceScope scope, Inputs *inputs, Error *err)
{
    scope.saw = note_content;
    scope.argument = &reporter->home->shared->chart_contents;
    const char *configmap = reporter->spec->chart_configmap;
    status_remove_condition(&reporter->status, CONDITION_SOURCE_READY);
    shape_clear(&source_answer_shape, &reporter->status.source);
    if (inputs->given_archive)
        buffer_append(&inputs->archive, inputs->given_archive->data, inputs->given_archive->length);
    else if (!configmap_fetch_chart(&scope, configmap, &inputs->archive, err))
        return fail_chart(err);
    inputs->chart_digest = digest_of(buffer_text(&inputs->archive), inputs->archive.length);
    return true;
}

static char *origin_of(const Home *home, const Inputs *inputs)
{
    if (inputs->given_source)
        return flux_origin(inputs->given_source);
    return repository_of(home) ? repository_origin(repository_of(home))
                               : text_format("configmap://%s", home->spec->namespace);
}

bool chart_source_find(const Home *home, Reporter *reporter, Worker *worker,
                       const SourceScope *scope, Inputs *inputs, Error *err)
{
    inputs->source = origin_of(home, inputs);
    if (inputs->version)
        return find_step(home, reporter, worker, scope, inputs, err);
    if (!inputs->given_archive && (repository_of(home) || source_ref_of(home)))
        return find_remote(home, reporter, worker, scope, inputs, err);
    /* A chart that stands in for a Flux source's has that one's identity, if there is one yet. */
    SCOPED(Error) failure = {0};
    if (source_ref_of(home) && open_remote(home, reporter, worker, scope, inputs, &failure))
        remote_chart_free(TAKE(inputs->remote));
    if (error_may_pass(&failure))
        return error_move(err, &failure);
    return read_local(reporter, *scope, inputs, err);
}

bool chart_source_is_unchanged(const Home *home, Reporter *reporter, Worker *worker)
{
    if (!repository_of(home))
        return true;
    SCOPED(Error) ignored = {0};
    SourceScope scope = {.kube = home->kube, .namespace = home->spec->namespace};
    SCOPED(Inputs) inputs = {.source = repository_origin(repository_of(home))};
    SCOPED(VersionNews) news = {0};
    chart_id_replace(&inputs.deployed, &reporter->status.chart);
    if (!open_remote(home, reporter, worker, &scope, &inputs, &ignored))
        return false;
    worker_step_aside(worker);
    bool found = ask(home, reporter, &scope, &inputs, &news, &ignored);
    worker_return(worker);
    return found &&
           text_equal(remote_chart_newest(inputs.remote),
                      text_or_empty(reporter->status.source.newest)) &&
           !chart_version_is_news(&reporter->status, &news) &&
           text_equal(remote_chart_digest(inputs.remote).text, reporter->status.source.digest);
}

bool chart_source_load_archive(Reporter *reporter, Worker *worker, Inputs *inputs, Error *err)
{
    AUTO(RemoteChart) remote = TAKE(inputs->remote);
    if (!remote)
        return true;
    bool waits = !remote_chart_is_at_hand(remote);
    if (waits && reporter->status.source.missing && !inputs->version) {
        error_set_kind(
            err, ERROR_NOT_FOUND,
            "the change needs version %s of the chart, which is deployed, but is neither "
            "in the repository nor in this process's cache. To go to another, name it "
            "in spec.chart.repository.version",
            reporter->status.source.missing);
        return fail_chart(err);
    }
    if (waits)
        worker_step_aside(worker);
    bool loaded = remote_chart_download(remote, &inputs->archive, err);
    if (waits)
        worker_return(worker);
    if (!loaded && err->kind == ERROR_UNAVAILABLE)
        report_source(reporter, err);
    return loaded || fail_remote(err);
}
