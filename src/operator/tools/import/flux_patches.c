/* A patch or a rule that Keelson would read otherwise is left out whole: half of it would change
 * the wrong objects. */
#include <string.h>

#include "converters.h"
#include "keelson/renderer/renderer.h"

/* To kustomize, all of a target but its selectors are regular expressions. A dot is left out of
 * this, since a name that has one means itself. */
#define REGEX_SIGNS "*+?|()[]{}^$\\"

static const FieldMapping target_fields[] = {
    {"target.group", "group", JSON_STRING},
    {"target.kind", "kind", JSON_STRING},
    {"target.name", "name", JSON_STRING},
    {"target.namespace", "namespace", JSON_STRING},
    {"target.labelSelector", "labelSelector", JSON_STRING},
    {"target.annotationSelector", "annotationSelector", JSON_STRING},
};

static const char *const drift_modes[][2] = {{"enabled", "Correct"}, {"warn", "Report"}};

/* The kinds of "A|B" or "(A|B)". */
static void split_kinds(TextList *kinds, const char *pattern)
{
    int wrapped = *pattern == '(' && text_ends_with(pattern, ")");
    AUTO(char) inner = text_format("%.*s", (int)strlen(pattern) - 2 * wrapped, pattern + wrapped);
    text_list_split(kinds, inner, '|');
}

static const char *target_problem(Json *target)
{
    static const char *const keys[] = {"group", "version", "kind", "name", "namespace"};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (json_text_is(target, ".*", keys[i]))
            json_remove(target, keys[i]);
    SCOPED(TextList) literals = {0};
    split_kinds(&literals, json_text(target, "kind"));
    text_list_add(&literals, json_text(target, "group"));
    text_list_add(&literals, json_text(target, "namespace"));
    VECTOR_EACH (literal, &literals)
        if (strpbrk(*literal, REGEX_SIGNS))
            return "of a target, only the name can be a regular expression";
    /* An object has one version in a chart, so beside a kind a version picks nothing more. */
    if (*json_text(target, "version") && !*json_text(target, "kind"))
        return "Keelson's targets have no version; name the kinds";
    return NULL;
}

/* Appends `body` to a list of the spec, once for each kind of the rule's target. */
static void add_for_target(const Fields *rule, const char *list, const Json *body)
{
    AUTO(Json) target = json_object();
    fields_carry(rule, target_fields, LENGTH(target_fields), target);
    fields_drop(rule, "target.version");
    if (strpbrk(json_text(target, "name"), REGEX_SIGNS))
        json_set(target, "namePattern", json_detach(target, "name"));
    /* An empty target picks every object, where none leaves the choice to the patch. */
    if (!json_count(target) && fields_peek(rule, "target"))
        json_set_text(target, "namePattern", ".*");

    SCOPED(TextList) kinds = {0};
    split_kinds(&kinds, json_text(target, "kind"));
    if (!kinds.count)
        VECTOR_PUSH(&kinds, NULL);
    VECTOR_EACH (kind, &kinds) {
        json_set_text(target, "kind", *kind);
        Json *entry = json_count(target) ? json_build("{'target': %j}", target) : json_object();
        json_merge(entry, body);
        json_append(json_ensure_array(rule->conversion->spec, list), entry);
    }
}

static void leave_out(const Fields *rule, const char *path, const char *problem)
{
    conversion_note(rule->conversion, "%s of %s is not carried over: %s", path, rule->title,
                    problem);
    while (json_first(rule->rest))
        json_remove_item(rule->rest, json_first(rule->rest));
}

static bool merges_strategically(const Json *patch)
{
    JSON_EACH (member, patch)
        if (json_type(member) == JSON_ARRAY || text_starts_with(json_key(member), "$") ||
            merges_strategically(member))
            return true;
    return false;
}

/* A strategic merge puts an annotation's value in quotes. */
static bool has_bare_annotation(const Json *patch)
{
    JSON_EACH (value, json_at(patch, "metadata", "annotations"))
        if (json_type(value) == JSON_NUMBER || json_type(value) == JSON_BOOLEAN)
            return true;
    return false;
}

/* kustomize ignores the identity in a patch that has a target, where a merge would rename. */
static Json *without_identity(Conversion *c, Json *patch)
{
    json_remove(patch, "apiVersion");
    json_remove(patch, "kind");
    json_remove(json_at(patch, "metadata"), "name");
    json_remove(json_at(patch, "metadata"), "namespace");
    if (!json_count(json_at(patch, "metadata")))
        json_remove(patch, "metadata");
    return conversion_yaml(c, patch);
}

static void carry_patch(const Fields *rule, const char *path)
{
    Conversion *c = rule->conversion;
    const char *text = fields_take_text(rule, "patch");
    AUTO(Json) patch = renderer_convert(text, NULL, NULL);
    bool merges = json_type(patch) == JSON_OBJECT;
    const char *problem = target_problem(fields_peek(rule, "target"));
    if (!merges && json_type(patch) != JSON_ARRAY)
        problem = "it is neither a mapping nor a list in YAML";
    if (problem) {
        leave_out(rule, path, problem);
        return;
    }
    /* Where a plain merge does the same, it is kept plain. */
    bool is_strategic = merges && (merges_strategically(patch) || has_bare_annotation(patch) ||
                                   !fields_peek(rule, "target") || strstr(text, "\n---"));
    AUTO(Json) body = json_object();
    json_set_text(body, "type", is_strategic ? "Strategic" : NULL);
    json_set(body, "patch",
             merges && !is_strategic ? without_identity(c, patch) : json_string(text));
    add_for_target(rule, "patches", body);
}

static void carry_common_metadata(const Fields *release)
{
    static const FieldMapping sections[] = {
        {"commonMetadata.labels", "labels", JSON_OBJECT},
        {"commonMetadata.annotations", "annotations", JSON_OBJECT},
    };
    Conversion *c = release->conversion;
    AUTO(Json) patch = json_build("{'metadata': {}}");
    fields_carry(release, sections, LENGTH(sections), json_at(patch, "metadata"));
    if (!json_count(json_at(patch, "metadata")))
        return;
    AUTO(Json) text = conversion_yaml(c, patch);
    json_append(json_ensure_array(c->spec, "patches"), json_build("{'patch': %j}", text));
}

void flux_convert_patches(const Fields *release)
{
    size_t renderer_index = 0;
    JSON_EACH (renderer, fields_peek(release, "postRenderers")) {
        size_t index = 0;
        JSON_EACH (item, json_at(renderer, "kustomize", "patches")) {
            AUTO(char) path = text_format("spec.postRenderers[%zu].kustomize.patches[%zu]",
                                          renderer_index, index++);
            Fields rule = fields_within(release, item);
            carry_patch(&rule, path);
        }
        renderer_index++;
    }
    carry_common_metadata(release);
    if (!json_at(release->conversion->spec, "patches"))
        fields_drop(release, "postRenderStrategy");
}

static void carry_ignore_rule(const Fields *rule, const char *path)
{
    const char *problem = target_problem(fields_peek(rule, "target"));
    if (json_has_text(fields_peek(rule, "paths"), ""))
        problem = "driftIgnore takes fields, not whole objects; name each, such as /spec";
    if (problem) {
        leave_out(rule, path, problem);
        return;
    }
    AUTO(Json) body = json_object();
    fields_carry(rule, &(FieldMapping){"paths", "paths", JSON_ARRAY}, 1, body);
    add_for_target(rule, "driftIgnore", body);
}

void flux_convert_drift(const Fields *release)
{
    const char *policy = "Ignore";
    fields_take_if(release, "driftDetection.mode", "disabled");
    for (size_t i = 0; i < LENGTH(drift_modes); i++)
        if (fields_take_if(release, "driftDetection.mode", drift_modes[i][0]))
            policy = drift_modes[i][1];
    json_set_text(release->conversion->spec, "drift", policy);

    size_t index = 0;
    JSON_EACH (item, fields_peek(release, "driftDetection.ignore")) {
        AUTO(char) path = text_format("spec.driftDetection.ignore[%zu]", index++);
        Fields rule = fields_within(release, item);
        carry_ignore_rule(&rule, path);
    }
}
