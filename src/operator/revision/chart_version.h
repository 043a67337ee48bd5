/* Finding a repository's chart by the rules of decide/following.h. */
#pragma once

#include "keelson/source/repository.h"
#include "pass/ledger.h"

/* What the repository had, apart from the chart that was found. Zeroed means nothing to tell. */
typedef struct {
    char *newer_major; /* a version that the release does not follow */
    bool is_behind;    /* it has neither the deployed version nor a later one in range */
} VersionNews;

void version_news_clear(VersionNews *news);
DEFINE_SCOPED(VersionNews, version_news_clear)

/* The name and version of the chart that the records say is deployed, which may be Helm's work. It
 * has a digest only if Keelson deployed it. */
bool chart_version_read_deployed(Ledger *ledger, ChartId *deployed, Error *err);

/* As remote_chart_find() on `*chart`, which was opened with `request`, and may be replaced.
 * `deployed` is of the same chart, or NULL. Fails with ERROR_NOT_FOUND if `is_behind` is set. */
bool chart_version_find(RepositoryRequest request, const SourceScope *scope,
                        const ChartId *deployed, RemoteChart **chart, VersionNews *news,
                        Error *err);

/* Whether the status does not have the news yet. */
bool chart_version_is_news(const Status *status, const VersionNews *news);
/* Puts it in the status, and records an event for what is new. */
void chart_version_report(Reporter *reporter, const char *deployed, const VersionNews *news);
/* These say what the status has, in an event's words, or give NULL. */
char *chart_version_describe_newer(const Status *status);
char *chart_version_describe_missing(const Status *status);
