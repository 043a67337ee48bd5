"""The rules for deleting: what a prune, a hook and an uninstall do to objects that hold data."""

import json

import pytest
from charts import DEPLOYMENT, INTEGER, as_text, chart, configmap, crd, version, when, widget
from cluster import eventually
from policy import denying
from space import condition
from users import FIELDS, add, claim, owned_by, snapshots, widgets_crd


def shop(space, number, *objects, **files):
    files |= {"crds/w.yaml": widgets_crd(space)}
    return chart(f"1.{number}.0", files | {f"templates/{i}.yaml": o for i, o in enumerate(objects)})


def own(space, name="own"):
    return widget(space.group, name, size=1)


def live(space, name="own"):
    return space.cluster.find(space.widget_path(name))


def as_hook(body, events="post-install,post-upgrade", policy=None):
    annotations = {"helm.sh/hook": events}
    annotations |= {"helm.sh/hook-delete-policy": policy} if policy else {}
    return {**body, "metadata": {**body["metadata"], "annotations": annotations}}


def retained(release):
    return {item["name"]: item["reason"] for item in release.status.get("retained", [])}


def restore(space, *flags):
    return space.keelson("restore", "app", "-n", space.name, *flags).stdout


def test_an_ordinary_custom_resource_is_saved_and_pruned(space):
    release = space.install(shop(space, 0, own(space))).ready()
    space.cluster.patch(space.widget_path("own"), {"metadata": {"labels": {"team": "blue"}}})
    add(space, owned_by(live(space), widget(space.group, "made"), controller=True))

    release.upgrade(shop(space, 1))

    assert not live(space) and not retained(release)
    assert "Saved 2 objects" in release.event("SnapshotTaken")
    restore(space)
    assert live(space)["metadata"]["labels"]["team"] == "blue"
    assert "ownerReferences" not in live(space, "made")["metadata"]


@pytest.mark.parametrize("status", [403, 500])
def test_restore_does_not_take_an_unreadable_owner_for_a_deleted_one(space, proxies, status):
    release = space.install(shop(space, 0, own(space)), retain=[]).ready()
    metadata = owned_by(add(space, configmap("owner")), own(space))["metadata"]
    space.cluster.patch(space.widget_path("own"), {"metadata": metadata})
    release.upgrade(shop(space, 1))
    proxy = proxies()
    proxy.fault = lambda _, path: status if "/configmaps/owner" in path else None

    failed = space.keelson(
        "restore", "app", "-n", space.name, "--kubeconfig", proxy.kubeconfig, check=False
    )

    assert failed.returncode == 1 and "reading its owner, ConfigMap owner" in failed.stdout
    assert not live(space)
    restore(space)
    assert live(space)["metadata"]["ownerReferences"] == metadata["ownerReferences"]


def test_each_sign_of_data_retains_a_custom_resource_and_says_why(space):
    names = ["field", "child", "deep", "adopted", "shared", "parent", "edited-child", "plain"]
    space.put_crd(widgets_crd(space), "helm")
    add(space, own(space, "adopted"))
    space.cluster.patch(space.widget_path("adopted"), {"metadata": {"managedFields": [{}]}})
    first = shop(space, 0, [own(space, name) for name in names])
    release = space.install(first, takeOwnership=True).ready()
    space.add_widget("field", note="mine")
    add(space, owned_by(live(space, "child"), widget(space.group, "theirs")))
    between = add(space, owned_by(live(space, "deep"), configmap("between"), controller=True))
    add(space, owned_by(between, claim("data"), controller=True))
    twice = owned_by(live(space, "shared"), widget(space.group, "twice"))
    twice["metadata"]["ownerReferences"] += owned_by(add(space, configmap("other")), twice)[
        "metadata"
    ]["ownerReferences"]
    add(space, twice)
    edited = widget(space.group, "edited-child", note="mine")
    add(space, owned_by(live(space, "parent"), edited, controller=True))
    second = space.save(shop(space, 1))
    file = space.save(release.manifest(takeOwnership=True))
    plan = space.keelson("plan", "-f", file, "--chart", second, "-o", "json", check=False).stdout

    release.upgrade(shop(space, 1))

    reasons = retained(release)
    assert reasons == {
        "field": "test has set a field of it",
        "edited-child": "test has set a field of it",
        "adopted": "it was adopted through spec.takeOwnership",
        "child": f"the garbage collector would delete Widget {space.name}/theirs with it",
        "parent": f"the garbage collector would delete Widget {space.name}/edited-child with it",
        "deep": f"the garbage collector would delete PersistentVolumeClaim {space.name}/data with it",
    }
    assert {name for name in names if live(space, name)} == set(reasons)
    planned = [item for item in json.loads(plan)["objects"] if item["action"] == "Retain"]
    assert {item["name"]: item["reason"] for item in planned} == reasons
    command = f"kubectl delete widgets.{space.group} field -n {space.name}"
    assert any(command in message for message in release.events("Retained"))
    assert reasons["deep"] in space.keelson("status", "app", "-n", space.name).stdout


def test_a_retained_object_stays_until_it_is_deleted_or_rendered_again(space):
    objects = [own(space, name) for name in ("back", "deleted", "left")]
    release = space.install(shop(space, 0, objects)).ready()
    back, _, left = (space.add_widget(o["metadata"]["name"], note="mine") for o in objects)
    release.upgrade(shop(space, 1))
    space.cluster.delete(space.widget_path("deleted"))

    release.upgrade(shop(space, 2, objects[0]))

    assert set(retained(release)) == {"left"}
    space.assert_survives(back)
    assert "keelson.dev/retained" not in live(space, "back")["metadata"]["annotations"]
    release.delete()
    space.assert_survives(left)
    assert not live(space, "back")
    restore(space)
    assert live(space, "back")["spec"] == back["spec"]


def test_a_slip_in_the_values_and_a_failed_upgrade_lose_nothing(space):
    everything = when(".Values.enabled", [widgets_crd(space), own(space)])
    archive = chart(
        files={"templates/all.yaml": everything, "templates/d.yaml": when(".Values.d", DEPLOYMENT)}
    )
    spec = {"wait": True, "timeout": "1s", "onFailure": "Rollback"}
    release = space.install(archive, values={"enabled": True}, **spec).ready()
    mine = space.add_widget("own", note="mine")

    release.edit(values={"enabled": None, "enabeld": True, "d": True}).reaches("RolledBack")

    space.assert_survives(mine)
    assert not retained(release)


def test_an_empty_retain_prunes_after_saving_the_dependents_too(space):
    release = space.install(shop(space, 0, own(space), configmap("c")), retain=[]).ready()
    space.add_widget("own", note="mine")
    add(space, owned_by(live(space), widget(space.group, "child", note="a")))
    add(space, owned_by(space.find("configmaps", "c"), widget(space.group, "guest", note="b")))

    release.upgrade(shop(space, 1))

    assert not live(space) and not space.find("configmaps", "c")
    restore(space)
    notes = [live(space, name)["spec"]["note"] for name in ("own", "child", "guest")]
    assert notes == ["mine", "a", "b"]
    assert "ownerReferences" not in live(space, "guest")["metadata"]


@pytest.mark.parametrize("retains", [False, True])
def test_bound_claims_and_finalizers_count_unless_retain_is_empty(space, retains):
    spec = {} if retains else {"retain": []}
    first = shop(space, 0, own(space), claim("bound", volumeName="disk"), claim("unbound"))
    release = space.install(first, **spec).ready()
    space.cluster.patch(space.widget_path("own"), {"metadata": {"finalizers": ["a.test/hold"]}})

    release.put_chart(shop(space, 1))
    if not retains:
        release.reaches("Progressing", "a.test/hold")
        space.cluster.patch(space.widget_path("own"), {"metadata": {"finalizers": None}})
    release.ready()

    assert set(retained(release)) == ({"own", "bound"} if retains else set())
    eventually(lambda: not space.find("persistentvolumeclaims", "unbound"))
    eventually(lambda: bool(space.find("persistentvolumeclaims", "bound")) == retains)
    if retains:
        space.cluster.patch(space.widget_path("own"), {"metadata": {"finalizers": None}})


def test_a_custom_resource_that_cannot_be_saved_stays(space):
    release = space.install(shop(space, 0, own(space))).ready()
    sample = {"metadata": {"name": "s"}, "type": "keelson.dev/snapshot.v1"}
    rule = f"object.metadata.namespace == '{space.name}' && object.type == '{sample['type']}'"
    with denying(space, "", "secrets", rule, space.path("secrets"), sample):
        release.upgrade(shop(space, 1))

    assert live(space) and "no snapshot" in retained(release)["own"]


def test_a_kind_that_cannot_be_listed_holds_up_a_prune_unless_it_is_forbidden(space, proxy):
    gadgets = {"crds/g.yaml": crd(space.group, kind="Gadget")}
    release = space.install(shop(space, 0, own(space, "a"), own(space, "b"), **gadgets)).ready()
    lists = f"/namespaces/{space.name}/gadgets?"

    proxy.fault = lambda method, path: 403 if lists in path else None
    release.upgrade(shop(space, 1, own(space, "b"), **gadgets))
    proxy.fault = lambda method, path: 500 if lists in path else None
    release.put_chart(shop(space, 2, **gadgets)).reaches("Progressing", "listing gadgets")

    assert not live(space, "a") and live(space, "b")
    proxy.fault = lambda method, path: None
    assert not retained(release.reconcile().ready()) and not live(space, "b")


def test_a_field_that_is_set_at_the_last_moment_is_seen(space, proxy):
    release = space.install(shop(space, 0, own(space))).ready()
    written = []

    def write_first(method, path):
        if method == "DELETE" and path.endswith("/widgets/own") and snapshots(space):
            written.append(space.add_widget("own", note="late"))

    proxy.fault = write_first
    release.upgrade(shop(space, 1))

    space.assert_survives(written[0])


def test_a_tenant_prunes_without_the_right_to_read_the_crd(space):
    space.put_crd(widgets_crd(space), "admin")
    rules = [
        {
            "apiGroups": ["", space.group],
            "resources": ["configmaps", "secrets", "widgets"],
            "verbs": ["*"],
        }
    ]
    space.grant("deployer", rules)
    first = chart(files={"templates/w.yaml": own(space)})
    release = space.install(first, serviceAccountName="deployer").ready()

    release.upgrade(chart("1.1.0"))

    assert not live(space)
    restore(space)
    assert live(space)


def test_a_revision_that_an_api_brought_about_retains_custom_resources(space):
    def crds(number, api):
        definition = crd(space.group, versions=[version(api, FIELDS)])
        return chart(number, {"crds/w.yaml": definition}, name="crds")

    provider = space.install(crds("1.0.0", "v1beta1"), "crds").ready()
    objects = [widget(space.group, api="v1beta1", size=1), configmap("with-it")]
    served = when(f'.Capabilities.APIVersions.Has "{space.group}/v1beta1"', objects)
    release = space.install(chart(files={"templates/w.yaml": served})).ready()
    original = space.cluster.get(space.widget_path("own", "v1beta1"))

    provider.upgrade(crds("1.1.0", "v1"))

    release.until(lambda resource: resource["status"]["revision"] == 2)
    assert "an API came or went" in retained(release)["own"]
    assert not space.find("configmaps", "with-it")
    space.assert_survives(original)


def test_a_migration_points_owner_references_at_the_version_that_stays(space):
    def at(number, api):
        return chart(number, {"crds/w.yaml": crd(space.group, versions=[version(api, FIELDS)])})

    release = space.install(at("1.0.0", "v1beta1")).ready()
    parent = space.add_widget("parent", "v1beta1", size=1)
    child = add(space, owned_by(parent, widget(space.group, "child", "v1beta1", note="mine")))
    between = add(space, owned_by(parent, configmap("between"), controller=True))
    add(space, owned_by(between, claim("data"), controller=True))

    release.upgrade(at("1.1.0", "v1"))

    space.assert_survives(child)
    for dependent in live(space, "child"), space.find("configmaps", "between"):
        assert dependent["metadata"]["ownerReferences"][0]["apiVersion"] == f"{space.group}/v1"


def test_a_custom_resource_that_is_created_only_if_absent_is_retained(space):
    once = when(f'not (lookup "{space.group}/v1" "Widget" .Release.Namespace "own")', own(space))
    release = space.install(shop(space, 0, once)).ready()
    original = live(space)

    release.upgrade(shop(space, 1, once))

    space.assert_survives(original)
    assert "looked it up" in retained(release)["own"]


def test_an_object_that_moves_between_templates_a_hook_and_crds_stays(space):
    def at(number, place):
        objects = [own(space), configmap("c")]
        if place == "hook":
            return shop(space, number, [as_hook(each, "pre-delete") for each in objects])
        return shop(space, number, **{f"{place}/moving.yaml": objects})

    def uids():
        return [each["metadata"]["uid"] for each in (live(space), space.find("configmaps", "c"))]

    release = space.install(at(0, "crds")).ready()
    before = uids()
    for number, place in enumerate(["templates", "hook", "templates", "crds", "templates"], 1):
        release.upgrade(at(number, place))
        assert uids() == before and not retained(release), place


def test_a_hook_that_helm_left_can_move_to_the_templates(space):
    space.helm("install", "app", space.save(shop(space, 0, as_hook(configmap("c", a="1")))))

    space.install(shop(space, 1, configmap("c", a="2"))).ready()

    assert space.find("configmaps", "c")["data"] == {"a": "2"}


def test_a_hook_that_holds_data_is_updated_in_place_or_saved_first(space):
    def at(number):
        hooks = [as_hook(widget(space.group, name, size=number)) for name in ("plain", "edited")]
        return shop(space, number, *hooks, as_hook(own(space), policy="before-hook-creation"))

    release = space.install(at(0)).ready()
    plain = live(space, "plain")
    edited = space.add_widget("edited", note="mine")
    space.add_widget("own", note="saved")

    release.upgrade(at(1))

    assert live(space, "plain")["metadata"]["uid"] != plain["metadata"]["uid"]
    space.assert_survives({**edited, "spec": {"size": 1, "note": "mine"}})
    assert "edited is updated in place and does not run anew" in release.event("HookNotRecreated")
    assert "note" not in live(space)["spec"]
    restore(space)
    assert live(space)["spec"]["note"] == "saved"


def test_a_hook_does_not_replace_the_custom_resource_of_a_release_that_exists(space):
    first = space.install(shop(space, 0, as_hook(own(space))), "first").ready()
    original = live(space)

    second = space.install(chart(files={"templates/w.yaml": as_hook(own(space))}), "second")

    second.reaches("ResourceConflict", f"belongs to the release {space.name}/first")
    space.assert_survives(original)
    first.delete()
    second.reconcile().ready()


def test_an_upgrade_never_deletes_the_releases_namespace(space):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": f"{space.name}-t"}}
    spec = {"targetNamespace": f"{space.name}-t", "createNamespace": True, "retain": []}
    release = space.install(chart(files={"templates/n.yaml": namespace}), **spec).ready()

    release.upgrade(chart("1.1.0"))

    assert space.cluster.get(f"/api/v1/namespaces/{space.name}-t")["status"]["phase"] == "Active"
    assert "own namespace" in retained(release)[f"{space.name}-t"]


def test_a_namespace_with_a_claim_is_not_pruned(space):
    other = f"{space.name}-data"
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": other}}
    release = space.install(chart(files={"templates/n.yaml": namespace})).ready()
    space.cluster.create(f"/api/v1/namespaces/{other}/persistentvolumeclaims", claim("data"))

    release.upgrade(chart("1.1.0"))

    assert retained(release) == {other: f"it holds PersistentVolumeClaim {other}/data"}


def test_snapshots_of_prunes_do_not_push_out_that_of_an_approved_change(space):
    def at(number, fields):
        files = {"crds/w.yaml": crd(space.group, fields)}
        return chart(f"1.{number}.0", files | {"templates/w.yaml": own(space, f"own{number}")})

    release = space.install(at(0, FIELDS)).ready()
    space.add_widget(note="mine")
    release.put_chart(at(1, {"size": INTEGER})).reaches("CRDChangeUnsafe")
    release.approve().ready()
    approved = snapshots(space)[0]["labels"]["keelson.dev/snapshot"]

    for number in range(2, 8):
        release.upgrade(at(number, FIELDS))

    assert len(snapshots(space)) == 1 + 5
    restore(space, "--snapshot", approved)
    assert live(space, "theirs")["spec"]["note"] == "mine"


def test_every_object_of_the_bundle_is_saved_before_the_first_is_deleted(space, proxy):
    kinds = {f"crds/{kind}.yaml": crd(space.group, kind=kind) for kind in ("Anchor", "Zip")}
    release = space.install(
        shop(space, 0, own(space), **kinds), crds={"onDelete": "Delete"}
    ).ready()
    parent = add(space, {**own(space, "parent"), "kind": "Anchor"})
    add(space, owned_by(parent, {**own(space, "child"), "kind": "Zip"}))
    saved_at_deletes = []

    def count(method, path):
        is_real = any(r.writes and r.method == "DELETE" and r.path == path for r in proxy.requests)
        if method == "DELETE" and space.group in path and is_real:
            saved_at_deletes.append(len(snapshots(space)))

    proxy.fault = count
    release.delete()

    assert saved_at_deletes[0] == 3
    assert restore(space).count("created") == 6
    assert live(space)


def test_deleting_a_renamed_chartrelease_hands_the_release_over(space):
    password = as_text(configmap("password", value="RANDOM")).replace("RANDOM", "{{ uuidv4 }}")
    archive = shop(space, 0, own(space), password)
    spec = {"releaseName": "shop", "crds": {"onDelete": "Delete"}}
    old = space.install(archive, "old", **spec).ready()
    mine, before = space.add_widget("own", note="mine"), space.find("configmaps", "password")
    new = space.install(archive, "new", **spec)
    new.reaches("ResourceConflict")

    old.delete()

    assert new.ready().status["revision"] == 1
    space.assert_survives(mine)
    assert space.find("configmaps", "password")["data"] == before["data"]
    assert space.labels()["keelson.dev/owner-name"] == "new"
    assert "ChartRelease" in old.event("HandedOver")


def test_a_tenant_cannot_have_a_release_handed_to_it(space, spaces):
    other = spaces()
    other.grant("deployer", [{"apiGroups": [""], "resources": ["*"], "verbs": ["*"]}], True)
    release = space.install(chart()).ready()
    rival = other.install(chart("2.0.0"), targetNamespace=space.name, serviceAccountName="deployer")
    rival.reaches("ResourceConflict")
    rival.edit(suspend=True)

    release.delete()

    assert not release.settings
    assert condition(rival.get(), "Ready")["status"] == "False"
