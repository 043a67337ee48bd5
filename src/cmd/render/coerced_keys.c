#include "coerced_keys.h"

enum {
    WARNING_COUNT_LIMIT = 10
};

/* Looks at the keys and not at their spelling, since kubectl has coerced those of spec.values. */
static void walk(TextList *warnings, Value value, Buffer *path)
{
    size_t length = path->length;
    for (size_t i = 0; value_kind(value) == KIND_LIST && i < value.list.count; i++) {
        buffer_printf(path, "[%zu]", i);
        walk(warnings, value.list.items[i], path);
        buffer_truncate(path, length);
    }
    MAP_EACH (entry, value_kind(value) == KIND_MAP ? value.map : NULL) {
        buffer_printf(path, "%s%s", length ? "." : "", entry->key.data);
        bool is_true = span_is(entry->key, "true");
        if ((is_true || span_is(entry->key, "false")) && warnings->count < WARNING_COUNT_LIMIT) {
            AUTO(char) warning = text_format(
                "the values have the key %s: YAML 1.1 reads a bare %s as %s; quote the key to keep "
                "its spelling",
                buffer_text(path), is_true ? "y, yes or on" : "n, no or off", entry->key.data);
            text_list_add(warnings, warning);
        }
        walk(warnings, entry->value, path);
        buffer_truncate(path, length);
    }
}

void coerced_keys_warn(TextList *warnings, Map *values)
{
    SCOPED(Buffer) path = {0};
    walk(warnings, value_map(values), &path);
}
