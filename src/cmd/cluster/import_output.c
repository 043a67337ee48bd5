#include "import_output.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keelson/base/file.h"
#include "keelson/gitops/files.h"
#include "keelson/json/yaml_write.h"
#include "keelson/object/ref.h"

enum {
    NOTE_LIMIT = 1 << 10,
    COMMENT_WIDTH = 98,
};

/* A note quotes names from the input. Nothing in them may end the comment that it is put in, and
 * YAML 1.1 has line breaks beyond ASCII. */
static char *one_line(const Json *note)
{
    char *line = text_printable(json_as_text(note), NOTE_LIMIT);
    for (char *at = line; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    return line;
}

static bool write_result(Buffer *yaml, Buffer *notes, const Json *result, Error *err)
{
    AUTO(char) from = one_line(json_at(result, "from"));
    buffer_printf(yaml, "---\n# From %s.\n", from);
    JSON_EACH (note, json_at(result, "notes")) {
        AUTO(char) line = one_line(note);
        buffer_printf(yaml, "# Note: %s.\n", line);
        buffer_printf(notes, "keelson: %s: %s\n", from, line);
    }
    JSON_EACH (object, json_at(result, "objects")) {
        if (!json_write_yaml(yaml, object, err))
            return error_wrap(err, "%s", from);
        if (json_next(object))
            buffer_append_text(yaml, "---\n");
    }
    return true;
}

/* Wraps at spaces. */
static void write_comment(Buffer *yaml, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " ");
        for (size_t next; text[length]; length = next)
            if ((next = length + 1 + strcspn(text + length + 1, " ")) > COMMENT_WIDTH)
                break;
        buffer_printf(yaml, "# %.*s%s\n", (int)length, text, text[length] ? "" : ".");
        text += length + (text[length] != '\0');
    }
}

static void write_run_notes(Buffer *yaml, Buffer *notes, const Json *report)
{
    JSON_EACH (note, json_at(report, "notes")) {
        AUTO(char) line = one_line(note);
        buffer_printf(yaml, "# Note: %s.\n", line);
        buffer_printf(notes, "keelson: %s\n", line);
    }
}

bool import_print(const Json *report, Error *err)
{
    SCOPED(Buffer) yaml = {0};
    SCOPED(Buffer) notes = {0};
    JSON_EACH (remark, json_at(report, "remarks")) {
        write_comment(&yaml, json_as_text(remark));
        buffer_append_text(&yaml, "#\n");
    }
    /* A script that reads standard error gets the notes alone. */
    if (isatty(STDERR_FILENO))
        buffer_append_text(&notes, buffer_text(&yaml));
    write_run_notes(&yaml, &notes, report);
    JSON_EACH (result, json_at(report, "releases"))
        if (!write_result(&yaml, &notes, result, err))
            return false;
    /* Nobody sees the comments of what goes into a file or a pipe. */
    if (!isatty(STDOUT_FILENO))
        fputs(buffer_text(&notes), stderr);
    return fputs(buffer_text(&yaml), stdout) >= 0 ||
           error_set(err, "cannot write the output: %s", strerror(errno));
}

void import_print_notes(const Json *report)
{
    SCOPED(Buffer) unused = {0};
    SCOPED(Buffer) notes = {0};
    write_run_notes(&unused, &notes, report);
    fputs(buffer_text(&notes), stderr);
}

static const Json *find_result(const Json *report, const Json *file, const Json *object)
{
    AUTO(char) key = object_key(object);
    JSON_EACH (result, json_at(report, "releases"))
        if (json_text_is(result, json_text(file, "path"), "file") &&
            json_text_is(result, key, "key"))
            return result;
    return NULL;
}

/* A document that is a List may hold releases among other objects. */
static bool write_document(const Json *report, const Json *file, Json *document, Buffer *yaml,
                           Buffer *notes, Error *err)
{
    AUTO(Json) objects = json_array();
    bool has_release = false;
    if (!files_take_objects(document, objects, err))
        return false;
    JSON_EACH (object, objects)
        has_release |= find_result(report, file, object) != NULL;
    if (!has_release)
        buffer_printf(yaml, "---\n%s", json_text(document, "text"));
    JSON_EACH (object, has_release ? objects : NULL) {
        const Json *result = find_result(report, file, object);
        buffer_append_text(yaml, result ? "" : "---\n");
        if (!(result ? write_result(yaml, notes, result, err) : json_write_yaml(yaml, object, err)))
            return false;
    }
    return true;
}

static bool convert_file(FileReader *reader, const Json *report, const Json *file, Buffer *yaml,
                         Buffer *notes, Error *err)
{
    SCOPED(Buffer) text = {0};
    AUTO(Json) question = json_build("{'texts': true}");
    AUTO(Json) documents = file_read(&text, json_text(file, "path"), MANIFEST_FILE_LIMIT, err)
                               ? files_read_documents(reader, question, &text, &(int){0}, err)
                               : NULL;
    JSON_EACH (document, documents)
        if (!write_document(report, file, document, yaml, notes, err))
            return false;
    return documents != NULL;
}

/* Fills `outputs` with {path: content}. */
static bool convert_files(const Json *report, const Json *files, const char *folder, Json *outputs,
                          Buffer *notes, Error *err)
{
    SCOPED(FileReader) reader = {0};
    JSON_EACH (file, files) {
        SCOPED(Buffer) yaml = {0};
        SCOPED(Buffer) present = {0};
        AUTO(char) path = text_format("%s/%s", folder, json_text(file, "below"));
        if (!json_find(json_at(report, "releases"), "file", json_text(file, "path")))
            continue;
        if (!convert_file(&reader, report, file, &yaml, notes, err))
            return error_wrap(err, "%s", json_text(file, "path"));
        if (json_at(outputs, path))
            return error_set(err, "two files would become %s; name a folder above both", path);
        bool is_there = file_read(&present, path, MANIFEST_FILE_LIMIT, NULL);
        if (is_there && !text_equal(buffer_text(&present), buffer_text(&yaml)))
            return error_set(err,
                             "%s exists, so nothing is written. Remove it, or name another "
                             "folder",
                             path);
        json_set(outputs, path, json_string(is_there ? NULL : buffer_text(&yaml)));
    }
    return true;
}

bool import_write_files(const Json *report, const Json *files, const char *folder, Error *err)
{
    AUTO(Json) outputs = json_object();
    SCOPED(Buffer) notes = {0};
    JSON_EACH (remark, json_at(report, "remarks"))
        write_comment(&notes, json_as_text(remark));
    if (!convert_files(report, files, folder, outputs, &notes, err))
        return false;
    import_print_notes(report);
    fputs(buffer_text(&notes), stderr);
    JSON_EACH (output, outputs) {
        AUTO(char) parent = text_copy(json_key(output));
        AUTO(char) shown = text_printable(json_key(output), NOTE_LIMIT);
        SCOPED(Buffer) content = {0};
        buffer_append_text(&content, json_as_text(output));
        *strrchr(parent, '/') = '\0';
        file_make_folders(parent, ACCESSPERMS);
        if (content.length && !file_create(json_key(output), &content, err))
            return false;
        puts(shown);
    }
    return true;
}
