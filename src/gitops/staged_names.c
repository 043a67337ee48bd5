#include "staged_names.h"

#include <uthash.h>

#define NAME_PREFIX "staged-"
#define DIGITS "0123456789abcdef"

enum {
    NAME_DIGITS = 32
};

typedef struct StagedName {
    char *name;
    char *path;
    UT_hash_handle hh;
} StagedName;

static StagedName *find(const Builder *builder, const char *name, size_t length)
{
    StagedName *found = NULL;
    HASH_FIND(hh, builder->names, name, length, found);
    return found;
}

char *staged_name_give(Builder *builder, const char *path, const Buffer *content)
{
    AUTO(char) both =
        text_format("%s %s", digest_of(buffer_text(content), content->length).text, path);
    char *name =
        text_format(NAME_PREFIX "%.*s", NAME_DIGITS, digest_of_text(both).text + strlen("sha256:"));
    if (find(builder, name, strlen(name)))
        return name;
    StagedName *added = NEW(StagedName);
    *added = (StagedName){.name = text_copy(name), .path = text_copy(path)};
    HASH_ADD_KEYPTR(hh, builder->names, added->name, strlen(name), added);
    return name;
}

void staged_names_clear(Builder *builder)
{
    StagedName *name = builder->names;
    HASH_CLEAR(hh, builder->names);
    while (name) {
        StagedName *next = name->hh.next;
        free(name->name);
        free(name->path);
        free(name);
        name = next;
    }
}

/* The length of the staged name at `text`, or 0. */
static size_t measure_name(const char *text)
{
    bool is_name = text_starts_with(text, NAME_PREFIX) &&
                   strspn(text + strlen(NAME_PREFIX), DIGITS) >= NAME_DIGITS;
    return is_name ? strlen(NAME_PREFIX) + NAME_DIGITS : 0;
}

static const char *file_of(const Builder *builder, const char *text)
{
    const StagedName *found = find(builder, text, measure_name(text));
    return found ? found->path : "";
}

const char *staged_names_find_file(const Builder *builder, const char *text)
{
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, NAME_PREFIX)); at++)
        last = measure_name(at) ? at : last;
    return last && *file_of(builder, last) ? file_of(builder, last) : NULL;
}

char *staged_names_translate(const Builder *builder, const char *text)
{
    AUTO(char) stage = text_format("%s/", builder->stage);
    Buffer out = {0};
    while (*text) {
        size_t length = measure_name(text);
        if (text_starts_with(text, stage)) {
            length = strlen(stage);
        } else if (text_starts_with(text, "../" NAME_PREFIX)) {
            length = strlen("../");
        } else if (length && text[length] == '/') {
            length++;
            if (text_starts_with(text + length, "kustomization.yaml"))
                length += strlen("kustomization.yaml");
            if (!measure_name(text + length))
                buffer_append_text(&out, file_of(builder, text));
        } else if (length) {
            buffer_append_text(&out, file_of(builder, text));
        } else {
            buffer_append_byte(&out, text[length++]);
        }
        text += length;
    }
    return buffer_take(&out);
}
