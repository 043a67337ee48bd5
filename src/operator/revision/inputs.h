/* What a render starts from: the chart's archive and the values files, all unparsed. */
#pragma once

#include "pass/digests.h"
#include "pass/reporter.h"
#include "pass/worker.h"

/* Zeroed means empty. */
typedef struct {
    /* Set by a plan before loading: objects that stand in for the cluster's, and an archive
     * that stands in for the chart. */
    const Json *given;
    const Buffer *given_archive;
    /* Likewise: the Flux source for which spec.chart.repository stands in, or NULL. */
    const Json *given_source;
    /* Likewise: nothing is loaded, and the latest revision is taken as it is stored. */
    bool are_ignored;
    /* Set before loading, if the latest revision's chart will do while its source is down. */
    bool outlasts_outage;
    /* Set for a step of a route: its version in place of the spec's, the digest of the inputs at
     * the route's end, and the APIs that earlier steps will bring, if any. */
    const char *version;
    Digest wanted;
    const TextList *coming_apis;
    /* Set before loading, and owned: what a repository's versions are measured against. */
    ChartId deployed;

    Buffer archive;      /* see chart_source.h; a pass that renders nothing needs none */
    RemoteChart *remote; /* a chart that is found, and not downloaded yet */
    Digest chart_digest;
    char *source; /* where the chart is from; with its name, that makes its origin */
    char *build;  /* if not empty, it becomes the build metadata of the chart's version */
    VECTOR(Buffer) values;
    Json *assignments;   /* from each targetPath with an index or setAs; or NULL */
    const Json *patches; /* borrowed */
    /* "KIND/NAME/KEY" of the entries of valuesFrom that give values, and of those that are empty
     * or absent. One that says {} is in neither. */
    TextList giving;
    TextList silent;
    Json *secret_sources; /* as in FRAME_RENDER; NULL if no Secret has given values */
    InputsDigest digest;  /* of everything in the spec and its sources that a render depends on */
} Inputs;

bool inputs_load(const Home *home, Reporter *reporter, Worker *worker, Inputs *inputs, Error *err);
/* Says that these keys of the values from Secrets, of which there are some, are no secret. */
void inputs_add_public_keys(Inputs *inputs, const char *keys);
void inputs_clear(Inputs *inputs);
DEFINE_SCOPED(Inputs, inputs_clear)
