/* What the URL of a request refers to. */
#pragma once

#include "keelson/base/text.h"

/* A part that the URL lacks is "". */
typedef struct {
    char *path; /* without the query */
    TextList segments;
    const char *group;
    const char *version;
    const char *namespace;
    const char *plural;
    const char *name;
    char *resource; /* "PLURAL" or "PLURAL.GROUP" */
} KubeAddress;

KubeAddress kube_address_read(const char *url);
void kube_address_clear(KubeAddress *address);
DEFINE_SCOPED(KubeAddress, kube_address_clear)

bool kube_address_is_of_secrets(const KubeAddress *address);
