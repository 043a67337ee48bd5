/* What a plan may show of a field that changes. */
#pragma once

#include "keelson/base/secret_texts.h"
#include "keelson/json/json.h"

#define SHOWN_MASK "(hidden)"

/* Of one side of one object. */
typedef struct {
    const SecretTexts *texts;
    const Json *places; /* the paths that depend on a secret; "" is the whole object */
    bool is_unknown;    /* nothing says which they are */
    bool is_secret;     /* the object is a Secret */
} Secrecy;

/* A copy of the value at `path`, with SHOWN_MASK for each part that depends on a secret, and
 * SECRET_MASK in such keys. NULL gives NULL. */
Json *shown_value(const Secrecy *secrecy, const char *path, const Json *value);
/* A list of {path, before, after} for the fields that differ, each side as shown_value() has it. */
Json *shown_fields(const Secrecy *of_before, const Json *before, const Secrecy *of_after,
                   const Json *after);
