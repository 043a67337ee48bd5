/* Kubernetes objects from the YAML that a user gives, parsed in the confined child. */
#pragma once

#include "keelson/renderer/file_reader.h"

enum {
    MANIFEST_FILE_LIMIT = 48 << 20
};

/* The documents of FRAME_READ's answer. It fails if one cannot be read, and `*line` says where. */
Json *files_read_documents(FileReader *reader, const Json *question, const Buffer *text, int *line,
                           Error *err);
/* Moves a document's value into the array `objects`. A List, as `kubectl get -o yaml` prints it,
 * gives its items, and a document of comments nothing. Fails on anything else that is no object. */
bool files_take_objects(Json *document, Json *objects, Error *err);
/* The two together. */
bool files_read_objects(FileReader *reader, const Buffer *text, Json *objects, int *line,
                        Error *err);

/* Whether the text has `kind: KIND` in any of YAML's or JSON's spellings; with NULL, any kind. */
bool files_mention_kind(const Buffer *text, const char *kind);
bool files_has_manifest_name(const char *name);
