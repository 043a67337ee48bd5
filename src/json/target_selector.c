#include "keelson/json/target_selector.h"

#include <string.h>

static char *copy_if_set(const Json *json, const char *key)
{
    return *json_text(json, key) ? text_copy(json_text(json, key)) : NULL;
}

static bool parse_selector(Selector *selector, const Json *json, const char *key, Error *err)
{
    return selector_parse(selector, json_text(json, key), err) || error_wrap(err, "%s", key);
}

bool target_selector_parse(TargetSelector *target, const Json *json, Error *err)
{
    SCOPED(TargetSelector) parsed = {
        .group = copy_if_set(json, "group"),
        .kind = copy_if_set(json, "kind"),
        .namespace = copy_if_set(json, "namespace"),
        .name = copy_if_set(json, "name"),
        .name_pattern = copy_if_set(json, "namePattern"),
    };
    if (!parse_selector(&parsed.labels, json, "labelSelector", err) ||
        !parse_selector(&parsed.annotations, json, "annotationSelector", err))
        return false;
    *target = TAKE(parsed);
    return true;
}

void target_selector_clear(TargetSelector *target)
{
    free(target->group);
    free(target->kind);
    free(target->namespace);
    free(target->name);
    selector_clear(&target->labels);
    selector_clear(&target->annotations);
    free(target->name_pattern);
    text_list_clear(&target->names);
    *target = (TargetSelector){0};
}

static bool member_matches(const char *wanted, const char *actual)
{
    return text_is_empty(wanted) || text_equal(wanted, actual);
}

static bool group_matches(const char *group, const char *api_version)
{
    return text_is_empty(group) ||
           (text_starts_with(api_version, group) && api_version[strlen(group)] == '/');
}

static int compare_with_listed(const void *name, const void *listed)
{
    return strcmp(name, *(char *const *)listed);
}

static bool pattern_matches(const TargetSelector *target, const char *name)
{
    const TextList *names = &target->names;
    if (!target->name_pattern)
        return true;
    return names->count &&
           bsearch(name, names->items, names->count, sizeof *names->items, compare_with_listed);
}

bool target_selector_matches(const TargetSelector *target, const Json *object,
                             const char *namespace)
{
    const Json *metadata = json_at(object, "metadata");
    const char *name = json_text(metadata, "name");
    const char *its_namespace = json_text(metadata, "namespace");
    return group_matches(target->group, json_text(object, "apiVersion")) &&
           member_matches(target->kind, json_text(object, "kind")) &&
           member_matches(target->namespace, *its_namespace ? its_namespace : namespace) &&
           member_matches(target->name, name) && pattern_matches(target, name) &&
           selector_matches(&target->labels, json_at(metadata, "labels")) &&
           selector_matches(&target->annotations, json_at(metadata, "annotations"));
}

bool target_selectors_add(TargetSelectors *targets, const Json *target, Error *err)
{
    TargetSelector parsed = {0};
    if (!target_selector_parse(&parsed, target, err))
        return false;
    VECTOR_PUSH(targets, parsed);
    return true;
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
