#include "keelson/gitops/files.h"

Json *files_read_documents(FileReader *reader, const Json *question, const Buffer *text, int *line,
                           Error *err)
{
    AUTO(Json) answer = file_reader_ask(reader, question, text, err);
    *line = 1;
    JSON_EACH (document, json_at(answer, "documents")) {
        if (!json_at(document, "error"))
            continue;
        *line = (int)json_integer(document, "line");
        error_set_kind(err, ERROR_INVALID, "%s", json_text(document, "error"));
        return NULL;
    }
    return json_detach(answer, "documents");
}

static bool take_value(Json *value, Json *objects, Error *err)
{
    AUTO(Json) object = value;
    const char *kind = json_text(object, "kind");
    if (json_type(object) != JSON_OBJECT)
        return error_set_kind(err, ERROR_INVALID, "a document must be a map");
    if (!*kind || !*json_text(object, "apiVersion"))
        return error_set_kind(err, ERROR_INVALID, "an object has no %s",
                              *kind ? "apiVersion" : "kind");
    if (!text_equal(kind, "List") && !(text_ends_with(kind, "List") && json_at(object, "items"))) {
        json_append(objects, TAKE(object));
        return true;
    }
    /* The items of a list such as SecretList may leave out their own apiVersion and kind. */
    AUTO(char) item_kind = text_format("%.*s", (int)(strlen(kind) - strlen("List")), kind);
    for (Json *item; (item = json_shift(json_at(object, "items")));) {
        if (json_type(item) == JSON_OBJECT && !json_at(item, "kind")) {
            json_set_text(item, "kind", item_kind);
            json_set_text(item, "apiVersion", json_text(object, "apiVersion"));
        }
        if (!take_value(item, objects, err))
            return false;
    }
    return true;
}

bool files_take_objects(Json *document, Json *objects, Error *err)
{
    return json_type(json_at(document, "value")) == JSON_NULL ||
           take_value(json_detach(document, "value"), objects, err);
}

bool files_read_objects(FileReader *reader, const Buffer *text, Json *objects, int *line,
                        Error *err)
{
    AUTO(Json) documents = files_read_documents(reader, NULL, text, line, err);
    JSON_EACH (document, documents) {
        *line = (int)json_integer(document, "line");
        if (!files_take_objects(document, objects, err))
            return false;
    }
    return documents != NULL;
}

bool files_mention_kind(const Buffer *text, const char *kind)
{
    /* UTF-16 cannot be searched, so it may hold anything. */
    if (strlen(buffer_text(text)) < text->length)
        return true;
    for (const char *at = buffer_text(text); (at = strstr(at, "kind"));) {
        at += strlen("kind");
        size_t gap = strspn(at, "\"': \t\r\n");
        if (memchr(at, ':', gap) && (!kind || (text_starts_with(at + gap, kind) &&
                                               strchr("\"', \t\r\n}", at[gap + strlen(kind)]))))
            return true;
    }
    return false;
}

bool files_has_manifest_name(const char *name)
{
    return text_ends_with(name, ".yaml") || text_ends_with(name, ".yml") ||
           text_ends_with(name, ".json");
}
