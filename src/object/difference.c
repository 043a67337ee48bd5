#include "keelson/object/difference.h"

#include "keelson/json/diff.h"

enum {
    NAMED_FIELDS = 3
};

void difference_drop_bookkeeping(Json *object)
{
    static const char *const keys[] = {"managedFields", "resourceVersion", "generation"};
    json_remove(object, "status");
    for (size_t i = 0; i < LENGTH(keys); i++)
        json_remove(json_at(object, "metadata"), keys[i]);
}

static Json *content_of(const Json *object)
{
    Json *content = json_copy(object);
    difference_drop_bookkeeping(content);
    return content;
}

bool difference_in_content(const Json *before, const Json *after)
{
    AUTO(Json) old = content_of(before);
    AUTO(Json) new = content_of(after);
    return !json_equal(old, new);
}

/* Adds the field managers of `object` that own something else in `other`. */
static void list_managers(const Json *object, const Json *other, TextList *managers)
{
    JSON_EACH (entry, json_at(object, "metadata", "managedFields")) {
        const char *manager = json_text(entry, "manager");
        bool stays = false;
        JSON_EACH (twin, json_at(other, "metadata", "managedFields"))
            stays |= json_text_is(twin, manager, "manager") &&
                     json_equal(json_at(twin, "fieldsV1"), json_at(entry, "fieldsV1"));
        if (!stays)
            text_list_add_once(managers, manager);
    }
}

bool difference_in_own_fields(const Json *before, const Json *after)
{
    SCOPED(TextList) managers = {0};
    list_managers(after, before, &managers);
    return text_list_has(&managers, "helm");
}

static void name_field(const char *path, const Json *before, const Json *after, void *argument)
{
    (void)before;
    (void)after;
    TextList *fields = argument;
    if (fields->count <= NAMED_FIELDS)
        text_list_add(fields, fields->count < NAMED_FIELDS ? path : "...");
}

char *difference_name_fields(const Json *before, const Json *after)
{
    AUTO(Json) old = content_of(before);
    AUTO(Json) new = content_of(after);
    SCOPED(TextList) fields = {0};
    json_diff(old, new, name_field, &fields);
    return text_list_join(&fields, ", ");
}

char *difference_name_managers(const Json *before, const Json *after)
{
    SCOPED(TextList) managers = {0};
    list_managers(before, after, &managers);
    Buffer others = {0};
    VECTOR_EACH (manager, &managers)
        if (!text_equal(*manager, "helm"))
            buffer_printf(&others, "%s%s", others.length ? ", " : "", *manager);
    return buffer_take(&others);
}
