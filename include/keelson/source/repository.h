/* Charts in Helm repositories, OCI registries and Flux's artifacts.
 *
 * Opening a source, finding the chart and downloading it are separate steps, so that a caller who
 * already has what a digest gave need not download it again. They fail with:
 *
 *   ERROR_FORBIDDEN    a URL is not allowed, or a Secret or a Flux source may not be read
 *   ERROR_INVALID      the request is wrong, or a digest or a signature does not match
 *   ERROR_UNAVAILABLE  the source cannot be asked: it is down, or turns the login away
 *                      or, with CAUSE_SOURCE_PENDING, Flux has not finished looking
 *   ERROR_NOT_FOUND    the source lacks the chart
 *   ERROR_FAILED       anything else */
#pragma once

#include "keelson/base/secret_texts.h"
#include "keelson/kube/failure.h"
#include "keelson/loop/task.h"
#include "keelson/source/scope.h"

enum {
    CAUSE_SOURCE_PENDING = KUBE_CAUSE_END,
    SOURCE_CAUSE_END,
};

enum {
    REPOSITORY_STARTS = 8
};

typedef struct CachedAnswers CachedAnswers;
typedef struct Lane Lane;
typedef struct Hold Hold;

/* What all fetches share. Zeroed means ready for use, without a cache. */
typedef struct {
    const char *cache_folder; /* borrowed; see cache.h */
    /* See repositories_expect(). */
    Json *expected; /* by origin, as "several" of FRAME_SEARCH */
    Json *foreseen; /* by a remote's `access`, the answers to that; true while it is asked */
    WaitQueue answered;
    VECTOR(CachedAnswers *) answers; /* see answer_cache.h */
    VECTOR(Hold *) holds;            /* see holds.h */
    /* See turns.h. */
    VECTOR(Lane *) lanes;
    Milliseconds starts[REPOSITORY_STARTS]; /* until when each slot is taken */
    WaitQueue start_freed;
} Repositories;

/* For a command that ends soon: says that this spec.chart.repository is going to be opened. All the
 * exact versions that are expected of one index are then looked up in one download of it. */
void repositories_expect(Repositories *repositories, const Json *wanted);
void repositories_forget(Repositories *repositories, const char *asker);
void repositories_clear(Repositories *repositories);

/* Everything is borrowed, and must outlast the RemoteChart. */
typedef struct {
    Repositories *repositories;
    const char *asker;       /* such as a release's key; askers learn nothing of each other */
    const Json *wanted;      /* spec.chart.repository, or spec.chart.sourceRef for flux_open() */
    const char *version;     /* if not NULL, one version to find in place of wanted's */
    const char *deployed;    /* the asker's present version, or NULL; see registry_tags.h */
    const TextList *allowed; /* see allowed.h */
    /* Gets each password and token, so that they can be kept out of messages. */
    SecretTexts *secrets;
} RepositoryRequest;

typedef struct RemoteChart RemoteChart;

void remote_chart_free(RemoteChart *chart);
DEFINE_AUTO(RemoteChart, remote_chart_free)

/* The repository's URL in one spelling, without its query. */
char *repository_origin(const Json *wanted);

/* Reads the Secrets from `scope`. Nothing is sent to the repository yet. */
RemoteChart *repository_open(const RepositoryRequest *request, const SourceScope *scope,
                             Error *err);
/* Learns the archive's digest, and checks the signature if the request has keys. */
bool remote_chart_find(RemoteChart *chart, Error *err);
/* Adds every version of the chart that the repository lists, in its spelling and in no order,
 * whatever the wanted range. */
bool repository_list_versions(const RepositoryRequest *request, const SourceScope *scope,
                              TextList *versions, Error *err);

/* Of the archive. */
Digest remote_chart_digest(const RemoteChart *chart);
/* As the index or the tag has it; "" if neither says. Borrowed. */
const char *remote_chart_version(const RemoteChart *chart);
/* The newest stable version that an index lists, and otherwise the same. */
const char *remote_chart_newest(const RemoteChart *chart);

/* Downloads the archive unless it is at hand. It waits in the cache, or failing that in memory. */
bool remote_chart_fetch(RemoteChart *chart, Error *err);
/* Fills the cache ahead of an outage with an archive that is not needed now. It tries once an
 * hour, so that a full cache does not turn each poll into a download. */
void remote_chart_warm(RemoteChart *chart);
/* Whether remote_chart_download() can do without the network. */
bool remote_chart_is_at_hand(const RemoteChart *chart);
/* Puts the archive, checked against its digest, in `archive`. */
bool remote_chart_download(RemoteChart *chart, Buffer *archive, Error *err);
/* In place of finding: stands for the archive with that digest, which only the cache can give, and
 * only if it came from the same source with the same login and keys. `outage` is for the message
 * if it cannot. */
void remote_chart_assume(RemoteChart *chart, const char *digest, const char *outage);
