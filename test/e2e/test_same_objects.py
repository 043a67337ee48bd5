"""A chart that Helm can install leaves the same objects when Keelson installs it."""

import csv
import os
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from cluster import CRDS, ROOT, ApiError, eventually
from space import condition

SAMPLE = ["cert-manager-v1.21.1.tgz", "ingress-nginx-4.15.1.tgz", "redis-23.1.1.tgz"]
ALLOCATED = {
    "clusterIP",
    "clusterIPs",
    "nodePort",
    "healthCheckNodePort",
    "controller-uid",
    "batch.kubernetes.io/controller-uid",
}


def cases():
    """Each chart, with the values files for which Helm renders it."""
    listing = Path(os.environ.get("KEELSON_CHARTS", ROOT.parent / "shared/charts")) / "cases.tsv"
    if not listing.exists() or not os.environ.get("KEELSON_EVERY_CHART"):
        return [pytest.param(chart, ["-"], id=chart) for chart in SAMPLE]
    choices = {}
    for row in csv.DictReader(listing.read_text().splitlines(), delimiter="\t"):
        if row["expect"] == "ok":
            choices.setdefault(row["chart"], []).append(row["values"])
    return [pytest.param(chart, files, id=chart) for chart, files in choices.items()]


def objects_in(text):
    for document in yaml.load_all(text, yaml.CBaseLoader):
        if isinstance(document, dict) and "kind" in document:
            is_list = document["kind"].endswith("List") and "items" in document
            yield from document["items"] or [] if is_list else [document]


def paths_of(space, text):
    """The URL paths of the objects in a manifest whose kinds are served."""
    served = {}
    for item in objects_in(text):
        api = item["apiVersion"]
        prefix = f"/apis/{api}" if "/" in api else f"/api/{api}"
        if api not in served:
            resources = (space.cluster.find(prefix) or {"resources": []})["resources"]
            served[api] = {entry["kind"]: entry for entry in resources if "/" not in entry["name"]}
        if (resource := served[api].get(item["kind"])) and "name" in item["metadata"]:
            scope = (
                f"/namespaces/{item['metadata'].get('namespace') or space.name}"
                * resource["namespaced"]
            )
            yield f"{prefix}{scope}/{resource['name']}/{item['metadata']['name']}"


def crd_paths(space):
    return {f"{CRDS}/{item['metadata']['name']}" for item in space.cluster.get(CRDS)["items"]}


def essence(value):
    """Without what the server allocates and Keelson's own marks."""
    if isinstance(value, list):
        return [essence(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: essence(item)
        for key, item in value.items()
        if key not in ALLOCATED and not key.startswith("keelson.dev/")
    }


def read_live(space, paths):
    live = {}
    for path in paths:
        item = essence(space.cluster.get(path))
        item.pop("status", None)
        item["metadata"] = {key: item["metadata"].get(key, {}) for key in ("labels", "annotations")}
        if "aggregationRule" in item:
            item.pop("rules", None)
        live[path] = item
    return live


def remove(space, paths):
    """Namespaces stay, since they take long to go. Webhooks go first, since nothing answers them."""
    paths = [
        path for path in paths if not path.startswith("/api/v1/namespaces/") or path.count("/") > 4
    ]
    for path in sorted(
        paths, key=lambda path: ("admissionregistration" not in path, path.startswith(CRDS))
    ):
        with suppress(ApiError):
            if space.cluster.delete(path).get("metadata", {}).get(
                "finalizers"
            ) and not path.startswith(CRDS):
                space.cluster.patch(path, {"metadata": {"finalizers": None}})
    eventually(
        lambda: not any(space.cluster.find(path) for path in paths if path.startswith(CRDS)), 120
    )


def play_node(space, release):
    """Completes hook Jobs and Pods until the release is Ready or has failed."""
    for job in space.cluster.get(space.path("jobs"))["items"]:
        if "helm.sh/hook" in job["metadata"].get("annotations", {}) and not job["status"]:
            space.finish_job(job["metadata"]["name"])
    for pod in space.cluster.get(space.path("pods"))["items"]:
        space.cluster.patch(
            space.path("pods", pod["metadata"]["name"]) + "/status",
            {"status": {"phase": "Succeeded"}},
        )
    ready = condition(release.get(), "Ready")
    return ready.get("reason", "Progressing") != "Progressing" and ready


def install_with_helm(space, folder, chart, choices, crds_before):
    """With the first values that it can. Returns those, and Helm's arguments."""
    for values in choices:
        arguments = ["app", folder / chart, *(["-f", folder / values] if values != "-" else [])]
        result = space.cluster.run(
            "helm", "-n", space.name, "install", *arguments, "--no-hooks", check=False
        )
        if result.returncode == 0:
            return ("" if values == "-" else (folder / values).read_text()), arguments
        manifest = space.helm("get", "manifest", "app", check=False)
        left = {*paths_of(space, manifest), *(crd_paths(space) - crds_before)}
        remove(space, {*left, space.release().record_path(1)})
    return pytest.skip(f"Helm cannot install {chart} here: {result.stderr[-250:]}")


@pytest.mark.parametrize(("chart", "choices"), cases())
def test_keelson_installs_what_helm_does(space, shared_charts, chart, choices):
    crds_before = crd_paths(space)
    values, arguments = install_with_helm(space, shared_charts, chart, choices, crds_before)
    manifest = space.helm("get", "manifest", "app")
    paths = {*paths_of(space, manifest), *(crd_paths(space) - crds_before)}
    by_helm = read_live(space, paths)
    remove(space, {*paths, space.release().record_path(1)})
    renders = [space.helm("template", *arguments, "--no-hooks", check=False) for _ in range(2)]

    packed = space.keelson(
        "pack", shared_charts / chart, "--name", "app-chart", "-n", space.name
    ).stdout
    for item in yaml.load_all(packed, yaml.CSafeLoader):
        space.cluster.create(space.path("configmaps"), item)
    release = space.release().create(valuesYAML=values)
    try:
        ready = eventually(lambda: play_node(space, release), 180, lambda: release.status)
        assert ready["status"] == "True", ready["message"]
        ours = {
            *paths_of(space, space.helm("get", "manifest", "app")),
            *(crd_paths(space) - crds_before),
        }
        assert ours == paths
        if renders[0] == renders[1]:
            assert read_live(space, ours) == by_helm
        assert release.reconcile().events("DriftCorrected") == []
    finally:
        hooks = space.helm("get", "hooks", "app", check=False)
        release.edit(deletionPolicy="Orphan").delete()
        remove(space, {*paths, *paths_of(space, hooks), *(crd_paths(space) - crds_before)})
