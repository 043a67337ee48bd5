#include "keelson/object/deletion.h"

#include "keelson/base/text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@"

static bool is_printable_ascii(const char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            return false;
    return true;
}

/* Appends one word of a shell command. The name of a Role, for one, may hold any character. */
static void append_word(Buffer *command, const char *word)
{
    if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
        buffer_printf(command, " %s", word);
        return;
    }
    bool is_printable = is_printable_ascii(word);
    buffer_append_text(command, is_printable ? " '" : " $'");
    for (const char *at = word; *at; at++) {
        if (!is_printable && !strchr(PLAIN_CHARACTERS, *at))
            buffer_printf(command, "\\x%02x", (unsigned char)*at);
        else if (*at == '\'' || *at == '\\') /* fish obeys a backslash within quotes */
            buffer_printf(command, "'\\%c'", *at);
        else
            buffer_append_byte(command, *at);
    }
    buffer_append_byte(command, '\'');
}

static void append_flag(Buffer *command, const char *flag, const char *value)
{
    if (text_is_empty(value))
        return;
    append_word(command, flag);
    append_word(command, value);
}

char *deletion_command(const Deletion *deletion)
{
    bool looks_like_flag = *deletion->name == '-';
    Buffer command = {0};
    buffer_append_text(&command, "kubectl delete");
    append_word(&command, deletion->resource);
    if (!looks_like_flag)
        append_word(&command, deletion->name);
    append_flag(&command, "-n", deletion->namespace);
    append_flag(&command, "--kubeconfig", deletion->kubeconfig);
    append_flag(&command, "--context", deletion->context);
    if (looks_like_flag)
        append_flag(&command, "--", deletion->name);
    return buffer_take(&command);
}
