#include "header_fields.h"

#include <string.h>
#include <strings.h>

#define SEPARATORS " \t,;"

static char *read_value(const char **cursor)
{
    const char *at = *cursor;
    if (*at != '"') {
        *cursor += strcspn(at, SEPARATORS);
        return text_format("%.*s", (int)(*cursor - at), at);
    }
    Buffer value = {0};
    for (at++; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
        buffer_append_byte(&value, *at);
    }
    *cursor = at + (*at != '\0');
    return buffer_take(&value);
}

char *header_parameter(const char *header, const char *name)
{
    for (const char *at = header; *at; at += strspn(at, SEPARATORS)) {
        size_t length = strcspn(at, "=" SEPARATORS);
        bool is_wanted = length == strlen(name) && strncasecmp(at, name, length) == 0;
        at += length;
        if (*at != '=')
            continue;
        at++;
        AUTO(char) value = read_value(&at);
        if (is_wanted)
            return TAKE(value);
    }
    return NULL;
}

char *header_next_link(const char *header)
{
    for (const char *open = header, *close;
         (open = strchr(open, '<')) && (close = strchr(open, '>')); open = close) {
        AUTO(char) parameters = text_format("%.*s", (int)strcspn(close + 1, "<"), close + 1);
        AUTO(char) relation = header_parameter(parameters, "rel");
        if (text_equal(relation, "next"))
            return text_format("%.*s", (int)(close - open - 1), open + 1);
    }
    return NULL;
}
