#include "keelson/renderer/selectors.h"

#include "keelson/renderer/renderer.h"

bool target_selectors_add(TargetSelectors *targets, const Json *target, Error *err)
{
    TargetSelector parsed = {0};
    if (!target_selector_parse(&parsed, target, err))
        return false;
    VECTOR_PUSH(targets, parsed);
    return true;
}

bool target_selectors_match_names(TargetSelectors *targets, const TextList *names,
                                  MemoryBudget *budget, Error *err)
{
    AUTO(Json) question = json_build("{'patterns': [], 'names': []}");
    VECTOR_EACH (target, targets)
        if (target->name_pattern)
            json_append(json_at(question, "patterns"), json_string(target->name_pattern));
    if (!json_count(json_at(question, "patterns")))
        return true;
    VECTOR_EACH (name, names)
        json_append(json_at(question, "names"), json_string(*name));

    AUTO(Json) answer = renderer_ask(FRAME_MATCH, question, budget, err);
    const Json *matches = json_first(json_at(answer, "matches"));
    VECTOR_EACH (target, targets) {
        if (!target->name_pattern)
            continue;
        text_list_clear(&target->names);
        json_read_texts(&target->names, matches);
        text_list_sort(&target->names);
        matches = json_next(matches);
    }
    return answer != NULL;
}

bool target_selectors_match(const TargetSelectors *targets, const Json *object)
{
    VECTOR_EACH (target, targets)
        if (target_selector_matches(target, object, NULL))
            return true;
    return false;
}

void target_selectors_clear(TargetSelectors *targets)
{
    VECTOR_EACH (target, targets)
        target_selector_clear(target);
    free(targets->items);
    *targets = (TargetSelectors){0};
}
