#include "chart_version.h"

#include "decide/following.h"
#include "pass/report.h"

void version_news_clear(VersionNews *news)
{
    free(news->newer_major);
    *news = (VersionNews){0};
}

bool chart_version_read_deployed(Ledger *ledger, ChartId *deployed, Error *err)
{
    const Status *status = &ledger->reporter->status;
    const RecordHead *head = record_heads_deployed(&ledger->records);
    if (!head || head->revision == status->revision) {
        chart_id_replace(deployed, &status->chart);
        return true;
    }
    AUTO(Record) record = NULL;
    if (!record_find(ledger->target, head->revision, &record, err))
        return error_wrap(err, "reading the deployed revision");
    const Json *metadata = record ? json_at(record->content, "chart", "metadata") : NULL;
    if (!metadata || (json_text_is(metadata, status->chart.name, "name") &&
                      json_text_is(metadata, status->chart.version, "version"))) {
        chart_id_replace(deployed, &status->chart);
        return true;
    }
    text_replace(&deployed->name, json_text(metadata, "name"));
    text_replace(&deployed->version, json_text(metadata, "version"));
    free(TAKE(deployed->digest));
    return true;
}

/* A version that is named counts even if its chart is refused, as for a missing signature. */
static OfferVerdict ask(const Json *wanted, const ChartId *deployed, RemoteChart *chart,
                        Error *failure)
{
    bool found = remote_chart_find(chart, failure);
    if (!deployed || *json_text(wanted, "digest") || failure->kind == ERROR_CANCELLED)
        return OFFER_TAKEN;
    if (found && text_equal(remote_chart_digest(chart).text, deployed->digest))
        return OFFER_TAKEN;
    const char *version = remote_chart_version(chart);
    bool is_absent =
        failure->kind == ERROR_NOT_FOUND && (!*version || text_equal(version, deployed->version));
    return following_decide(&(Offer){.range = json_text(wanted, "version"),
                                     .deployed = deployed->version,
                                     .offered = is_absent ? NULL : version});
}

bool chart_version_find(RepositoryRequest request, const SourceScope *scope,
                        const ChartId *deployed, RemoteChart **chart, VersionNews *news, Error *err)
{
    SCOPED(Error) failure = {0};
    OfferVerdict verdict = ask(request.wanted, deployed, *chart, &failure);
    if (verdict == OFFER_NEWER_MAJOR) {
        text_replace(&news->newer_major, remote_chart_version(*chart));
        AUTO(char) range = following_major_range(deployed->version);
        request.version = range;
        RemoteChart *within = repository_open(&request, scope, err);
        if (!within)
            return false;
        remote_chart_free(*chart);
        *chart = within;
        error_clear(&failure);
        verdict = ask(request.wanted, deployed, *chart, &failure);
    }
    if (verdict != OFFER_BEHIND || failure.kind == ERROR_FORBIDDEN)
        return !failure.message || error_move(err, &failure);
    news->is_behind = true;
    return error_set_kind(err, ERROR_NOT_FOUND,
                          "%s%sversion %s is deployed, and the repository has neither it nor a "
                          "later one to follow. To go to another, name it in "
                          "spec.chart.repository.version",
                          text_or_empty(failure.message), failure.message ? "; " : "",
                          deployed->version);
}

bool chart_version_is_news(const Status *status, const VersionNews *news)
{
    return !text_equal(status->source.newer_major, news->newer_major) ||
           (status->source.missing != NULL) != news->is_behind;
}

char *chart_version_describe_newer(const Status *status)
{
    if (!status->source.newer_major)
        return NULL;
    return text_format("Version %s is available, and is not taken since it is of a newer major. "
                       "To upgrade, set spec.chart.repository.version",
                       status->source.newer_major);
}

char *chart_version_describe_missing(const Status *status)
{
    if (!status->source.missing)
        return NULL;
    return text_format("The repository no longer has version %s, and the release stays on it. To "
                       "go to another, name it in spec.chart.repository.version",
                       status->source.missing);
}

void chart_version_report(Reporter *reporter, const char *deployed, const VersionNews *news)
{
    SourceAnswer *answer = &reporter->status.source;
    AUTO(char) told = following_major_range(answer->newer_major);
    AUTO(char) major = following_major_range(news->newer_major);
    bool was_missing = text_equal(answer->missing, deployed);
    text_replace(&answer->newer_major, news->newer_major);
    text_replace(&answer->missing, news->is_behind ? deployed : NULL);

    AUTO(char) newer = chart_version_describe_newer(&reporter->status);
    AUTO(char) missing = chart_version_describe_missing(&reporter->status);
    if (newer && !text_equal(told, major))
        report_event(reporter, EVENT_NORMAL, "NewerMajor", "%s", newer);
    if (missing && !was_missing)
        report_event(reporter, EVENT_WARNING, "VersionMissing", "%s", missing);
}
