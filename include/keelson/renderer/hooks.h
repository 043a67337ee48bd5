/* From a rendered document to a record's entry for a hook, and from entries to objects. */
#pragma once

#include "keelson/object/hook.h"
#include "keelson/renderer/renderer.h"

bool document_is_hook(const Document *document);
/* NULL if it names an event that Helm does not know, which makes Helm leave it out. */
Json *hook_from_document(const Document *document);

/* Fills in the objects of hooks that have only their entries. One child parses them all. */
bool hooks_parse(Hooks *hooks, MemoryBudget *budget, Error *err);
