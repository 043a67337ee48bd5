/* The names of the cluster's CRDs, and whose they are. */
#pragma once

#include "keelson/json/json.h"

typedef struct {
    char *name;
    char *owner; /* "NAMESPACE/NAME", or "/" */
    char *chart; /* these two are its labels, or "" */
    char *version;
    char *helm_release; /* "NAMESPACE/NAME" by Helm's annotations, or "/" */
    Digest state;       /* of its identity, generation, labels and annotations */
    bool listed;        /* seen in the list under way */
} IndexedCrd;

/* Zeroed means empty. */
typedef VECTOR(IndexedCrd) CrdIndex;

/* Takes a CRD's metadata, and tells whether anything in the index changed. */
bool crd_index_put(CrdIndex *index, const Json *crd);
bool crd_index_has(const CrdIndex *index, const char *name);
/* The last entry takes the removed one's place. */
void crd_index_remove(CrdIndex *index, const char *name);
/* Adds the names of those that `owner` has, or of all if it is NULL. */
void crd_index_names(const CrdIndex *index, const char *owner, TextList *names);
void crd_index_clear(CrdIndex *index);

/* The URL path of a CRD, or of them all if `name` is NULL. */
char *crd_path(const char *name);
/* The URL path of a CRD's objects in all namespaces. */
char *crd_objects_path(const Json *crd, const char *version);
