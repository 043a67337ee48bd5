/* The values named on the command line. Their files are read first, and parsed later under
 * confinement. */
#pragma once

#include "keelson/base/text.h"
#include "keelson/chart/values.h"

enum {
    VALUES_FILE_LIMIT = 16 << 20
};

/* Zeroed means empty. */
typedef struct {
    TextList file_flags; /* each a list of paths, joined by commas */
    TextList assignments[ASSIGN_STYLE_COUNT];

    Arena arena;
    TextList paths;
    Map *contents; /* by path */
} ValuesInput;

bool values_input_read(ValuesInput *input, Error *err);
/* The values live in the input's arena. */
Map *values_input_merge(ValuesInput *input, Error *err);

void values_input_clear(ValuesInput *input);
DEFINE_SCOPED(ValuesInput, values_input_clear)
