#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "keelson/base/file.h"

#define CLUSTER_PROGRAM "keelson-cluster"
#define DAEMON_TUNABLES "glibc.malloc.tcache_count=0"
#define COMMAND_TUNABLES                                                                       \
    "glibc.malloc.mxfast=0:glibc.malloc.top_pad=16000000:glibc.malloc.hugetlb=1:glibc.malloc." \
    "mmap_threshold=33000000"

enum {
    MESSAGE_LIMIT = 16 << 10
};

/* argv is the tail of main's, so the word before it is the name of this program. */
static bool hand_to_cluster_program(int argc __attribute__((unused)), char **argv, Error *err)
{
    AUTO(char) program = file_beside_program(CLUSTER_PROGRAM, err);
    if (!program)
        return false;
    /* glibc's cache of freed blocks pins pages all over a heap that has held a large chart, which
     * costs the idle daemon over a megabyte. It can be turned off only before a program starts.
     * A command ends soon, so it trades memory for fewer page faults. */
    setenv("GLIBC_TUNABLES", text_equal(argv[0], "run") ? DAEMON_TUNABLES : COMMAND_TUNABLES,
           false);
    execv(program, argv - 1);
    return error_set(err, "cannot run %s: %s", program, strerror(errno));
}

static const struct {
    const char *name;
    const char *summary;
    bool (*run)(int argc, char **argv, Error *err);
} commands[] = {
    {"run", "run the operator", hand_to_cluster_program},
    {"plan", "show what the operator would do with a change, writing nothing",
     hand_to_cluster_program},
    {"status", "show the state of releases, or follow it", hand_to_cluster_program},
    {"history", "list a release's revisions", hand_to_cluster_program},
    {"diff", "compare two revisions, or the live objects with the deployed one",
     hand_to_cluster_program},
    {"tree", "show a release's objects and pods, with their health", hand_to_cluster_program},
    {"logs", "print the logs of a release's hooks and failing pods", hand_to_cluster_program},
    {"rollback", "go back to an earlier revision, and stay there", hand_to_cluster_program},
    {"suspend", "have the operator leave a release alone", hand_to_cluster_program},
    {"resume", "end a suspension or a rollback", hand_to_cluster_program},
    {"reconcile", "have the operator look at a release now", hand_to_cluster_program},
    {"rotate", "renew a release's generated passwords and keys", hand_to_cluster_program},
    {"approve", "show an upgrade that is held, and let it go ahead", hand_to_cluster_program},
    {"test", "run a release's tests", hand_to_cluster_program},
    {"crds", "list each CRD's owner and users, or compare two charts' CRDs",
     hand_to_cluster_program},
    {"restore", "put snapshotted objects back", hand_to_cluster_program},
    {"template", "print a chart's manifests, as `helm template` does", command_template},
    {"pack", "print the ConfigMaps that hold a chart", command_pack},
    {"schema", "print the JSON Schema of a ChartRelease, for editors", command_schema},
    {"import", "print ChartReleases for what Flux, k3s or Helm has", hand_to_cluster_program},
    {"completion", "print the completion script for a shell", hand_to_cluster_program},
};

static void print_help(void)
{
    puts("Keelson installs Helm charts on Kubernetes, CRDs first.\n\n"
         "Usage: keelson COMMAND [ARGUMENT...]\n\nCommands:");
    for (size_t i = 0; i < LENGTH(commands); i++)
        printf("  %-10s %s\n", commands[i].name, commands[i].summary);
    puts("\n`keelson COMMAND --help` describes a command; `keelson --version` gives the version.");
}

static void report(const char *label, const char *message)
{
    AUTO(char) printable = text_printable(message, MESSAGE_LIMIT);
    fprintf(stderr, "keelson: %s%s\n", label, printable);
}

void command_warn(const TextList *warnings)
{
    VECTOR_EACH (warning, warnings)
        report("warning: ", *warning);
}

static bool dispatch(int argc, char **argv, Error *err)
{
    if (argc < 2)
        return error_set(err, "no command given; see `keelson --help`");
    const char *word = argv[1];
    if (text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help")) {
        print_help();
        return true;
    }
    if (text_equal(word, "--version") || text_equal(word, "version")) {
        puts("keelson " KEELSON_VERSION);
        return true;
    }
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (text_equal(word, commands[i].name))
            return commands[i].run(argc - 1, argv + 1, err);
    return error_set(err, "unknown command \"%s\"; see `keelson --help`", word);
}

int main(int argc, char **argv)
{
    SCOPED(Error) err = {0};
    if (dispatch(argc, argv, &err) && (fflush(stdout) != 0 || ferror(stdout)))
        error_set(&err, "cannot write the output: %s", strerror(errno));
    if (err.message)
        report("", err.message);
    return err.message ? EXIT_FAILURE : EXIT_SUCCESS;
}
