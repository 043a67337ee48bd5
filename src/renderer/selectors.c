#include "keelson/renderer/selectors.h"

#include "keelson/renderer/renderer.h"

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
