#include "keelson/crd/bundle.h"

const CrdEntry *crd_bundle_find(const CrdBundle *bundle, const char *name)
{
    VECTOR_EACH (entry, bundle)
        if (text_equal(crd_name(entry->crd), name))
            return entry;
    return NULL;
}

void crd_bundle_add(CrdBundle *bundle, CrdEntry entry)
{
    CrdEntry *known = (CrdEntry *)crd_bundle_find(bundle, crd_name(entry.crd));
    if (!known) {
        VECTOR_PUSH(bundle, entry);
    } else if (entry.templated && !known->templated) {
        json_free(known->crd);
        *known = entry;
    } else {
        json_free(entry.crd);
    }
}

void crd_bundle_complete(CrdBundle *bundle, CrdBundle *other)
{
    VECTOR_EACH (entry, other)
        if (!crd_bundle_find(bundle, crd_name(entry->crd)))
            VECTOR_PUSH(bundle, TAKE(*entry));
}

bool crd_bundle_validate(const CrdBundle *bundle, Error *err)
{
    VECTOR_EACH (entry, bundle) {
        if (!*crd_name(entry->crd))
            return error_set_kind(err, ERROR_INVALID, "the chart has a CRD without metadata.name");
        if (!json_text_is(entry->crd, CRD_API_VERSION, "apiVersion"))
            return error_set_kind(
                err, ERROR_INVALID,
                "CRD %s is written for %s, which Kubernetes no longer serves. Use a "
                "later chart, or install its CRDs otherwise and set spec.crds.policy: Skip",
                crd_name(entry->crd), json_text(entry->crd, "apiVersion"));
        if (!*crd_storage_version(entry->crd))
            return error_set_kind(err, ERROR_INVALID, "CRD %s has no version with storage: true",
                                  crd_name(entry->crd));
    }
    return true;
}

void crd_bundle_write(Buffer *out, const CrdBundle *bundle)
{
    VECTOR_EACH (entry, bundle) {
        buffer_printf(out, "{\"templated\":%s,\"inSubchart\":%s,\"crd\":",
                      entry->templated ? "true" : "false", entry->in_subchart ? "true" : "false");
        json_write(out, entry->crd);
        buffer_append_text(out, "}\n");
    }
}

static bool add_stored(Json *entry, void *bundle, Error *err __attribute__((unused)))
{
    crd_bundle_add(bundle, (CrdEntry){json_detach(entry, "crd"), json_is_true(entry, "templated"),
                                      json_is_true(entry, "inSubchart")});
    return true;
}

bool crd_bundle_read(CrdBundle *bundle, const Buffer *text, Error *err)
{
    return json_parse_lines(text, add_stored, bundle, err);
}

void crd_bundle_clear(CrdBundle *bundle)
{
    VECTOR_EACH (entry, bundle)
        json_free(entry->crd);
    free(bundle->items);
    *bundle = (CrdBundle){0};
}
