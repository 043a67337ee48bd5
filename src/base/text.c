#include "keelson/base/text.h"

#include <string.h>
#include <utf8proc.h>

char *text_copy(const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(memory_new(size), text, size);
}

char *text_format(const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return buffer_take(&text);
}

void text_replace(char **slot, const char *text)
{
    char *copy = text_copy(text);
    free(*slot);
    *slot = copy;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    if (!text || strlen(text) < strlen(suffix))
        return false;
    return strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

/* These change the order in which the text around them reads. */
static bool is_direction_control(int32_t point)
{
    return point == 0x061c || point == 0x200e || point == 0x200f ||
           (point >= 0x202a && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

static bool is_control(int32_t point)
{
    return is_direction_control(point) ||
           (point != '\n' && point != '\t' && utf8proc_category(point) == UTF8PROC_CATEGORY_CC);
}

char *text_printable_json(const char *json)
{
    Buffer out = {0};
    while (*json) {
        int32_t point = 0;
        utf8proc_ssize_t width = utf8proc_iterate((const uint8_t *)json, -1, &point);
        size_t length = width > 0 ? (size_t)width : 1;
        if (width > 0 && is_control(point))
            buffer_printf(&out, "\\u%04x", (unsigned)point);
        else
            buffer_append(&out, json, length);
        json += length;
    }
    return buffer_take(&out);
}

char *text_printable(const char *text, size_t limit)
{
    Buffer out = {0};
    while (*text && out.length < limit) {
        int32_t point = 0;
        utf8proc_ssize_t width = utf8proc_iterate((const uint8_t *)text, -1, &point);
        if (width <= 0 || is_control(point)) {
            buffer_printf(&out, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        buffer_append(&out, text, (size_t)width);
        text += width;
    }
    if (*text)
        buffer_append_text(&out, "...");
    return buffer_take(&out);
}

void text_list_add(TextList *list, const char *text)
{
    VECTOR_PUSH(list, text_copy(text));
}

void text_list_add_once(TextList *list, const char *text)
{
    if (!text_list_has(list, text))
        text_list_add(list, text);
}

bool text_list_has(const TextList *list, const char *text)
{
    VECTOR_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void text_list_sort(TextList *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_items);
}

void text_list_split(TextList *list, const char *text, char separator)
{
    while (text && *text) {
        const char *end = strchrnul(text, separator);
        if (end > text)
            VECTOR_PUSH(list, text_format("%.*s", (int)(end - text), text));
        text = *end ? end + 1 : end;
    }
}

char *text_list_join(const TextList *list, const char *separator)
{
    Buffer joined = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return buffer_take(&joined);
}

void text_list_clear(TextList *list)
{
    VECTOR_EACH (item, list)
        free(*item);
    free(list->items);
    *list = (TextList){0};
}
