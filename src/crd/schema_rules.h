/* The keywords of a schema that judge one value by itself. Each row serves both the diff and the
 * check of objects, so that the two cannot disagree. */
#pragma once

#include "keelson/crd/schema.h"

#define PRESERVES_UNKNOWN "x-kubernetes-preserve-unknown-fields"
#define EMBEDS_RESOURCE "x-kubernetes-embedded-resource"
#define INT_OR_STRING "x-kubernetes-int-or-string"

typedef struct {
    const Json *schema;
    const Json *argument; /* the keyword's value in the schema */
    const Json *value;
    Patterns *patterns;
} RuleInput;

typedef struct {
    const char *keyword;
    Check check;
    JsonType applies_to; /* JSON_MISSING for every type */
    /* Whether the value passes. NULL if the keyword is judged elsewhere, or not at all. */
    bool (*admits)(const RuleInput *input);
    /* Whether the change lets in all that passed before. NULL if only removing the keyword does. */
    bool (*loosens)(const Json *before, const Json *after);
} SchemaRule;

extern const SchemaRule schema_rules[];
extern const size_t schema_rule_count;

/* The schema of an object's member: its property, or else additionalProperties, which may be a
 * plain `true`. NULL if the schema does not know the member. */
const Json *schema_of_member(const Json *schema, const char *key);
/* Appends a member to a path, and returns the length to cut back to. NULL stands for [*]. */
size_t schema_path_push(Buffer *path, const char *key);
