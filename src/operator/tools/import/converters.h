/* What each tool's resources say, put into a Conversion. */
#pragma once

#include "conversion.h"

#define FLUX_RELEASE_API "helm.toolkit.fluxcd.io/v2"
#define FLUX_SOURCE_API "source.toolkit.fluxcd.io/v1"
#define K3S_API "helm.cattle.io/v1"

void flux_convert(Conversion *c, const Json *release);
void flux_convert_chart(const Fields *release);
/* spec.postRenderers and spec.driftDetection, which pick objects as kustomize does. */
void flux_convert_patches(const Fields *release);
void flux_convert_drift(const Fields *release);

void k3s_convert(Conversion *c, const Json *chart);

/* Appends a result for each Helm release in the cluster that the request names. */
bool helm_import(const ImportRequest *request, Json *results, Error *err);
