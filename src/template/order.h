/* For functions and methods that compare. Their variant is the standings for which they are true.
 */
#pragma once

#include "keelson/template/function.h"

/* How the first value stands to the second. */
enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
};

/* `order` is -1, 0 or 1. A function without a variant returns just that. */
static inline bool call_return_order(Call *call, int order)
{
    int wanted = call->function->variant;
    int standing = order < 0 ? LESS : order == 0 ? EQUAL : GREATER;
    return call_return(call, wanted ? value_bool(wanted & standing) : value_int(order));
}
