/* The URL prefixes of --allowed-repositories and --allowed-clusters. A prefix is http://, https://
 * or oci://, a host, and perhaps a path; "*" stands for every URL. */
#pragma once

#include "keelson/loop/url.h"

bool allowed_check_prefix(const char *prefix, Error *err);
/* Fails with ERROR_FORBIDDEN unless a prefix covers the URL. NULL `prefixes` allow everything. */
bool allowed_check_url(const TextList *prefixes, const Url *url, Error *err);
/* Whether a prefix covers the URL of an API server. */
bool allowed_has_server(const TextList *prefixes, const char *server);
