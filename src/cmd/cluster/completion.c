/* Shell completion. The scripts only pass the words on. The commands and flags come from the help
 * texts, so that they cannot fall behind. */
#include <stdio.h>
#include <string.h>

#include "invocation.h"
#include "keelson/base/file.h"
#include "keelson/kube/list.h"
#include "keelson/loop/child.h"
#include "keelson/loop/task.h"
#include "output.h"

#define WORDS_FLAG "--words"
#define TIMEOUT SECONDS(3)

enum {
    HELP_LIMIT = 64 << 10
};

static const struct {
    const char *shell;
    const char *script;
} scripts[] = {
    {"bash", "_keelson() {\n"
             "  mapfile -t COMPREPLY < <(keelson completion " WORDS_FLAG
             " \"${COMP_WORDS[@]:1:COMP_CWORD}\" 2>/dev/null)\n"
             "}\n"
             "complete -o default -F _keelson keelson\n"},
    {"zsh",
     "#compdef keelson\n"
     "_keelson() {\n"
     "  local -a found\n"
     "  found=(${(f)\"$(keelson completion " WORDS_FLAG
     " \"${(@)words[2,CURRENT]}\" 2>/dev/null)\"})\n"
     "  if (($#found)); then compadd -a found; else _files; fi\n"
     "}\n"
     "if [[ $funcstack[1] == _keelson ]]; then _keelson; else compdef _keelson keelson; fi\n"},
    {"fish", "function __keelson_complete\n"
             "    set -l typed (commandline -opc)\n"
             "    set -l partial (commandline -ct)\n"
             "    keelson completion " WORDS_FLAG " $typed[2..] \"$partial\" 2>/dev/null |\n"
             "        string match -r '.+'; or __fish_complete_path \"$partial\"\n"
             "end\n"
             "complete -c keelson -f -a '(__keelson_complete)'\n"},
};

/* What may follow a word. */
static const char *const followers[][2] = {
    {"completion", "bash fish zsh"}, {"crds", "diff"},
    {"import", "flux helm k3s"},     {"-o", "json text"},
    {"--output", "json text"},       {"--log-level", "debug error info warning"},
};

typedef struct {
    Invocation *call;
    const char *command; /* NULL while it is the word being typed */
    const char *previous;
    const char *partial;
    TextList found;
    bool answered;
    WaitQueue answer;
} Completion;

static void read_help(const char *command, TextList *lines)
{
    AUTO(char) program = file_beside_program("keelson", NULL);
    char *arguments[] = {program, command ? (char *)command : "help", "--help", NULL};
    AUTO(Child) child =
        program ? child_start(&(ChildCommand){.arguments = arguments, .timeout = SECONDS(10)}, NULL)
                : NULL;
    SCOPED(Buffer) text = {0};
    if (child && child_read(child, &text, HELP_LIMIT, NULL))
        text_list_split(lines, buffer_text(&text), '\n');
}

/* Commands and flags are the lines that are indented. */
static void add_from_help(Completion *completion)
{
    SCOPED(TextList) lines = {0};
    read_help(completion->command, &lines);
    VECTOR_EACH (line, &lines) {
        const char *word = completion->command ? strstr(*line, "--") : *line + strspn(*line, " ");
        if (word && text_starts_with(*line, "  "))
            VECTOR_PUSH(&completion->found, text_format("%.*s", (int)strcspn(word, " "), word));
    }
}

static bool is_namespace_flag(const char *word)
{
    return text_equal(word, "-n") || text_equal(word, "--namespace");
}

static void note_cluster_flags(Invocation *call)
{
    for (int i = 2; i + 2 < call->argc; i++) {
        /* bash makes three words of --flag=value. */
        const char *value = call->argv[i + 1 + text_equal(call->argv[i + 1], "=")];
        if (is_namespace_flag(call->argv[i]))
            call->namespace = value;
        else if (text_equal(call->argv[i], "--kubeconfig"))
            call->kubeconfig = value;
        else if (text_equal(call->argv[i], "--context"))
            call->context = value;
    }
}

static void ask_cluster(void *argument)
{
    Completion *completion = argument;
    Invocation *call = completion->call;
    SCOPED(Error) ignored = {0};
    note_cluster_flags(call);
    if (invocation_connect(call, &ignored)) {
        AUTO(char) path = is_namespace_flag(completion->previous)
                              ? kube_path("v1", "namespaces", NULL, NULL)
                              : invocation_releases_path(call->namespace);
        AUTO(Json) items = kube_list_all(call->kube, path, KUBE_METADATA, &ignored);
        JSON_EACH (item, items)
            text_list_add(&completion->found, json_text(item, "metadata", "name"));
    }
    completion->answered = true;
    wait_queue_wake(&completion->answer);
}

/* A cluster that does not answer must not hang the shell. */
static void add_from_cluster(Completion *completion)
{
    task_start(ask_cluster, completion);
    wait_queue_wait(&completion->answer, clock_now() + TIMEOUT, NULL);
    if (!completion->answered)
        loop_stop();
    while (!completion->answered)
        wait_queue_drain(&completion->answer);
}

static void add_candidates(Completion *completion)
{
    if (!completion->command || *completion->partial == '-') {
        add_from_help(completion);
        return;
    }
    for (size_t i = 0; i < LENGTH(followers); i++)
        if (text_equal(completion->previous, followers[i][0]))
            text_list_split(&completion->found, followers[i][1], ' ');
    SCOPED(TextList) of_releases = {0};
    text_list_split(&of_releases,
                    "approve diff history logs reconcile restore resume rollback rotate status "
                    "suspend test tree",
                    ' ');
    bool takes_release = text_list_has(&of_releases, completion->command);
    bool takes_other = completion->found.count || text_equal(completion->previous, "--kubeconfig");
    if (is_namespace_flag(completion->previous) || (takes_release && !takes_other))
        add_from_cluster(completion);
}

/* The arguments are WORDS_FLAG and the words after "keelson", up to the one being typed. */
static void complete(Invocation *call)
{
    Completion completion = {call, call->argc > 3 ? call->argv[2] : NULL,
                             call->argv[call->argc - 2], .partial = call->argv[call->argc - 1]};
    add_candidates(&completion);
    VECTOR_EACH (word, &completion.found)
        if (text_starts_with(*word, completion.partial))
            output_line(COLOUR_PLAIN, "%s", *word);
    text_list_clear(&completion.found);
}

bool command_completion(Invocation *call, Error *err)
{
    if (call->argc > 2 && text_equal(call->argv[1], WORDS_FLAG)) {
        complete(call);
        return true;
    }
    Syntax syntax = {
        "keelson completion bash|zsh|fish",
        "Prints a script that completes commands, flags, namespaces and releases.\n"
        "bash and zsh load it with `source <(keelson completion SHELL)`, and fish with\n"
        "`keelson completion fish | source`.",
        .min_operands = 1, .max_operands = 1};
    if (!invocation_parse(call, &syntax, err))
        return false;
    for (size_t i = 0; i < LENGTH(scripts); i++)
        if (text_equal(call->operands.items[0], scripts[i].shell))
            return fputs(scripts[i].script, stdout) >= 0;
    return error_set(err, "completion takes bash, zsh or fish, not \"%s\"",
                     call->operands.items[0]);
}
