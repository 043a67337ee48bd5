#include "secret_values.h"

#include <string.h>

#include "keelson/renderer/renderer.h"
#include "keelson/source/scope.h"
#include "pass/secrets.h"

bool secret_values_recall_keys(Ledger *ledger, Inputs *inputs, Error *err)
{
    const HistoryEntry *deployed = history_find(ledger->history, ledger->reporter->status.revision);
    AUTO(Record) record = NULL;
    if (inputs->secret_sources && deployed &&
        !record_find(ledger->target, deployed->revision, &record, err))
        return error_wrap(err, "reading the deployed revision");
    if (record)
        inputs_add_public_keys(inputs, json_text(record->content, RECORD_SECRECY, "publicKeys"));
    return true;
}

/* The record names each secret that is in its manifest, so any other text there is public. */
static void add_text(SecretTexts *secrets, const char *text, const Record *record)
{
    bool is_common = record && secrets_places(record) && !text_set_has(&secrets->known, text) &&
                     strstr(json_text(record->content, "manifest"), text);
    (is_common ? secret_texts_add_common : secret_texts_add)(secrets, text);
}

static void add_values(SecretTexts *secrets, const Json *value, const Record *record)
{
    JSON_EACH (item, value)
        add_values(secrets, item, record);
    AUTO(char) number = json_type(value) == JSON_NUMBER ? json_print(value) : NULL;
    add_text(secrets, number ? number : json_as_text(value), record);
}

void secret_values_recall(const Home *home, const Target *target, const Record *record,
                          Reporter *reporter)
{
    if (record && secrets_are_all_in(record))
        return;
    SourceScope scope = {.kube = home->kube, .namespace = home->spec->namespace};
    JSON_EACH (source, json_at(home->resource, "spec", "valuesFrom")) {
        if (!json_text_is(source, "Secret", "kind"))
            continue;
        const char *key = *json_text(source, "key") ? json_text(source, "key") : "values.yaml";
        SCOPED(Error) ignored = {0};
        SCOPED(Buffer) file = {0};
        AUTO(Json) secret =
            source_read_object(&scope, "Secret", json_text(source, "name"), &ignored);
        if (!secret || !source_read_key(secret, key, &file))
            continue;
        AUTO(Json) values = *json_text(source, "targetPath")
                                ? json_string(buffer_text(&file))
                                : renderer_convert(buffer_text(&file), target->budget, &ignored);
        add_values(&reporter->secrets, values, record);
    }
}
