/* The first line is a version, and the rest a range. */
#include <string.h>

#include "keelson/base/semver.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(Buffer) input = {0};
    buffer_append(&input, data, size);
    char *range = input.data;
    const char *text = strsep(&range, "\n");

    Semver version;
    if (!semver_parse(&version, text, NULL))
        return 0;
    SCOPED(Buffer) printed = {0};
    Semver again;
    semver_print(&printed, &version);
    if (semver_parse(&again, printed.data, NULL) && semver_compare(&version, &again) != 0)
        abort();
    bool inside = false;
    semver_in_range(&version, range ? range : printed.data, &inside, NULL);
    if (!range && !inside && printed.length <= strlen(text))
        abort();
    return 0;
}
