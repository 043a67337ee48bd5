#include "extract.h"

#include <string.h>

#include "keelson/renderer/documents.h"

void crds_extract(Document *document, CrdBundle *bundle)
{
    AUTO(Json) objects = TAKE(document->objects);
    size_t count = json_count(objects);
    document->objects = json_array();
    for (Json *object; (object = json_shift(objects));) {
        if (crd_is_one(object))
            crd_bundle_add(bundle, (CrdEntry){object, !document->from_crds,
                                              strstr(document->source, "/charts/") != NULL});
        else
            json_append(document->objects, object);
    }
    if (json_count(document->objects) == count || document->from_crds)
        return;
    if (json_first(document->objects))
        document_rewrite(document);
    else
        free(TAKE(document->text));
}
