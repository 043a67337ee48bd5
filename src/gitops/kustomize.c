/* Runs kustomize on what is staged, and reads what it prints. */
#include <unistd.h>

#include "keelson/base/file.h"
#include "keelson/loop/task.h"
#include "keelson/object/ref.h"
#include "stage.h"
#include "staged_names.h"

#define ORIGIN "config.kubernetes.io/origin"
#define TIMEOUT MINUTES(5)

enum {
    COMPLAINT_LIMIT = 64 << 10
};

typedef struct {
    Builder *builder;
    Build *const *builds;
    size_t count;
    size_t done;
} Run;

/* A relative folder on PATH could be the pull request's. */
static char *find_program(const char *name)
{
    SCOPED(TextList) folders = {0};
    text_list_split(&folders, text_or_empty(getenv("PATH")), ':');
    VECTOR_EACH (folder, &folders) {
        AUTO(char) path = text_format("%s/%s", *folder, name);
        if (**folder == '/' && access(path, X_OK) == 0)
            return TAKE(path);
    }
    return NULL;
}

static char *result_path(const Builder *builder, const Build *build, const char *ending)
{
    return text_format("%s/%s%s", builder->stage, build->staged, ending);
}

/* Leaves what it has built, or else its complaint, in a file beside the staged folder. */
static bool run_program(const Builder *builder, const Build *build, Error *err)
{
    AUTO(char) own = find_program("kustomize");
    AUTO(char) program = own ? text_copy(own) : find_program("kubectl");
    if (!program)
        return error_set(err, "%s needs kustomize or kubectl, and neither is on PATH", build->path);
    AUTO(char) folder = result_path(builder, build, "");
    AUTO(char) output = result_path(builder, build, ".yaml");
    AUTO(char) path = text_format("PATH=%s", getenv("PATH"));
    AUTO(char) home = text_format("HOME=%s", text_or_empty(getenv("HOME")));
    char *environment[] = {path, home, "GOGC=400", NULL};
    char *arguments[] = {program, own ? "build" : "kustomize", folder, "--output", output, NULL};
    AUTO(Child) child = child_start(
        &(ChildCommand){.arguments = arguments,
                        .environment = builder->allows_remote_bases ? NULL : environment,
                        .timeout = TIMEOUT,
                        .reads_stderr = true,
                        .has_no_input = true},
        err);
    SCOPED(Buffer) said = {0};
    if (!child || !child_read(child, &said, MANIFEST_FILE_LIMIT, err) ||
        !child_await_exit(child, err))
        return error_wrap(err, "building %s", build->path);
    AUTO(char) complaint = result_path(builder, build, ".error");
    ChildExit exit = child_exit(child);
    return !(exit.status || exit.signal) || file_create(complaint, &said, err);
}

static bool run_one(size_t index, void *argument, Error *err)
{
    Run *run = argument;
    const Build *build = run->builds[index];
    if (run->builder->progress)
        run->builder->progress("Building", run->done, run->count);
    bool is_due = build->staged && text_set_add(&run->builder->built, build->staged);
    bool has_run = !is_due || run_program(run->builder, build, err);
    run->done++;
    return has_run;
}

static bool run_all(Builder *builder, Build *const *builds, size_t count, Error *err)
{
    Run run = {.builder = builder, .builds = builds, .count = count};
    return task_each(count, task_processors(), run_one, &run, err);
}

static bool has_failed(const Builder *builder, const Build *build, Buffer *complaint)
{
    AUTO(char) path = build->staged ? result_path(builder, build, ".error") : NULL;
    return path && file_read(complaint, path, MANIFEST_FILE_LIMIT, NULL);
}

static const char *own_file(const Builder *builder, const Build *build)
{
    return staged_names_find_file(builder, build->staged);
}

/* Its warnings come first. */
static void note_failure(const Builder *builder, Build *build, const Buffer *complaint)
{
    const char *start = strcasestr(buffer_text(complaint), "error: ");
    const char *words = start ? start + strlen("error: ") : buffer_text(complaint);
    AUTO(char) translated = staged_names_translate(builder, words);
    AUTO(char) message = text_format("kustomize cannot build %s: %.*s", build->path,
                                     (int)strcspn(translated, "\n"), translated);
    AUTO(char) printable = text_printable(message, COMPLAINT_LIMIT);
    build_add_problem(build, own_file(builder, build), 1, printable);
    build->is_incomplete = true;
}

static const char *take_origin(const Builder *builder, const Build *build, Json *object)
{
    Json *annotations = json_at(object, "metadata", "annotations");
    const char *file = staged_names_find_file(builder, json_text(annotations, ORIGIN));
    json_remove(annotations, ORIGIN);
    if (!json_first(annotations))
        json_remove(json_at(object, "metadata"), "annotations");
    return file ? file : own_file(builder, build);
}

static void take_document(const Builder *builder, Build *build, Json *document)
{
    Json *body = json_detach(document, "value");
    const char *file = take_origin(builder, build, body);
    if (json_at(document, "error")) {
        AUTO(char) title = object_title(body);
        AUTO(char) message = text_format("%s: %s", title, json_text(document, "error"));
        build_add_problem(build, file, 1, message);
        build->is_incomplete = true;
        json_free(body);
        return;
    }
    FileObject *object = build_add_object(build, body, file);
    JSON_EACH (variable, json_at(document, "unset"))
        text_list_add(&object->unset, json_key(variable));
}

static bool read_result(Builder *builder, Build *build, Error *err)
{
    SCOPED(Buffer) text = {0};
    if (has_failed(builder, build, &text)) {
        note_failure(builder, build, &text);
        return true;
    }
    AUTO(char) path = result_path(builder, build, ".yaml");
    AUTO(Json) question = json_build("{'variables': %j, 'placeholders': %b}", build->variables,
                                     builder->uses_placeholders);
    AUTO(Json) answer = file_read(&text, path, MANIFEST_FILE_LIMIT, err)
                            ? file_reader_ask(&builder->reader, question, &text, err)
                            : NULL;
    JSON_EACH (document, json_at(answer, "documents"))
        take_document(builder, build, document);
    return answer || error_wrap(err, "reading what %s builds", build->path);
}

/* kustomize stops at the first file that it cannot read, and does not say all. So a build that
 * fails is staged again, with a look at each file. */
bool kustomize_run(Builder *builder, Build *const *builds, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!builds[i]->staged && !stage_build(builder, builds[i], false, err))
            return false;
    if (!run_all(builder, builds, count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        SCOPED(Buffer) complaint = {0};
        if (has_failed(builder, builds[i], &complaint) &&
            !stage_build(builder, builds[i], true, err))
            return false;
    }
    if (!run_all(builder, builds, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (builds[i]->staged && !read_result(builder, builds[i], err))
            return false;
    return true;
}
