/* What a release's Secrets hold, and whether a value is in there. Helm's record lacks the
 * subcharts, so the chart cannot be rendered again to find that out. In doubt, a value counts as
 * there. */
#pragma once

#include "keelson/json/json.h"

/* Zeroed means empty. */
typedef struct {
    TextList entries; /* each key's content */
    Buffer text;      /* all of those, in each form that they decode to */
    Buffer letters;   /* the same with only letters and digits, which quoting and folding leave */
} SecretContents;

/* Does nothing unless the object is a Secret. */
void secret_contents_add(SecretContents *texts, const Json *object);
/* Whole or within a longer text; as it is, encoded or as a digest. */
bool secret_contents_hold(const SecretContents *texts, const char *value);
void secret_contents_clear(SecretContents *texts);
DEFINE_SCOPED(SecretContents, secret_contents_clear)
