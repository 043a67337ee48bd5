/* From an object that was built, back to a line of a file. */
#include "build.h"
#include "keelson/base/file.h"
#include "keelson/base/line_diff.h"

static bool read_file_of(const FileObject *object, Buffer *text)
{
    if (object->tree)
        return tree_read(object->tree, object->file, text, NULL);
    return !text_equal(object->file, "-") &&
           file_read(text, object->file, MANIFEST_FILE_LIMIT, NULL);
}

Json *blame_field(Builder *builder, const FileObject *object, const Json *keys)
{
    SCOPED(Buffer) text = {0};
    AUTO(Json) question =
        json_build("{'kind': %s, 'name': %s, 'keys': %j}", json_text(object->body, "kind"),
                   json_text(object->body, "metadata", "name"), keys);
    AUTO(Json) answer = read_file_of(object, &text)
                            ? file_reader_ask(&builder->reader, question, &text, NULL)
                            : NULL;
    return json_build("{'file': %s, 'line': %d}", object->file,
                      answer ? (int)json_integer(answer, "line") : 1);
}

/* Adds the keys that lead to the first difference. What `after` has comes before what it lacks. */
static void find_difference(const Json *before, const Json *after, Json *keys)
{
    bool is_list = json_type(after) == JSON_ARRAY;
    const Json *beside = json_first(before);
    int64_t index = 0;
    JSON_EACH (item, json_type(before) == json_type(after) ? after : NULL) {
        const Json *twin = is_list ? beside : json_at(before, json_key(item));
        if (!json_equal(twin, item)) {
            json_append(keys, is_list ? json_number(index) : json_string(json_key(item)));
            find_difference(twin, item, keys);
            return;
        }
        beside = json_next(beside);
        index++;
    }
}

/* The first line that differs from the base's file, or 0. */
static int find_edit(const Checkout *head, const Tree *tree, const char *file, Buffer *text)
{
    SCOPED(Buffer) earlier = {0};
    if (!tree || !head->base || !tree_read(tree, file, text, NULL))
        return 0;
    if (head->base->trees.count)
        tree_read(*head->base->trees.items, file, &earlier, NULL);
    DiffLines lines = line_diff(buffer_text(&earlier), buffer_text(text), 0);
    int line = lines.count ? (int)lines.items[0].number : 0;
    free(lines.items);
    return line;
}

Json *blame_edit(Builder *builder, const Checkout *head, const FileObject *before,
                 const FileObject *after)
{
    SCOPED(Buffer) text = {0};
    if (before && json_equal(before->body, after->body))
        return NULL;
    if (after->tree && !find_edit(head, after->tree, after->file, &text))
        return NULL;
    AUTO(Json) keys = json_array();
    if (before && !json_equal(json_at(before->body, "spec"), json_at(after->body, "spec"))) {
        json_append(keys, json_string("spec"));
        find_difference(json_at(before->body, "spec"), json_at(after->body, "spec"), keys);
    } else if (before) {
        find_difference(before->body, after->body, keys);
    }
    return blame_field(builder, after, keys);
}

typedef struct {
    const Checkout *head;
    const FileObject *object;
    Json *best;
    size_t points;
} Search;

/* A file that names the object wins, and then the one whose path is most like its own. */
static void weigh(Search *search, const char *file)
{
    const FileObject *object = search->object;
    const char *name = json_text(object->body, "metadata", "name");
    SCOPED(Buffer) text = {0};
    int line = find_edit(search->head, object->build->tree, file, &text);
    size_t points = 1;
    while (file[points - 1] && file[points - 1] == object->file[points - 1])
        points++;
    points += strstr(buffer_text(&text), name) || strstr(file, name) ? strlen(object->file) : 0;
    if (!line || points <= search->points)
        return;
    json_free(search->best);
    search->best = json_build("{'file': %s, 'line': %d}", file, line);
    search->points = points;
}

Json *blame_build(const Checkout *head, const FileObject *object)
{
    Search search = {.head = head, .object = object};
    VECTOR_EACH (file, &object->build->input_list)
        weigh(&search, *file);
    VECTOR_EACH (file, &object->build->variable_files)
        weigh(&search, *file);
    if (object->build->flux_file)
        weigh(&search, object->build->flux_file);
    return search.best;
}
