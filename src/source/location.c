#include "location.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define ALGORITHM "sha256:"

enum {
    DIGIT_COUNT = 64
};

bool location_set_digest(Location *location, const char *text)
{
    const char *digits = text + (text_starts_with(text, ALGORITHM) ? strlen(ALGORITHM) : 0);
    if (strspn(digits, "0123456789abcdefABCDEF") != DIGIT_COUNT || digits[DIGIT_COUNT])
        return false;
    snprintf(location->digest.text, sizeof location->digest.text, ALGORITHM "%.64s", digits);
    for (char *at = location->digest.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return true;
}
