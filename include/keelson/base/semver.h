/* Semantic versions and ranges of them, with the rules that Helm uses.
 *
 * A version may start with "v" and may leave out its minor and patch numbers. A range is
 * alternatives joined by "||"; an alternative is comparisons (= != > < >= <= ~ ^, or "A - B")
 * joined by commas or spaces, in which x, X, * or a missing number stands for any. A pre-release
 * is inside an alternative only if one of its comparisons names a pre-release. */
#pragma once

#include <stdint.h>

#include "keelson/base/buffer.h"
#include "keelson/base/error.h"

/* The two labels are borrowed from the parsed text and are not NUL-terminated. */
typedef struct {
    uint64_t major;
    uint64_t minor;
    uint64_t patch;
    const char *prerelease;
    size_t prerelease_length;
    const char *metadata;
    size_t metadata_length;
} Semver;

/* Fails with ERROR_INVALID. */
bool semver_parse(Semver *version, const char *text, Error *err);
/* -1, 0 or 1. Metadata does not count. */
int semver_compare(const Semver *a, const Semver *b);
/* The same by the major and the minor alone. */
int semver_compare_minors(const Semver *a, const Semver *b);
/* False also if either is NULL or no version. */
bool semver_share_minor(const char *a, const char *b);
/* Appends MAJOR.MINOR.PATCH and the labels, without a "v". */
void semver_print(Buffer *out, const Semver *version);

/* Whether a chart's version is one that `wanted` asks for, where "" is any stable one. Unlike in a
 * range, the build metadata of a single version counts. */
bool semver_is_wanted(const Semver *version, const char *wanted);
/* False also if `version` is NULL or no version. */
bool semver_text_is_wanted(const char *version, const char *wanted);
/* Sets `*inside`. Fails with ERROR_INVALID if the range is malformed, whatever the version. */
bool semver_in_range(const Semver *version, const char *range, bool *inside, Error *err);
