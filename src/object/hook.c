#include "keelson/object/hook.h"

#include <stdlib.h>

#include "keelson/object/readiness_rules.h"

bool hook_runs_at(const Hook *hook, const char *event)
{
    return !hook->is_skipped && json_has_text(json_at(hook->entry, "events"), event);
}

bool hook_has_policies(const Hook *hook)
{
    return json_first(json_at(hook->entry, "delete_policies")) != NULL;
}

bool hook_has_policy(const Hook *hook, const char *policy)
{
    if (!hook_has_policies(hook))
        return text_equal(policy, HOOK_BEFORE_CREATION);
    return json_has_text(json_at(hook->entry, "delete_policies"), policy);
}

bool hook_replaces(const Hook *hook, const Object *object)
{
    return readiness_runs_to_end(object->body) || hook_has_policy(hook, HOOK_BEFORE_CREATION);
}

bool hook_entry_is_list(const Json *entry)
{
    return text_ends_with(json_text(entry, "kind"), "List");
}

bool hook_entry_is_skipped(const Json *entry, const TextList *skipped)
{
    return text_list_has(skipped, "*") || text_list_has(skipped, json_text(entry, "name"));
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

void hooks_sort(Hooks *hooks)
{
    if (hooks->count > 1)
        qsort(hooks->items, hooks->count, sizeof *hooks->items, compare_hooks);
}

bool hooks_may_wait(const Hooks *hooks, const char *event)
{
    VECTOR_EACH (hook, hooks)
        VECTOR_EACH (object, &hook->objects)
            if (hook_runs_at(hook, event) && readiness_runs_to_end(object->body))
                return true;
    return false;
}

void hooks_clear(Hooks *hooks)
{
    VECTOR_EACH (hook, hooks)
        manifest_clear(&hook->objects);
    free(TAKE(*hooks).items);
}
