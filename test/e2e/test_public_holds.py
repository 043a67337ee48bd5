"""The upgrade paths of public charts: none is held falsely, and a plan needs no cluster for them."""

import io
import json
import tarfile

import pytest
import yaml
from reviews import packed, steps_of
from space import condition

PATHS = {
    "kubeflow-trainer": ["2.1.0", "2.2.1", "2.3.0"],
    "temporal-worker-controller": ["0.12.0", "0.22.0", "0.24.1", "0.25.0", "0.26.0", "0.27.1"],
    "opentelemetry-operator": ["0.56.1", "0.64.4", "0.122.0"],
    "karpenter-crd": ["0.36.2", "0.37.7", "1.0.8", "1.1.1"],
    "prometheus-operator-crds": ["5.1.0", "31.0.1"],
}
# The cluster has no node for webhooks, and none of the CRDs. test_public_charts.py walks those.
LEFT_OUT = [
    {"target": {"group": group}, "type": "Strategic", "patch": "$patch: delete"}
    for group in (
        "admissionregistration.k8s.io",
        "cert-manager.io",
        "monitoring.coreos.com",
        "trainer.kubeflow.org",
    )
]
# Here the chart does drop a value that is set, or all the objects that a patch is for.
TRUE_HOLDS = {
    "karpenter-crd": ["own-no-webhook.yaml 1.1.1"],
    "kubeflow-trainer": ["own-runtimes.yaml 2.3.0"],
}
SPEC = {"patches": LEFT_OUT, "crds": {"policy": "Skip"}, "hooks": {"skip": ["*"]}}


def list_values(folder, name, archive):
    files = {path.name: path.read_bytes() for path in (folder / "values" / name).glob("*.yaml")}
    with tarfile.open(fileobj=io.BytesIO(archive)) as content:
        for entry in content:
            if entry.name.startswith(f"{name}/ci/") and entry.name.endswith("values.yaml"):
                files[entry.name] = content.extractfile(entry).read()
    return {"none": {}} | {title: yaml.safe_load(text) or {} for title, text in files.items()}


def outcome(release, archive):
    """The condition Ready, once a pass has ended that began after the change."""
    release.put_chart(archive).reconcile()

    def settled(resource):
        ready = condition(resource, "Ready")
        return ready["reason"] != "Progressing" and ready

    return release.until(settled, 120)


@pytest.mark.long
@pytest.mark.parametrize("name", PATHS)
def test_a_path_is_held_only_where_a_setting_is_lost(space, shared_charts, name):
    archives = [(shared_charts / f"{name}-{number}.tgz").read_bytes() for number in PATHS[name]]
    holds, upgrades = [], 0
    for title, values in list_values(shared_charts, name, archives[0]).items():
        release = space.install(archives[0], values=values, **SPEC)
        for number, archive in zip(PATHS[name], archives, strict=True):
            ready = outcome(release, archive)
            print(title, number, ready["reason"], ready["message"][:300])
            upgrades += ready["status"] == "True" and release.status["revision"] > 1
            if ready["reason"] == "AwaitingApproval" or "would drop it" in ready["message"]:
                holds.append(f"{title} {number}")
        release.edit(deletionPolicy="Purge").delete()

    assert holds == TRUE_HOLDS.get(name, [])
    assert upgrades >= len(archives) - 1


@pytest.mark.long
@pytest.mark.parametrize(
    "name, index", [(name, i) for name in PATHS for i in range(1, len(PATHS[name]))]
)
def test_a_plan_without_a_cluster_has_the_steps_of_one_with(
    space, shared_charts, review, name, index
):
    old, new = (shared_charts / f"{name}-{PATHS[name][i]}.tgz" for i in (index - 1, index))
    needed = (shared_charts / "values" / name).glob("*.yaml")
    spec = {
        "patches": LEFT_OUT,
        "wait": False,
        "deletionPolicy": "Purge",
        "crds": {"onDelete": "Delete"},
    }
    release = space.release()
    for values in [{}, *(yaml.safe_load(path.read_text()) for path in sorted(needed))]:
        base, head = (
            {"r.yaml": packed(path.read_bytes(), values=values, **spec)} for path in (old, new)
        )
        flags = ["-n", space.name, "--kube-version", f"1.{space.cluster.minor_version}.0"]
        offline = review(base, head, *flags)["app"]
        if offline["result"] != "error" and "previous" in offline:
            break
    release.put_chart(old.read_bytes()).create(values=values, **spec).ready(120)

    arguments = ["-f", space.save(release.manifest(values=values, **spec)), "--chart", new]
    real = json.loads(space.keelson("plan", *arguments, "-o", "json", check=False).stdout)
    release.delete()

    assert (offline["result"], offline.get("reason")) == (real["result"], real.get("reason"))
    assert steps_of(offline) == steps_of(real) and steps_of(real)
