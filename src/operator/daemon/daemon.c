#include "keelson/operator/daemon.h"

#include <malloc.h>
#include <unistd.h>

#include "daemon/metrics.h"
#include "daemon/triggers.h"
#include "keelson/base/file.h"
#include "keelson/base/log.h"
#include "keelson/base/render_protocol.h"
#include "keelson/loop/server.h"
#include "reconcile/reconcile.h"
#include "reconcile/status.h"

typedef struct {
    Operator operator;
    Triggers triggers;
    Metrics metrics;
} Daemon;

static JobOutcome work(Job *job, void *argument)
{
    Daemon *daemon = argument;
    Milliseconds started = clock_now();
    Reconciled result = reconcile(&daemon->operator, job);
    daemon->metrics.reconciles[result.reason]++;
    daemon->metrics.reconcile_time += clock_now() - started;
    log_debug("reconciled", "release", job->key, "reason", reason_name(result.reason));
    /* A large chart leaves megabytes of freed heap behind. */
    if (job->queue->active == 1 && queue_depth(job->queue) == 0)
        malloc_trim(0);
    return result.next;
}

static unsigned serve(const char *path, Buffer *body, void *argument)
{
    const Daemon *daemon = argument;
    if (text_equal(path, "/metrics")) {
        metrics_write(body, &daemon->metrics, &daemon->operator);
        return 200;
    }
    if (!text_equal(path, "/healthz") && !text_equal(path, "/readyz")) {
        buffer_append_text(body, "Keelson serves /healthz, /readyz and /metrics\n");
        return 404;
    }
    bool well = text_equal(path, "/healthz") || triggers_are_synced(&daemon->triggers);
    buffer_append_text(body, well ? "ok\n" : "the caches are not synced yet; see the log\n");
    return well ? 200 : 503;
}

static bool check_renderer(Error *err)
{
    AUTO(char) program = file_beside_program(RENDER_PROGRAM, err);
    return program && (access(program, X_OK) == 0 ||
                       error_set(err, "%s is missing; it belongs beside keelson", program));
}

/* A first request tells a wrong set-up from a passing fault, which the watches ride out. */
static void advise(Kube *kube)
{
    SCOPED(Error) err = {0};
    if (!kube_succeeded(kube_get(kube, "/apis/" RELEASE_API_VERSION, 0, &err)) &&
        err.kind == ERROR_NOT_FOUND)
        log_warning("the ChartRelease CRD is not installed; waiting for it", "fix",
                    "kubectl apply --server-side -f deploy/crds");
}

bool daemon_run(Kube *kube, const DaemonOptions *options, Error *err)
{
    Daemon daemon = {.operator= {.kube = kube, .trusted = options->trusted_namespaces} };
    daemon.operator.queue =(Queue){.work = work, .argument = &daemon, .workers = options->workers};
    daemon.operator.allowed_repositories = options->allowed_repositories;
    daemon.triggers.operator= & daemon.operator;
    AUTO(Server) server =
        check_renderer(err) ? server_start(options->listen, serve, &daemon, err) : NULL;
    if (!server)
        return false;

    AUTO(char) port = text_format("%d", server_port(server));
    AUTO(char) trusted = text_list_join(options->trusted_namespaces, ",");
    log_info("starting", "version", KEELSON_VERSION, "port", port, "trusted_namespaces", trusted);
    advise(kube);
    triggers_start(&daemon.triggers);
    triggers_await_sync(&daemon.triggers);
    if (!loop_is_stopping())
        log_info("caches are synced");
    malloc_trim(0);

    queue_run(&daemon.operator.queue);
    triggers_join(&daemon.triggers);
    operator_clear(&daemon.operator);
    log_info("stopped");
    return true;
}
