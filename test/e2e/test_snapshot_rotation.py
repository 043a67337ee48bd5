"""Old snapshots go, but for the only copy of a field that somebody else set."""

from charts import INTEGER, STRING, chart, crd, widget
from users import snapshots

HOOK = {
    "helm.sh/hook": "post-install,post-upgrade",
    "helm.sh/hook-delete-policy": "before-hook-creation",
}


def at(space, number):
    hook = widget(space.group, size=number)
    hook["metadata"]["annotations"] = HOOK
    fields = {"size": INTEGER, "note": STRING, "mode": STRING, "token": STRING}
    return chart(
        f"1.{number}.0", {"crds/w.yaml": crd(space.group, fields), "templates/w.yaml": hook}
    )


def edit(space, manager, **spec):
    space.cluster.patch(space.widget_path("own"), {"spec": spec}, manager)


def upgrade(release, *numbers):
    for number in numbers:
        release.upgrade(at(release.space, number))
        edit(release.space, "controller", mode="default", token=f"t{number}")


def restore(space, *flags):
    return space.keelson("restore", "app", "-n", space.name, *flags).stdout


def test_the_only_copy_of_a_field_is_kept_until_it_is_live_again(space):
    release = space.install(at(space, 0)).ready()
    edit(space, "user", note="mine")
    edit(space, "controller", mode="default", token="t0")

    upgrade(release, *range(1, 9))

    listed = [line.split() for line in restore(space, "--list").splitlines()[1:]]
    assert [row[2] for row in listed] == ["fields"] + 5 * ["objects"]
    assert len(snapshots(space)) == 6
    assert f"--snapshot {listed[0][0]}" in release.event("SnapshotReduced")
    assert "restored" in restore(space, "--snapshot", listed[0][0])
    spec = space.cluster.get(space.widget_path("own"))["spec"]
    assert spec == {"size": 8, "note": "mine", "mode": "default", "token": "t8"}
    assert "unchanged" in restore(space, "--snapshot", listed[0][0])

    upgrade(release, 9)
    assert len(snapshots(space)) == 5


def test_a_failed_read_deletes_nothing_and_a_damaged_snapshot_holds_up_no_other(space, proxy):
    release = space.install(at(space, 0)).ready()
    edit(space, "controller", mode="default")
    upgrade(release, *range(1, 6))
    proxy.fault = lambda method, path: (
        403 if method == "GET" and "/secrets/keelson.snapshot." in path else None
    )

    upgrade(release, 6)

    assert release.event("SnapshotsNotRotated") and len(snapshots(space)) == 6
    proxy.fault = lambda method, path: None
    oldest, second = [item["name"] for item in snapshots(space)[:2]]
    space.cluster.patch(space.path("secrets", oldest), {"data": {"data": "AAAA"}})
    upgrade(release, 7)
    assert space.find("secrets", oldest) and not space.find("secrets", second)
