/* What overlay.c keeps, and overlay_request.c answers by. */
#pragma once

#include <uthash.h>

#include "connection.h"
#include "keelson/base/text_set.h"

typedef struct {
    char *path;
    Json *object; /* NULL if it is to be deleted */
    UT_hash_handle hh;
} Announced;

/* A CRD whose definition is about to change. */
typedef struct {
    char *name;
    char *live_version; /* NULL if the cluster serves none */
} AnnouncedApi;

typedef enum {
    GAP_NO_RIGHT,
    GAP_DEPENDS_ON_CHANGE,
    GAP_NOT_SERVED_YET,
    GAP_NO_IMPERSONATION,
    GAP_RIGHTS_TO_COME,
    GAP_COUNT,
} Gap;

struct Overlay {
    Announced *objects;
    VECTOR(AnnouncedApi) apis;
    TextSet bound_users;   /* whom an announced binding names */
    TextSet open_accounts; /* that the caller may impersonate */
    TextSet closed_accounts;
    TextList gaps[GAP_COUNT]; /* the resources or users concerned */
    bool caller_was_refused;
};

/* Each answers NULL if there is none. */
Announced *overlay_find(const Overlay *overlay, const char *path);
AnnouncedApi *overlay_find_api(const Overlay *overlay, const char *crd);
