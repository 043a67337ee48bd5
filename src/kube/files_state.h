/* What files.c keeps, and files_request.c answers by. */
#pragma once

#include <uthash.h>

#include "connection.h"
#include "keelson/base/text_set.h"

typedef struct {
    char *key; /* "NAMESPACE/NAME" */
    Json *object;
    UT_hash_handle hh;
} Stored;

/* The objects of one kind, whatever their versions. */
typedef struct {
    char *kind; /* "GROUP/KIND" */
    Stored *objects;
    bool has_webhook; /* so an object cannot be shown at another version */
    UT_hash_handle hh;
} Shelf;

struct Files {
    int minor;
    Shelf *shelves;
    TextSet named_apis; /* by the user */
    TextSet expected;   /* "GROUP/KIND" */
    bool serves_any_version;
    int uids;
};

/* Borrowed; made if there is none. */
Shelf *files_shelf(Files *files, const KubeResource *resource);
/* Borrowed, or NULL. */
Json *shelf_find(const Shelf *shelf, const char *namespace, const char *name);
/* The kind at a URL. */
bool files_locate(const Kube *kube, const char *path, KubeResource *resource, Error *err);
/* Takes `stored` over, and lends it. */
const Json *files_store(Kube *kube, const KubeResource *resource, Json *stored,
                        const char *manager);
