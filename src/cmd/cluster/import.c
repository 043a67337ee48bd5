#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import_output.h"
#include "invocation.h"
#include "keelson/json/yaml_write.h"
#include "keelson/operator/import.h"
#include "object_files.h"

enum {
    PRIVATE_MODE = 0600,
};

typedef struct {
    const char *word;
    ImportTools tools;
    const char *subject;
} Choice;

static const Choice choices[] = {
    {NULL, IMPORT_FLUX | IMPORT_K3S, "Flux HelmRelease or k3s HelmChart"},
    {"flux", IMPORT_FLUX, "Flux HelmRelease"},
    {"k3s", IMPORT_K3S, "k3s HelmChart"},
    {"helm", IMPORT_HELM, "deployed Helm release"},
};

static const Choice *choose(const TextList *operands, Error *err)
{
    const char *word = operands->count ? operands->items[0] : NULL;
    for (size_t i = 0; i < LENGTH(choices); i++)
        if (text_equal(word, choices[i].word))
            return &choices[i];
    error_set(err, "import takes flux, k3s or helm before a name, not \"%s\"", word);
    return NULL;
}

/* A file that is there already keeps its mode when it is opened. */
static bool fill_privately(int file, const Buffer *text)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode) && (fchmod(file, PRIVATE_MODE) != 0 || ftruncate(file, 0) != 0))
        return false;
    return dprintf(file, "%s", buffer_text(text)) >= 0;
}

static bool write_secrets(const char *path, const Json *report, Error *err)
{
    SCOPED(Buffer) yaml = {0};
    JSON_EACH (result, json_at(report, "releases")) {
        if (!json_at(result, "secret"))
            continue;
        buffer_append_text(&yaml, "---\n");
        if (!json_write_yaml(&yaml, json_at(result, "secret"), err))
            return false;
    }
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE_MODE);
    bool is_written = file >= 0 && fill_privately(file, &yaml);
    if (file >= 0 && close(file) != 0)
        is_written = false;
    return is_written || error_set(err, "cannot write %s: %s", path, strerror(errno));
}

static bool import(const ImportRequest *request, const Choice *choice, const char *secrets,
                   const char *folder, Error *err)
{
    AUTO(Json) report = import_releases(request, err);
    if (!report)
        return false;
    if (json_count(json_at(report, "releases")) && folder)
        return import_write_files(report, request->files, folder, err);
    if (json_count(json_at(report, "releases")))
        return (!secrets || write_secrets(secrets, report, err)) && import_print(report, err);
    import_print_notes(report);
    AUTO(char) in_namespace = request->namespace && !request->files
                                  ? text_format("namespace %s; -A looks in all", request->namespace)
                                  : text_copy(request->files ? "the files" : "the cluster");
    return error_set(err, "found no %s%s%s in %s", choice->subject, request->name ? " named " : "",
                     request->name ? request->name : "", in_namespace);
}

static Json *load_files(const TextList *paths, Error *err)
{
    Json *files = object_files_load(paths, import_kinds, err);
    JSON_EACH (file, files) {
        const char *path = json_text(file, "path");
        AUTO(char) real_path = text_equal(path, "-") ? NULL : realpath(path, NULL);
        json_set_text(file, "realPath", real_path);
        json_set(file, "inFolder", json_boolean(!text_list_has(paths, path)));
    }
    return files;
}

bool command_import(Invocation *call, Error *err)
{
    SCOPED(TextList) files = {0};
    ImportRequest request = {.is_move = true};
    bool everywhere = false;
    const char *secrets = NULL, *folder = NULL;
    const Flag flags[] = {
        {"filename", 'f', "PATH",
         "read this file or folder (- for standard input), not the cluster", .list = &files},
        {"output-dir", 0, "FOLDER", "write a file for each file with a release, in the same layout",
         .text = &folder},
        {"keep-sources", 0, NULL,
         "for flux: leave the charts to source-controller, by chart.sourceRef",
         .enabled = &request.keep_sources},
        {"repository", 0, "URL", "for helm: the repository or registry that has the chart",
         .text = &request.repository},
        {"secrets", 0, "FILE", "for helm: write the Secrets with the values that are not printed",
         .text = &secrets},
        NAMESPACE_FLAG(call),
        ALL_NAMESPACES_FLAG(&everywhere),
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {
        "keelson import [flux|k3s|helm [NAME]] [FLAG...]",
        "Prints ChartReleases for Flux HelmReleases, k3s HelmCharts or installed Helm\n"
        "releases, and notes where one will behave differently. It changes nothing.",
        flags,
        LENGTH(flags),
        0,
        2};
    const Choice *choice =
        invocation_parse(call, &syntax, err) ? choose(&call->operands, err) : NULL;
    if (!choice)
        return false;
    if (choice->tools == IMPORT_HELM && files.count)
        return error_set(err, "Helm's releases are in the cluster, so `import helm` takes no file");
    if (choice->tools != IMPORT_HELM && request.repository)
        return error_set(err, "--repository is for `import helm`");
    if (choice->tools != IMPORT_HELM && secrets)
        return error_set(err, "--secrets is for `import helm`");
    if (text_equal(secrets, "-"))
        return error_set(err, "--secrets takes a file, since the output is meant for Git");

    if (folder && (!*folder || !files.count || text_list_has(&files, "-")))
        return error_set(err, "--output-dir takes a folder, and needs -f with files or folders");
    if (!(choice->tools & IMPORT_FLUX) && request.keep_sources)
        return error_set(err, "--keep-sources is for `import flux`");

    AUTO(Json) given = files.count ? load_files(&files, err) : NULL;
    if (files.count ? !given : !invocation_connect(call, err))
        return false;
    request.tools = choice->tools;
    request.files = given;
    request.kube = call->kube;
    request.namespace = everywhere ? NULL : call->namespace;
    request.name = call->operands.count > 1 ? call->operands.items[1] : NULL;
    request.writes_secrets = secrets != NULL;
    return import(&request, choice, secrets, folder, err);
}
