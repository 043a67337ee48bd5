#include "location.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define ALGORITHM "sha256:"

enum {
    DIGIT_COUNT = 64
};

void location_clear(Location *location)
{
    url_clear(&location->url);
    free(location->version);
    free(location->newest);
    json_free(location->in_registry);
    *location = (Location){0};
}

bool location_parse_digest(Digest *digest, const char *text)
{
    const char *digits = text + (text_starts_with(text, ALGORITHM) ? strlen(ALGORITHM) : 0);
    if (strspn(digits, "0123456789abcdefABCDEF") != DIGIT_COUNT || digits[DIGIT_COUNT])
        return false;
    snprintf(digest->text, sizeof digest->text, ALGORITHM "%.64s", digits);
    for (char *at = digest->text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return true;
}
