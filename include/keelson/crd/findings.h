/* The reasons for which a plan is refused. */
#pragma once

#include "keelson/crd/schema.h"

enum {
    FINDING_EXAMPLES = 5,  /* objects named in one finding */
    FINDINGS_LIMIT = 2000, /* past it, further paths of a CRD are counted under "*" */
};

typedef struct {
    char *crd;
    char *version;
    char *path;
    Check check;
    char *detail; /* if set, says what the check's effect would */
    size_t object_count;
    TextList objects;
} Finding;

typedef VECTOR(Finding) Findings;

/* The finding with this key, added if it is new. Borrowed until the next call. */
Finding *findings_get(Findings *findings, const char *crd, const char *version, const char *path,
                      Check check);
void finding_count_object(Finding *finding, const Json *object);
bool findings_name_crd(const Findings *findings, const char *crd);
/* Whether spec.crds.approve can let it through. */
bool finding_is_approvable(const Finding *finding);

/* "spec.size would be dropped from 2 objects (a/w1, b/w7)" */
char *finding_message(const Finding *finding);
/* The first `limit`, as status.crds.findings has them. */
Json *findings_to_json(const Findings *findings, size_t limit);

void findings_clear(Findings *findings);
DEFINE_SCOPED(Findings, findings_clear)
