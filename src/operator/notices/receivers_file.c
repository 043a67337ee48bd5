#include "keelson/base/file.h"
#include "keelson/loop/url.h"
#include "receiver.h"

enum {
    FILE_LIMIT = 1 << 20,
    RECEIVER_LIMIT = 32,
};

static bool check_fields(const Json *entry, Error *err)
{
    SCOPED(TextList) known = {0};
    text_list_split(&known, "type url urlFile namespaces selector severity", ' ');
    if (json_type(entry) != JSON_OBJECT)
        return error_set(err, "it is no map with a type and a url");
    JSON_EACH (field, entry) {
        bool is_list = text_equal(json_key(field), "namespaces");
        if (!text_list_has(&known, json_key(field)))
            return error_set(
                err,
                "it has a field other than type, url, urlFile, namespaces, selector and severity");
        if (json_type(field) != JSON_NULL &&
            json_type(field) != (is_list ? JSON_ARRAY : JSON_STRING))
            return error_set(err, "%s takes %s", json_key(field), is_list ? "a list" : "a text");
    }
    return true;
}

static bool read_address(Receiver *receiver, const Json *entry, Error *err)
{
    const char *url = json_text(entry, "url"), *file = json_text(entry, "urlFile");
    SCOPED(Url) parsed = {0};
    if (!*url == !*file)
        return error_set(err, "it needs either a url or a urlFile");
    if (*url && !url_parse(&parsed, NULL, url, NULL))
        return error_set(err, "its url is no HTTP or HTTPS URL");
    receiver->url = *url ? text_copy(url) : NULL;
    receiver->url_file = *file ? text_copy(file) : NULL;
    return true;
}

static bool read_filters(Receiver *receiver, const Json *entry, Error *err)
{
    const char *severity = json_text(entry, "severity");
    json_read_texts(&receiver->namespaces, json_at(entry, "namespaces"));
    while (*severity && !text_equal(severity, severity_name(receiver->least)))
        if (++receiver->least == SEVERITY_COUNT)
            return error_set(err, "severity takes info, warning or error");
    return selector_parse(&receiver->selector, json_text(entry, "selector"), err) ||
           error_wrap(err, "selector");
}

static bool add(Receivers *receivers, const Json *entry, Error *err)
{
    VECTOR_PUSH(receivers, (Receiver){.format = format_find(json_text(entry, "type"))});
    Receiver *receiver = &receivers->items[receivers->count - 1];
    if (!check_fields(entry, err))
        return false;
    if (!receiver->format)
        return error_set(err, "type takes " FORMAT_TYPES);
    receiver->name = text_format("%zu (%s)", receivers->count, receiver->format->type);
    return read_address(receiver, entry, err) && read_filters(receiver, entry, err);
}

bool receivers_load(Receivers *receivers, const char *path, Error *err)
{
    SCOPED(Buffer) text = {0};
    AUTO(Json) list = file_read(&text, path, FILE_LIMIT, err) ? json_parse_yaml(&text, err) : NULL;
    if (!list)
        return false;
    if (json_type(list) != JSON_ARRAY)
        return error_set(err, "%s has no list of receivers", path);
    if (json_count(list) > RECEIVER_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "there may be %d receivers at most",
                              RECEIVER_LIMIT);
    JSON_EACH (entry, list)
        if (!add(receivers, entry, err))
            return error_wrap(err, "receiver %zu", receivers->count);
    return true;
}

void receivers_clear(Receivers *receivers)
{
    VECTOR_EACH (receiver, receivers) {
        while (receiver->is_sending)
            wait_queue_drain(&receiver->changed);
        free(receiver->name);
        free(receiver->url);
        free(receiver->url_file);
        text_list_clear(&receiver->namespaces);
        selector_clear(&receiver->selector);
        text_list_clear(&receiver->waiting);
    }
    free(receivers->items);
    *receivers = (Receivers){0};
}
