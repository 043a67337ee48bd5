#include "keelson/operator/daemon.h"

#include <malloc.h>
#include <unistd.h>

#include "daemon/metrics.h"
#include "daemon/triggers.h"
#include "keelson/base/file.h"
#include "keelson/base/log.h"
#include "keelson/base/render_protocol.h"
#include "keelson/loop/http.h"
#include "keelson/loop/server.h"
#include "reconcile/reconcile.h"
#include "reconcile/status.h"

#define IDLE_TIME ((Milliseconds)500)

typedef struct {
    Operator shared;
    Triggers triggers;
    Metrics metrics;
    Milliseconds last_work;
    bool tidying;
    WaitQueue tidied;
} Daemon;

/* Work leaves open connections and, after a large chart, megabytes of freed heap. */
static void tidy_when_idle(void *argument)
{
    Daemon *daemon = argument;
    while (task_sleep(IDLE_TIME, NULL) && clock_now() - daemon->last_work < IDLE_TIME)
        continue;
    http_close_idle();
    malloc_trim(0);
    daemon->tidying = false;
    wait_queue_wake(&daemon->tidied);
}

static void note_work(Daemon *daemon)
{
    daemon->last_work = clock_now();
    if (!daemon->tidying)
        task_start(tidy_when_idle, daemon);
    daemon->tidying = true;
}

static JobOutcome work(Job *job, void *argument)
{
    Daemon *daemon = argument;
    Milliseconds started = clock_now();
    Reconciled result = reconcile(&daemon->shared, job);
    daemon->metrics.reconciles[result.reason]++;
    daemon->metrics.reconcile_time += clock_now() - started;
    log_debug("reconciled", "release", job->key, "reason", reason_name(result.reason));
    note_work(daemon);
    return result.next;
}

static unsigned serve(const char *path, Buffer *body, void *argument)
{
    const Daemon *daemon = argument;
    if (text_equal(path, "/metrics")) {
        metrics_write(body, &daemon->metrics, &daemon->shared);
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
    Daemon daemon = {.shared = {.kube = kube, .trusted = options->trusted_namespaces}};
    daemon.shared.queue = (Queue){.work = work, .argument = &daemon, .workers = options->workers};
    daemon.shared.allowed_repositories = options->allowed_repositories;
    daemon.triggers.shared = &daemon.shared;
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
    note_work(&daemon);

    queue_run(&daemon.shared.queue);
    triggers_join(&daemon.triggers);
    while (daemon.tidying)
        wait_queue_drain(&daemon.tidied);
    operator_clear(&daemon.shared);
    log_info("stopped");
    return true;
}
