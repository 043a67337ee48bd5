#include "patterns.h"

#include <map>
#include <re2/re2.h>
#include <string>

struct Patterns {
    std::map<std::string, RE2> compiled;
};

extern "C" Patterns *patterns_new(void)
{
    return new Patterns;
}

extern "C" void patterns_free(Patterns *patterns)
{
    delete patterns;
}

bool patterns_match(Patterns *patterns, const char *pattern, const char *text)
{
    /* Each may take megabytes, and the schema decides how many there are. */
    constexpr size_t kept_limit = 32;
    if (patterns->compiled.size() >= kept_limit && !patterns->compiled.count(pattern))
        patterns->compiled.clear();
    return RE2::PartialMatch(
        text, patterns->compiled.try_emplace(pattern, pattern, RE2::Quiet).first->second);
}
