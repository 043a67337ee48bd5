#include "hold.h"

#include <string.h>

#include "keelson/base/semver.h"

ValuesContent values_content_of(const char *text, bool is_one_value)
{
    if (is_one_value)
        return *text ? VALUES_GIVEN : VALUES_EMPTY;
    ValuesContent content = VALUES_EMPTY;
    text += text_starts_with(text, TEXT_BOM) ? strlen(TEXT_BOM) : 0;
    while (*(text += strspn(text, " \t\r\n"))) {
        if (*text == '#') {
            text += strcspn(text, "\r\n");
        } else if (text_starts_with(text, "---") || text_starts_with(text, "...")) {
            text += strlen("---");
        } else if (text_starts_with(text, "{}")) {
            text += strlen("{}");
            content = VALUES_NONE_MEANT;
        } else {
            return VALUES_GIVEN;
        }
    }
    return content;
}

static const char *deployed_chart(const Upgrade *upgrade, const char *member)
{
    return json_text(upgrade->deployed_record, "chart", "metadata", member);
}

static bool changes_chart(const Upgrade *upgrade)
{
    const ChartId *next = &upgrade->next->chart;
    if (upgrade->deployed)
        return !text_equal(entry_deployed_chart(upgrade->deployed)->digest, next->digest);
    return !text_equal(deployed_chart(upgrade, "version"), next->version);
}

static bool keeps_values(const Upgrade *upgrade)
{
    const Json *before = json_at(upgrade->deployed_record, "config");
    const Json *after = json_at(upgrade->next_record, "config");
    return json_equal(before, after) || (!json_count(before) && !json_count(after));
}

static const Json *find_lost_patch(const Upgrade *upgrade)
{
    JSON_EACH (index, upgrade->deployed ? upgrade->unmatched_patches : NULL)
        if (text_list_has(&upgrade->deployed->matched_patches, json_key(index)))
            return index;
    return NULL;
}

bool hold_needs_record(ApprovalPolicy policy, const Upgrade *upgrade)
{
    return policy != APPROVAL_NEVER && (policy == APPROVAL_DESTRUCTIVE || upgrade->takes_over ||
                                        *upgrade->lost_values || find_lost_patch(upgrade));
}

static void check_sources(const Upgrade *upgrade, TextList *causes)
{
    VECTOR_EACH (source, upgrade->silent_sources)
        if (upgrade->deployed && text_list_has(&upgrade->deployed->values_from, *source))
            VECTOR_PUSH(causes, text_format("%s gave the deployed revision values, and is now "
                                            "empty or absent. Bring it back; or to mean no values, "
                                            "write {} in it or take it out of spec.valuesFrom",
                                            *source));
}

static void check_settings(const Upgrade *upgrade, TextList *causes)
{
    const Json *patch = find_lost_patch(upgrade);
    if (!upgrade->deployed_record || !changes_chart(upgrade) || !keeps_values(upgrade))
        return;
    if (*upgrade->lost_values)
        VECTOR_PUSH(causes, text_format("the chart no longer reads values that the deployed "
                                        "revision read: %s. Move or remove them",
                                        upgrade->lost_values));
    if (patch)
        VECTOR_PUSH(causes, text_format("spec.patches[%d] matched an object of the deployed "
                                        "revision, and now matches none. Mend its target, or "
                                        "remove it",
                                        (int)json_as_integer(patch)));
}

/* The title of the first object that is pruned, or NULL. */
static char *find_pruned(const ChangeSet *changes, bool only_workloads)
{
    VECTOR_EACH (step, &changes->steps)
        if (step->action == STEP_DELETE && !step->hook &&
            (!only_workloads || object_is_workload(&step->object->ref)))
            return object_title(step->object->body);
    return NULL;
}

static void check_emptiness(const Upgrade *upgrade, TextList *causes)
{
    AUTO(char) workload = upgrade->rendered ? NULL : find_pruned(upgrade->changes, true);
    if (workload)
        VECTOR_PUSH(causes, text_format("the chart renders no object at all, and %s would be "
                                        "deleted. Check the chart and the values",
                                        workload));
}

/* The path of a value that `before` has and `after` lacks, or NULL. A list is one value. */
static char *find_missing(const Json *before, const Json *after)
{
    JSON_EACH (member, before) {
        const Json *twin = json_at(after, json_key(member));
        if (json_type(member) != JSON_OBJECT) {
            if (!twin)
                return text_copy(json_key(member));
            continue;
        }
        AUTO(char) rest =
            !twin || json_type(twin) == JSON_OBJECT ? find_missing(member, twin) : NULL;
        if (rest)
            return text_format("%s.%s", json_key(member), rest);
    }
    return NULL;
}

static void check_takeover(const Upgrade *upgrade, TextList *causes)
{
    if (!upgrade->takes_over || !upgrade->deployed_record)
        return;
    if (!text_equal(deployed_chart(upgrade, "name"), upgrade->next->chart.name)) {
        VECTOR_PUSH(causes, text_format("a Helm release of this name exists, and is of the chart "
                                        "%s. To leave it alone, delete this ChartRelease and "
                                        "create it with another releaseName",
                                        deployed_chart(upgrade, "name")));
        return;
    }
    AUTO(char) pruned = find_pruned(upgrade->changes, false);
    AUTO(char) missing =
        pruned ? find_missing(json_at(upgrade->deployed_record, "config"), upgrade->config) : NULL;
    if (missing)
        VECTOR_PUSH(causes, text_format("the takeover would delete %s, and lacks values that "
                                        "Helm's revision has, such as %s. `keelson import helm` "
                                        "prints them",
                                        pruned, missing));
}

static bool crosses_major(const Upgrade *upgrade)
{
    Semver from, to;
    return semver_parse(&from, deployed_chart(upgrade, "version"), NULL) &&
           semver_parse(&to, upgrade->next->chart.version, NULL) && from.major != to.major;
}

static bool is_destructive(const Step *step)
{
    if (step->wave == WAVE_CRDS)
        return step->redefines;
    if (step->hook)
        return step->saves;
    return step_deletes(step) || step->action == STEP_RETAIN;
}

static void check_destruction(const Upgrade *upgrade, TextList *causes)
{
    if (crosses_major(upgrade))
        VECTOR_PUSH(causes, text_format("spec.approval is Destructive, and it leaves the major "
                                        "version of %s",
                                        deployed_chart(upgrade, "version")));
    VECTOR_EACH (step, &upgrade->changes->steps) {
        if (!is_destructive(step))
            continue;
        AUTO(char) title = object_title(step->object->body);
        VECTOR_PUSH(causes, text_format("spec.approval is Destructive, and it has the step %s %s",
                                        step_action_name(step->action), title));
        return;
    }
}

void hold_list_causes(ApprovalPolicy policy, const Upgrade *upgrade, TextList *causes)
{
    if (policy == APPROVAL_NEVER)
        return;
    check_sources(upgrade, causes);
    check_takeover(upgrade, causes);
    check_settings(upgrade, causes);
    check_emptiness(upgrade, causes);
    if (policy == APPROVAL_DESTRUCTIVE)
        check_destruction(upgrade, causes);
    if (policy == APPROVAL_ALWAYS)
        text_list_add(causes, "spec.approval is Always");
}

/* Some things differ between two plans of one upgrade: the name of a new object may be random, a
 * hook's last run may have expired, and an Apply depends on who may make a dry run. */
static char *identify(const Step *step)
{
    const ObjectRef *ref = &step->object->ref;
    if (step->action == STEP_NONE || (step->hook && step->ends_hook))
        return NULL;
    if (step->hook && !step->saves)
        return text_format("Run %s/%s", ref->group, ref->kind);
    if (step->action == STEP_CREATE)
        return text_format("Create %s/%s", ref->group, ref->kind);
    if (step->action == STEP_APPLY)
        return NULL;
    return text_format("%s %s", step_action_name(step->action), step->object->key);
}

Digest hold_digest(const char *release, int base, const Upgrade *upgrade)
{
    SCOPED(TextList) steps = {0};
    VECTOR_EACH (step, &upgrade->changes->steps) {
        char *identity = identify(step);
        if (identity)
            VECTOR_PUSH(&steps, identity);
    }
    text_list_sort(&steps);
    AUTO(Json) covered = json_build("[%s, %d, %s]", release, base, upgrade->next->inputs);
    json_append(covered, json_strings(&steps));
    return json_digest(covered);
}

char *hold_summarise(const Upgrade *upgrade)
{
    static const struct {
        StepAction action;
        const char *verb;
    } verbs[] = {{STEP_CREATE, "create"},
                 {STEP_CHANGE, "change"},
                 {STEP_RECREATE, "recreate"},
                 {STEP_DELETE, "delete"},
                 {STEP_RETAIN, "retain"}};
    Buffer text = {0};
    const char *separator = ": ";
    buffer_printf(&text, "%s %s", upgrade->next->chart.name, upgrade->next->chart.version);
    for (size_t i = 0; i < LENGTH(verbs); i++) {
        size_t count = 0;
        VECTOR_EACH (step, &upgrade->changes->steps)
            count += !step->hook && step->action == verbs[i].action;
        if (!count)
            continue;
        buffer_printf(&text, "%s%zu to %s", separator, count, verbs[i].verb);
        separator = ", ";
    }
    return buffer_take(&text);
}
