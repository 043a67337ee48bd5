#include "names.h"

#include <string.h>

bool name_is_valid(const char *name, size_t length_limit)
{
    for (const char *part = name;; part++) {
        size_t length = strspn(part, "abcdefghijklmnopqrstuvwxyz0123456789-");
        if (length == 0 || part[0] == '-' || part[length - 1] == '-')
            return false;
        part += length;
        if (*part != '.')
            return !*part && (size_t)(part - name) <= length_limit;
    }
}
