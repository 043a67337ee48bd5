/* The functions that templates can call. Each file of this folder has a table of them. */
#pragma once

#include "keelson/template/engine.h"
#include "time/instant.h"

/* A registry of every function, by name. */
Map *functions_registry(Arena *arena);

/* Each ends with a zeroed row. */
extern const Function builtin_functions[], case_functions[], certificate_functions[],
    codec_functions[], comparison_functions[], date_functions[], decimal_functions[],
    dictionary_functions[], document_functions[], duration_functions[], escape_functions[],
    inclusion_functions[], key_functions[], list_functions[], math_functions[], merge_functions[],
    path_functions[], random_functions[], reflection_functions[], regex_functions[],
    secret_functions[], shortening_functions[], string_functions[], url_functions[],
    version_functions[];

extern const Type type_uint32, type_certificate, type_version;

/* The `variant` of a function that fails where its twin without "must" carries on. */
enum {
    MUST = 1
};

/* Sprig's lenient conversions, which give zero for what they cannot convert. */
int64_t convert_to_integer(Value value);
double convert_to_float(Value value);
/* Of a string in base ten. A number too large gives the nearest that fits. */
int64_t convert_decimal(Span text);
/* A string as it is, and anything else as printed. The text lasts, and has a NUL after it. */
bool convert_to_text(Call *call, Value value, Span *text);
/* A []string of a list's items, nils left out, or of the one value. */
bool convert_to_strings(Call *call, Value value, Value *strings);
/* The items of a list, or of bytes. Fails for any other value. */
bool convert_to_items(Call *call, Value value, List *items);

/* These fail with ERROR_LIMIT. A function asks before it makes more than its arguments hold. */
bool call_check_text(Call *call, size_t length);
bool call_check_list(Call *call, size_t count);

/* count * size, or SIZE_MAX / 2 if that is less. */
size_t size_product(size_t count, size_t size);
