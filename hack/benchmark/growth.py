"""Whether time and memory stay in proportion: many releases, many waits, and many objects."""

import concurrent.futures
import contextlib
import threading
import time
from collections.abc import Iterator

from harness.control_plane import Request

from .cluster import Cluster, merge_patch
from .daemon import Daemon
from .fleet import Fleet, release_names
from .releases import RELEASES, is_ready, new_release, upload_chart, write_chart
from .report import duration, megabytes
from .session import Session

MIB = 1 << 20
PROBE_SECONDS = 0.05

WAITING_TEMPLATE = """
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data: {text: {{ repeat 70000 "dashboard " }} }
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  selector: {matchLabels: {app: {{ .Release.Name }} } }
  template:
    metadata: {labels: {app: {{ .Release.Name }} } }
    spec: {containers: [{name: app, image: app}]}
"""

HUGE_TEMPLATE = """
{{ range until (int .Values.count) }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: part-{{ . }} }, data: {text: {{ $.Values.text }} } }
{{ end }}
"""


def cost_of_a_release(session: Session, fleet: Fleet) -> float:
    """The daemon's CPU time alone, since a renderer does not know how many releases there are."""
    cost = fleet.cpu_seconds[0] / len(fleet.names)
    session.report.figure(
        f"{len(fleet.names)} releases",
        f"{duration(fleet.seconds)}; {duration(cost)} of the daemon's CPU time for each",
    )
    return cost


def many(session: Session) -> None:
    report, few = session.report, session.scaled(500)
    report.begin("many", f"{20 * few} podinfo releases against {few}, and then a restart")
    with contextlib.ExitStack() as running:
        usual = cost_of_a_release(session, Fleet(session.programs, session.scratch, few, running))
    with contextlib.ExitStack() as running:
        fleet = Fleet(session.programs, session.scratch, 20 * few, running)
        ratio = cost_of_a_release(session, fleet) / usual
        report.target("each within 1.3 times the CPU time", ratio <= 1.3, f"{ratio:.2f} times")
        report.memory_target("daemon peak", fleet.peak, 64)
        fleet.ask_for_health()
        report.figure("restart with wait, until each is reconciled", duration(fleet.restart()))
        report.memory_target("daemon peak after it", fleet.daemon.memory("VmHWM"), 64)
        fleet.daemon.await_rest()
        healthy = fleet.daemon.metric("keelson_release_healthy")
        report.target("all are healthy", healthy == len(fleet.names), f"{healthy:.0f}")
        report.memory_target("settled, with health", fleet.daemon.memory(), 64)


def waiting(session: Session) -> None:
    report, names = session.report, release_names(session.scaled(1000))
    report.begin("waiting", f"{len(names)} releases with 700 KB manifests wait for a Deployment")
    keelson = session.programs.keelson
    chart = write_chart(session.scratch, {"templates/all.yaml": WAITING_TEMPLATE})
    with Cluster(session.scratch) as cluster:
        upload_chart(keelson, cluster, chart)
        cluster.send_together([new_release(name, wait=True, timeout="1h") for name in names])
        changes = cluster.watch(RELEASES)
        with Daemon(keelson, cluster, "--memory-limit", "128Mi") as daemon:
            busy = set(names)
            while busy:
                release = next(changes)
                conditions = release.get("status", {}).get("conditions", [])
                if any("Waiting for Deployment" in each["message"] for each in conditions):
                    busy.discard(release["metadata"]["name"])
            peak = daemon.memory("VmHWM")
            report.figure("resident while they wait", megabytes(daemon.memory("VmRSS")))
    report.target("daemon peak within 128 MiB", peak <= 128 * MIB, megabytes(peak))


@contextlib.contextmanager
def probing(daemon: Daemon) -> Iterator[list[float]]:
    """The list gets the time of each answer from /healthz, or infinity if that is not 200."""
    times: list[float] = []
    over = threading.Event()

    def probe() -> None:
        while not over.wait(PROBE_SECONDS):
            start = time.monotonic()
            status = daemon.fetch("/healthz")[0]
            times.append(time.monotonic() - start if status == 200 else float("inf"))

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        prober = pool.submit(probe)
        try:
            yield times
        finally:
            over.set()
        prober.result()


def huge(session: Session) -> None:
    report, count = session.report, session.scaled(20_000)
    report.begin("huge", f"one release of {count} ConfigMaps, under a Lease")
    keelson, path = session.programs.keelson, f"{RELEASES}/huge"
    chart = write_chart(session.scratch, {"templates/all.yaml": HUGE_TEMPLATE})
    steps = {
        "install": new_release("huge", values={"count": count, "text": "a"}, timeout="1h"),
        "check of every object for drift": merge_patch(path, {"spec": {"interval": "1h"}}),
        "upgrade of every object": merge_patch(path, {"spec": {"values": {"text": "b"}}}),
    }
    with Cluster(session.scratch) as cluster, Daemon(keelson, cluster, "--leader-elect") as daemon:
        upload_chart(keelson, cluster, chart)
        daemon.await_ready()
        with probing(daemon) as answers:
            for generation, (step, request) in enumerate(steps.items(), 1):
                start = time.monotonic()
                cluster.send(request)
                while not is_ready(cluster.get(path), generation):
                    time.sleep(1)
                report.figure(step, duration(time.monotonic() - start))
            start = time.monotonic()
            cluster.send(Request("DELETE", path))
            while cluster.get(RELEASES)["items"]:
                time.sleep(1)
            report.figure("uninstall", duration(time.monotonic() - start))
        report.figure("daemon peak", megabytes(daemon.memory("VmHWM")))
    report.target("/healthz within 1 s throughout", max(answers) <= 1, duration(max(answers)))
