"""What a tenant can learn of other releases, and do to them."""

import json

import pytest
from charts import chart, crd
from space import condition

OWN_NAMESPACE = [{"apiGroups": [""], "resources": ["configmaps", "secrets"], "verbs": ["*"]}]
GET_RELEASES = [{"apiGroups": ["keelson.dev"], "resources": ["chartreleases"], "verbs": ["get"]}]
CRD_RIGHTS = [{"apiGroups": ["apiextensions.k8s.io"], "resources": ["*"], "verbs": ["*"]}]


@pytest.fixture
def tenant(spaces, space):
    """A namespace whose default account has its ConfigMaps and Secrets. `space` is the admin's."""
    tenant = spaces()
    tenant.grant("default", OWN_NAMESPACE)
    return tenant


def everything_shown(release):
    events = release.cluster.get(release.space.path("events"))["items"]
    return json.dumps([release.status, events])


def refer(field, space, name):
    references = [{"namespace": space.name, "name": name}]
    return {"dependsOn": references} if field == "dependsOn" else {"crds": {"from": references}}


@pytest.mark.parametrize("field", ["dependsOn", "from"])
def test_a_reference_does_not_tell_whether_a_release_is_there(space, tenant, operators, field):
    operators("--shared-namespaces", "", trusted=space.name)
    space.install(chart(files={"crds/w.yaml": crd(space.group)}), "there").ready()

    probes = {
        name: tenant.install(chart(), name, **refer(field, space, name))
        for name in ("there", "absent")
    }

    messages = [probe.reaches("Forbidden").replace(name, "") for name, probe in probes.items()]
    assert messages[0] == messages[1]
    assert space.group not in everything_shown(probes["there"])
    tenant.grant("default", GET_RELEASES, cluster_wide=True)
    probes["there"].reconcile().ready()
    probes["absent"].reconcile().reaches("DependencyNotReady", "does not exist")


def test_a_shared_release_can_be_waited_for_and_tells_no_more(space, tenant, operators):
    operators(trusted=space.name)
    files = {"crds/w.yaml": crd(space.group)}
    waiting = tenant.install(chart(), "waiting", **refer("dependsOn", space, "offered"))
    missing = waiting.reaches("DependencyNotReady")
    offered = space.install(chart(), "offered", dependsOn=[{"name": "unspoken"}])
    offered.reaches("DependencyNotReady")
    assert waiting.reconcile().reaches("DependencyNotReady") == missing

    space.install(chart(files=files), "unspoken", **refer("dependsOn", tenant, "waiting"))
    offered.reconcile().reaches("DependencyNotReady", "cycle")
    assert "unspoken" not in everything_shown(waiting.reconcile())

    space.release("unspoken").edit(dependsOn=None)
    waiting.ready()
    offered.upgrade(chart(files=files))
    user = tenant.install(chart(files=files), **refer("from", space, "offered")).ready()
    assert user.actions == {"widgets": "Shared"}
    assert "unspoken" not in everything_shown(user)


def test_a_release_that_holds_a_tenants_back_is_not_named_to_it(space, tenant, operators):
    operators(trusted=space.name)
    tenant.grant("default", CRD_RIGHTS, cluster_wide=True)
    files = {"crds/w.yaml": crd(tenant.group)}
    provider = tenant.install(chart("1.0.0", files), crds={"onDelete": "Delete"}).ready()
    references = refer("from", tenant, "app") | refer("dependsOn", tenant, "app")
    user = space.install(chart("1.0.7"), "unspoken", **references).ready()

    provider.put_chart(chart("1.5.0", files)).reaches("OutsideVersionWindow", "another namespace")
    assert "1.0.7" not in everything_shown(provider)
    provider.delete(wait=False).reaches("DependencyNotReady", "another namespace")
    user.edit(dependsOn=None)
    provider.gone()

    assert "another namespace" in provider.event("CRDKept")
    events = json.dumps(space.cluster.get(tenant.path("events")))
    assert "unspoken" not in events and space.name not in events


def test_a_forged_owner_takes_no_release_from_the_one_that_deployed_it(space, tenant, operators):
    operators(trusted=space.name)
    platform = space.install(chart("1.0.0"), targetNamespace=tenant.name).ready()
    rival = tenant.release().create(suspend=True)
    annotations = {"keelson.dev/chart-release": rival.key}
    space.cluster.patch(rival.record_path(1), {"metadata": {"annotations": annotations}})

    assert condition(platform.reconcile().get(), "Ready")["status"] == "True"
    platform.delete()
    assert not rival.settings
