#include "status_retained.h"

#include <stdio.h>

#include "keelson/object/deletion.h"
#include "keelson/operator/import.h"
#include "keelson/operator/tools.h"
#include "output.h"
#include "status_text.h"

enum {
    NAMED_KINDS = 8,
    NOTE_LIMIT = 4096,
};

/* It goes to the cluster that was asked, whichever is kubectl's current one. */
static char *delete_command(const Invocation *call, bool is_abroad, const Json *row)
{
    return deletion_command(
        &(Deletion){.resource = json_text(row, "resource"),
                    .name = json_text(row, "name"),
                    .namespace = json_text(row, "namespace"),
                    .kubeconfig = is_abroad ? OTHER_KUBECONFIG : call->kubeconfig,
                    .context = is_abroad ? NULL : call->context});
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
    ReleasePlace place = {.kube = call->kube, .namespace = call->namespace, .name = release};
    AUTO(Visit) visit = release && !everywhere ? visit_begin(&place, err) : NULL;
    if (release && !everywhere && !visit)
        return false;
    LeftoversRequest request = {.namespace = everywhere || place.server ? NULL : place.namespace,
                                .release = place.name};
    SCOPED(TextList) forbidden = {0};
    AUTO(Json) rows = leftovers_list(place.kube, &request, &forbidden, err);
    if (!rows)
        return false;
    JSON_EACH (row, rows) {
        AUTO(char) command = delete_command(call, place.server != NULL, row);
        json_set_text(row, "command", command);
    }
    if (invocation_wants_json(call))
        output_json(rows);
    else
        status_print_leftovers(rows);
    note_forbidden(&forbidden);
    return true;
}
