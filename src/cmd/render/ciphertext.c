#include "ciphertext.h"

#include "keelson/base/sops.h"

static bool refuse(const char *subject, Error *err)
{
    return error_set_kind(err, ERROR_INVALID,
                          "%s is encrypted with SOPS, and Keelson does not decrypt. Have the tool "
                          "that applies it decrypt it, as spec.decryption of a Flux Kustomization "
                          "does",
                          subject);
}

bool ciphertext_refuse_text(Span text, Error *err)
{
    return !sops_has_ciphertext(text.data, text.length) || refuse("it", err);
}

/* Leaves `path` at the first ciphertext. */
static bool find(Value value, Buffer *path)
{
    size_t length = path->length;
    if (value_kind(value) == KIND_STRING)
        return sops_has_ciphertext(value.string.data, value.string.length);
    for (size_t i = 0; value_kind(value) == KIND_LIST && i < value.list.count; i++) {
        buffer_printf(path, "[%zu]", i);
        if (find(value.list.items[i], path))
            return true;
        buffer_truncate(path, length);
    }
    Map *map = value_kind(value) == KIND_MAP ? value.map : NULL;
    MAP_EACH (entry, map) {
        buffer_printf(path, "%s%s", length ? "." : "", entry->key.data);
        if (find(entry->value, path))
            return true;
        buffer_truncate(path, length);
    }
    return false;
}

bool ciphertext_refuse_value(Value value, Error *err)
{
    SCOPED(Buffer) path = {0};
    return !find(value, &path) || refuse(buffer_text(&path), err);
}
