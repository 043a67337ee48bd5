#include <string.h>

#include "invocation.h"
#include "keelson/base/log.h"
#include "keelson/operator/daemon.h"
#include "keelson/source/allowed.h"

enum {
    WORKER_LIMIT = 256,
    LEAST_MEMORY = 64 << 20,
};

/* The flags as they were given. */
typedef struct {
    const char *listen;
    const char *workers;
    const char *level;
    const char *selector;
    const char *lease_name;
    const char *lease_namespace;
    const char *memory_limit;
    const char *stuck_after;
    const char *server_lag;
    const char *cache_dir;
    const char *notify;
    bool elects;
    TextList trusted;
    TextList shared;
    TextList allowed;
    TextList clusters;
} RunFlags;

static void run_flags_clear(RunFlags *given)
{
    text_list_clear(&given->trusted);
    text_list_clear(&given->shared);
    text_list_clear(&given->allowed);
    text_list_clear(&given->clusters);
}
DEFINE_SCOPED(RunFlags, run_flags_clear)

static bool parse_flags(Invocation *call, RunFlags *given, Error *err)
{
    const Flag flags[] = {
        CLUSTER_FLAGS(call),
        {"listen", 0, "ADDR:PORT",
         "where /healthz, /readyz and /metrics are served (default :8080)", .text = &given->listen},
        {"trusted-namespaces", 0, "A,B",
         "where releases get Keelson's own rights; '*' for all (default: its own)",
         .list = &given->trusted},
        {"shared-namespaces", 0, "A,B",
         "whose releases any other may depend on; '*' for all, '' for none (default: the trusted)",
         .list = &given->shared},
        {"allowed-repositories", 0, "URL,URL",
         "the URL prefixes from which other releases may fetch; '*' for all (default: none)",
         .list = &given->allowed},
        {"allowed-clusters", 0, "URL,URL",
         "the API servers that their kubeconfigs may name; '*' for all (default: none)",
         .list = &given->clusters},
        CACHE_FLAG(&given->cache_dir),
        {"selector", 'l', "SELECTOR", "reconcile only the ChartReleases whose labels match",
         .text = &given->selector},
        {"leader-elect", 0, NULL, "reconcile only while holding a Lease",
         .enabled = &given->elects},
        {"lease-name", 0, "NAME", "its name (default: keelson, or one made from the selector)",
         .text = &given->lease_name},
        {"lease-namespace", 0, "NAMESPACE", "its namespace (default: Keelson's own)",
         .text = &given->lease_namespace},
        {"workers", 0, "N", "releases reconciled at once (default 4)", .text = &given->workers},
        {"memory-limit", 0, "BYTES", "refuse charts that would pass this, such as 128Mi",
         .text = &given->memory_limit},
        {"stuck-after", 0, "DURATION", "fail /healthz if work stands still this long (default 3m)",
         .text = &given->stuck_after},
        {"api-server-lag", 0, "DURATION",
         "how far an API server may lag (default: 1m if there are several)",
         .text = &given->server_lag},
        {"notify", 0, "FILE", "the receivers of notices, as a YAML list", .text = &given->notify},
        {"log-level", 0, "LEVEL", "debug, info (default), warning or error", .text = &given->level},
    };
    Syntax syntax = {"keelson run [FLAG...]", "Runs the operator until SIGTERM or SIGINT.", flags,
                     .flag_count = LENGTH(flags)};
    return invocation_begin(call, &syntax, err) && log_set_level(given->level, err);
}

/* A flag may be repeated, and each value may hold several items. */
static void split_items(TextList *values)
{
    AUTO(char) joined = text_list_join(values, ",");
    for (char *at = joined; (at = strchr(at, ' '));)
        *at = ',';
    text_list_clear(values);
    text_list_split(values, joined, ',');
}

static bool read_prefixes(const char *flag, TextList *prefixes, Error *err)
{
    split_items(prefixes);
    for (size_t i = 0; i < prefixes->count; i++)
        if (!allowed_check_prefix(prefixes->items[i], err))
            return error_wrap(err, "%s, prefix %zu", flag, i + 1);
    return true;
}

static bool read_workers(const char *text, size_t *workers, Error *err)
{
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > WORKER_LIMIT)
        return error_set(err, "--workers takes a number from 1 to %d, not \"%s\"", WORKER_LIMIT,
                         text);
    *workers = (size_t)count;
    return true;
}

static bool read_memory_limit(const char *text, size_t *limit, Error *err)
{
    static const struct {
        const char *suffix;
        double factor;
    } units[] = {{"", 1}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"M", 1e6}, {"G", 1e9}};
    char *suffix = NULL;
    double number = strtod(text, &suffix);
    for (size_t i = 0; i < LENGTH(units); i++) {
        double bytes = number * units[i].factor;
        if (text_equal(suffix, units[i].suffix) && bytes >= LEAST_MEMORY && bytes < 0x1p60) {
            *limit = (size_t)bytes;
            return true;
        }
    }
    return error_set(err, "--memory-limit takes a size of %dMi or more, not \"%s\"",
                     LEAST_MEMORY >> 20, text);
}

static const char *own_namespace(const Kube *kube)
{
    return kube_is_in_cluster(kube) ? kube_namespace(kube) : "keelson-system";
}

static Lease *make_lease(Kube *kube, const RunFlags *given, const Selector *selector)
{
    AUTO(char) name =
        selector->count
            ? text_format("keelson-%.10s", selector_digest(selector).text + strlen("sha256:"))
            : text_copy("keelson");
    return lease_new(
        kube, text_is_empty(given->lease_namespace) ? own_namespace(kube) : given->lease_namespace,
        text_is_empty(given->lease_name) ? name : given->lease_name);
}

/* src/operator/tools/plan/tenancy.c reads them. */
static void publish_settings(Lease *lease, const DaemonOptions *options, const char *selector)
{
    AUTO(Json) settings = json_build("{'selector': %s}", selector);
    json_set(settings, "trustedNamespaces", json_strings(options->trusted_namespaces));
    json_set(settings, "sharedNamespaces", json_strings(options->shared_namespaces));
    json_set(settings, "allowedRepositories", json_strings(options->allowed_repositories));
    json_set(settings, "allowedClusters", json_strings(options->allowed_clusters));
    lease_set_settings(lease, settings);
}

bool command_run(Invocation *call, Error *err)
{
    SCOPED(RunFlags) given = {":8080", "4", "info", "", .stuck_after = "3m"};
    if (!parse_flags(call, &given, err))
        return false;

    SCOPED(Selector) selector = {0};
    DaemonOptions options = {given.listen,
                             &given.trusted,
                             given.shared.count ? &given.shared : &given.trusted,
                             &given.allowed,
                             &given.clusters,
                             .selector = &selector,
                             .own_namespace = own_namespace(call->kube)};
    if (!given.trusted.count)
        text_list_add(&given.trusted, own_namespace(call->kube));
    split_items(&given.trusted);
    split_items(&given.shared);
    if (!read_prefixes("--allowed-repositories", &given.allowed, err) ||
        !read_prefixes("--allowed-clusters", &given.clusters, err) ||
        !read_workers(given.workers, &options.workers, err) ||
        (given.memory_limit && !read_memory_limit(given.memory_limit, &options.memory_limit, err)))
        return false;
    if (!selector_parse(&selector, given.selector, err))
        return error_wrap(err, "--selector");
    if (!clock_parse_duration(given.stuck_after, &options.stuck_after, err))
        return error_wrap(err, "--stuck-after");
    Milliseconds server_lag = 0;
    if (given.server_lag && !clock_parse_duration(given.server_lag, &server_lag, err))
        return error_wrap(err, "--api-server-lag");
    options.server_lag = given.server_lag ? &server_lag : NULL;

    AUTO(Lease) lease = given.elects ? make_lease(call->kube, &given, &selector) : NULL;
    if (lease)
        publish_settings(lease, &options, given.selector);
    AUTO(char) cache = invocation_cache_folder(given.cache_dir);
    options.lease = lease;
    options.receivers_file = given.notify;
    options.cache_folder = cache;
    return daemon_run(call->kube, &options, err);
}
