#include "keelson/renderer/documents.h"

#include "keelson/json/patch.h"

void manifest_take(Manifest *manifest, Document *document)
{
    for (Json *body; (body = json_shift(document->objects));)
        VECTOR_PUSH(manifest, (Object){.body = body});
}

bool manifest_parse(Manifest *manifest, const char *text, MemoryBudget *budget, Error *err)
{
    SCOPED(Documents) documents = {0};
    if (!renderer_parse(text, budget, &documents, err))
        return error_wrap(err, "reading a stored manifest");
    VECTOR_EACH (document, &documents)
        manifest_take(manifest, document);
    return true;
}

void manifest_write_document(Buffer *text, const Document *document)
{
    buffer_append_text(text, "---\n");
    if (*document->source)
        buffer_printf(text, "# Source: %s\n", document->source);
    buffer_printf(text, "%s\n", document->text);
}

void document_rewrite(Document *document)
{
    SCOPED(Buffer) text = {0};
    json_write_documents(&text, document->objects);
    text_replace(&document->text, buffer_text(&text));
}
