"""ChartReleases: making them, and seeing them become Ready."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.control_plane import Request

from .cluster import NAMESPACE, Cluster, Json, creation
from .programs import BenchError, output_of

ALL_RELEASES = "/apis/keelson.dev/v1alpha1/chartreleases"
RELEASES = f"/apis/keelson.dev/v1alpha1/namespaces/{NAMESPACE}/chartreleases"
UNFINISHED = {"Progressing", "DependencyNotReady", "SourceNotReady"}  # the last is Flux's


def in_namespace(collection: str, namespace: str) -> str:
    prefix, _, plural = collection.rpartition("/")
    return f"{prefix}/namespaces/{namespace}/{plural}"


def write_chart(scratch: Path, files: dict[str, str]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for name, text in {
        "Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
        **files,
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def upload_chart(keelson: Path, cluster: Cluster, chart: Path) -> None:
    packed = output_of(keelson, "pack", chart, "--name", "chart", "-n", NAMESPACE)
    cluster.kubectl("create", "-f", "-", text=packed)


def new_release(name: str, namespace: str = NAMESPACE, /, **fields: object) -> Request:
    """Of the uploaded chart. Without a node no workload would become ready, so none is awaited."""
    spec = {"chart": {"configMap": {"name": "chart"}}, "wait": False, **fields}
    head = {"apiVersion": "keelson.dev/v1alpha1", "kind": "ChartRelease"}
    return creation(
        in_namespace(ALL_RELEASES, namespace), {**head, "metadata": {"name": name}, "spec": spec}
    )


def is_ready(release: Json, generation: int) -> bool:
    for condition in release.get("status", {}).get("conditions", []):
        if condition["type"] != "Ready" or condition.get("observedGeneration") != generation:
            continue
        if condition["status"] == "False" and condition["reason"] not in UNFINISHED:
            raise BenchError(f"{release['metadata']['name']} failed: {condition['message']}")
        return bool(condition["status"] == "True")
    return False


def await_ready(changes: Iterator[Json], names: Iterable[str], generation: int = 1) -> None:
    waiting = set(names)
    while waiting:
        release = next(changes)
        if is_ready(release, generation):
            waiting.discard(release["metadata"]["name"])


def await_gone(cluster: Cluster, collection: str) -> None:
    while cluster.get(f"{collection}?limit=1")["items"]:
        time.sleep(0.01)
