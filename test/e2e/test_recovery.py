"""Restores from backups, lost finalizers, a starting API server, and the way back to Helm."""

import json

import pytest
from backup import KEYS, as_backed_up, lose, lose_keys
from charts import DEPLOYMENT, INTEGER, as_text, chart, configmap, crd, when, widget
from cluster import CRDS, eventually
from harness.control_plane import ROOT
from users import widgets_crd

RANDOM = as_text(configmap("password", value="RANDOM")).replace("RANDOM", "{{ uuidv4 }}")
HOOK = configmap("hook", {"helm.sh/hook": "pre-install,pre-upgrade"})


def shop(space, number, **files):
    files |= {
        "crds/w.yaml": widgets_crd(space),
        "templates/p.yaml": RANDOM,
        "templates/h.yaml": HOOK,
    }
    return chart(f"1.{number}.0", files)


def traces(space):
    """What a new revision would change."""
    return space.find("configmaps", "password")["data"], space.find("configmaps", "hook")[
        "metadata"
    ]["uid"]


def test_a_release_restored_without_status_carries_on_and_can_roll_back(space, daemon):
    spec = {"onFailure": "Rollback", "wait": True, "timeout": "1s"}
    first = shop(space, 0, **{"templates/w.yaml": widget(space.group)})
    release = space.install(first, **spec).ready()
    space.add_widget("own", note="mine")
    before, status = release.upgrade(shop(space, 1)) and traces(space), release.status
    daemon.kill()
    space.cluster.create(space.releases, lose(release))
    daemon.start()

    release.ready()

    assert traces(space) == before
    for member in ("revision", "chart", "history", "retained"):
        assert release.status[member] == status[member]
    assert "revision 2" in release.event("Recovered")
    release.put_chart(shop(space, 2, **{"templates/d.yaml": DEPLOYMENT})).reaches("RolledBack")
    assert traces(space)[0] == before[0]


def test_a_restored_release_that_was_rolled_back_is_not_tried_again(space, daemon):
    release = space.install(chart()).ready().edit(onFailure="Rollback", wait=True, timeout="1s")
    release.put_chart(chart("1.1.0", {"templates/d.yaml": DEPLOYMENT})).reaches("RolledBack")
    daemon.kill()
    space.cluster.create(space.releases, lose(release))
    daemon.start()

    release.reaches("RolledBack")

    assert release.status["revision"] == 3


def test_a_restored_release_that_is_deleted_before_its_first_pass_is_uninstalled(space, daemon):
    release = space.install(chart()).ready()
    daemon.kill()
    space.cluster.create(space.releases, lose(release))
    release.delete(wait=False)
    daemon.start()

    release.gone()

    assert not release.settings


def test_a_key_and_records_that_are_restored_after_the_chartrelease_are_honoured(space, daemon):
    release = space.install(shop(space, 0)).ready()
    before = traces(space)
    daemon.kill()
    saved, keys = lose(release), lose_keys(space.cluster)
    record = as_backed_up(space.cluster.get(release.record_path(1)))
    space.cluster.delete(release.record_path(1))
    daemon.start()
    space.install(chart(), "other").ready()

    mark = daemon.mark()
    space.cluster.create(space.releases, saved)
    eventually(lambda: daemon.output(mark).count("name%3Dapp") >= 2)
    space.cluster.create(space.path("secrets"), record)
    for key in keys:
        space.cluster.create(KEYS, key)

    assert release.ready().status["revision"] == 1 and traces(space) == before


def test_without_the_key_it_is_a_takeover_and_says_so(space, daemon):
    release = space.install(shop(space, 0)).ready()
    daemon.kill()
    space.cluster.create(space.releases, lose(release))
    lose_keys(space.cluster)
    daemon.start()

    assert release.ready().status["revision"] == 2
    assert "signed with a key that is not in Keelson's namespace" in release.event("TakenOver")


def test_records_are_signed_again_when_the_key_is_deleted(space):
    def signature():
        metadata = space.cluster.get(release.record_path(1))["metadata"]
        return metadata["annotations"]["keelson.dev/signature"]

    release = space.install(chart()).ready()
    before = signature()

    lose_keys(space.cluster)

    eventually(lambda: signature() != before)
    assert release.status["revision"] == 1


@pytest.mark.parametrize("forgery", ["manifest", "signed status", "another release's"])
def test_a_forged_record_is_not_applied_after_a_restore(space, daemon, forgery):
    planted = {"templates/p.yaml": when(".Values.plant", configmap("planted"))}
    spec = {"values": {"plant": True}} if forgery == "another release's" else {}
    release = space.install(chart(files=planted), **spec).ready()
    daemon.kill()
    saved = lose(release)
    path = release.record_path(1)
    if forgery == "another release's":
        space.cluster.delete(space.path("configmaps", "planted"))
        saved["metadata"] = {"name": "heir"}
        saved["spec"]["releaseName"] = "app"
    else:
        release.forge_record(1, manifest=as_text(configmap("planted")))
    if forgery == "signed status":
        signed = json.loads(
            space.cluster.get(path)["metadata"]["annotations"]["keelson.dev/signed-status"]
        )
        signed["history"][0]["stage"] = "Apply"
        space.cluster.patch(
            path, {"metadata": {"annotations": {"keelson.dev/signed-status": json.dumps(signed)}}}
        )
    space.cluster.create(space.releases, saved)
    daemon.start()

    restored = space.release(saved["metadata"]["name"]).ready()

    assert restored.status["revision"] == 2
    assert forgery == "another release's" or not space.find("configmaps", "planted")


@pytest.mark.parametrize("suspended", [False, True])
def test_kubectl_replace_does_not_cost_the_finalizer(space, suspended):
    release = space.install(chart()).ready().edit(suspend=suspended)
    spec = release.get()["spec"]

    space.cluster.home.run(
        "kubectl", "replace", "-f", space.save(release.manifest() | {"spec": spec})
    )

    release.until(lambda resource: resource["metadata"].get("finalizers"))
    release.delete().event("Orphaned" if suspended else "Uninstalled")
    assert bool(release.settings) == suspended


def test_deleting_the_chartrelease_crd_orphans_every_release(space):
    release = space.install(shop(space, 0), crds={"onDelete": "Delete"}).ready()
    before, theirs, manifest = traces(space), space.add_widget(size=1), as_backed_up(release.get())

    space.cluster.delete(f"{CRDS}/chartreleases.keelson.dev")
    eventually(lambda: not space.cluster.find(f"{CRDS}/chartreleases.keelson.dev"))
    space.cluster.home.run("kubectl", "apply", "--server-side", "-f", ROOT / "deploy/crds")
    eventually(lambda: space.cluster.find(space.releases))

    space.assert_survives(theirs)
    space.cluster.create(space.releases, manifest)
    assert release.ready().status["revision"] == 1 and traces(space) == before


def test_the_operator_carries_on_after_etcd_is_restored(space):
    release = space.install(chart()).ready()
    space.cluster.control("save-etcd")
    for number in range(300):
        space.cluster.apply(space.path("configmaps", "churn"), configmap("churn", n=str(number)))
    release.upgrade(chart("1.1.0"))

    space.cluster.control("restore-etcd")

    revision = release.upgrade(chart("1.2.0")).status["revision"]
    assert release.settings["version"] == "1.2.0" and revision == max(release.revisions())
    # In another cluster, the operator may first put back the revision that its status names.
    assert revision == 2 or space.cluster.home is not space.cluster


@pytest.mark.parametrize("hidden", ["group", "kind"])
def test_an_api_that_discovery_leaves_out_has_not_gone(space, proxy, hidden):
    def hide(body):
        groups = json.loads(body)
        for group in groups["items"]:
            if group["metadata"]["name"] == space.group and hidden == "kind":
                resources = group["versions"][0]["resources"]
                resources[:] = [each for each in resources if each["resource"] != "widgets"]
            elif group["metadata"]["name"] == space.group:
                group["versions"] = []
        return json.dumps(groups).encode()

    for kind in ("Widget", "Gadget"):
        space.put_crd(crd(space.group, kind=kind), "admin")
    served = when(f'.Capabilities.APIVersions.Has "{space.group}/v1/Widget"', configmap("with-it"))
    release = space.install(chart(files={"templates/w.yaml": served}))
    eventually(lambda: space.find("configmaps", "with-it"))
    revision = release.ready().status["revision"]

    proxy.rewrites["/apis"] = hide
    assert release.reconcile().ready().status["revision"] == revision
    release.edit(values={"text": "new"}).ready()
    assert space.find("configmaps", "with-it")

    del proxy.rewrites["/apis"]
    space.cluster.delete(space.crd_path())
    eventually(lambda: not space.find("configmaps", "with-it"))


@pytest.mark.parametrize("policy", ["Manage", "CreateOnly", "Skip"])
def test_after_orphan_helm_upgrades_a_templated_crd_and_no_rollback_deletes_it(space, policy):
    def at(number, **fields):
        return chart(number, {"templates/w.yaml": crd(space.group, {"size": INTEGER, **fields})})

    if policy != "Manage":
        space.helm("install", "app", space.save(at("1.0.0")))
    release = space.install(at("1.0.0"), deletionPolicy="Orphan", crds={"policy": policy}).ready()
    theirs = space.add_widget(size=1)
    release.delete()

    space.helm("upgrade", "app", space.save(at("1.1.0", new=INTEGER)))
    assert space.fields() == {"size", "new"}
    space.helm("rollback", "app")

    assert "deletionTimestamp" not in space.crd()["metadata"]
    space.assert_survives(theirs)


def test_records_and_bundles_go_to_the_storage_namespace(space):
    target = f"{space.name}-t"
    spec = {"targetNamespace": target, "createNamespace": True, "storageNamespace": space.name}
    release = space.install(shop(space, 0), **spec).ready().upgrade(shop(space, 1))

    assert release.record(2)["namespace"] == target
    assert not space.cluster.get(f"/api/v1/namespaces/{target}/secrets")["items"]
    release.delete()
    assert not space.cluster.get(space.path("secrets"))["items"]
    assert not space.cluster.find(f"/api/v1/namespaces/{target}/configmaps/password")
