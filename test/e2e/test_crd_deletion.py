"""C11: what becomes of CRDs when their release is deleted, or its chart drops them."""

import pytest
from charts import chart, crd, when, widget
from cluster import eventually
from space import OWNER

KEEP = {"annotations": {"helm.sh/resource-policy": "keep"}}


def snapshots(space):
    return space.cluster.get(space.path("secrets") + "?labelSelector=keelson.dev/snapshot-of")[
        "items"
    ]


@pytest.mark.parametrize(
    ("policy", "circumstances", "stays"),
    [
        ("Keep", "", True),
        ("DeleteIfUnused", "", False),
        ("DeleteIfUnused", "objects", True),
        ("DeleteIfUnused", "chart-keep", True),
        ("DeleteIfUnused", "user", True),
        ("Delete", "objects", False),
        ("Delete", "objects chart-keep", False),
        ("Delete", "objects admin-keep", True),
        ("Delete", "objects user", True),
    ],
)
def test_deleting_a_release(space, policy, circumstances, stays):
    definition = crd(space.group, metadata=KEEP if "chart-keep" in circumstances else None)
    archive = chart(
        files={"templates/crd.yaml": definition, "templates/w.yaml": widget(space.group)}
    )
    release = space.install(archive, crds={"onDelete": policy}).ready()
    theirs = space.add_widget(size=1) if "objects" in circumstances else None
    if "admin-keep" in circumstances:
        space.cluster.patch(space.crd_path(), {"metadata": KEEP}, "kubectl-annotate")
        release.reconcile()
    if "user" in circumstances:
        space.install(chart(name="other"), "user", crds={"from": [{"name": "app"}]}).ready()

    release.delete()

    assert bool(space.crd()) == stays
    assert bool(snapshots(space)) == bool(theirs and not stays)
    if stays:
        assert OWNER not in space.labels()
        if theirs:
            space.assert_survives(theirs)
        assert space.install(archive).ready().actions == {"widgets": "Unchanged"}
        assert space.labels()[OWNER] == "app"


def test_restore_brings_back_a_deleted_crd_with_its_objects_and_their_status(space):
    definition = crd(space.group)
    [version] = definition["spec"]["versions"]
    version["subresources"] = {"status": {}}
    version["schema"]["openAPIV3Schema"]["properties"]["status"] = {
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": True,
    }
    archive = chart(files={"crds/w.yaml": definition})
    release = space.install(archive, crds={"onDelete": "Delete"}).ready()
    space.add_widget(size=4)
    space.cluster.patch(space.widget_path("theirs") + "/status", {"status": {"phase": "Fine"}})
    release.delete()

    space.keelson("restore", "app", "-n", space.name)

    back = space.cluster.get(space.widget_path("theirs"))
    assert (back["spec"], back["status"]) == ({"size": 4}, {"phase": "Fine"})
    assert "unchanged" in space.keelson("restore", "app", "-n", space.name).stdout
    assert space.install(archive).ready().actions == {"widgets": "Unchanged"}


def test_a_slip_in_the_values_deletes_no_objects_without_approval(space):
    archive = chart(
        files={
            "templates/crd.yaml": when(
                ".Values.crds", [crd(space.group), crd(space.group, kind="Gadget")]
            )
        }
    )
    release = space.install(archive, values={"crds": True}, crds={"onDelete": "Delete"}).ready()
    theirs = space.add_widget(size=1)

    release.edit(values={"crds": False}).reaches("CRDChangeUnsafe", "no longer renders it")
    space.assert_survives(theirs)
    assert space.crd("gadgets")

    release.approve().ready()
    eventually(lambda: not space.crd() and not space.crd("gadgets"))
    assert len(snapshots(space)) == 1


def test_a_dropped_crd_goes_under_delete_if_unused_only_if_it_is(space):
    files = {"crds/all.yaml": [crd(space.group), crd(space.group, kind="Gadget")]}
    release = space.install(chart("1.0.0", files), crds={"onDelete": "DeleteIfUnused"}).ready()
    theirs = space.add_widget(size=1)
    assert release.upgrade(chart("2.0.0")).actions == {}
    eventually(lambda: not space.crd("gadgets"))
    space.assert_survives(theirs)


def test_a_revert_does_not_drop_a_crd_that_the_newer_chart_added(space):
    release = space.install(
        chart("1.1.0", {"crds/w.yaml": crd(space.group)}), crds={"onDelete": "Delete"}
    ).ready()
    theirs = space.add_widget(size=1)
    assert release.upgrade(chart("1.0.0")).actions == {"widgets": "KeptNewer"}
    space.assert_survives(theirs)


def test_a_releases_own_objects_go_before_the_controller_that_finalizes_them(space):
    held = widget(space.group)
    held["metadata"]["finalizers"] = ["example.test/hold"]
    release = space.install(
        chart(files={"crds/w.yaml": crd(space.group), "templates/w.yaml": held})
    ).ready()

    release.delete(wait=False).reaches("Progressing", "example.test/hold")
    assert release.settings

    space.cluster.patch(space.widget_path("own"), {"metadata": {"finalizers": None}})
    assert not release.gone().settings


@pytest.mark.parametrize("occupied", [True, False])
def test_a_charts_namespace_stays_while_it_holds_other_peoples_objects(space, occupied):
    name = f"{space.name}-extra"
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
    release = space.install(
        chart(files={"crds/w.yaml": crd(space.group), "templates/n.yaml": namespace})
    ).ready()
    if occupied:
        space.cluster.create(
            f"/apis/{space.group}/v1/namespaces/{name}/widgets", widget(space.group, "theirs")
        )

    release.delete()

    left = space.cluster.find(f"/api/v1/namespaces/{name}")
    assert bool(left and left["status"]["phase"] == "Active") == occupied


def test_a_deletion_cut_short_once_the_owner_labels_are_off_is_finished(space, daemon, proxy):
    files = {"crds/w.yaml": crd(space.group)}
    release = space.install(chart(files=files), crds={"onDelete": "Delete"}).ready()
    space.add_widget(size=1)
    proxy.fault = lambda method, path: 500 if method == "DELETE" and "widgets." in path else None
    release.delete(wait=False)
    eventually(lambda: OWNER not in space.labels())
    daemon.kill()

    proxy.fault = lambda method, path: None
    daemon.start()

    release.gone()
    assert not space.crd() and release.event("SnapshotTaken")
