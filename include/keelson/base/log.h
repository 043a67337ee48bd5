/* Structured logs on standard error, one line each:
 *
 *   time=2026-01-02T03:04:05Z level=info msg="release is ready" release=team-a/web
 *
 * The message is a fixed phrase; what varies goes in the pairs of key and text after it, where it
 * is quoted and escaped as needed. */
#pragma once

#include "keelson/base/error.h"

typedef enum {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARNING,
    LOG_ERROR,
} LogLevel;

/* Takes debug, info, warning or error. The level starts at info. */
bool log_set_level(const char *name, Error *err);
bool log_is_on(LogLevel level);

#define log_at(level, ...) log_pairs(level, (const char *const[]){"msg", __VA_ARGS__, NULL})
#define log_debug(...) log_at(LOG_DEBUG, __VA_ARGS__)
#define log_info(...) log_at(LOG_INFO, __VA_ARGS__)
#define log_warning(...) log_at(LOG_WARNING, __VA_ARGS__)

void log_pairs(LogLevel level, const char *const *pairs);
