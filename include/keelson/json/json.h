/* JSON trees: the one way to read and build JSON outside the renderer.
 *
 * Readers accept NULL and nodes of the wrong type, and answer as for a missing value, so a chain of
 * them needs no checks. They return borrowed pointers. Keys are case-sensitive. Numbers keep their
 * source text, and U+0000 survives from parsing to printing. */
#pragma once

#include <stdint.h>

#include "keelson/base/digest.h"
#include "keelson/base/error.h"
#include "keelson/base/text.h"

/* How a string holds U+0000: two bytes that valid UTF-8 never contains. */
#define JSON_NUL "\xc0\x80"

typedef struct cJSON Json;

typedef enum {
    JSON_MISSING,
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonType;

void json_free(Json *json);
DEFINE_AUTO(Json, json_free)

/* For a command that ends soon: trees take less time from now on, and their memory is never given
 * back. Only one thread may then use them. The sanitizers' build goes on as before. */
void json_prefer_speed(void);

/* Text in and out. */

Json *json_parse(const char *text, size_t length, Error *err);
Json *json_parse_buffer(const Buffer *text, Error *err);
/* Calls `take` with each line's value, which is freed afterwards, until it fails. */
bool json_parse_lines(const Buffer *text, bool (*take)(Json *value, void *argument, Error *err),
                      void *argument, Error *err);
/* About the memory that the text will take once parsed: a value costs 100 bytes, so a limit on the
 * text alone does not bound it. */
size_t json_footprint(const Buffer *text);
/* Adds the text's values to `*values`, and fails with ERROR_LIMIT past a million. */
Json *json_parse_untrusted(const Buffer *text, size_t *values, Error *err);
/* The first map or list of a YAML configuration file, or else {}. Scalars are strings, but for
 * plain true, false and null; aliases are followed. Not for charts or values, which belong in the
 * renderer. */
Json *json_parse_yaml(const Buffer *text, Error *err);
/* Appends compact JSON, all on one line. */
void json_write(Buffer *out, const Json *json);
char *json_print(const Json *json);

/* Reading. A path is a list of keys: json_text(object, "metadata", "name"). */

#define JSON_PATH(...) ((const char *const[]){__VA_ARGS__, NULL})
#define json_at(json, ...) json_at_path(json, JSON_PATH(__VA_ARGS__))
#define json_text(json, ...) json_as_text(json_at(json, __VA_ARGS__))
#define json_integer(json, ...) json_as_integer(json_at(json, __VA_ARGS__))
#define json_is_true(json, ...) json_as_boolean(json_at(json, __VA_ARGS__))
#define json_text_is(json, wanted, ...) text_equal(json_text(json, __VA_ARGS__), wanted)

JsonType json_type(const Json *json);
Json *json_at_path(const Json *json, const char *const *path);
/* "" unless it is a string. */
const char *json_as_text(const Json *json) __attribute__((returns_nonnull));
double json_as_number(const Json *json);
int64_t json_as_integer(const Json *json);
/* False unless it is a whole number that an int64 holds. No digit is lost. */
bool json_as_exact_integer(const Json *json, int64_t *integer);
bool json_as_boolean(const Json *json);

/* The members of an object or the elements of an array. */
#define JSON_EACH(item, container) \
    for (Json *item = json_first(container); item; item = json_next(item))
Json *json_first(const Json *container);
Json *json_next(const Json *item);
const char *json_key(const Json *member);
size_t json_count(const Json *container);

/* The first element of `array` whose string at `key` is `text`. */
Json *json_find(const Json *array, const char *key, const char *text);
bool json_has_text(const Json *array, const char *text);
/* Adds each element to `texts`, as json_as_text() gives it. */
void json_read_texts(TextList *texts, const Json *array);

/* Comparing. Neither the order of keys nor the spelling of a number counts. */

bool json_equal(const Json *a, const Json *b);
Digest json_digest(const Json *json);

/* Building. A container takes over the value that is put into it. */

Json *json_object(void);
Json *json_array(void);
Json *json_string(const char *text);
Json *json_strings(const TextList *texts);
Json *json_number(int64_t number);
Json *json_boolean(bool value);
Json *json_copy(const Json *json);
/* Builds from a literal in which ' stands for ". Arguments go in as values, never as syntax:
 * %s a string, %d an int, %b a bool, %j a copy of a Json. NULL becomes null.
 *
 *   json_build("{'metadata': {'name': %s}}", name) */
Json *json_build(const char *literal, ...);

/* A NULL value removes the key. An existing key keeps its place. */
void json_set(Json *object, const char *key, Json *value);
void json_set_text(Json *object, const char *key, const char *text);
void json_remove(Json *object, const char *key);
/* Takes the member out and hands it over. */
Json *json_detach(Json *object, const char *key);
void json_append(Json *array, Json *value);
/* Takes the first element out and hands it over; NULL if there is none. */
Json *json_shift(Json *array);
/* Frees one member or element. It must not be the current item of a JSON_EACH that goes on. */
void json_remove_item(Json *container, Json *item);
/* Likewise, and puts `value` in its place. */
void json_replace_item(Json *container, Json *item, Json *value);
/* The object at the path, made if it is not there. Borrowed. */
#define json_ensure(json, ...) json_ensure_path(json, JSON_PATH(__VA_ARGS__))
Json *json_ensure_path(Json *json, const char *const *path);
/* The array at `key`, made if it is not there. Borrowed. */
Json *json_ensure_array(Json *object, const char *key);

/* Copies the members of `overlay` into `object`, merging where both hold an object. */
void json_merge(Json *object, const Json *overlay);
