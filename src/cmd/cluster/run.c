#include <string.h>

#include "invocation.h"
#include "keelson/base/log.h"
#include "keelson/operator/daemon.h"

enum {
    WORKER_LIMIT = 256
};

bool command_run(Invocation *call, Error *err)
{
    const char *listen = ":8080";
    const char *workers = "4";
    const char *level = "info";
    SCOPED(TextList) trusted_flags = {0};
    const Flag flags[] = {
        CLUSTER_FLAGS(call),
        {"listen", 0, "ADDR:PORT",
         "where /healthz, /readyz and /metrics are served (default :8080)", .text = &listen},
        {"trusted-namespaces", 0, "A,B",
         "where releases get Keelson's own rights; '*' for all (default: its own)",
         .list = &trusted_flags},
        {"workers", 0, "N", "releases reconciled at once (default 4)", .text = &workers},
        {"log-level", 0, "LEVEL", "debug, info (default), warning or error", .text = &level},
    };
    Syntax syntax = {"keelson run [FLAG...]",
                     "Runs the operator until SIGTERM or SIGINT.",
                     flags,
                     LENGTH(flags),
                     0,
                     0};
    if (!invocation_begin(call, &syntax, err) || !log_set_level(level, err))
        return false;

    char *end = NULL;
    long count = strtol(workers, &end, 10);
    if (*end || count < 1 || count > WORKER_LIMIT)
        return error_set(err, "--workers takes a number from 1 to %d, not \"%s\"", WORKER_LIMIT,
                         workers);
    SCOPED(TextList) trusted = {0};
    AUTO(char) joined = text_list_join(&trusted_flags, ",");
    for (char *at = joined; (at = strchr(at, ' '));)
        *at = ',';
    text_list_split(&trusted, joined, ',');
    if (!trusted_flags.count)
        text_list_add(&trusted, kube_is_in_cluster(call->kube) ? kube_namespace(call->kube)
                                                               : "keelson-system");
    return daemon_run(call->kube, &(DaemonOptions){listen, &trusted, (size_t)count}, err);
}
