/* C strings and lists of them. */
#pragma once

#include "keelson/base/buffer.h"
#include "keelson/base/vector.h"

#define TEXT_BOM "\xEF\xBB\xBF"

/* NULL gives NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Frees `*slot` and puts a copy of `text` there. */
void text_replace(char **slot, const char *text);

/* The ending of a noun that follows `count`. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_is_empty(const char *text);
/* "" for NULL. */
const char *text_or_empty(const char *text) __attribute__((returns_nonnull));
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* A copy that is safe on a terminal and in JSON: valid UTF-8, with every control character but
 * newline and tab written as \xNN, and so Unicode's direction controls. Past `limit` bytes it is
 * cut, and ends in "...". */
char *text_printable(const char *text, size_t limit);
/* A copy of compact JSON with the same value, in which those characters are written as \uNNNN. */
char *text_printable_json(const char *json);

/* Owns its strings. Zeroed means empty. */
typedef VECTOR(char *) TextList;

void text_list_add(TextList *list, const char *text);
void text_list_add_once(TextList *list, const char *text);
bool text_list_has(const TextList *list, const char *text);
void text_list_sort(TextList *list);
/* Adds the non-empty pieces of `text`. */
void text_list_split(TextList *list, const char *text, char separator);
char *text_list_join(const TextList *list, const char *separator);
void text_list_clear(TextList *list);
DEFINE_SCOPED(TextList, text_list_clear)
