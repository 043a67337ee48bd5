"""Public charts walked with `step: Minor` and one edit, with custom resources present and a kill."""

from functools import partial
from types import SimpleNamespace

import pytest
import test_public_charts
from cluster import CRDS, eventually
from space import BUNDLE_VERSION, condition
from test_public_charts import NO_ADMISSION, TEMPORAL_VALUES, converting_on_loopback
from test_stepping import at, create, versions

public = test_public_charts.public
KARPENTER = ["0.36.2", "0.37.7", "1.0.8", "1.1.1"]
KARPENTER_CRDS = [
    "nodepools.karpenter.sh",
    "nodeclaims.karpenter.sh",
    "ec2nodeclasses.karpenter.k8s.aws",
]
TEMPORAL = ["0.24.1", "0.25.0", "0.26.0", "0.27.1"]
CONTROLLER = "temporal-worker-controller"


def convert_node_pool(item, api_version):
    """Stands in for Karpenter's webhook."""
    reference = item["spec"]["template"]["spec"]["nodeClassRef"]
    if api_version.endswith("/v1"):
        reference["group"] = "karpenter.k8s.aws"
        item["spec"]["disruption"] = {"consolidateAfter": "0s"}
    return {**item, "apiVersion": api_version}


@pytest.mark.long
def test_karpenters_crds_cross_a_major_and_a_storage_migration(
    space, registry, public, webhook, daemon
):
    for number in *KARPENTER, "1.14.1":
        registry.push(public.archive(f"karpenter-crd-{number}"), space.name)
    site = SimpleNamespace(url=f"oci://{registry.host}/{space.name}")
    values = {"webhook": {"enabled": False}}
    release = create(space, at(site, KARPENTER[0], "karpenter-crd", values=values)).ready(120)
    node = {"nodeClassRef": {"name": "default", "kind": "EC2NodeClass"}, "requirements": []}
    for weight in (1, 2, 3):
        spec = {"template": {"spec": node}, "weight": weight}
        public.add("karpenter.sh/v1beta1", "NodePool", spec, f"pool-{weight}", namespaced=False)
    webhook.start(convert_node_pool)

    patches = [converting_on_loopback(webhook, name) for name in KARPENTER_CRDS]
    release.edit(**at(site, KARPENTER[-1], "karpenter-crd", patches=patches))
    release.until(lambda now: now["status"]["chart"]["version"] == "1.0.8", 120)
    daemon.kill()
    assert condition(release.get(), "Ready")["status"] == "False"
    daemon.start()
    release.reaches("AwaitingApproval", "webhook.enabled", 180)
    release.run("approve", "--yes")
    release.ready(180)

    assert versions(space) == KARPENTER
    for name in KARPENTER_CRDS:
        assert space.cluster.get(f"{CRDS}/{name}")["status"]["storedVersions"] == ["v1"]
    webhook.stop()
    public.assert_all_survive(lambda path: path.replace("/v1beta1/", "/v1/"))


@pytest.mark.long
def test_temporals_controller_and_its_crds_take_turns(space, site, public, daemon):
    site.publish(
        [public.archive(f"{CONTROLLER}-{part}{n}") for n in TEMPORAL for part in ("", "crds-")]
    )
    provider = create(space, at(site, TEMPORAL[0], f"{CONTROLLER}-crds"), "crds")
    spec = {"values": public.values(TEMPORAL_VALUES), "patches": NO_ADMISSION}
    spec["crds"] = {"from": [{"name": "crds"}]}
    controller = create(space, at(site, TEMPORAL[0], CONTROLLER, **spec)).ready(120)
    public.add("temporal.io/v1alpha1", "TemporalConnection", {"hostPort": "temporal:7233"})

    def crd_versions():
        names = [item["name"] for item in provider.status["crds"]["items"]]
        crds = [space.cluster.get(f"{CRDS}/{name}") for name in names]
        return {crd["metadata"]["labels"][BUNDLE_VERSION] for crd in crds}

    def deployment_after(earlier):
        [found] = space.cluster.get(space.path("deployments"))["items"]
        return (not earlier or found["spec"] != earlier["spec"]) and found

    deployment = deployment_after(None)
    controller.edit(**at(site, TEMPORAL[-1], CONTROLLER, wait=True))
    provider.edit(**at(site, TEMPORAL[-1], f"{CONTROLLER}-crds"))
    for number in TEMPORAL[1:]:
        deployment = eventually(partial(deployment_after, deployment), 120)
        if number == TEMPORAL[2]:
            daemon.kill()
            daemon.start()
        # The old pods still run, and the CRDs have gone as far as they will meanwhile.
        provider.reconcile().reaches(
            "Succeeded" if number == TEMPORAL[-1] else "OutsideVersionWindow"
        )
        assert crd_versions() == {number}
        assert controller.status["history"][-1]["chart"]["version"] == number
        public.assert_all_survive()
        space.roll_out(deployment["metadata"]["name"])

    controller.ready(120)
    assert versions(space) == versions(space, "crds") == TEMPORAL
    public.assert_all_survive()
