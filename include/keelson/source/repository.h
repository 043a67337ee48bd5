/* Charts in Helm repositories and OCI registries.
 *
 * Finding a chart and downloading it are two steps, so that a caller who already has what a digest
 * gave need not download it again. Both fail with ERROR_FORBIDDEN for a URL that is not allowed or
 * a Secret that may not be read, with ERROR_INVALID for a wrong request or an archive that does not
 * match its digest, and with ERROR_NOT_FOUND for any other trouble with the repository. */
#pragma once

#include "keelson/loop/task.h"
#include "keelson/source/scope.h"

typedef struct Memo Memo;

/* What all fetches share. Zeroed means ready for use. */
typedef struct {
    VECTOR(Memo *) memos; /* what each asker last found in an index */
    size_t searches;      /* under way */
    WaitQueue search_ended;
} Repositories;

void repositories_forget(Repositories *repositories, const char *asker);
void repositories_clear(Repositories *repositories);

/* Everything is borrowed, and must outlast the RemoteChart. */
typedef struct {
    Repositories *repositories;
    const char *asker;       /* such as a release's key; askers learn nothing of each other */
    const Json *wanted;      /* spec.chart.repository */
    const TextList *allowed; /* see allowed.h */
    /* Told of each password and token, so that they can be kept out of messages. */
    void (*note_secret)(TextList *secrets, const char *value);
    TextList *secrets;
} RepositoryRequest;

typedef struct RemoteChart RemoteChart;

/* The repository's URL in one spelling. */
char *repository_origin(const Json *wanted);

/* `scope` holds the Secret. Only a few searches run at once, and the others wait. */
RemoteChart *repository_find(const RepositoryRequest *request, const SourceScope *scope,
                             Error *err);
/* Of the archive. */
Digest remote_chart_digest(const RemoteChart *chart);
/* Puts the archive, checked against that digest, in `archive`. */
bool remote_chart_download(RemoteChart *chart, Buffer *archive, Error *err);
void remote_chart_free(RemoteChart *chart);
DEFINE_AUTO(RemoteChart, remote_chart_free)
