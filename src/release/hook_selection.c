#include "hook_selection.h"

#include <string.h>

void hooks_clear(Hooks *hooks)
{
    VECTOR_EACH (hook, hooks)
        manifest_clear(&hook->objects);
    free(hooks->items);
}

static int compare_hooks(const void *first, const void *second)
{
    const Hook *a = first;
    const Hook *b = second;
    int64_t lead = json_integer(a->entry, "weight") - json_integer(b->entry, "weight");
    int order = lead ? (lead < 0 ? -1 : 1)
                     : strcmp(json_text(a->entry, "name"), json_text(b->entry, "name"));
    return order ? order : (a->position < b->position ? -1 : 1);
}

static bool runs_at(const Release *release, const Json *entry, const char *event)
{
    return json_has_text(json_at(entry, "events"), event) &&
           !text_list_has(release->skipped_hooks, "*") &&
           !text_list_has(release->skipped_hooks, json_text(entry, "name"));
}

Json *hooks_of_event(const Release *release, const Json *hooks, const char *event)
{
    Json *entries = json_array();
    JSON_EACH (entry, hooks)
        if (runs_at(release, entry, event))
            json_append(entries, json_copy(entry));
    return entries;
}

bool hooks_may_wait(const Release *release, const Json *hooks, const char *event)
{
    JSON_EACH (entry, hooks) {
        const char *kind = json_text(entry, "kind");
        if (runs_at(release, entry, event) &&
            (text_equal(kind, "Job") || text_equal(kind, "Pod") || text_ends_with(kind, "List")))
            return true;
    }
    return false;
}

bool hooks_are_all_tests(const Json *hooks)
{
    JSON_EACH (entry, hooks)
        JSON_EACH (event, json_at(entry, "events"))
            if (!text_equal(json_as_text(event), "test"))
                return false;
    return true;
}

bool hooks_list_refs(const Release *release, const Json *hooks, TextSet *refs, Error *err)
{
    SCOPED(Buffer) text = {0};
    SCOPED(Manifest) manifest = {0};
    JSON_EACH (entry, hooks)
        buffer_printf(&text, "---\n%s\n", json_text(entry, "manifest"));
    if (!manifest_parse(&manifest, release, buffer_text(&text), err))
        return false;
    manifest_list_refs(&manifest, release, refs);
    return true;
}

/* One child parses them all. The source of each hook's first document says whose it is, and the
 * empty comment keeps that document if the hook's text starts with another "---". */
bool hooks_select(const Release *release, Json *entries, const char *event, Hooks *hooks,
                  Error *err)
{
    SCOPED(Buffer) text = {0};
    JSON_EACH (entry, entries) {
        if (!runs_at(release, entry, event))
            continue;
        buffer_printf(&text, "---\n# Source: %zu\n#\n%s\n", hooks->count + 1,
                      json_text(entry, "manifest"));
        VECTOR_PUSH(hooks, (Hook){.entry = entry, .position = hooks->count});
    }
    SCOPED(Documents) documents = {0};
    if (!renderer_parse(buffer_text(&text), release->budget, &documents, err))
        return error_wrap(err, "reading the %s hooks", event);
    size_t number = 1;
    VECTOR_EACH (document, &documents) {
        number = *document->source ? strtoul(document->source, NULL, 10) : number;
        if (!number || number > hooks->count)
            return error_set(err, "the %s hooks cannot be told apart", event);
        manifest_take(&hooks->items[number - 1].objects, document);
    }
    if (hooks->count > 1)
        qsort(hooks->items, hooks->count, sizeof *hooks->items, compare_hooks);
    return true;
}
