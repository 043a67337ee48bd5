"""The first install of a large chart. Hooks are skipped, since no node would run their Jobs."""

import concurrent.futures
import time

from .cluster import NAMESPACE, Cluster
from .daemon import Daemon
from .programs import measure
from .releases import RELEASES, await_ready, new_release, upload_chart
from .report import duration, megabytes
from .session import Session

CHART = "kube-prometheus-stack"
SAMPLE_SECONDS = 0.002


def time_install(cluster: Cluster) -> float:
    changes = cluster.watch(RELEASES)
    start = time.monotonic()
    cluster.send(new_release("stack", hooks={"skip": ["*"]}))
    await_ready(changes, ["stack"])
    return time.monotonic() - start


def install_with_keelson(session: Session) -> tuple[float, int]:
    """The time, and the most that the daemon and its renderers held at once."""
    programs, report = session.programs, session.report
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
        report.figure("Keelson", duration(install.result()))
        report.figure("its peaks", f"daemon {megabytes(peak)}, renderer {megabytes(renderer)}")
        return install.result(), max(together, peak)


def run(session: Session) -> None:
    programs, report = session.programs, session.report
    report.begin("stack", f"{programs.chart(CHART).stem}, first install, without hooks")
    seconds, together = install_with_keelson(session)
    times = {}
    for name, helm in programs.helms.items():
        with Cluster(session.scratch) as cluster:
            flags = ["-n", NAMESPACE, "--no-hooks", "--kubeconfig", str(cluster.kubeconfig)]
            usage = measure(helm, "install", "stack", programs.chart(CHART), *flags)
        times[name] = usage.seconds
        report.figure(name, f"{duration(usage.seconds)}, {megabytes(usage.peak)}")
    if times:
        ratio = times["Helm 4"] / seconds
        report.target("faster than Helm 4", ratio > 1, f"{ratio:.1f}x")
    report.memory_target("daemon and renderer", together, 96)
