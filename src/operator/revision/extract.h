/* Taking the CRDs out of what a chart renders. They are never in a Helm record's manifest. */
#pragma once

#include "keelson/crd/bundle.h"
#include "keelson/renderer/renderer.h"

/* Moves the document's CRDs to the bundle. Its text then has the rest, or is NULL without any. */
void crds_extract(Document *document, CrdBundle *bundle);
