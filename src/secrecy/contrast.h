/* Where the real render and its shadow differ. */
#pragma once

#include "keelson/base/secret_texts.h"
#include "keelson/chart/manifest.h"
#include "keelson/json/json.h"

/* A word is a run of letters and digits, whatever their case. */
void words_add(TextSet *words, Span text);
bool words_cover(const TextSet *words, Span text);

/* Adds the parts of `real` that `shadow` lacks. */
void contrast_texts(Span real, Span shadow, SecretTexts *texts);
/* A copy of `real` without those parts. */
char *contrast_mask(const char *real, const char *shadow);

/* Adds to `places`, under "KIND/NAME", the path of each field that differs, as json_diff() writes
 * it; "" stands for the whole object. */
void contrast_documents(const Documents *real, const Documents *shadow, Json *places,
                        SecretTexts *texts);
