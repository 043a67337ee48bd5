#include "status_retained.h"

#include <stdio.h>

#include "keelson/operator/tools.h"
#include "output.h"
#include "status_text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@"

enum {
    NAMED_KINDS = 8,
    NOTE_LIMIT = 4096,
};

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

/* It goes to the cluster that was asked, whichever is kubectl's current one. */
static char *delete_command(const Invocation *call, const Json *row)
{
    const char *name = json_text(row, "name");
    bool looks_like_flag = *name == '-';
    Buffer command = {0};
    buffer_append_text(&command, "kubectl delete");
    append_word(&command, json_text(row, "resource"));
    if (!looks_like_flag)
        append_word(&command, name);
    append_flag(&command, "-n", json_text(row, "namespace"));
    append_flag(&command, "--kubeconfig", call->kubeconfig);
    append_flag(&command, "--context", call->context);
    if (looks_like_flag)
        append_flag(&command, "--", name);
    return buffer_take(&command);
}

static void note_forbidden(const TextList *kinds)
{
    if (!kinds->count)
        return;
    SCOPED(Buffer) names = {0};
    for (size_t i = 0; i < kinds->count && i < NAMED_KINDS; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", kinds->items[i]);
    if (kinds->count > NAMED_KINDS)
        buffer_printf(&names, " and %zu more", kinds->count - NAMED_KINDS);
    AUTO(char) text = text_printable(names.data, NOTE_LIMIT);
    fflush(stdout);
    fprintf(stderr, "Note: you may not list %zu kind%s, so this may be incomplete: %s\n",
            kinds->count, PLURAL(kinds->count), text);
}

bool status_show_retained(const Invocation *call, const char *release, bool everywhere, Error *err)
{
    LeftoversRequest request = {.namespace = everywhere ? NULL : call->namespace,
                                .release = release};
    SCOPED(TextList) forbidden = {0};
    AUTO(Json) rows = leftovers_list(call->kube, &request, &forbidden, err);
    if (!rows)
        return false;
    JSON_EACH (row, rows) {
        AUTO(char) command = delete_command(call, row);
        json_set_text(row, "command", command);
    }
    if (invocation_wants_json(call))
        output_json(rows);
    else
        status_print_leftovers(rows);
    note_forbidden(&forbidden);
    return true;
}
