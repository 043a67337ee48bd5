#include <string.h>

#include "invocation.h"
#include "keelson/base/log.h"
#include "keelson/operator/daemon.h"
#include "keelson/source/allowed.h"

enum {
    WORKER_LIMIT = 256
};

/* A flag may be repeated, and each value may hold several items. */
static void split_items(TextList *items, const TextList *values)
{
    AUTO(char) joined = text_list_join(values, ",");
    for (char *at = joined; (at = strchr(at, ' '));)
        *at = ',';
    text_list_split(items, joined, ',');
}

static bool read_prefixes(TextList *prefixes, const TextList *values, Error *err)
{
    split_items(prefixes, values);
    for (size_t i = 0; i < prefixes->count; i++)
        if (!allowed_check_prefix(prefixes->items[i], err))
            return error_wrap(err, "--allowed-repositories, prefix %zu", i + 1);
    return true;
}

bool command_run(Invocation *call, Error *err)
{
    const char *listen = ":8080";
    const char *workers = "4";
    const char *level = "info";
    SCOPED(TextList) trusted_flags = {0};
    SCOPED(TextList) allowed_flags = {0};
    const Flag flags[] = {
        CLUSTER_FLAGS(call),
        {"listen", 0, "ADDR:PORT",
         "where /healthz, /readyz and /metrics are served (default :8080)", .text = &listen},
        {"trusted-namespaces", 0, "A,B",
         "where releases get Keelson's own rights; '*' for all (default: its own)",
         .list = &trusted_flags},
        {"allowed-repositories", 0, "URL,URL",
         "the URL prefixes from which other releases may fetch; '*' for all (default: none)",
         .list = &allowed_flags},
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
    SCOPED(TextList) allowed = {0};
    if (!read_prefixes(&allowed, &allowed_flags, err))
        return false;
    SCOPED(TextList) trusted = {0};
    split_items(&trusted, &trusted_flags);
    if (!trusted_flags.count)
        text_list_add(&trusted, kube_is_in_cluster(call->kube) ? kube_namespace(call->kube)
                                                               : "keelson-system");
    return daemon_run(call->kube, &(DaemonOptions){listen, &trusted, (size_t)count, &allowed}, err);
}
