/* Answers a template's `lookup`, with the release's rights. */
#pragma once

#include "keelson/cluster/target.h"

typedef struct {
    const Target *target;
    const CrdIndex *crds;
    const TextList *hidden_crds;    /* reported as absent; may be NULL */
    TextList *own_resources;        /* gets the keys of the release's objects that are asked for
                                       by name; may be NULL */
    const TextList *hidden_secrets; /* keys; likewise reported as absent; may be NULL */
    const Json *rotated;            /* {key: data} that Secrets are reported with; may be NULL */
    bool asked_for_crds;
    ErrorKind failure; /* of a lookup that failed, and so failed the template */
} Lookups;

/* A RenderLookup, whose argument is a Lookups. */
Json *lookup_answer(const Json *query, void *argument, Error *err);
