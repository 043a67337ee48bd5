/* The rules of a .helmignore file. */
#pragma once

#include "keelson/base/text.h"
#include "keelson/value/value.h"

typedef struct {
    const char *pattern;
    bool negated;
    bool only_directories;
    bool whole_path; /* else it is held against the last part */
} IgnoreRule;

/* The items live in an arena. */
typedef VECTOR(IgnoreRule) IgnoreRules;

/* Adds the rules in `text`, and the one that every chart has: hidden files in templates/. */
bool ignore_parse(Arena *arena, const char *text, IgnoreRules *rules, Error *err);
/* `path` starts at the chart's top. */
bool ignore_matches(const IgnoreRules *rules, const char *path, bool is_directory);
