#include "secrets.h"

bool secrets_record_is_abroad(const Spec *spec)
{
    return spec->kubeconfig || !text_equal(spec->storage_namespace, spec->namespace);
}

static void add_lists(const Json *lists, SecretTexts *secrets)
{
    JSON_EACH (text, json_at(lists, "texts"))
        secret_texts_add(secrets, json_as_text(text));
    JSON_EACH (text, json_at(lists, "common"))
        secret_texts_add_common(secrets, json_as_text(text));
}

void secrets_recall(const Record *record, SecretTexts *secrets)
{
    secret_texts_exempt(secrets, json_text(record->content, "chart", "metadata", "name"));
    add_lists(json_at(record->content, RECORD_SECRECY, "rendered"), secrets);
    add_lists(json_at(record->content, RECORD_SECRECY, "given"), secrets);
}

/* The keys of the values that `public` lacks, so that a later chart can be seen to drop one. */
static Json *outline(const Json *config, const Json *public, const SecretTexts *secrets)
{
    Json *keys = json_object();
    JSON_EACH (member, config) {
        const Json *beside = json_at(public, json_key(member));
        AUTO(char) key = secret_texts_hide_in_field(secrets, json_key(member));
        if (!json_equal(member, beside))
            json_set(keys, key,
                     outline(json_type(member) == JSON_OBJECT ? member : NULL, beside, secrets));
    }
    return keys;
}

void secrets_take(const Spec *spec, const Json *report, Record *record, SecretTexts *secrets)
{
    Json *found = json_copy(json_at(report, "secrecy"));
    AUTO(Json) public_config = json_detach(found, "publicConfig");
    bool is_in_notes = json_is_true(found, "inNotes");
    json_remove(found, "inNotes");
    json_set(record->content, RECORD_SECRECY, found);
    secrets_recall(record, secrets);
    if (!secrets_record_is_abroad(spec))
        return;
    json_remove(found, "given");
    if (public_config) {
        json_set(found, "withheld", outline(json_at(report, "config"), public_config, secrets));
        json_set(record->content, "config", TAKE(public_config));
    }
    if (is_in_notes)
        json_remove(json_at(record->content, "info"), "notes");
}

const Json *secrets_places(const Record *record)
{
    return json_at(record->content, RECORD_SECRECY, "places");
}

bool secrets_may_be_in(const Record *record)
{
    return !secrets_places(record) || json_at(record->content, RECORD_SECRECY, "rendered");
}

bool secrets_are_all_in(const Record *record)
{
    return !secrets_may_be_in(record) || json_at(record->content, RECORD_SECRECY, "given");
}

char *secrets_hide_in_key(const SecretTexts *secrets, const char *key)
{
    const char *place = strchrnul(strchrnul(key, '/') + 1, '/');
    AUTO(char) hidden = secret_texts_hide_in_field(secrets, place);
    return text_format("%.*s%s", (int)(place - key), key, hidden);
}

void secrets_hide_in_keys(const SecretTexts *secrets, TextList *keys)
{
    SCOPED(TextList) whole = TAKE(*keys);
    VECTOR_EACH (key, &whole) {
        AUTO(char) hidden = secrets_hide_in_key(secrets, *key);
        text_list_add_once(keys, hidden);
    }
}
