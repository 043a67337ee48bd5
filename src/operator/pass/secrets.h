/* What a revision's record says of its secrets; see docs/development/secrets.md. */
#pragma once

#include "api/spec.h"
#include "keelson/base/secret_texts.h"
#include "keelson/store/record.h"

/* Whether the release's records are kept outside the ChartRelease's namespace. */
bool secrets_record_is_abroad(const Spec *spec);

/* Takes what the renderer has found into `secrets`, and into a new record as far as that may hold
 * it. A record abroad loses the values that came from Secrets. */
void secrets_take(const Spec *spec, const Json *report, Record *record, SecretTexts *secrets);
void secrets_recall(const Record *record, SecretTexts *secrets);

/* {"KIND/NAME": [path]} of the fields that depend on a secret; NULL if that is not known. */
const Json *secrets_places(const Record *record);
bool secrets_may_be_in(const Record *record);
/* Whether it also has those that no object shows. */
bool secrets_are_all_in(const Record *record);

/* An object's key as the status may have it: see secret_mask_fits(). A masked key may fit other
 * objects too, so it must only ever protect one. */
char *secrets_hide_in_key(const SecretTexts *secrets, const char *key);
void secrets_hide_in_keys(const SecretTexts *secrets, TextList *keys);
