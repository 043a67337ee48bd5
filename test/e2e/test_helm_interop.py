"""Taking a release over from Helm, and handing it back."""

import json
import shutil

import pytest
from charts import DEPLOYMENT, INTEGER, STRING, chart, configmap, crd, widget
from space import BUNDLE_VERSION, OWNER
from workloads import edit, env, helm3, live, pack, path_of, service, workload


@pytest.mark.parametrize(
    ("installer", "server_side"),
    [("helm", "true"), ("helm", "false"), ("helm-controller", "false")],
    ids=["as-helm-4", "as-helm-3", "as-flux"],
)
@pytest.mark.parametrize("folder", ["templates", "crds"])
def test_a_helm_release_is_taken_over_in_place(space, folder, installer, server_side):
    # Helm names its field manager after its own program.
    program = space.folder / installer
    program.symlink_to(shutil.which("helm"))
    files = {"templates/app.yaml": DEPLOYMENT, f"{folder}/w.yaml": crd(space.group)}
    old = {
        **files,
        "templates/old.yaml": configmap("old"),
        "templates/slim.yaml": configmap("slim", a="1", stale="1"),
    }
    for number in ("1.0.0", "1.1.0"):
        space.cluster.run(
            program,
            "-n",
            space.name,
            "upgrade",
            "--install",
            "app",
            space.save(chart(number, old)),
            f"--server-side={server_side}",
        )
    theirs = space.add_widget(size=1)
    deployment = space.find("deployments", "app")["metadata"]
    new = {
        **files,
        f"{folder}/w.yaml": crd(space.group, {"size": INTEGER, "colour": STRING}),
        "templates/slim.yaml": configmap("slim", a="1"),
    }

    release = space.install(chart("1.2.0", new)).ready()

    assert (release.status["revision"], release.actions, space.labels()[OWNER]) == (
        3,
        {"widgets": "Adopted"},
        "app",
    )
    now = space.find("deployments", "app")["metadata"]
    assert (now["uid"], now["generation"]) == (deployment["uid"], deployment["generation"])
    assert not space.find("configmaps", "old")
    assert space.find("configmaps", "slim")["data"] == {"a": "1"}

    release.edit(deletionPolicy="Orphan").delete()
    space.helm("rollback", "app", "1")
    assert space.find("configmaps", "old")
    space.helm("uninstall", "app")
    space.assert_survives(theirs)


def test_taking_over_with_an_older_chart_keeps_helms_newer_crds(space):
    space.helm(
        "install",
        "app",
        space.save(
            chart("2.0.0", {"crds/w.yaml": crd(space.group, {"size": INTEGER, "colour": STRING})})
        ),
    )
    release = space.install(chart("1.0.0", {"crds/w.yaml": crd(space.group)})).ready()
    assert (release.actions, space.labels()[BUNDLE_VERSION]) == ({"widgets": "KeptNewer"}, "2.0.0")
    assert space.fields() == {"size", "colour"}


def test_another_helm_releases_crd_is_shared_and_not_adopted(space):
    archive = chart(files={"templates/w.yaml": crd(space.group)})
    space.helm("install", "theirs", space.save(archive))
    assert space.install(archive).ready().actions == {"widgets": "Shared"}


def test_helm_carries_on_from_an_orphaned_release(space):
    files = {"templates/app.yaml": DEPLOYMENT, "templates/w.yaml": crd(space.group)}
    patches = [{"target": {"kind": "ConfigMap"}, "patch": "data: {patched: 'yes'}"}]
    release = space.install(
        chart("1.0.0", {**files, "templates/old.yaml": configmap("old")}),
        values={"replicas": 2},
        patches=patches,
    ).ready()
    theirs = space.add_widget(size=1)
    for part in ("all", "hooks", "metadata", "notes", "values"):
        space.helm("get", part, "app")

    release.edit(deletionPolicy="Orphan").delete()
    assert OWNER not in space.labels()
    space.helm(
        "upgrade",
        "app",
        space.save(chart("2.0.0", files)),
        "--reuse-values",
        "--set",
        "image=example.test/app:2",
    )

    assert space.find("deployments", "app")["spec"]["replicas"] == 2
    assert release.settings == {"version": "2.0.0", "text": "none"}
    assert not space.find("configmaps", "old")
    assert [item["status"] for item in json.loads(space.helm("history", "app", "-o", "json"))] == [
        "superseded",
        "deployed",
    ]
    space.helm("rollback", "app", "1")
    space.assert_survives(theirs)


def test_an_upgrade_by_hand_is_overtaken_and_leaves_no_crd_in_a_manifest(space):
    archive = chart(files={"templates/w.yaml": crd(space.group)})
    release = space.install(archive, interval="100h").ready()
    theirs = space.add_widget(size=1)

    space.helm("upgrade", "app", space.save(archive), "--set", "text=by-hand")

    release.until(lambda resource: resource["status"]["revision"] == 3)
    assert release.settings["text"] == "none"
    release.edit(suspend=True)
    for revision in "2", "1":
        space.helm("rollback", "app", revision)
    space.assert_survives(theirs)


def rename_managers(space, path, name):
    entries = space.cluster.get(path)["metadata"]["managedFields"]
    renamed = [
        entry | {"manager": name} if entry["manager"] == "helm" else entry for entry in entries
    ]
    space.cluster.patch(path, {"metadata": {"managedFields": renamed}})


def test_a_release_from_another_client_of_the_sdk_loses_its_stale_fields_and_no_others(space):
    fields = {"size": INTEGER, "stale": STRING, "edited": STRING, "theirs": STRING}
    files = {"crds/w.yaml": crd(space.group, fields | {"mode": STRING | {"default": "strict"}})}
    sidecar = workload({"env": env(("KEEP", "1"), ("STALE", "1")), "ports": [{"containerPort": 1}]})
    sidecar["spec"]["template"]["spec"]["containers"].append({"name": "side", "image": "s.test/s"})
    own = widget(space.group, size=1, stale="1", edited="1")
    plain = widget(space.group, "plain", size=1)
    objects = [sidecar, service({"name": "a", "port": 1}, {"name": "b", "port": 2}), own, plain]
    helm3(space, "install", "app", space.save(pack(0, *objects, **files)))
    # As after a restore from a backup, the client's entry has a user's fields too.
    edit(space, own, ("add", "/spec/theirs", "2"), ("add", "/spec/edited", "2"), manager="helm")
    for path in space.crd_path(), space.path("configmaps", "app-settings"):
        rename_managers(space, path, "some-provider_v2.1")
    for item in objects:
        rename_managers(space, path_of(space, item), "some-provider_v2.2")

    slim = [workload({"env": env(("KEEP", "1"))}), service({"name": "a", "port": 1})]
    release = space.install(pack(1, *slim, widget(space.group, size=1), plain, **files)).ready()

    assert release.actions == {"widgets": "Adopted"}
    (container,) = live(space, sidecar)["spec"]["template"]["spec"]["containers"]
    assert container["env"] == env(("KEEP", "1")) and "ports" not in container
    assert [port["name"] for port in live(space, slim[1])["spec"]["ports"]] == ["a"]
    assert live(space, own)["spec"] == {"size": 1, "mode": "strict", "theirs": "2", "edited": "2"}
    assert release.events("FieldRemoved") == []

    release.upgrade(pack(2, *slim, **files))
    assert [item["name"] for item in release.status["retained"]] == ["own"]
    assert not live(space, plain)


def test_a_takeover_that_prunes_retains_only_what_has_a_users_field(space):
    fields = {"size": INTEGER, "theirs": STRING, "mode": STRING | {"default": "strict"}}
    files = {"crds/w.yaml": crd(space.group, fields)}
    edited, plain = widget(space.group, "edited", size=1), widget(space.group, "plain", size=1)
    helm3(space, "install", "app", space.save(pack(0, edited, plain, **files)))
    edit(space, edited, ("add", "/spec/theirs", "2"), manager="helm")
    for item in edited, plain:
        rename_managers(space, path_of(space, item), "restorer")

    release = space.install(pack(1, **files)).ready()

    assert [item["name"] for item in release.status["retained"]] == ["edited"]
    assert live(space, edited)["spec"]["theirs"] == "2"
    assert not live(space, plain)
