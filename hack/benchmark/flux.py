"""Keelson and Flux each install, and then upgrade, the same releases from the same repository."""

import concurrent.futures
import contextlib
import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness.process import cpu_seconds_of, memory_of

from .cluster import AT_ONCE, NAMESPACE, Cluster, Json, creation, merge_patch
from .daemon import Daemon
from .fleet import release_names
from .releases import ALL_RELEASES, await_ready, in_namespace, new_release
from .report import duration, megabytes
from .repository import VERSIONS, serve_repository
from .session import Session

CHART = "podinfo"
HELM_API = "helm.toolkit.fluxcd.io/v2"
SOURCE_API = "source.toolkit.fluxcd.io/v1"
HELM_RELEASES = f"/apis/{HELM_API}/helmreleases"
IN_EACH_NAMESPACE = 10
SAMPLE_SECONDS = 0.05


class Times(NamedTuple):
    install: float
    upgrade: float


class Result(NamedTuple):
    times: Times
    cpu_seconds: float
    peak: int


def namespace_of(name: str) -> str:
    return f"team-{int(name.rpartition('-')[2]) // IN_EACH_NAMESPACE}"


def create_namespaces(cluster: Cluster, names: list[str]) -> None:
    namespaces = set(map(namespace_of, names))
    bodies = ({"metadata": {"name": namespace}} for namespace in namespaces)
    cluster.send_together([creation("/api/v1/namespaces", body) for body in bodies])


def time_rollout(
    cluster: Cluster, collection: str, names: list[str], start: Callable[[], object], change: Json
) -> Times:
    """The releases are there before `start` is called, and `change` is the upgrade's patch."""
    changes = cluster.watch(collection)
    began = time.monotonic()
    start()
    await_ready(changes, names)
    installed = time.monotonic()
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        paths = (f"{in_namespace(collection, namespace_of(name))}/{name}" for name in names)
        patches = [merge_patch(path, change) for path in paths]
        patching = pool.submit(cluster.send_together, patches)
        await_ready(changes, names, generation=2)
        patching.result()
    return Times(installed - began, time.monotonic() - installed)


def measure_keelson(session: Session, url: str, names: list[str]) -> Result:
    """Its peak is the daemon's, and that of the largest renderer for each of the workers."""
    chart = {"repository": {"url": url, "name": CHART, "version": VERSIONS[0]}}
    change = {"spec": {"chart": {"repository": {"version": VERSIONS[1]}}}}
    with (
        Cluster(session.scratch) as cluster,
        concurrent.futures.ThreadPoolExecutor(1) as pool,
        contextlib.ExitStack() as running,
    ):
        create_namespaces(cluster, names)
        cluster.send_together(
            [new_release(name, namespace_of(name), chart=chart) for name in names]
        )
        daemon = Daemon(session.programs.keelson, cluster, "--workers", str(AT_ONCE))
        rollout = pool.submit(
            time_rollout,
            cluster,
            ALL_RELEASES,
            names,
            lambda: running.enter_context(daemon),
            change,
        )
        renderer = 0
        while not rollout.done():
            renderer = max([renderer, *(daemon.renderer_peaks() if daemon.process else [])])
            time.sleep(SAMPLE_SECONDS)
        peak = daemon.memory("VmHWM") + AT_ONCE * renderer
        return Result(rollout.result(), sum(daemon.cpu_seconds()), peak)


class Controllers(contextlib.ExitStack):
    def __init__(self, folder: Path, cluster: Cluster) -> None:
        super().__init__()
        self.folder = folder
        self.cluster = cluster
        self.pids: list[int] = []

    def start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        storage = self.cluster.folder / "artifacts"
        storage.mkdir()
        flags = [f"--storage-addr={address}", f"--storage-adv-addr={address}"]
        self.launch("source-controller", f"--storage-path={storage}", *flags)
        self.launch("helm-controller")

    def launch(self, name: str, *flags: str) -> None:
        """By default each listens on every address."""
        usual = ["--metrics-addr=0", "--health-addr=127.0.0.1:0"]
        usual += [f"--concurrent={AT_ONCE}", "--kube-api-qps=-1"]
        where = {"KUBECONFIG": str(self.cluster.kubeconfig), "RUNTIME_NAMESPACE": NAMESPACE}
        with (self.cluster.folder / f"{name}.log").open("w") as log:
            command = [str(self.folder / name), *usual, *flags]
            process = subprocess.Popen(command, env=os.environ | where, stderr=log)
        self.enter_context(process)
        self.callback(process.kill)
        self.pids.append(process.pid)


def flux_object(api: str, kind: str, name: str, **spec: object) -> Json:
    spec = {"interval": "10m", **spec}
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, "spec": spec}


def create_helm_releases(cluster: Cluster, url: str, names: list[str]) -> None:
    repository = flux_object(SOURCE_API, "HelmRepository", CHART, url=url)
    repositories = f"/apis/{SOURCE_API}/namespaces/{NAMESPACE}/helmrepositories"
    cluster.send(creation(repositories, repository))
    create_namespaces(cluster, names)
    source = {"kind": "HelmRepository", "name": CHART, "namespace": NAMESPACE}
    spec = {
        "chart": {"spec": {"chart": CHART, "version": VERSIONS[0], "sourceRef": source}},
        "install": {"disableWait": True},
        "upgrade": {"disableWait": True},
    }
    cluster.send_together(
        [
            creation(
                in_namespace(HELM_RELEASES, namespace_of(name)),
                flux_object(HELM_API, "HelmRelease", name, **spec),
            )
            for name in names
        ]
    )


def measure_flux(session: Session, folder: Path, url: str, names: list[str]) -> Result:
    change = {"spec": {"chart": {"spec": {"version": VERSIONS[1]}}}}
    with Cluster(session.scratch) as cluster, Controllers(folder, cluster) as flux:
        cluster.kubectl("apply", "--server-side", "-f", folder)
        cluster.await_crds()
        create_helm_releases(cluster, url, names)
        times = time_rollout(cluster, HELM_RELEASES, names, flux.start, change)
        cpu_seconds = sum(sum(cpu_seconds_of(pid)) for pid in flux.pids)
        return Result(times, cpu_seconds, sum(memory_of(pid, "VmHWM") for pid in flux.pids))


def describe(result: Result) -> str:
    install, upgrade = map(duration, result.times)
    return f"{install} and {upgrade}; CPU {duration(result.cpu_seconds)}; {megabytes(result.peak)}"


def run(session: Session) -> None:
    report, folder = session.report, session.programs.flux
    names = release_names(session.scaled(1000))
    report.begin(
        "flux",
        f"install, then upgrade, {len(names)} releases, {IN_EACH_NAMESPACE} in each namespace",
    )
    with serve_repository(session.scratch, session.programs.chart(CHART)) as url:
        ours = measure_keelson(session, url, names)
        report.figure("Keelson", describe(ours))
        if not folder:
            report.figure("Flux", "not measured, since KEELSON_FLUX is not set")
            return
        theirs = measure_flux(session, folder, url, names)
    report.figure("Flux", describe(theirs))
    speed = sum(theirs.times) / sum(ours.times)
    report.target("2x Flux", speed >= 2, f"{speed:.1f}x")
    share = ours.peak / theirs.peak
    report.target("a fifth of its memory", share <= 1 / 5, f"1/{1 / share:.1f}")
