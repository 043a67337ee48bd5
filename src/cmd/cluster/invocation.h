/* One run of a subcommand that talks to a cluster. */
#pragma once

#include "keelson/base/flags.h"
#include "keelson/kube/client.h"

typedef struct {
    int argc;
    char **argv; /* from the subcommand's name on */
    const char *kubeconfig;
    const char *context;
    const char *namespace;
    const char *output;
    const char *operator_namespace;
    TextList operands;
    Kube *kube;
    int exit_status; /* if it succeeds */
} Invocation;

#define DEFAULT_OPERATOR_NAMESPACE "keelson-system"

// clang-format off
#define CLUSTER_FLAGS(call) \
    {"kubeconfig", 0, "FILE", "default: $KUBECONFIG, ~/.kube/config, or the pod's account", .text = &(call)->kubeconfig}, \
    {"context", 0, "NAME", "the kubeconfig context to use", .text = &(call)->context}
#define NAMESPACE_FLAG(call) \
    {"namespace", 'n', "NAMESPACE", "default: the context's", .text = &(call)->namespace}
#define ALL_NAMESPACES_FLAG(variable) \
    {"all-namespaces", 'A', NULL, "in every namespace", .enabled = (variable)}
#define OUTPUT_FLAG(call) \
    {"output", 'o', "FORMAT", "text (default) or json", .text = &(call)->output}
#define OPERATOR_FLAG(call) \
    {"operator-namespace", 0, "NAMESPACE", "where the operator's Lease is (default " DEFAULT_OPERATOR_NAMESPACE ")", .text = &(call)->operator_namespace}
#define CACHE_FLAG(variable) \
    {"cache-dir", 0, "FOLDER", "where downloaded charts are kept; '' for nowhere (default: ~/.cache/keelson/charts)", .text = (variable)}
// clang-format on

enum {
    EXIT_CHANGES = 2,
    EXIT_REFUSED = 3,
};

/* Parses the flags and opens the connection. After --help it fails with no message. */
bool invocation_begin(Invocation *call, const Syntax *syntax, Error *err);
/* Its two halves, for a command that may not need a cluster. */
bool invocation_parse(Invocation *call, const Syntax *syntax, Error *err);
bool invocation_connect(Invocation *call, Error *err);
bool invocation_wants_json(const Invocation *call);
const char *invocation_operator_namespace(const Invocation *call);
/* The URL path of a namespace's ChartReleases, or with NULL of all. */
char *invocation_releases_path(const char *namespace);
/* For the value of CACHE_FLAG. NULL for none. */
char *invocation_cache_folder(const char *given);

bool command_run(Invocation *call, Error *err);
bool command_plan(Invocation *call, Error *err);
bool command_crds(Invocation *call, Error *err);
bool command_crds_diff(Invocation *call, Error *err);
bool command_restore(Invocation *call, Error *err);
bool command_status(Invocation *call, Error *err);
bool command_history(Invocation *call, Error *err);
bool command_diff(Invocation *call, Error *err);
bool command_tree(Invocation *call, Error *err);
bool command_logs(Invocation *call, Error *err);
bool command_rollback(Invocation *call, Error *err);
bool command_suspend(Invocation *call, Error *err);
bool command_resume(Invocation *call, Error *err);
bool command_reconcile(Invocation *call, Error *err);
bool command_rotate(Invocation *call, Error *err);
bool command_approve(Invocation *call, Error *err);
bool command_test(Invocation *call, Error *err);
bool command_import(Invocation *call, Error *err);
bool command_completion(Invocation *call, Error *err);
