/* The ChartReleases that a command is about. */
#pragma once

#include "invocation.h"

typedef struct {
    const char *name; /* NULL for any */
    const char *labels;
    bool everywhere;
    bool all;
} Selection;

// clang-format off
#define SELECTION_FLAGS(call, selection) \
    NAMESPACE_FLAG(call), \
    ALL_NAMESPACES_FLAG(&(selection)->everywhere), \
    {"selector", 'l', "SELECTOR", "only the ChartReleases whose labels match", .text = &(selection)->labels}
// clang-format on

/* The URL path that lists them. */
char *selection_path(const Invocation *call, const Selection *selection);
/* `reduce` may be NULL, or makes what is kept of each. */
Json *selection_list(const Invocation *call, const Selection *selection,
                     Json *(*reduce)(const Json *resource), Error *err);
/* Returns false. */
bool selection_fail_for_none(const Invocation *call, const Selection *selection, Error *err);
/* These two take the name from the first operand, and fail unless something was chosen on purpose.
 */
Json *selection_find_some(const Invocation *call, Selection *selection, Error *err);
Json *selection_find_one(const Invocation *call, Selection *selection, Error *err);
/* invocation_begin(), and then selection_find_one(). */
Json *selection_begin_one(Invocation *call, const Syntax *syntax, Selection *selection, Error *err);

/* Reads an operand that is a revision; `*revision` is left as it is if there is none. */
bool selection_read_revision(const Invocation *call, size_t index, int *revision, Error *err);
