/* Structural OpenAPI schemas: how two differ, and what one does to an object.
 *
 * Paths are written spec.ports[*].name, where [*] is any element of a list or value of a map. */
#pragma once

#include "keelson/json/json.h"

typedef enum {
    CHECK_FIELD_ADDED,
    CHECK_LOOSENED,
    CHECK_FIELD_REMOVED,
    CHECK_TYPE,
    CHECK_REQUIRED,
    CHECK_ENUM,
    CHECK_BOUND,
    CHECK_PATTERN,
    CHECK_NULLABLE,
    CHECK_LIST_KEYS,
    CHECK_COMBINATION,
    CHECK_EMBEDDED,
    CHECK_DEFAULT,
    CHECK_FORMAT,
    CHECK_RULE,
    CHECK_VERSION_ADDED,
    CHECK_VERSION_REMOVED,
    CHECK_STORAGE,
    CHECK_CONVERSION,
    CHECK_SCOPE,
    CHECK_KIND,
    CHECK_STORED_VERSION,
    CHECK_UNVERIFIABLE,
    CHECK_DROPPED,
    CHECK_CONFLICT,
} Check;

/* As status.crds.findings[].check has it. */
const char *check_name(Check check);
/* What it means for a path, as in "spec.size would be dropped from" 2 objects. */
const char *check_effect(Check check);
/* Whether Keelson cannot tell what a change of this kind does to objects, and only warns. */
bool check_is_warning(Check check);

typedef struct {
    char *version; /* the caller's to fill */
    char *path;
    Check check;
    bool risky; /* some object that fits the old schema may not fit the new */
} SchemaNote;

typedef VECTOR(SchemaNote) SchemaNotes;

bool schema_notes_have(const SchemaNotes *notes, const char *path, Check check);
void schema_notes_clear(SchemaNotes *notes);
DEFINE_SCOPED(SchemaNotes, schema_notes_clear)

/* Adds a note for each difference that bears on objects; descriptions do not. */
void schema_diff(SchemaNotes *changes, const Json *old_schema, const Json *new_schema);

/* Compiled patterns, kept from one object to the next. */
typedef struct Patterns Patterns;
Patterns *patterns_new(void);
void patterns_free(Patterns *patterns);
DEFINE_AUTO(Patterns, patterns_free)

/* Adds a note, once for each path and check, for whatever would make the API server prune or reject
 * `object` under the new schema and not under the old. A dropped value that equals the old default
 * is no sign of use, and is left out. */
void schema_check(SchemaNotes *violations, const Json *object, const Json *old_schema,
                  const Json *new_schema, Patterns *patterns);
