#include "side.h"

#include <uthash.h>

#include "keelson/kube/discovery.h"
#include "keelson/object/ref.h"
#include "keelson/source/flux.h"

typedef struct SideEntry {
    char *key;
    const FileObject *object;
    UT_hash_handle hh;
} SideEntry;

bool is_flux_source(const Json *object)
{
    return text_starts_with(json_text(object, "apiVersion"), FLUX_SOURCE_GROUP "/");
}

static SideEntry *find_entry(const Side *side, const char *key)
{
    SideEntry *entry = NULL;
    HASH_FIND_STR(side->entries, key, entry);
    return entry;
}

static void add_entry(Side *side, const FileObject *object)
{
    const Json *body = object->body;
    AUTO(char) key =
        text_format("%s/%s/%s", json_text(body, "kind"), json_text(body, "metadata", "namespace"),
                    json_text(body, "metadata", "name"));
    if (find_entry(side, key))
        return;
    SideEntry *entry = NEW(SideEntry);
    *entry = (SideEntry){.key = TAKE(key), .object = object};
    HASH_ADD_KEYPTR(hh, side->entries, entry->key, strlen(entry->key), entry);
}

static void note_made(Side *side, const Json *body)
{
    const char *names[] = {
        json_text(body, "metadata", "name"), json_text(body, "spec", "target", "name"),
        json_text(body, "spec", "secretName"), json_text(body, "spec", "destination", "name")};
    for (size_t i = 0; i < LENGTH(names); i++) {
        AUTO(char) key = text_format("%s/%s", json_text(body, "metadata", "namespace"), names[i]);
        text_set_add(&side->made, key);
    }
}

static bool may_make_secrets(const Json *body)
{
    const char *kind = json_text(body, "kind");
    return strstr(json_text(body, "apiVersion"), ".") && !text_ends_with(kind, "Release") &&
           !text_equal(kind, "Kustomization") && !strstr(json_text(body, "apiVersion"), "k8s.io/");
}

Side side_make(const Checkout *files, const Checkout *assumed)
{
    Side side = {.files = files};
    for (size_t i = 0; assumed && i < assumed->objects.count; i++)
        if (object_is(assumed->objects.items[i]->body, "", "ConfigMap"))
            add_entry(&side, assumed->objects.items[i]);
    VECTOR_EACH (object, &files->objects) {
        const Json *body = (*object)->body;
        if (is_flux_source(body) || object_is(body, "", "ConfigMap") ||
            object_is(body, "", "Secret"))
            add_entry(&side, *object);
        else if (may_make_secrets(body))
            note_made(&side, body);
    }
    return side;
}

void side_clear(Side *side)
{
    SideEntry *entry = side->entries;
    HASH_CLEAR(hh, side->entries);
    while (entry) {
        SideEntry *next = entry->hh.next;
        free(entry->key);
        free(entry);
        entry = next;
    }
    text_set_clear(&side->made);
}

const FileObject *side_find(const Side *side, const char *kind, const char *namespace,
                            const char *name)
{
    AUTO(char) exact = text_format("%s/%s/%s", kind, namespace, name);
    AUTO(char) anywhere = text_format("%s//%s", kind, name);
    const SideEntry *entry = find_entry(side, exact);
    entry = entry ? entry : find_entry(side, anywhere);
    return entry ? entry->object : NULL;
}

bool side_may_make(const Side *side, const char *namespace, const char *name)
{
    AUTO(char) exact = text_format("%s/%s", namespace, name);
    return text_set_has(&side->made, exact) || text_set_has(&side->made, strchr(exact, '/'));
}

bool side_read_live(Kube *kube, const char *kind, const char *namespace, const char *name,
                    Json **object, Error *err)
{
    bool is_core = text_equal(kind, "ConfigMap") || text_equal(kind, "Secret");
    SCOPED(KubeResource) resource = {0};
    SCOPED(Error) failure = {0};
    if (!discovery_find_any_version(kube, is_core ? "v1" : FLUX_SOURCE_GROUP "/v1", kind, &resource,
                                    &failure))
        return !error_may_pass(&failure) || error_move(err, &failure);
    AUTO(char) path = kube_path(resource.api_version, resource.plural, namespace, name);
    return !*name || kube_find(kube, path, 0, object, err);
}
