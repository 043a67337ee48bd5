#include "keelson/object/encryption.h"

#include "keelson/base/base64.h"
#include "keelson/base/sops.h"

/* kustomize's secretGenerator puts an encrypted file into a Secret that has no `sops` of its own.
 */
static bool has_ciphertext(const Json *data)
{
    JSON_EACH (entry, data) {
        const char *text = json_as_text(entry);
        SCOPED(Buffer) decoded = {0};
        base64_decode(&decoded, text, strlen(text));
        if (sops_has_ciphertext(text, strlen(text)) ||
            sops_has_ciphertext(decoded.data, decoded.length))
            return true;
    }
    return false;
}

bool object_is_encrypted(const Json *object)
{
    if (json_at(object, "sops", "mac"))
        return true;
    return json_text_is(object, "Secret", "kind") &&
           (has_ciphertext(json_at(object, "data")) ||
            has_ciphertext(json_at(object, "stringData")));
}

static void replace_below(Json *json, bool is_encoded)
{
    SCOPED(Buffer) encoded = {0};
    if (is_encoded)
        base64_encode(&encoded, PLACEHOLDER, strlen(PLACEHOLDER));
    for (Json *item = json_first(json), *next; item; item = next) {
        next = json_next(item);
        const char *text = json_as_text(item);
        if (is_encoded || sops_has_ciphertext(text, strlen(text)))
            json_replace_item(json, item, json_string(is_encoded ? encoded.data : PLACEHOLDER));
        else
            replace_below(item, false);
    }
}

Json *object_without_ciphertext(const Json *object)
{
    Json *copy = json_copy(object);
    if (!object_is_encrypted(object))
        return copy;
    json_remove(copy, "sops");
    if (json_text_is(copy, "Secret", "kind"))
        replace_below(json_at(copy, "data"), true);
    replace_below(copy, false);
    return copy;
}
