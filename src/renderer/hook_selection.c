/* Reads the objects of a record's hooks. */
#include <stdlib.h>

#include "keelson/renderer/documents.h"
#include "keelson/renderer/hooks.h"

/* The source of each hook's first document says whose it is, and the empty comment keeps that
 * document if the hook's text starts with another "---". */
bool hooks_parse(Hooks *hooks, MemoryBudget *budget, Error *err)
{
    SCOPED(Buffer) text = {0};
    for (size_t i = 0; i < hooks->count; i++)
        buffer_printf(&text, "---\n# Source: %zu\n#\n%s\n", i + 1,
                      json_text(hooks->items[i].entry, "manifest"));
    SCOPED(Documents) documents = {0};
    if (!renderer_parse(buffer_text(&text), budget, &documents, err))
        return error_wrap(err, "reading the hooks");
    size_t number = 1;
    VECTOR_EACH (document, &documents) {
        number = *document->source ? strtoul(document->source, NULL, 10) : number;
        if (!number || number > hooks->count)
            return error_set(err, "the hooks cannot be told apart");
        manifest_take(&hooks->items[number - 1].objects, document);
    }
    return true;
}
