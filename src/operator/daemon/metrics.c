#include "daemon/metrics.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "keelson/base/file.h"
#include "reconcile/status.h"

static void describe(Buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_single(Buffer *out, const char *name, const char *type, const char *help,
                         double value)
{
    describe(out, name, type, help);
    buffer_printf(out, "%s %.15g\n", name, value);
}

static void write_reconciles(Buffer *out, const Metrics *metrics)
{
    uint64_t count = 0;
    describe(out, "keelson_reconciles_total", "counter",
             "Reconciles that have ended, by the reason on Ready.");
    for (Reason reason = 0; reason < REASON_COUNT; reason++) {
        buffer_printf(out, "keelson_reconciles_total{reason=\"%s\"} %" PRIu64 "\n",
                      reason_name(reason), metrics->reconciles[reason]);
        count += metrics->reconciles[reason];
    }
    describe(out, "keelson_reconcile_duration_seconds", "summary",
             "How long reconciles took, waits included.");
    buffer_printf(out,
                  "keelson_reconcile_duration_seconds_sum "
                  "%.3f\nkeelson_reconcile_duration_seconds_count %" PRIu64 "\n",
                  (double)metrics->reconcile_time / 1000, count);
}

/* The API server allows no character in a namespace or name that a label would have to escape. */
static void write_releases(Buffer *out, const Registry *registry)
{
    describe(out, "keelson_release_ready", "gauge",
             "1 if the ChartRelease is Ready at its present generation.");
    REGISTRY_EACH (peer, registry)
        buffer_printf(out, "keelson_release_ready{namespace=\"%s\",name=\"%s\"} %d\n",
                      peer->spec->namespace, peer->spec->name, peer->ready);
}

static void write_process(Buffer *out)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    write_single(out, "process_cpu_seconds_total", "counter",
                 "CPU time of the daemon, without its renderers.",
                 (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
    SCOPED(Buffer) pages = {0};
    if (file_read(&pages, "/proc/self/statm", 1 << 10, NULL))
        write_single(out, "process_resident_memory_bytes", "gauge",
                     "Resident memory of the daemon.",
                     strtod(strchrnul(buffer_text(&pages), ' '), NULL) * getpagesize());
}

void metrics_write(Buffer *out, const Metrics *metrics, const Operator *shared)
{
    const KubeCounters *api = kube_counters(shared->kube);
    describe(out, "keelson_build_info", "gauge", "Always 1; the label has the version.");
    buffer_append_text(out, "keelson_build_info{version=\"" KEELSON_VERSION "\"} 1\n");
    write_releases(out, &shared->registry);
    write_reconciles(out, metrics);
    write_single(out, "keelson_queue_depth", "gauge",
                 "Releases that are due and wait for a worker.",
                 (double)queue_depth(&shared->queue));
    write_single(out, "keelson_workers_busy", "gauge", "Workers that are reconciling.",
                 (double)shared->queue.active);
    write_single(out, "keelson_api_requests_total", "counter", "Requests to the API server.",
                 (double)api->requests);
    write_single(out, "keelson_api_failures_total", "counter",
                 "Requests that got no answer, 429 or 5xx.", (double)api->failed_requests);
    write_single(out, "keelson_watch_restarts_total", "counter",
                 "Watches that ended and were opened again.", (double)api->watch_restarts);
    write_process(out);
}
