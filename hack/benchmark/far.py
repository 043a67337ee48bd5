"""The parts in which requests decide: an API server that is far away, and one with many CRDs."""

import functools
import logging
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness.control_plane import Request

from .cluster import CORE, NAMESPACE, Cluster, Json, creation, merge_patch
from .daemon import Daemon
from .distance import delayed
from .programs import measure
from .releases import RELEASES, await_gone, await_ready, new_release, upload_chart, write_chart
from .report import spread
from .session import Session

ROUND_TRIP = 0.05
ROUNDS = 3
TARGETS = {"install": 4, "upgrade": 6, "uninstall": 0.8}
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

# The upgrade changes half of the objects.
SIX_KINDS = """
{{ range until (int .Values.each) }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: o{{ . }} }, data: {v: {{ $.Values.v }} } }
---
{apiVersion: v1, kind: Secret, metadata: {name: o{{ . }} }, stringData: {v: {{ $.Values.v }} } }
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: o{{ . }} } }
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: o{{ . }} }, rules: []}
---
{apiVersion: v1, kind: Service, metadata: {name: o{{ . }} }, spec: {clusterIP: None} }
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: o{{ . }} }
spec:
  selector: {matchLabels: {app: o{{ . }} } }
  template:
    metadata: {labels: {app: o{{ . }} } }
    spec: {containers: [{name: app, image: "app:{{ $.Values.v }}"}]}
{{ end }}
"""
ONE_OBJECT = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} } }"

Times = dict[str, float]


def timed(step: Callable[[], object]) -> float:
    start = time.monotonic()
    step()
    return time.monotonic() - start


def time_keelson(session: Session, cluster: Cluster, kubeconfig: Path, chart: Path) -> Times:
    """An operator that has just started does all three, one after another."""
    path = f"{RELEASES}/app"
    upload_chart(session.programs.keelson, cluster, chart)
    daemon = Daemon(session.programs.keelson, cluster)
    daemon.kubeconfig = kubeconfig
    changes = cluster.watch(RELEASES)

    def deploy(request: Request, generation: int) -> None:
        cluster.send(request)
        await_ready(changes, ["app"], generation)

    def uninstall() -> None:
        cluster.send(Request("DELETE", path))
        await_gone(cluster, RELEASES)

    with daemon:
        daemon.await_rest()
        return {
            "install": timed(lambda: deploy(new_release("app"), 1)),
            "upgrade": timed(
                lambda: deploy(merge_patch(path, {"spec": {"values": {"v": "b"}}}), 2)
            ),
            "uninstall": timed(uninstall),
        }


def time_helm(helm: Path, kubeconfig: Path, chart: Path) -> Times:
    run = functools.partial(measure, helm, "-n", NAMESPACE, "--kubeconfig", kubeconfig)
    return {
        "install": run("install", "app", chart).seconds,
        "upgrade": run("upgrade", "app", chart, "--set", "v=b").seconds,
        "uninstall": run("uninstall", "app").seconds,
    }


def round_trips(session: Session) -> None:
    report, helm, each = session.report, session.programs.helms.get("Helm 4"), session.scaled(20)
    report.begin("far", f"{6 * each} objects at {ROUND_TRIP * 1000:.0f} ms, median of {ROUNDS}")
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    files = {"templates/all.yaml": SIX_KINDS, "values.yaml": f"{{each: {each}, v: a}}"}
    chart = write_chart(session.scratch, files)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        with Cluster(session.scratch) as cluster, delayed(cluster.server, ROUND_TRIP) as url:
            kubeconfig = cluster.folder / "far"
            kubeconfig.touch(mode=0o600)
            kubeconfig.write_text(cluster.kubeconfig_for(url))
            ours.append(time_keelson(session, cluster, kubeconfig, chart))
            theirs += [time_helm(helm, kubeconfig, chart)] if helm else []
    for step, wanted in TARGETS.items():
        own, other = ([times[step] for times in side] for side in (ours, theirs))
        report.figure(f"{step}, Keelson", spread(own))
        if other:
            report.figure(f"{step}, Helm 4", spread(other))
            ratio = median(other) / median(own)
            report.target(f"{step} {wanted}x Helm 4", ratio >= wanted, f"{ratio:.2f}x")


def small_crd(group: str) -> Json:
    schema = {"openAPIV3Schema": {"type": "object"}}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema}
    names = {"kind": "Widget", "plural": "widgets"}
    spec = {"group": group, "scope": "Namespaced", "names": names, "versions": [version]}
    return {"metadata": {"name": f"widgets.{group}"}, "spec": spec}


def removals(session: Session) -> None:
    report, keelson = session.report, session.programs.keelson
    names, kinds = [f"r{number}" for number in range(20)], session.scaled(300)
    report.begin("removals", f"{len(names)} uninstalls in one namespace, among {kinds} CRDs")
    with Cluster(session.scratch) as cluster:
        cluster.send_together([creation(CRDS, small_crd(f"g{n}.test")) for n in range(kinds)])
        cluster.await_crds()
        upload_chart(
            keelson, cluster, write_chart(session.scratch, {"templates/a.yaml": ONE_OBJECT})
        )
        cluster.send_together([new_release(name) for name in names])
        changes = cluster.watch(RELEASES)
        with Daemon(keelson, cluster) as daemon:
            await_ready(changes, names)
            daemon.await_rest()
            before = daemon.metric("keelson_api_requests_total")
            cluster.send(Request("DELETE", RELEASES))
            await_gone(cluster, RELEASES)
            requests = daemon.metric("keelson_api_requests_total") - before
        left = {item["metadata"]["name"] for item in cluster.get(f"{CORE}/configmaps")["items"]}
    report.target("every object is gone", left.isdisjoint(names), f"{len(left & set(names))} left")
    report.target("1,500 requests", requests <= 1500, f"{requests:.0f}")
