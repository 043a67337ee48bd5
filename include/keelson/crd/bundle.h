/* The bundle: every CRD that a chart yields, once by name, wherever in the chart it sits. */
#pragma once

#include "keelson/crd/definition.h"

typedef struct {
    Json *crd;
    bool templated; /* else from a crds/ folder */
    bool in_subchart;
} CrdEntry;

/* Zeroed means empty. */
typedef VECTOR(CrdEntry) CrdBundle;

/* Takes over `entry.crd`. Of two with one name the first stays, unless only the second is
 * templated: that is the one that Helm would leave in the cluster. */
void crd_bundle_add(CrdBundle *bundle, CrdEntry entry);
/* Moves in the entries of `other` that `bundle` lacks. */
void crd_bundle_complete(CrdBundle *bundle, CrdBundle *other);
const CrdEntry *crd_bundle_find(const CrdBundle *bundle, const char *name);
/* Fails on an entry that no API server would take as a CRD. */
bool crd_bundle_validate(const CrdBundle *bundle, Error *err);

/* The stored form: a line of JSON for each entry. */
void crd_bundle_write(Buffer *out, const CrdBundle *bundle);
bool crd_bundle_read(CrdBundle *bundle, const Buffer *text, Error *err);

void crd_bundle_clear(CrdBundle *bundle);
DEFINE_SCOPED(CrdBundle, crd_bundle_clear)
