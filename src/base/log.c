#include "keelson/base/log.h"

#include <stdio.h>
#include <string.h>

#include "keelson/base/clock.h"
#include "keelson/base/text.h"

enum {
    VALUE_LIMIT = 4096
};

static const char *const level_names[] = {"debug", "info", "warning", "error"};
static LogLevel threshold = LOG_INFO;

bool log_set_level(const char *name, Error *err)
{
    for (size_t i = 0; i < LENGTH(level_names); i++) {
        if (text_equal(name, level_names[i])) {
            threshold = (LogLevel)i;
            return true;
        }
    }
    return error_set(err, "the log level is debug, info, warning or error, not \"%s\"", name);
}

static void append_value(Buffer *line, const char *value)
{
    AUTO(char) text = text_printable(value ? value : "", VALUE_LIMIT);
    if (*text && !strpbrk(text, " \t\n\"=\\")) {
        buffer_append_text(line, text);
        return;
    }
    buffer_append_byte(line, '"');
    for (const char *at = text; *at; at++) {
        if (strchr("\"\\\n", *at))
            buffer_append_byte(line, '\\');
        buffer_append(line, *at == '\n' ? "n" : at, 1);
    }
    buffer_append_byte(line, '"');
}

bool log_is_on(LogLevel level)
{
    return level >= threshold;
}

void log_pairs(LogLevel level, const char *const *pairs)
{
    if (!log_is_on(level))
        return;
    SCOPED(Buffer) line = {0};
    buffer_printf(&line, "time=%s level=%s", clock_timestamp().text, level_names[level]);
    for (; *pairs; pairs += 2) {
        buffer_printf(&line, " %s=", pairs[0]);
        append_value(&line, pairs[1]);
    }
    buffer_append_byte(&line, '\n');
    fwrite(line.data, 1, line.length, stderr);
}
