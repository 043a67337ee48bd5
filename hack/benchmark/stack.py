"""The first install of a large chart. Hooks are skipped, since no node would run their Jobs."""

import concurrent.futures
import time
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


class Install(NamedTuple):
    seconds: float
    daemon: int
    renderer: int
    together: int  # the most that the daemon and its renderers held at once


def install_with_keelson(session: Session) -> Install:
    programs = session.programs
    with (
        Cluster(session.scratch) as cluster,
        concurrent.futures.ThreadPoolExecutor(1) as pool,
        Daemon(programs.keelson, cluster) as daemon,
    ):
        upload_chart(programs.keelson, cluster, programs.chart(CHART))
        daemon.await_rest()
        install = pool.submit(time_install, cluster)
        together = renderer = 0
        while not install.done():
            peaks = daemon.renderer_peaks()
            renderer = max([renderer, *peaks])
            together = max(together, daemon.memory("VmRSS") + sum(peaks))
            time.sleep(SAMPLE_SECONDS if peaks else 5 * SAMPLE_SECONDS)
        peak = daemon.memory("VmHWM")
        return Install(install.result(), peak, renderer, max(together, peak))


def install_with_helm(session: Session, helm: Path) -> Usage:
    with Cluster(session.scratch) as cluster:
        flags = ["-n", NAMESPACE, "--no-hooks", "--kubeconfig", str(cluster.kubeconfig)]
        return measure(helm, "install", "stack", session.programs.chart(CHART), *flags)


def run(session: Session) -> None:
    programs, report = session.programs, session.report
    report.begin("stack", f"{programs.chart(CHART).stem}, first install, median of {ROUNDS}")
    ours = []
    theirs: dict[str, list[Usage]] = {name: [] for name in programs.helms}
    for _ in range(ROUNDS):
        ours.append(install_with_keelson(session))
        for name, helm in programs.helms.items():
            theirs[name].append(install_with_helm(session, helm))

    times = [install.seconds for install in ours]
    daemon = max(install.daemon for install in ours)
    renderer = max(install.renderer for install in ours)
    report.figure("Keelson", spread(times))
    report.figure("its peaks", f"daemon {megabytes(daemon)}, renderer {megabytes(renderer)}")
    for name, usages in theirs.items():
        peak = megabytes(max(usage.peak for usage in usages))
        report.figure(name, f"{spread([usage.seconds for usage in usages])}, {peak}")
    if theirs:
        ratio = median(usage.seconds for usage in theirs["Helm 4"]) / median(times)
        report.target("1.3x Helm 4", ratio >= 1.3, f"{ratio:.2f}x")
    report.memory_target("daemon and renderer", max(install.together for install in ours), 96)
