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

/* A list of {path, before, after} for the fields that differ. Each side has SHOWN_MASK for each
 * part that depends on a secret, and SECRET_MASK in such keys. */
Json *shown_fields(const Secrecy *of_before, const Json *before, const Secrecy *of_after,
                   const Json *after);
