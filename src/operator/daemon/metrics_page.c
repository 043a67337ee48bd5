#include "daemon/metrics_page.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "keelson/base/file.h"
#include "keelson/loop/confined.h"
#include "state/release_watches.h"

static double seconds(Milliseconds duration)
{
    return (double)duration / SECONDS(1);
}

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
    describe(out, "keelson_refusals_total", "counter",
             "Reconciles that turned down what was asked, by reason.");
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (reason_is_refusal(reason))
            buffer_printf(out, "keelson_refusals_total{reason=\"%s\"} %" PRIu64 "\n",
                          reason_name(reason), metrics->reconciles[reason]);
    describe(out, "keelson_reconcile_duration_seconds", "summary",
             "How long reconciles took, waits included.");
    buffer_printf(out, "keelson_reconcile_duration_seconds_sum %.3f\n",
                  seconds(metrics->reconcile_time));
    buffer_printf(out, "keelson_reconcile_duration_seconds_count %" PRIu64 "\n", count);
}

static void write_phases(Buffer *out, const Metrics *metrics)
{
    static const char *const labels[PHASE_COUNT] = {
        [PHASE_LOAD] = "load",       [PHASE_RENDER] = "render",       [PHASE_CRDS] = "crds",
        [PHASE_RELEASE] = "release", [PHASE_UNINSTALL] = "uninstall",
    };
    const char *name = "keelson_phase_duration_seconds";
    describe(out, name, "histogram", "How long the phases of reconciles took, waits included.");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        const Histogram *times = &metrics->phases[phase];
        const char *label = labels[phase];
        for (size_t i = 0; i < LENGTH(histogram_bounds); i++)
            buffer_printf(out, "%s_bucket{phase=\"%s\",le=\"%g\"} %" PRIu64 "\n", name, label,
                          seconds(histogram_bounds[i]), times->within[i]);
        buffer_printf(out, "%s_bucket{phase=\"%s\",le=\"+Inf\"} %" PRIu64 "\n", name, label,
                      times->count);
        buffer_printf(out, "%s_sum{phase=\"%s\"} %.3f\n", name, label, seconds(times->sum));
        buffer_printf(out, "%s_count{phase=\"%s\"} %" PRIu64 "\n", name, label, times->count);
    }
}

static void write_label(Buffer *out, const char *name, const char *value)
{
    buffer_printf(out, "%s%s=\"", out->data[out->length - 1] == '{' ? "" : ",", name);
    for (const char *at = text_or_empty(value); *at; at++) {
        if (strchr("\\\"\n", *at))
            buffer_append_byte(out, '\\');
        buffer_append(out, *at == '\n' ? "n" : at, 1);
    }
    buffer_append_byte(out, '"');
}

/* Several logins may lead to one cluster, so a CRD counts for the one that its owner uses. */
static void write_crds(Buffer *out, const Operator *shared, const Cluster *cluster,
                       const Remote *remote)
{
    VECTOR_EACH (crd, &cluster->crds) {
        const Peer *owner = release_cache_find(&shared->releases, crd->owner);
        if (!owner || !owner->selected || !owner->spec->kubeconfig != !remote ||
            release_watches_remote(queue_find(&shared->queue, crd->owner)) != remote)
            continue;
        buffer_append_text(out, "keelson_crd_info{");
        write_label(out, "crd", crd->name);
        write_label(out, "chart", crd->chart);
        write_label(out, "bundle_version", crd->version);
        write_label(out, "owner_namespace", owner->spec->namespace);
        write_label(out, "owner_name", owner->spec->name);
        buffer_append_text(out, "} 1\n");
    }
}

/* The API server allows no character in a name or a label that would have to be escaped here. */
static void write_releases(Buffer *out, const Operator *shared)
{
    describe(out, "keelson_release_ready", "gauge",
             "1 if the ChartRelease is Ready at its present generation.");
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (peer->selected)
            buffer_printf(out, "keelson_release_ready{namespace=\"%s\",name=\"%s\"} %d\n",
                          peer->spec->namespace, peer->spec->name, peer->ready);
    describe(out, "keelson_release_suspended", "gauge", "1 if the ChartRelease is suspended.");
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (peer->selected)
            buffer_printf(out, "keelson_release_suspended{namespace=\"%s\",name=\"%s\"} %d\n",
                          peer->spec->namespace, peer->spec->name, peer->spec->suspend);
    describe(out, "keelson_release_source_unavailable", "gauge",
             "Always 1; present while the ChartRelease's SourceReady is False.");
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (peer->selected && peer->source_is_out)
            buffer_printf(out,
                          "keelson_release_source_unavailable{namespace=\"%s\",name=\"%s\"} 1\n",
                          peer->spec->namespace, peer->spec->name);
    describe(out, "keelson_crd_info", "gauge",
             "Always 1; the labels have an owned CRD's chart, version and owner.");
    write_crds(out, shared, &shared->home, NULL);
    for (const Remote *remote = shared->fleet.remotes; remote; remote = remote->next)
        write_crds(out, shared, &remote->cluster, remote);
}

static void begin_sample(Buffer *out, const char *name, const Peer *peer)
{
    buffer_printf(out, "%s{namespace=\"%s\",name=\"%s\"", name, peer->spec->namespace,
                  peer->spec->name);
}

static void write_versions(Buffer *out, const Operator *shared)
{
    const char *name = "keelson_release_info";
    describe(out, name, "gauge",
             "Always 1; the labels have the ChartRelease's chart and its versions.");
    RELEASE_CACHE_EACH (peer, &shared->releases) {
        if (!peer->selected)
            continue;
        begin_sample(out, name, peer);
        write_label(out, "chart", peer->chart);
        write_label(out, "deployed_version", peer->deployed_version);
        write_label(out, "attempted_version",
                    peer->attempted_version ? peer->attempted_version : peer->deployed_version);
        write_label(out, "newest_version", peer->newest_version);
        buffer_append_text(out, "} 1\n");
    }
}

static void write_health(Buffer *out, const Operator *shared)
{
    const char *name = "keelson_release_healthy";
    describe(out, name, "gauge", "The ChartRelease's condition Healthy, where it has one.");
    RELEASE_CACHE_EACH (peer, &shared->releases) {
        if (!peer->selected || !peer->has_health)
            continue;
        begin_sample(out, name, peer);
        buffer_printf(out, "} %d\n", !peer->is_unhealthy);
    }
}

static void write_holds(Buffer *out, const Operator *shared)
{
    const char *name = "keelson_release_held_seconds";
    describe(out, name, "gauge", "How long an upgrade has been held or rolled back, while it is.");
    RELEASE_CACHE_EACH (peer, &shared->releases) {
        if (!peer->selected || !peer->held_since)
            continue;
        begin_sample(out, name, peer);
        write_label(out, "reason", peer->reason);
        buffer_printf(out, "} %.0f\n", difftime(time(NULL), peer->held_since));
    }
}

static double cpu_seconds(int whose)
{
    struct rusage usage;
    getrusage(whose, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void write_descriptors(Buffer *out)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    write_single(out, "process_max_fds", "gauge", "The limit on open file descriptors.",
                 (double)limit.rlim_cur);
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    int count = -1; /* the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    write_single(out, "process_open_fds", "gauge", "Open file descriptors.", count);
}

static void write_process(Buffer *out, const Metrics *metrics)
{
    write_single(out, "process_start_time_seconds", "gauge", "When the daemon started, since 1970.",
                 (double)metrics->started);
    write_single(out, "process_cpu_seconds_total", "counter",
                 "CPU time of the daemon, without its renderers.", cpu_seconds(RUSAGE_SELF));
    write_single(out, "keelson_renderer_cpu_seconds_total", "counter",
                 "CPU time of the child processes that have ended.", cpu_seconds(RUSAGE_CHILDREN));
    write_single(out, "keelson_renderer_starts_total", "counter",
                 "Child processes started to render a chart or to read YAML.",
                 (double)confined_starts());
    SCOPED(Buffer) pages = {0};
    if (file_read(&pages, "/proc/self/statm", 1 << 10, NULL))
        write_single(out, "process_resident_memory_bytes", "gauge",
                     "Resident memory of the daemon.",
                     strtod(strchrnul(buffer_text(&pages), ' '), NULL) * getpagesize());
    write_descriptors(out);
}

void metrics_write(Buffer *out, const Operator *shared, bool leading)
{
    const KubeCounters *api = kube_counters(shared->home.kube);
    describe(out, "keelson_build_info", "gauge", "Always 1; the label has the version.");
    buffer_append_text(out, "keelson_build_info{version=\"" KEELSON_VERSION "\"} 1\n");
    write_single(out, "keelson_leader", "gauge", "1 if this process reconciles, 0 on a standby.",
                 leading);
    if (leading) {
        write_releases(out, shared);
        write_versions(out, shared);
        write_health(out, shared);
        write_holds(out, shared);
    }
    write_single(out, "keelson_notices_sent_total", "counter", "Notices that a receiver has taken.",
                 (double)shared->metrics.notices_sent);
    write_single(out, "keelson_notices_dropped_total", "counter",
                 "Notices that were given up, or found no room to wait.",
                 (double)shared->metrics.notices_dropped);
    write_reconciles(out, &shared->metrics);
    write_phases(out, &shared->metrics);
    write_single(out, "keelson_queue_depth", "gauge",
                 "Releases that are due and wait for a worker.",
                 leading ? (double)queue_depth(&shared->queue) : 0);
    write_single(out, "keelson_workers_busy", "gauge", "Workers that are reconciling.",
                 (double)shared->queue.active.count);
    write_single(out, "keelson_api_requests_total", "counter", "Requests to the API server.",
                 (double)api->requests);
    write_single(out, "keelson_api_failures_total", "counter",
                 "Requests that got no answer, 429 or 5xx.", (double)api->failed_requests);
    write_single(out, "keelson_watch_restarts_total", "counter",
                 "Watches that broke off and were opened again.", (double)api->watch_restarts);
    write_process(out, &shared->metrics);
}
