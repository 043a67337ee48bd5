#include "values_input.h"

#include "keelson/base/file.h"

static const char *const flag_names[ASSIGN_STYLE_COUNT] = {
    [ASSIGN_JSON] = "--set-json",       [ASSIGN_TYPED] = "--set",
    [ASSIGN_STRING] = "--set-string",   [ASSIGN_FILE] = "--set-file",
    [ASSIGN_LITERAL] = "--set-literal",
};

/* Each file is read once, so a second call works under confinement. */
static bool content_of(void *context, const char *path, Value *content, Error *err)
{
    ValuesInput *input = context;
    *content = map_get(input->contents, path);
    if (content->type)
        return true;
    SCOPED(Buffer) text = {0};
    if (!file_read(&text, path, VALUES_FILE_LIMIT, err))
        return false;
    *content = value_string(&input->arena, span_of_buffer(&text));
    map_set(input->contents, value_text(&input->arena, path).string, *content);
    return true;
}

static bool assign_all(ValuesInput *input, Map *values, AssignStyle style, Error *err)
{
    const AssignFiles files = {content_of, input};
    VECTOR_EACH (text, &input->assignments[style])
        if (!values_assign(&input->arena, values, *text, style, &files, err))
            return error_wrap(err, "%s", flag_names[style]);
    return true;
}

bool values_input_read(ValuesInput *input, Error *err)
{
    input->contents = map_new(&input->arena);
    VECTOR_EACH (flag, &input->file_flags)
        text_list_split(&input->paths, *flag, ',');
    Value content = VALUE_NIL;
    VECTOR_EACH (path, &input->paths)
        if (!content_of(input, *path, &content, err))
            return false;
    return assign_all(input, map_new(&input->arena), ASSIGN_FILE, err);
}

Map *values_input_merge(ValuesInput *input, Error *err)
{
    Map *values = map_new(&input->arena);
    VECTOR_EACH (path, &input->paths) {
        if (!values_merge_file(&input->arena, values, map_get(input->contents, *path).string,
                               err)) {
            error_wrap(err, "%s", *path);
            return NULL;
        }
    }
    for (AssignStyle style = 0; style < ASSIGN_STYLE_COUNT; style++)
        if (!assign_all(input, values, style, err))
            return NULL;
    return values;
}

void values_input_clear(ValuesInput *input)
{
    text_list_clear(&input->file_flags);
    for (AssignStyle style = 0; style < ASSIGN_STYLE_COUNT; style++)
        text_list_clear(&input->assignments[style]);
    text_list_clear(&input->paths);
    arena_clear(&input->arena);
}
