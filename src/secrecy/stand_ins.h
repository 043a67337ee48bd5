/* What the shadow gets in place of a secret: the same shape, and no letter or digit the same. */
#pragma once

#include "keelson/base/secret_texts.h"
#include "keelson/value/map.h"

typedef enum {
    LIKENESS_FAR,  /* its signs and its length differ too */
    LIKENESS_NEAR, /* for a chart that parses the secret, or inserts it as YAML */
} Likeness;

typedef struct {
    Arena *arena;
    Likeness likeness;
    const TextSet *public_words; /* a key that is made of these is no secret */
    TextList *public_keys;       /* gets each such key of the user's values; may be NULL */
    SecretTexts *originals;      /* gets what has been replaced */
} StandIns;

/* A copy in which all is replaced but switches, empty values and what `public` has too. */
Value stand_in_for(const StandIns *stand_ins, Value value, Value public);
/* Likewise for the user's values, whose keys at the top are the chart's to name. */
Map *stand_in_for_config(const StandIns *stand_ins, Map *config, Map *public);
/* A copy of what `lookup` has found, in which the data of Secrets is replaced. */
Value stand_in_for_found(const StandIns *stand_ins, Value found);

/* The part of `config` that `public` has too. */
Map *config_without_secrets(Arena *arena, Map *config, Map *public);
