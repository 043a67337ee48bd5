#include "revision/target_path.h"

#include <string.h>

#define QUOTES "\"'"

bool target_path_has_index(const char *path)
{
    for (const char *at = path; *at; at += 1 + (*at == '\\' && at[1]))
        if (*at == '[')
            return true;
    return false;
}

void target_path_nest(const char *path, Buffer *text)
{
    AUTO(Json) root = json_object();
    SCOPED(Buffer) key = {0};
    Json *parent = root;
    for (const char *at = path; *at; at++) {
        if (*at == '.') {
            parent = json_ensure(parent, buffer_text(&key));
            buffer_truncate(&key, 0);
            continue;
        }
        at += *at == '\\' && at[1];
        buffer_append_byte(&key, *at);
    }
    json_set_text(parent, buffer_text(&key), buffer_text(text));
    buffer_clear(text);
    json_write(text, root);
}

char *target_path_assignment(const char *path, const char *text)
{
    Buffer assignment = {0};
    for (const char *at = path; *at; at++) {
        if (*at == '\\' && at[1])
            buffer_append_byte(&assignment, *at++);
        else if (*at == '=' || *at == ',' || *at == '{')
            buffer_append_byte(&assignment, '\\');
        buffer_append_byte(&assignment, *at);
    }
    AUTO(Json) value = json_string(text);
    buffer_append_byte(&assignment, '=');
    json_write(&assignment, value);
    return buffer_take(&assignment);
}

static char *without_quotes(const char *text)
{
    text += strspn(text, QUOTES);
    size_t length = strlen(text);
    while (length && strchr(QUOTES, text[length - 1]))
        length--;
    return text_format("%.*s", (int)length, text);
}

Json *target_path_setting(const char *path, const char *text, bool is_literal)
{
    bool is_quoted = *text && strchr(QUOTES, *text) && text[strlen(text) - 1] == *text;
    AUTO(char) value = is_quoted ? without_quotes(text) : text_copy(text);
    AUTO(char) assignment =
        is_literal ? target_path_assignment(path, text) : text_format("%s=%s", path, value);
    const char *style = is_quoted ? "string" : "typed";
    return json_build("{'path': %s, 'text': %s, 'style': %s}", path, assignment,
                      is_literal ? "json" : style);
}
