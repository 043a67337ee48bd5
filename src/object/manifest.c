#include "keelson/object/manifest.h"

#include "keelson/object/deletion.h"

void object_identify(Object *object)
{
    object_ref_clear(&object->ref);
    free(object->key);
    object->ref = object_ref_read(object->body);
    object->key = object_ref_key(&object->ref);
}

bool object_has_generated_name(const Object *object)
{
    const Json *metadata = json_at(object->body, "metadata");
    return !*json_text(metadata, "name") && *json_text(metadata, "generateName");
}

char *object_delete_command(const Object *object, bool is_abroad)
{
    AUTO(char) resource = text_copy(object->resource);
    if (text_ends_with(resource, "."))
        resource[strlen(resource) - 1] = '\0';
    return deletion_command(&(Deletion){.resource = resource,
                                        .name = object->ref.name,
                                        .namespace = object->ref.namespace,
                                        .kubeconfig = is_abroad ? OTHER_KUBECONFIG : NULL});
}

bool object_name_in_error(const Object *object, Error *err)
{
    AUTO(char) title = object_title(object->body);
    return error_wrap(err, "%s", title);
}

void object_clear(Object *object)
{
    json_free(object->body);
    json_free(object->legacy);
    text_list_clear(&object->yielded);
    text_list_clear(&object->cleared);
    object_ref_clear(&object->ref);
    free(object->key);
    free(object->path);
    free(object->resource);
    *object = (Object){0};
}

void manifest_list_keys(const Manifest *manifest, TextSet *keys)
{
    VECTOR_EACH (object, manifest)
        text_set_add(keys, object->key);
}

void manifest_list_names(const Manifest *manifest, TextList *names)
{
    VECTOR_EACH (object, manifest)
        text_list_add(names, object->ref.name);
}

void manifest_drop_overridden(Manifest *manifest)
{
    SCOPED(TextSet) seen = {0};
    for (size_t i = manifest->count; i-- > 0;)
        if (!text_set_add(&seen, manifest->items[i].key))
            object_clear(&manifest->items[i]);
    size_t count = 0;
    VECTOR_EACH (object, manifest)
        if (object->body)
            manifest->items[count++] = *object;
    manifest->count = count;
}

/* A HorizontalPodAutoscaler and KEDA's ScaledObject name their workload alike. */
void manifest_note_autoscalers(Manifest *manifest)
{
    VECTOR_EACH (scaler, manifest) {
        const Json *scaled = json_at(scaler->body, "spec", "scaleTargetRef");
        if (!scaled)
            continue;
        const char *kind = json_at(scaled, "kind") ? json_text(scaled, "kind") : "Deployment";
        const char *namespace = scaler->ref.namespace;
        VECTOR_EACH (object, manifest)
            object->has_autoscaler |= text_equal(object->ref.kind, kind) &&
                                      json_text_is(scaled, object->ref.name, "name") &&
                                      (!*namespace || text_equal(object->ref.namespace, namespace));
    }
}

void manifest_clear(Manifest *manifest)
{
    VECTOR_EACH (object, manifest)
        object_clear(object);
    free(manifest->items);
    *manifest = (Manifest){0};
}
