#include "api/shape.h"

#include <string.h>

/* Every VECTOR has this layout. It is moved in and out with memcpy(), which aliasing allows. */
typedef VECTOR(char) List;

static List list_at(const void *field)
{
    List list;
    memcpy(&list, field, sizeof list);
    return list;
}

static int enum_of(const Member *member, const char *name)
{
    for (int value = 0; member->name_of(value); value++)
        if (text_equal(member->name_of(value), name))
            return value;
    return 0;
}

static void read_list(const Shape *shape, void *field, const Json *array)
{
    List list = {.capacity = json_count(array)};
    if (!list.capacity)
        return;
    list.items = memory_new(list.capacity * shape->size);
    JSON_EACH (item, array)
        shape_read(shape, list.items + list.count++ * shape->size, item);
    memcpy(field, &list, sizeof list);
}

static void read_member(const Member *member, void *field, const Json *json)
{
    switch (member->type) {
    case MEMBER_TEXT:
        *(char **)field = text_copy(json_as_text(json));
        break;
    case MEMBER_INTEGER:
    case MEMBER_COUNT:
        *(int *)field = (int)json_as_integer(json);
        break;
    case MEMBER_BOOLEAN:
        *(bool *)field = json_as_boolean(json);
        break;
    case MEMBER_ENUM:
        *(int *)field = enum_of(member, json_as_text(json));
        break;
    case MEMBER_TEXTS:
        json_read_texts(field, json);
        break;
    case MEMBER_JSON:
        *(Json **)field = json_copy(json);
        break;
    case MEMBER_STRUCT:
        shape_read(member->shape, field, json);
        break;
    case MEMBER_LIST:
        read_list(member->shape, field, json);
        break;
    }
}

void shape_read(const Shape *shape, void *value, const Json *json)
{
    for (const Member *member = shape->members; member->key; member++)
        if (json_at(json, member->key))
            read_member(member, (char *)value + member->offset, json_at(json, member->key));
}

static Json *unless_empty(Json *container)
{
    AUTO(Json) held = container;
    return json_first(held) ? TAKE(held) : NULL;
}

static Json *text_unless_empty(const char *text)
{
    return text_is_empty(text) ? NULL : json_string(text);
}

static Json *write_list(const Shape *shape, List list)
{
    Json *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_append(array, shape_write(shape, list.items + i * shape->size));
    return array;
}

/* Counts alone do not make a struct present. */
static Json *write_struct(const Shape *shape, const void *field)
{
    AUTO(Json) object = shape_write(shape, field);
    for (const Member *member = shape->members; member->key; member++)
        if (member->type != MEMBER_COUNT && json_at(object, member->key))
            return TAKE(object);
    return NULL;
}

static Json *write_member(const Member *member, const void *field)
{
    switch (member->type) {
    case MEMBER_TEXT:
        return text_unless_empty(*(char *const *)field);
    case MEMBER_INTEGER:
        return *(const int *)field ? json_number(*(const int *)field) : NULL;
    case MEMBER_COUNT:
        return json_number(*(const int *)field);
    case MEMBER_BOOLEAN:
        return *(const bool *)field ? json_boolean(true) : NULL;
    case MEMBER_ENUM:
        return text_unless_empty(member->name_of(*(const int *)field));
    case MEMBER_TEXTS:
        return unless_empty(json_strings(field));
    case MEMBER_JSON:
        return json_copy(*(Json *const *)field);
    case MEMBER_STRUCT:
        return write_struct(member->shape, field);
    case MEMBER_LIST:
        return unless_empty(write_list(member->shape, list_at(field)));
    }
    return NULL;
}

Json *shape_write(const Shape *shape, const void *value)
{
    Json *object = json_object();
    for (const Member *member = shape->members; member->key; member++)
        json_set(object, member->key, write_member(member, (const char *)value + member->offset));
    return object;
}

void shape_copy(const Shape *shape, void *to, const void *from)
{
    AUTO(Json) json = shape_write(shape, from);
    shape_read(shape, to, json);
}

static void clear_list(const Shape *shape, List list)
{
    for (size_t i = 0; i < list.count; i++)
        shape_clear(shape, list.items + i * shape->size);
    free(list.items);
}

void shape_clear(const Shape *shape, void *value)
{
    for (const Member *member = shape->members; member->key; member++) {
        void *field = (char *)value + member->offset;
        if (member->type == MEMBER_TEXT)
            free(*(char **)field);
        else if (member->type == MEMBER_TEXTS)
            text_list_clear(field);
        else if (member->type == MEMBER_JSON)
            json_free(*(Json **)field);
        else if (member->type == MEMBER_STRUCT)
            shape_clear(member->shape, field);
        else if (member->type == MEMBER_LIST)
            clear_list(member->shape, list_at(field));
    }
    memset(value, 0, shape->size);
}
