"""Random pairs of manifests go through an install and an upgrade, with both Helms and with Keelson.

KEELSON_SEED varies the pairs, and KEELSON_PAIRS says how many there are."""

import os
import random

import pytest
import yaml
from harness.control_plane import ApiError
from random_manifests import definition, helm_may_differ, random_manifest
from workloads import HELM3, assert_no_drift, live, pack, path_of

SEED = os.environ.get("KEELSON_SEED", "1")
ALLOCATED = {"clusterIP", "clusterIPs", "nodePort"}
# The API server's defaults for `updateStrategy.rollingUpdate`, which it may or may not keep.
IDLE_DEFAULTS = {"StatefulSet": {"partition": 0}, "DaemonSet": {"maxSurge": 0, "maxUnavailable": 1}}


def without(value, keys):
    if isinstance(value, list):
        return [without(item, keys) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: without(item, keys) for key, item in value.items() if key not in keys}


def update_strategy(item):
    return item.get("spec", {}).get("updateStrategy", {})


def essence(found, rendered):
    """What is compared of an object that the chart has as `rendered`."""
    kept = without({key: found[key] for key in found.keys() - {"metadata", "status"}}, ALLOCATED)
    strategy = update_strategy(kept)
    is_default = strategy.get("rollingUpdate") == IDLE_DEFAULTS.get(rendered["kind"])
    if is_default and "rollingUpdate" not in update_strategy(rendered):
        strategy.pop("rollingUpdate", None)
    return kept


def as_created(space, item):
    """What the chart's author meant: the object as a first install by Helm 3 would have it."""
    collection = path_of(space, item).rsplit("/", 1)[0]
    fresh = item | {"metadata": {"name": "fresh"}}
    return essence(space.cluster.create(f"{collection}?dryRun=All", fresh), item)


def can_be_applied(space, item):
    path = f"{path_of(space, item)}?dryRun=All&fieldManager=test"
    try:
        return space.cluster.request("PATCH", path, item, "application/apply-patch+yaml")
    except ApiError:
        return False


def deploy_with(program, space, archive):
    arguments = ["upgrade", "--install", "app", space.save(archive)]
    return space.cluster.run(program, "-n", space.name, *arguments, check=False).returncode == 0


@pytest.mark.parametrize("index", range(int(os.environ.get("KEELSON_PAIRS", "4"))))
def test_keelson_applies_what_either_helm_does(space, spaces, index):
    dice = random.Random(f"{SEED}.{index}")
    space.put_crd(definition(space.group), "admin")
    # One oddity is enough to stop Helm 4, so half of the pairs have only those that it can install.
    fits = (lambda item: can_be_applied(space, item)) if index % 4 >= 2 else bool
    first, second = (random_manifest(dice, space.group, fits) for _ in range(2))
    archives = [pack(0, *first), pack(1, *second)]
    by_helm = []
    for program in HELM3, "helm":
        theirs = spaces()
        if all(deploy_with(program, theirs, archive) for archive in archives):
            by_helm.append(theirs)
    print(f"{len(by_helm)} of the Helms succeeded")

    if index % 2:
        assert deploy_with(HELM3, space, archives[0])
        release = space.install(archives[1]).ready()
    else:
        release = space.install(archives[0]).ready()
        for item in first:
            assert essence(live(space, item), item) == as_created(space, item)
        release.upgrade(archives[1])

    for old, new in zip(first, second, strict=True):
        ours, meant = essence(live(space, new), new), as_created(space, new)
        helms = [essence(live(theirs, new), new) for theirs in by_helm]
        if ours not in helms:
            assert ours == meant, yaml.safe_dump([old, new])
            assert not helms or helm_may_differ(old, new), yaml.safe_dump([old, new, *helms])
    assert_no_drift(release)
