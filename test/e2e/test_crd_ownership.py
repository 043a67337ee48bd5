"""Whose a CRD is, and how that passes on."""

import pytest
from charts import INTEGER, STRING, chart, crd, version, when
from cluster import eventually
from space import BUNDLE_VERSION, OWNER

WIDER = {"size": INTEGER, "colour": STRING}


def test_crds_move_to_templates_and_back_and_are_then_turned_off(space):
    old = chart("1.0.0", {"crds/w.yaml": crd(space.group)})
    new = chart("1.1.0", {"templates/w.yaml": when(".Values.crds", crd(space.group, WIDER))})
    release = space.install(old, values={"crds": True}).ready()
    theirs = space.add_widget(size=1)

    assert release.upgrade(new).actions == {"widgets": "Updated"}
    space.assert_survives(theirs)
    release.put_chart(old).reaches("AwaitingApproval", "no longer reads")
    assert release.edit(approval="Never").ready().actions == {"widgets": "KeptNewer"}
    assert (space.fields(), release.settings["version"]) == (set(WIDER), "1.0.0")
    space.assert_survives(theirs)

    release.change(new, values={"crds": False}).ready()
    space.assert_survives(theirs)
    assert OWNER not in space.labels()
    release.edit(values={"crds": True}).ready()
    assert space.labels()[OWNER] == "app"


@pytest.mark.parametrize("first", ["provider", "user", "user without from"])
def test_crds_move_out_to_their_own_chart(space, first):
    release = space.install(chart("0.1.0", {"crds/w.yaml": crd(space.group)})).ready()
    theirs = space.add_widget(size=1)
    provider = space.release("crds").put_chart(
        chart("0.9.0", {"templates/w.yaml": crd(space.group, WIDER)}, "demo-crds")
    )

    if first == "provider":
        provider.create().reaches("CRDConflict", release.key)
        release.change(chart("0.9.0"), crds={"from": [{"name": "crds"}]})
    elif first == "user":
        release.change(chart("0.9.0"), crds={"from": [{"name": "crds"}]}).reaches(
            "DependencyNotReady"
        )
        provider.create()
    else:
        release.upgrade(chart("0.9.0"))
        provider.create()

    assert provider.ready().actions == {"widgets": "Adopted"}
    assert release.ready().actions == {}
    assert (space.labels()[OWNER], space.fields()) == ("crds", set(WIDER))
    space.assert_survives(theirs)


def test_crds_move_from_templates_to_the_crds_folder(space):
    release = space.install(
        chart("1.0.0", {"templates/w.yaml": crd(space.group)}), crds={"onDelete": "Delete"}
    ).ready()
    theirs = space.add_widget(size=1)
    release.upgrade(chart("1.1.0", {"crds/w.yaml": crd(space.group)}))
    space.assert_survives(theirs)
    assert (release.actions, space.labels()[BUNDLE_VERSION]) == ({"widgets": "Unchanged"}, "1.1.0")


def test_somebody_elses_different_crds(space):
    for kind in ("Widget", "Gadget"):
        space.put_crd(crd(space.group, kind=kind), "argocd-controller")
    theirs = space.add_widget(size=1)
    before = space.crd()
    subchart = chart(
        name="sub",
        files={"crds/g.yaml": crd(space.group, WIDER, "Gadget"), "templates/settings.yaml": ""},
    )
    files = {
        "crds/all.yaml": [crd(space.group, WIDER), crd(space.group, kind="Gizmo")],
        "charts/sub.tgz": subchart,
    }

    release = space.install(chart(files=files))
    message = release.reaches("CRDConflict", "argocd-controller")
    assert f"widgets.{space.group}" in message and f"gadgets.{space.group}" in message
    assert not space.crd("gizmos") and not release.settings
    assert space.cluster.get(space.path("secrets"))["items"] == []

    release.edit(crds={"existing": "Skip"}).ready()
    assert release.actions == {"widgets": "Skipped", "gadgets": "Skipped", "gizmos": "Created"}
    assert space.crd() == before

    release.edit(crds={"existing": "Overwrite"}).ready()
    assert release.actions == {"widgets": "Updated", "gadgets": "Updated", "gizmos": "Created"}
    assert space.fields() == space.fields("gadgets") == set(WIDER)
    space.assert_survives(theirs)


@pytest.mark.parametrize(("manager", "action"), [("kubectl", "Adopted"), ("olm", "Shared")])
def test_a_crd_that_is_identical_once_defaulted_is_no_conflict(space, manager, action):
    space.put_crd(crd(space.group), manager)
    spelled_out = crd(
        space.group,
        {"size": {**INTEGER, "nullable": False, "description": ""}},
        preserveUnknownFields=False,
        conversion={"strategy": "None"},
    )
    spelled_out["spec"]["names"] |= {"singular": "widget", "shortNames": []}
    spelled_out["spec"]["versions"][0] |= {"deprecated": False, "notAField": 1}
    spelled_out["status"] = {"storedVersions": []}

    release = space.install(chart(files={"crds/w.yaml": spelled_out})).ready()

    assert release.actions == {"widgets": action}
    assert (OWNER in space.labels()) == (action == "Adopted")
    assert space.crd()["metadata"]["generation"] == 1


def test_taking_a_crd_from_kubectl_clears_its_stale_fields_and_keeps_the_admins(space):
    marks = {"labels": {"stale": "yes"}, "annotations": {"helm.sh/resource-policy": "keep"}}
    old = crd(space.group, metadata=marks)
    old["spec"]["names"]["shortNames"] = [space.name]
    space.cluster.kubectl_apply(old)
    space.cluster.run("kubectl", "label", "crd", old["metadata"]["name"], "team=a")

    release = space.install(
        chart(files={"crds/w.yaml": crd(space.group)}),
        crds={"existing": "Overwrite", "onDelete": "Delete"},
    ).ready()

    assert "shortNames" not in space.crd()["spec"]["names"]
    assert "stale" not in space.labels() and space.labels()["team"] == "a"
    assert set(space.crd()["metadata"]["annotations"]) == {
        "helm.sh/resource-policy",
        "keelson.dev/chart-origin",
    }
    release.reconcile().delete()
    assert space.crd()


def test_a_revert_keeps_a_crd_that_gained_a_storage_version(space):
    old = chart("1.0.0", {"crds/w.yaml": crd(space.group)})
    both = crd(space.group, versions=[version("v1", storage=False), version("v2")])
    release = space.install(old).ready().upgrade(chart("1.1.0", {"crds/w.yaml": both}))
    theirs = space.add_widget(api="v2", size=1)

    release.upgrade(old)

    [item] = release.status["crds"]["items"]
    assert (item["action"], item["bundleVersion"], item["owner"]) == (
        "KeptNewer",
        "1.1.0",
        release.key,
    )
    space.assert_survives(theirs, "v2")


def test_two_releases_of_one_chart_share_and_the_newest_wins(space):
    old = chart("1.0.0", {"templates/w.yaml": crd(space.group)})
    first = space.install(old, "first").ready()
    second = space.install(old, "second", crds={"onDelete": "Delete"}).ready()
    theirs = space.add_widget(size=1)
    assert (second.actions, space.labels()[OWNER]) == ({"widgets": "Shared"}, "first")

    second.upgrade(chart("1.1.0", {"templates/w.yaml": crd(space.group, WIDER)}))
    eventually(lambda: first.actions == {"widgets": "KeptNewer"})
    first.edit(crds={"downgrade": True}).ready()
    assert (space.labels()[OWNER], space.fields()) == ("second", set(WIDER))

    first.edit(crds={"downgrade": False}).ready()
    second.delete()
    eventually(lambda: space.labels().get(OWNER) == "first")
    assert (space.labels()[BUNDLE_VERSION], space.fields()) == ("1.1.0", set(WIDER))
    space.assert_survives(theirs)


def test_releases_that_start_together_cannot_undo_each_other(space, daemon):
    daemon.stop()
    releases = []
    for minor in (3, 5, 1, 4, 2):
        fields = {f"field{index}": INTEGER for index in range(minor)}
        releases.append(
            space.install(
                chart(f"1.{minor}.0", {"crds/w.yaml": crd(space.group, fields)}), f"minor{minor}"
            )
        )
    daemon.start()
    for release in releases:
        release.ready()
    assert (space.labels()[OWNER], len(space.fields())) == ("minor5", 5)


def test_two_releases_that_overwrite_do_not_take_turns(space):
    spec = {"crds": {"existing": "Overwrite"}}
    first = space.install(
        chart(name="one", files={"crds/w.yaml": crd(space.group)}), "first", **spec
    ).ready()
    second = space.install(
        chart(name="two", files={"crds/w.yaml": crd(space.group, WIDER)}), "second", **spec
    ).ready()

    eventually(lambda: first.actions == {"widgets": "Skipped"})
    first.reconcile()
    second.reconcile()
    assert (space.crd()["metadata"]["generation"], space.labels()[OWNER]) == (2, "second")


def test_a_chart_of_the_same_name_from_another_namespace_is_not_the_same_chart(space, spaces):
    space.install(chart("1.0.0", {"crds/w.yaml": crd(space.group)})).ready()
    spaces().install(chart("9.0.0", {"crds/w.yaml": crd(space.group, WIDER)})).reaches(
        "CRDConflict"
    )
    assert space.fields() == {"size"}
