/* What each tool's resources say, put into a Conversion. */
#pragma once

#include "conversion.h"
#include "keelson/base/clock.h"

#define FLUX_RELEASE_API "helm.toolkit.fluxcd.io/v2"
#define FLUX_SOURCE_API "source.toolkit.fluxcd.io/v1"
#define K3S_API "helm.cattle.io/v1"

#define FLUX_VERIFY_ADVICE "Keelson checks only cosign keys; use --keep-sources"
#define FLUX_CHART_LAYER "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
#define FLUX_DEFAULT_TIMEOUT MINUTES(5)

/* Why the HelmRelease can only be a patch for another, or NULL if it is whole. */
const char *flux_missing_part(const Json *release);
void flux_convert(Conversion *c, const Json *release);
/* Whether its spec.chart is the template of an OCIRepository, not of a HelmChart. */
bool flux_has_artifact_template(const Json *spec);
/* The chart, fetched by Keelson itself or by source-controller. */
void flux_convert_chart(const Fields *release);
void flux_keep_source(const Fields *release);
void flux_convert_actions(const Fields *release);
/* 0 unless it is a string with a duration. */
Milliseconds flux_duration(const Json *text);
/* spec.postRenderers, spec.commonMetadata and spec.driftDetection. */
void flux_convert_patches(const Fields *release);
void flux_convert_drift(const Fields *release);
/* Notes each dependsOn between a release in the report and a HelmRelease that is not. */
void flux_note_dependencies(const ImportRequest *request, Json *report);

void k3s_convert(Conversion *c, const Json *chart);

/* Appends a result for each Helm release in the cluster that the request names. */
bool helm_import(const ImportRequest *request, Json *results, Error *err);
