#include "object_files.h"

#include "keelson/base/file.h"
#include "keelson/release/renderer.h"

bool object_files_parse(const Buffer *yaml, Json *objects, Error *err)
{
    SCOPED(Documents) documents = {0};
    if (!renderer_parse_bytes(yaml, NULL, &documents, err))
        return false;
    VECTOR_EACH (document, &documents)
        for (Json *object; (object = json_shift(document->objects));)
            json_append(objects, object);
    return true;
}

bool object_files_read(const TextList *paths, Json *objects, Error *err)
{
    VECTOR_EACH (path, paths) {
        SCOPED(Buffer) yaml = {0};
        if (!file_read(&yaml, *path, OBJECT_FILE_LIMIT, err))
            return false;
        if (!object_files_parse(&yaml, objects, err))
            return error_wrap(err, "%s", *path);
    }
    return true;
}
