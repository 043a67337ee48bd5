/* Between the documents that the child reads, a record's manifest, and a Manifest. */
#pragma once

#include "keelson/object/manifest.h"
#include "keelson/renderer/renderer.h"

/* Moves a document's objects in. */
void manifest_take(Manifest *manifest, Document *document);
/* Parses a record's manifest, in the child, and adds its objects. */
bool manifest_parse(Manifest *manifest, const char *text, MemoryBudget *budget, Error *err);
/* Appends a document as Helm writes it in a record's manifest. */
void manifest_write_document(Buffer *text, const Document *document);

/* Makes a document's text say what its objects now are. */
void document_rewrite(Document *document);
