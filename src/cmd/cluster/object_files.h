/* Kubernetes objects from the YAML that a user gives, parsed in the confined child. Both functions
 * append to the array `objects`. */
#pragma once

#include "keelson/json/json.h"

enum {
    OBJECT_FILE_LIMIT = 48 << 20
};

bool object_files_parse(const Buffer *yaml, Json *objects, Error *err);
bool object_files_read(const TextList *paths, Json *objects, Error *err);
