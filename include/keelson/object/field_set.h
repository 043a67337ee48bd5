/* The sets of fields in managedFields (`fieldsV1`).
 *
 * A set mirrors its object: "f:NAME" for a member, "k:{KEYS}" for an entry of a keyed list,
 * "v:VALUE" for one of a set, and "." for the node itself. So it also tells how a list is keyed,
 * which otherwise only the schema does. NULL is the empty set. */
#pragma once

#include "keelson/json/json.h"

/* Adds `fields` to `set`, spelling the keys as the functions below look for them. */
void field_set_add(Json *set, const Json *fields);

/* Borrowed, and NULL if the set has nothing there. */
const Json *field_set_member(const Json *set, const char *name);
/* Whether it names a value as a whole, and nothing inside it. */
bool field_set_is_leaf(const Json *set);

/* How the entries of one list are told apart. Zeroed means that the list is written as a whole. */
typedef struct {
    bool by_value;
    Json *fields; /* an object with a member for each key field */
} ListKeys;

ListKeys list_keys_read(const Json *set);
bool list_keys_exist(const ListKeys *keys);
/* Whether a chart's entry, which may leave out a key field that has a default, means `live`. */
bool list_keys_match(const ListKeys *keys, const Json *wanted, const Json *live);
/* The name of a live entry in a set. */
char *list_keys_name(const ListKeys *keys, const Json *live);
void list_keys_clear(ListKeys *keys);
DEFINE_SCOPED(ListKeys, list_keys_clear)

/* A manifest's object beside the live one, or the same part of both. */
typedef struct {
    const Json *manifest;
    const Json *live;
    const Json *schema; /* a custom resource's, or NULL; a field at its default counts as set */
    bool same_value;    /* a field counts only while it has the manifest's value */
} FieldSource;

/* Takes out of `set`, which field_set_add() has made, the fields that the manifest sets, and
 * returns them; or NULL. */
Json *field_set_extract(Json *set, FieldSource source);
