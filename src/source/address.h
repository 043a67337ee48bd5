/* From a repository's URL, as people write it, to the HTTP address of its content. */
#pragma once

#include "keelson/loop/url.h"

bool address_is_registry(const char *text);
/* The path ends in "/". For oci://HOST/PATH it is /v2/PATH/, over HTTPS if `secure`. */
bool address_parse(Url *url, const char *text, bool secure, Error *err);
/* The host that serves a registry, which is its name but for Docker Hub. Borrowed. */
const char *address_registry_host(const char *name);
