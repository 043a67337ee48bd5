/* A patch or a rule that Keelson would read otherwise is left out whole: half of it would change
 * the wrong objects. */
#include <string.h>

#include "converters.h"
#include "keelson/release/renderer.h"

static const Carried target_fields[] = {
    {"target.group", "group", JSON_STRING},
    {"target.kind", "kind", JSON_STRING},
    {"target.name", "name", JSON_STRING},
    {"target.namespace", "namespace", JSON_STRING},
};

static const char *const drift_modes[][2] = {{"enabled", "Correct"}, {"warn", "Report"}};

static const char *target_obstacle(const Json *target)
{
    JSON_EACH (member, target)
        if (text_ends_with(json_key(member), "Selector") && *json_as_text(member))
            return "Keelson's targets have no selectors";
        else if (strpbrk(json_as_text(member), "*+?|()[]^$\\"))
            return "Keelson's targets are names, not regular expressions";
    return NULL;
}

static void carry_target(const Fields *rule, Json *into)
{
    AUTO(Json) target = json_object();
    fields_carry(rule, target_fields, LENGTH(target_fields), target);
    /* An object has one version in a chart, so with a kind this picks nothing more. */
    if (json_at(target, "kind"))
        fields_take_text(rule, "target.version");
    if (json_count(target))
        json_set(into, "target", TAKE(target));
}

static void leave_out(const Fields *rule, const char *path, const char *obstacle)
{
    conversion_note(rule->conversion, "%s of %s is not carried over: %s", path, rule->title,
                    obstacle);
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
    const char *obstacle = target_obstacle(fields_peek(rule, "target"));
    if ((!merges && json_type(patch) != JSON_ARRAY) || strstr(text, "\n---"))
        obstacle = "it is not one YAML document with a mapping or a list";
    if (merges && merges_strategically(patch))
        obstacle = "a merge patch replaces lists whole; write it as RFC 6902 operations";
    if (obstacle) {
        leave_out(rule, path, obstacle);
        return;
    }
    Json *carried = json_object();
    carry_target(rule, carried);
    json_set(carried, "patch",
             merges && json_count(carried) ? without_identity(c, patch) : json_string(text));
    json_append(json_ensure_array(c->spec, "patches"), carried);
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
}

static void carry_ignore_rule(const Fields *rule, const char *path)
{
    const char *obstacle = target_obstacle(fields_peek(rule, "target"));
    if (json_has_text(fields_peek(rule, "paths"), ""))
        obstacle = "driftIgnore takes fields, not whole objects; name each, such as /spec";
    if (obstacle) {
        leave_out(rule, path, obstacle);
        return;
    }
    Json *carried = json_object();
    carry_target(rule, carried);
    fields_carry(rule, &(Carried){"paths", "paths", JSON_ARRAY}, 1, carried);
    json_append(json_ensure_array(rule->conversion->spec, "driftIgnore"), carried);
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
