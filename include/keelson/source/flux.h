/* Charts that Flux has fetched: the artifact of an OCIRepository, a HelmChart or an
 * ExternalArtifact. */
#pragma once

#include "keelson/source/repository.h"

#define FLUX_SOURCE_GROUP "source.toolkit.fluxcd.io"

/* Reads the source that `request->wanted` names, with the rights of `scope`. Discovery has to be up
 * to date. Finding the chart then takes no request. */
RemoteChart *flux_open(const RepositoryRequest *request, const SourceScope *scope, Error *err);
/* The source, as flux_open() has read it; NULL for a repository. Borrowed. */
const Json *flux_source_of(const RemoteChart *chart);

/* These read a source, and do no I/O. */

/* Fails, with the kinds that repository.h lists, unless it has an artifact for its present spec. */
bool flux_check_ready(const Json *source, Error *err);
/* Fails if the objects that `scope` is given change what the source selects: the artifact is then
 * not the chart that they mean. */
bool flux_check_given(const Json *source, const SourceScope *scope, Error *err);
/* What stands for a repository's URL in the chart's identity. */
char *flux_origin(const Json *source);
/* Of the parts of the spec that choose the chart. */
Digest flux_spec_digest(const Json *source);
/* What helm-controller puts after a "+" in the chart's version; "" if it leaves the version alone.
 */
char *flux_build_metadata(const Json *source);
/* The same for an OCIRepository that names what has been found in a registry. */
char *flux_foresee_build_metadata(const RemoteChart *chart);
