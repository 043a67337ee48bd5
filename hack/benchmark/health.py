"""What it costs to keep the condition Healthy, and how soon it shows an outage."""

import time
from collections.abc import Iterator
from statistics import median

from .cluster import Cluster, Json, merge_patch
from .daemon import Daemon
from .fleet import release_names, report_replicas
from .podinfo import EDITS
from .programs import BenchError
from .releases import RELEASES, await_ready, new_release, upload_chart
from .report import duration, megabytes, spread
from .session import Session

QUIET_SECONDS = 30


def await_unhealthy(changes: Iterator[Json], name: str) -> None:
    for release in changes:
        values = {item["type"]: item["status"] for item in release["status"]["conditions"]}
        if release["metadata"]["name"] == name and values.get("Healthy") == "False":
            return


def settle(daemon: Daemon, count: int) -> int:
    daemon.await_ready()
    daemon.await_reconciles(count)
    daemon.await_rest()
    return daemon.memory()


def list_quiet_requests(daemon: Daemon) -> list[str]:
    """From its log, where every request has a line."""
    start, before = daemon.mark(), daemon.metric("keelson_api_requests_total")
    time.sleep(QUIET_SECONDS)
    count = daemon.metric("keelson_api_requests_total") - before
    lines = [line for line in daemon.output(start).splitlines() if " path=" in line]
    if len(lines) < count:
        raise BenchError(f"the log has {len(lines)} of {count:.0f} requests")
    return lines


def time_outages(cluster: Cluster, names: list[str]) -> list[float]:
    changes = cluster.watch(RELEASES)
    times = []
    for name in names[:: max(1, len(names) // EDITS)][:EDITS]:
        time.sleep(0.25)
        start = time.monotonic()
        cluster.send(report_replicas(name, 0))
        await_unhealthy(changes, name)
        times.append(time.monotonic() - start)
    return times


def run(session: Session) -> None:
    report, keelson = session.report, session.programs.keelson
    names = release_names(session.scaled(1000))
    report.begin("health", f"{len(names)} settled podinfo releases, without and with wait")
    with Cluster(session.scratch) as cluster:
        upload_chart(keelson, cluster, session.programs.chart("podinfo"))
        cluster.send_together([new_release(name, interval="24h") for name in names])
        changes = cluster.watch(RELEASES)
        with Daemon(keelson, cluster):
            await_ready(changes, names)
        cluster.send_together([report_replicas(name, 1) for name in names])
        with Daemon(keelson, cluster) as daemon:
            without = settle(daemon, len(names))

        waits = {"spec": {"wait": True}}
        cluster.send_together([merge_patch(f"{RELEASES}/{name}", waits) for name in names])
        with Daemon(keelson, cluster, "--log-level", "debug") as daemon:
            added = settle(daemon, len(names)) - without
            healthy = daemon.metric("keelson_release_healthy")
            requests = list_quiet_requests(daemon)
            times = time_outages(cluster, names)
    report.figure("memory without", megabytes(without))
    report.figure(f"{len(times)} outages", spread(times))
    report.target("all are healthy", healthy == len(names), f"{healthy:.0f}")
    others = [line for line in requests if "watch=" not in line]
    report.figure(f"watches renewed in {QUIET_SECONDS} s", f"{len(requests) - len(others)}")
    report.target("no other request", not others, f"{len(others)}")
    report.memory_target("memory that health adds", added, 8)
    report.target("median within 1 s", median(times) <= 1, duration(median(times)))
