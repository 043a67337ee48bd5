#include "keelson/cluster/crd_index.h"

#include "keelson/crd/definition.h"
#include "keelson/crd/ownership_labels.h"
#include "keelson/kube/client.h"

static IndexedCrd *find(const CrdIndex *index, const char *name)
{
    VECTOR_EACH (entry, index)
        if (text_equal(entry->name, name))
            return entry;
    return NULL;
}

static Digest state_of(const Json *crd)
{
    static const char *const keys[] = {"uid", "generation", "deletionTimestamp", "labels",
                                       "annotations"};
    AUTO(Json) state = json_object();
    for (size_t i = 0; i < LENGTH(keys); i++)
        json_set(state, keys[i], json_copy(json_at(crd, "metadata", keys[i])));
    return json_digest(state);
}

bool crd_index_put(CrdIndex *index, const Json *crd)
{
    IndexedCrd *entry = find(index, crd_name(crd));
    if (!entry) {
        VECTOR_PUSH(index, (IndexedCrd){.name = text_copy(crd_name(crd))});
        entry = &index->items[index->count - 1];
    }
    Digest before = entry->state;
    CrdOwnership ownership = crd_ownership(crd);
    free(entry->owner);
    entry->owner = text_format("%s/%s", ownership.owner_namespace, ownership.owner_name);
    free(entry->helm_release);
    entry->helm_release = text_format("%s/%s", ownership.helm_namespace, ownership.helm_release);
    text_replace(&entry->chart, ownership.chart);
    text_replace(&entry->version, ownership.version);
    entry->state = state_of(crd);
    entry->listed = true;
    return !text_equal(before.text, entry->state.text);
}

bool crd_index_has(const CrdIndex *index, const char *name)
{
    return find(index, name) != NULL;
}

static void entry_clear(IndexedCrd *entry)
{
    free(entry->name);
    free(entry->owner);
    free(entry->helm_release);
    free(entry->chart);
    free(entry->version);
}

void crd_index_remove(CrdIndex *index, const char *name)
{
    IndexedCrd *entry = find(index, name);
    if (!entry)
        return;
    entry_clear(entry);
    *entry = index->items[--index->count];
}

void crd_index_names(const CrdIndex *index, const char *owner, TextList *names)
{
    VECTOR_EACH (entry, index)
        if (!owner || text_equal(entry->owner, owner))
            text_list_add(names, entry->name);
}

void crd_index_clear(CrdIndex *index)
{
    VECTOR_EACH (entry, index)
        entry_clear(entry);
    free(index->items);
    *index = (CrdIndex){0};
}

char *crd_path(const char *name)
{
    return kube_path(CRD_API_VERSION, CRD_PLURAL, NULL, name);
}

char *crd_objects_path(const Json *crd, const char *version)
{
    AUTO(char) api_version = crd_api_version(crd, version);
    return kube_path(api_version, json_text(crd, "spec", "names", "plural"), NULL, NULL);
}
