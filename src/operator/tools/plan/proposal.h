/* One release as a change has it, with all that it reads from the files. */
#pragma once

#include "keelson/operator/tools.h"
#include "side.h"

#define FLUX_RELEASE_GROUP "helm.toolkit.fluxcd.io"

typedef struct {
    char *key;
    const FileObject *written; /* NULL if only the cluster has it */
    Json *original;            /* a ChartRelease or a HelmRelease, with its namespace */
    bool is_flux;
    Json *resource; /* as a ChartRelease; NULL with a `failure` */
    Error failure;
    VECTOR(const FileObject *) reads;
    Json *given; /* the ConfigMaps and Secrets that stand in for the cluster's */

    /* Its chart. */
    Json *sources;    /* of Flux's, from the one that it names to the one that has the URL */
    Json *repository; /* where a ChartRelease's sourceRef leads, or NULL */
    char *chart_path; /* of a chart that is among the files, or NULL */
    Digest chart_files;
    char *unfetchable; /* why there is none of these, for a release that names a source */
    bool is_direct;    /* `repository` is to be asked, and not Flux */
    const Buffer *archive;
    Buffer packed;

    TextList notes;
    TextList warnings;

    /* For plan_releases(). */
    Json *admitted; /* as the API server has it, with its status; NULL if it is not to be planned */
    Json *result;
    bool is_replaced; /* it is the base's, and no pass will go on with its revision */
    bool may_pass;    /* its error says nothing about the release */
} Proposal;

typedef VECTOR(Proposal *) Proposals;

/* `kube`, which may be NULL, is asked for a source that the files lack. */
Proposal *proposal_make(const Side *side, Kube *kube, const Json *release,
                        const FileObject *written, const char *namespace);
void proposal_free(Proposal *proposal);
DEFINE_AUTO(Proposal, proposal_free)

/* Adds one for each release in the files. Of a HelmRelease and a ChartRelease with one name, the
 * second counts. */
void proposals_list(Proposals *proposals, const Side *side, Kube *kube, const char *namespace);
Proposal *proposals_find(const Proposals *proposals, const char *key);
bool proposals_give_charts(const Proposals *proposals, const GivenCharts *charts, Error *err);
void proposals_clear(Proposals *proposals);
DEFINE_SCOPED(Proposals, proposals_clear)

/* The repository that it would ask, or NULL. Borrowed. */
Json *proposal_repository(const Proposal *proposal);
/* The namespace of that repository's Secrets. */
const char *proposal_login_namespace(const Proposal *proposal);
/* Puts a copy among `given`, in the release's namespace and in place of one of that name. */
void proposal_give(Proposal *proposal, const Json *object);
/* Fails if its chart cannot be had, and reads one that is among the files. */
bool proposal_load_chart(Proposal *proposal, Error *err);
