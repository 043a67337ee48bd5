"""The first install of a large chart. Hooks are skipped, since no node would run their Jobs."""

import concurrent.futures
import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .cluster import NAMESPACE, Cluster
from .daemon import Daemon
from .programs import Usage, measure
from .releases import RELEASES, await_ready, new_release, upload_chart
from .report import megabytes, spread
from .session import ROUNDS, Session

CHART = "kube-prometheus-stack"
SAMPLE_SECONDS = 0.002


def time_install(cluster: Cluster) -> float:
    changes = cluster.watch(RELEASES)
    start = time.monotonic()
    cluster.send(new_release("stack", hooks={"skip": ["*"]}))
    await_ready(changes, ["stack"])
    return time.monotonic() - start


class Peaks(NamedTuple):
    daemon: int
    renderer: int
    together: int  # the most that the daemon and its renderers held at once


@contextlib.contextmanager
def resting_keelson(session: Session) -> Iterator[tuple[Cluster, Daemon]]:
    programs = session.programs
    with Cluster(session.scratch) as cluster, Daemon(programs.keelson, cluster) as daemon:
        upload_chart(programs.keelson, cluster, programs.chart(CHART))
        daemon.await_rest()
        yield cluster, daemon


def install_with_keelson(session: Session) -> float:
    with resting_keelson(session) as (cluster, _):
        return time_install(cluster)


def find_peaks(session: Session) -> Peaks:
    """In an install that is not timed, since sampling takes CPU time from the API server."""
    with (
        concurrent.futures.ThreadPoolExecutor(1) as pool,
        resting_keelson(session) as (cluster, daemon),
    ):
        install = pool.submit(time_install, cluster)
        together = renderer = 0
        while not install.done():
            peaks = daemon.renderer_peaks()
            renderer = max([renderer, *peaks])
            together = max(together, daemon.memory("VmRSS") + sum(peaks))
            time.sleep(SAMPLE_SECONDS if peaks else 5 * SAMPLE_SECONDS)
        install.result()
        peak = daemon.memory("VmHWM")
        return Peaks(peak, renderer, max(together, peak))


def install_with_helm(session: Session, helm: Path) -> Usage:
    with Cluster(session.scratch) as cluster:
        flags = ["-n", NAMESPACE, "--no-hooks", "--kubeconfig", str(cluster.kubeconfig)]
        return measure(helm, "install", "stack", session.programs.chart(CHART), *flags)


def run(session: Session) -> None:
    programs, report = session.programs, session.report
    report.begin("stack", f"{programs.chart(CHART).stem}, first install, median of {ROUNDS}")
    times = []
    theirs: dict[str, list[Usage]] = {name: [] for name in programs.helms}
    for _ in range(ROUNDS):
        times.append(install_with_keelson(session))
        for name, helm in programs.helms.items():
            theirs[name].append(install_with_helm(session, helm))

    sampled = [find_peaks(session) for _ in range(ROUNDS)]
    daemon = max(peaks.daemon for peaks in sampled)
    renderer = max(peaks.renderer for peaks in sampled)
    report.figure("Keelson", spread(times))
    report.figure("its peaks", f"daemon {megabytes(daemon)}, renderer {megabytes(renderer)}")
    for name, usages in theirs.items():
        peak = megabytes(max(usage.peak for usage in usages))
        report.figure(name, f"{spread([usage.seconds for usage in usages])}, {peak}")
    if theirs:
        ratio = median(usage.seconds for usage in theirs["Helm 4"]) / median(times)
        report.target("1.3x Helm 4", ratio >= 1.3, f"{ratio:.2f}x")
    report.memory_target("daemon and renderer", max(peaks.together for peaks in sampled), 96)
