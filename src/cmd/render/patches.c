#include "patches.h"

#include <string.h>

#include "keelson/base/arena_vector.h"
#include "keelson/chart/yaml_split.h"
#include "keelson/json/patch.h"
#include "keelson/patch/strategic.h"
#include "keelson/value/json.h"
#include "keelson/value/yaml.h"
#include "name_patterns.h"

static void patch_clear(Patch *patch)
{
    json_free(patch->body);
    target_selector_clear(&patch->target);
    regex_free(patch->name_pattern);
    text_list_clear(&patch->ignored);
}
DEFINE_SCOPED(Patch, patch_clear)

static Json *json_of_value(Value value, Error *err)
{
    SCOPED(Buffer) text = {0};
    return json_encode(&text, value, 0, err) ? json_parse_buffer(&text, err) : NULL;
}

static Json *read_yaml(Span text, Error *err)
{
    SCOPED(Arena) scratch = {0};
    Value value;
    return yaml_read(&scratch, text, NUMBERS_EXACT, &value, err) ? json_of_value(value, err) : NULL;
}

/* With no target, a patch that names an object is for that one. */
static Json *implied_target(Patch *patch)
{
    Json *target = json_build("{'kind': %s, 'name': %s}", json_text(patch->body, "kind"),
                              json_text(patch->body, "metadata", "name"));
    if (!patch->is_strategic)
        return target;
    const char *api_version = json_text(patch->body, "apiVersion");
    const char *slash = strchr(api_version, '/');
    AUTO(char) group = text_format("%.*s", slash ? (int)(slash - api_version) : 0, api_version);
    patch->core_only = *api_version && !slash;
    json_set_text(target, "group", group);
    json_set_text(target, "namespace", json_text(patch->body, "metadata", "namespace"));
    return target;
}

static bool set_target(Patch *patch, const Json *given, Error *err)
{
    bool has_target = patch->is_strategic ? given != NULL : json_count(given) > 0;
    AUTO(Json) implied = has_target ? NULL : implied_target(patch);
    if (!target_selector_parse(&patch->target, has_target ? given : implied, err))
        return error_wrap(err, "target");
    AUTO(char) pattern = TAKE(patch->target.name_pattern);
    if (pattern)
        patch->name_pattern = name_pattern_compile(pattern, err);
    return !pattern || patch->name_pattern || error_wrap(err, "target");
}

static bool add_document(Patches *patches, const Json *entry, size_t index, Span text, Error *err)
{
    SCOPED(Patch) patch = {.index = index, .body = read_yaml(text, err)};
    JsonType type = json_type(patch.body);
    if (!patch.body || type == JSON_NULL)
        return patch.body != NULL;
    if (type != JSON_OBJECT && type != JSON_ARRAY)
        return error_set_kind(err, ERROR_INVALID,
                              "it is neither a list of operations nor a mapping to merge");
    patch.is_strategic = type == JSON_OBJECT && json_text_is(entry, "Strategic", "type");
    if (!set_target(&patch, json_at(entry, "target"), err))
        return false;
    VECTOR_PUSH(patches, TAKE(patch));
    return true;
}

/* Only a strategic patch may be several documents. */
static bool add_entry(Patches *patches, const Json *entry, size_t index, Error *err)
{
    size_t before = patches->count;
    for (Span rest = span_of(json_text(entry, "patch")); rest.length > 0;) {
        const char *start = rest.data;
        if (json_text_is(entry, "Strategic", "type"))
            yaml_split_next_in_stream(&rest);
        else
            rest = span_from(rest, rest.length);
        /* With its last line break, which a closing block of text keeps. */
        if (!add_document(patches, entry, index, (Span){start, (size_t)(rest.data - start)}, err))
            return false;
    }
    return patches->count > before ||
           error_set_kind(err, ERROR_INVALID,
                          "it is neither a list of operations nor a mapping to merge");
}

bool patches_parse(Patches *patches, Value list, Error *err)
{
    AUTO(Json) entries = json_of_value(list, err);
    size_t index = 0;
    JSON_EACH (entry, entries) {
        if (!add_entry(patches, entry, index, err))
            return error_wrap(err, "spec.patches[%zu]", index);
        index++;
    }
    return entries != NULL;
}

static bool picks(const Patch *patch, const Json *object, const char *namespace)
{
    if (patch->core_only && strchr(json_text(object, "apiVersion"), '/'))
        return false;
    return target_selector_matches(&patch->target, object, namespace) &&
           (!patch->name_pattern ||
            regex_matches(patch->name_pattern, span_of(json_text(object, "metadata", "name"))));
}

static bool patch_object(Patch *patch, Json *object, Error *err)
{
    if (patch->is_strategic)
        return strategic_merge(object, patch->body, &patch->ignored, err);
    if (json_type(patch->body) == JSON_ARRAY)
        return json_patch_apply(object, patch->body, err);
    json_merge_patch_apply(object, patch->body);
    return true;
}

/* Sets `*changed` if the patch picks any of the objects. */
static bool patch_objects(Patch *patch, const char *namespace, Json *objects, bool *changed,
                          Error *err)
{
    for (Json *object = json_first(objects), *next; object; object = next) {
        next = json_next(object);
        if (!picks(patch, object, namespace))
            continue;
        patch->matched = *changed = true;
        const char *its = json_text(object, "metadata", "namespace");
        AUTO(char) title = text_format("%s %s%s%s", json_text(object, "kind"), its, *its ? "/" : "",
                                       json_text(object, "metadata", "name"));
        if (patch->is_strategic && strategic_deletes(patch->body))
            json_remove_item(objects, object);
        else if (!patch_object(patch, object, err))
            return error_wrap(err, "spec.patches[%zu]: %s", patch->index, title);
    }
    return true;
}

static void rewrite(Arena *arena, Document *document, const Json *objects)
{
    SCOPED(Buffer) text = {0};
    json_write_documents(&text, objects);
    document->text = value_string(arena, span_of_buffer(&text)).string;
    document->objects.count = 0;
    JSON_EACH (object, objects) {
        AUTO(char) printed = json_print(object);
        ARENA_PUSH(arena, &document->objects, value_text(arena, printed).string);
    }
}

static bool patch_document(Patches *patches, const char *namespace, Arena *arena,
                           Document *document, Error *err)
{
    AUTO(Json) objects = json_array();
    VECTOR_EACH (text, &document->objects) {
        Json *object = json_parse(text->data, text->length, err);
        if (!object)
            return error_wrap(err, "%s", document->source);
        json_append(objects, object);
    }
    bool changed = false;
    VECTOR_EACH (patch, patches)
        if (!patch_objects(patch, namespace, objects, &changed, err))
            return false;
    if (changed)
        rewrite(arena, document, objects);
    return true;
}

bool patches_apply(Patches *patches, const char *namespace, Arena *arena, Documents *documents,
                   Error *err)
{
    if (!patches->count)
        return true;
    Documents kept = {0};
    VECTOR_EACH (document, documents) {
        bool had_objects = document->objects.count > 0;
        if (!patch_document(patches, namespace, arena, document, err))
            return false;
        if (document->objects.count || !had_objects)
            ARENA_PUSH(arena, &kept, *document);
    }
    *documents = kept;
    return true;
}

void patches_warn(const Patches *patches, TextList *warnings)
{
    VECTOR_EACH (patch, patches) {
        AUTO(char) unmatched = text_format(
            "spec.patches[%zu] matches no object of the chart; check its target", patch->index);
        if (!patch->matched)
            text_list_add_once(warnings, unmatched);
        VECTOR_EACH (sentence, &patch->ignored)
            VECTOR_PUSH(warnings, text_format("spec.patches[%zu]: %s", patch->index, *sentence));
    }
}
