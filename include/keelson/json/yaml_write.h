/* JSON trees as YAML for people to read and edit. Keys keep their order. */
#pragma once

#include "keelson/json/json.h"

/* Appends one document, without "---". Fails with ERROR_INVALID on a string that is not UTF-8. */
bool json_write_yaml(Buffer *out, const Json *json, Error *err);
