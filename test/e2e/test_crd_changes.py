"""Schema changes, judged against the objects in the cluster."""

import contextlib
import json
import random

import pytest
from charts import INTEGER, STRING, chart, crd, version, widget
from cluster import eventually
from etcd import stored_crd
from harness.control_plane import ApiError
from space import BUNDLE_VERSION, condition

BOTH = {"size": INTEGER, "colour": STRING}


def with_fields(space, number, fields, **spec):
    return chart(
        number, {"crds/w.yaml": crd(space.group, versions=[version(fields=fields, **spec)])}
    )


def findings(release):
    return {
        (item["check"], item["path"]): item["objectCount"]
        for item in release.status["crds"]["findings"]
    }


@pytest.mark.parametrize("number", ["1.2.0", "1.0.0"], ids=["upgrade", "downgrade"])
def test_dropping_a_used_field_is_refused_until_nothing_uses_it(space, number):
    release = space.install(with_fields(space, "1.1.0", BOTH), crds={"downgrade": True}).ready()
    red = space.add_widget("red", size=1, colour="red")
    space.add_widget("plain", size=1)

    message = release.put_chart(with_fields(space, number, {"size": INTEGER})).reaches(
        "CRDChangeUnsafe"
    )

    assert f"spec.colour would be dropped from 1 object ({space.name}/red)" in message
    assert release.status["crds"]["plan"] in message
    [finding] = release.status["crds"]["findings"]
    assert (finding["crd"], finding["version"], finding["objects"]) == (
        f"widgets.{space.group}",
        "v1",
        [f"{space.name}/red"],
    )
    assert condition(release.get(), "CRDsReady")["reason"] == "CRDChangeUnsafe"
    assert (release.settings["version"], space.labels()[BUNDLE_VERSION]) == ("1.1.0", "1.1.0")
    space.assert_survives(red)

    space.add_widget("red", size=1)
    assert "findings" not in release.ready().status["crds"]
    assert "spec.colour" in release.event("CRDFieldsRemoved")


def test_an_approval_takes_a_snapshot_that_restore_brings_back(space):
    release = space.install(with_fields(space, "1.0.0", BOTH)).ready()
    red = space.add_widget("red", size=9007199254740993, colour="r\0d")
    space.add_widget("plain", size=1)
    release.put_chart(with_fields(space, "1.1.0", {"size": INTEGER})).reaches("CRDChangeUnsafe")
    release.edit(crds={"approve": "sha256:" + "0" * 64}).reaches("CRDChangeUnsafe")

    release.approve().ready()
    space.cluster.patch(space.widget_path("red"), {"metadata": {"labels": {"since": "then"}}})

    early = space.keelson("restore", "app", "-n", space.name, check=False)
    assert early.returncode == 1 and "spec.colour" in early.stdout
    release.upgrade(with_fields(space, "1.2.0", BOTH))
    space.keelson("restore", "app", "-n", space.name, "--dry-run")
    assert "colour" not in space.cluster.get(space.widget_path("red"))["spec"]
    assert (
        space.keelson("restore", "app", "-n", space.name).stdout
        == f"Widget {space.name}/red restored\n"
    )
    space.assert_survives(red)
    assert space.cluster.get(space.widget_path("red"))["metadata"]["labels"] == {"since": "then"}


def test_an_approval_holds_for_exactly_one_plan(space):
    release = space.install(with_fields(space, "1.0.0", {**BOTH, "shape": STRING})).ready()
    space.add_widget("red", colour="red")
    release.put_chart(with_fields(space, "1.1.0", {"size": INTEGER})).reaches("CRDChangeUnsafe")
    plan = release.status["crds"]["plan"]
    round_one = space.add_widget("round", shape="round")

    release.edit(crds={"approve": plan}).reaches("CRDChangeUnsafe", "spec.shape")

    assert release.status["crds"]["plan"] != plan
    space.assert_survives(round_one)


def test_an_approval_that_is_used_twice_takes_a_snapshot_each_time(space):
    wide, narrow = with_fields(space, "1.1.0", BOTH), with_fields(space, "1.0.0", {"size": INTEGER})
    release = space.install(wide, crds={"downgrade": True}).ready()
    space.add_widget(colour="red")
    release.put_chart(narrow).reaches("CRDChangeUnsafe")
    release.approve().ready().upgrade(wide)
    blue = space.add_widget(colour="blue")

    release.upgrade(narrow)
    space.cluster.patch(space.widget_path("theirs"), {"metadata": {"labels": {"a": "b"}}})
    release.upgrade(wide)

    space.keelson("restore", "app", "-n", space.name)
    space.assert_survives(blue)


def test_without_a_snapshot_an_approved_plan_destroys_nothing(space):
    core = {"apiGroups": [""], "resources": ["configmaps", "secrets"], "verbs": ["*"]}
    others = {
        "apiGroups": ["apiextensions.k8s.io", space.group],
        "resources": ["*"],
        "verbs": ["*"],
    }
    space.grant("full", [core, others], cluster_wide=True)
    no_secrets = [{**core, "verbs": ["get", "list"]}, {**core, "resources": ["configmaps"]}]
    space.grant("reader", [*no_secrets, others], cluster_wide=True)
    release = space.install(with_fields(space, "1.0.0", BOTH), serviceAccountName="full").ready()
    red = space.add_widget(colour="red")
    release.change(
        with_fields(space, "1.1.0", {"size": INTEGER}), serviceAccountName="reader"
    ).reaches("CRDChangeUnsafe")

    release.approve().reaches("Forbidden", "no snapshot")
    space.assert_survives(red)


def test_each_kind_of_tightening_is_found(space):
    ports = {
        "type": "array",
        "items": {"type": "object", "properties": {"name": STRING, "port": INTEGER}},
    }
    free = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    old = {
        "size": INTEGER,
        "mode": STRING,
        "host": STRING,
        "level": STRING,
        "ports": ports,
        "extra": free,
        "unused": STRING,
    }
    old["preset"] = {**STRING, "default": "x"}
    old["tuning"] = {"type": "object", "properties": BOTH, "default": {"colour": "grey"}}
    new = {
        "size": {**INTEGER, "maximum": 5},
        "mode": {**STRING, "enum": ["a"]},
        "host": {**STRING, "pattern": "^[a-z]+$"},
        "level": INTEGER,
        "ports": {"type": "array", "items": {"type": "object", "properties": {"port": INTEGER}}},
        "extra": {"type": "object"},
        "owner": STRING,
        "tuning": {"type": "object", "properties": {"size": INTEGER}},
    }
    release = space.install(with_fields(space, "1.0.0", old)).ready()
    space.add_widget(
        size=6, mode="b", host="H", level="1", ports=[{"name": "a"}, {"name": "b"}], extra={"a": 1}
    )

    release.put_chart(with_fields(space, "1.1.0", new, required=["owner"])).reaches(
        "CRDChangeUnsafe"
    )

    assert findings(release) == {
        ("BoundTightened", "spec.size"): 1,
        ("EnumNarrowed", "spec.mode"): 1,
        ("PatternChanged", "spec.host"): 1,
        ("TypeChanged", "spec.level"): 1,
        ("FieldRemoved", "spec.ports[*].name"): 1,
        ("FieldRemoved", "spec.extra.a"): 1,
        ("RequiredAdded", "spec.owner"): 1,
    }


def test_a_widening_lists_no_objects(space, daemon):
    release = space.install(
        with_fields(space, "1.0.0", {"size": {**INTEGER, "maximum": 5}})
    ).ready()
    space.add_widget(size=1)
    start = daemon.mark()

    release.upgrade(with_fields(space, "1.1.0", {**BOTH, "size": {**INTEGER, "maximum": 9}}))

    assert f"/{space.group}/v1/widgets" not in daemon.output(start)


def test_every_served_version_is_checked(space):
    def archive(number, fields):
        return chart(
            number,
            {
                "crds/w.yaml": crd(
                    space.group,
                    versions=[version("v1", BOTH), version("v2", fields, storage=False)],
                )
            },
        )

    release = space.install(archive("1.0.0", BOTH)).ready()
    space.add_widget(colour="red")
    release.put_chart(archive("1.1.0", {"size": INTEGER})).reaches("CRDChangeUnsafe")
    assert [item["version"] for item in release.status["crds"]["findings"]] == ["v2"]


def test_a_newly_served_version_that_lacks_a_used_field_is_refused(space):
    release = space.install(with_fields(space, "1.0.0", BOTH)).ready()
    space.add_widget(colour="red")
    versions = [version("v1", BOTH), version("v2", {"size": INTEGER}, storage=False)]

    release.put_chart(chart("1.1.0", {"crds/w.yaml": crd(space.group, versions=versions)}))

    release.reaches("CRDChangeUnsafe", "spec.colour would be dropped from 1 object")
    assert [item["version"] for item in release.status["crds"]["findings"]] == ["v2"]


def test_a_field_that_becomes_an_embedded_resource_keeps_its_metadata(space):
    free = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    release = space.install(with_fields(space, "1.0.0", {"pod": free})).ready()
    head = {"apiVersion": "v1", "kind": "Pod"}
    space.add_widget("fine", pod={**head, "metadata": {"labels": {"a": "b"}}, "more": 1})
    space.add_widget("lossy", pod={**head, "metadata": {"team": "blue"}})
    space.add_widget("invalid", pod={**head, "metadata": {"labels": {"a": "b c"}}})

    embedded = {**free, "x-kubernetes-embedded-resource": True}
    release.put_chart(with_fields(space, "1.1.0", {"pod": embedded})).reaches("CRDChangeUnsafe")

    assert findings(release) == {
        ("FieldRemoved", "spec.pod.metadata.team"): 1,
        ("EmbeddedResourceChanged", "spec.pod"): 1,
    }


def test_a_legacy_crd_that_prunes_nothing_keeps_its_undeclared_fields(space):
    space.put_crd(crd(space.group), "kubectl")
    with stored_crd(space.cluster, f"widgets.{space.group}") as definition:
        definition["spec"]["preserveUnknownFields"] = True
    body = widget(space.group, "old", size=1, undeclared="data")
    trial = space.widget_path() + "?dryRun=All"

    def keeps_undeclared():
        with contextlib.suppress(ApiError):
            return "undeclared" in space.cluster.create(trial, body)["spec"]

    eventually(keeps_undeclared)
    old = space.cluster.create(space.widget_path(), body)

    release = space.install(with_fields(space, "1.0.0", None), crds={"existing": "Overwrite"})

    release.reaches("CRDChangeUnsafe", "spec.undeclared would be dropped from 1 object")
    space.assert_survives(old)
    space.cluster.delete(space.widget_path("old"))
    release.reconcile().ready()
    assert not space.crd()["spec"].get("preserveUnknownFields")


def test_defaults_that_multiply_are_refused(space, daemon, optimised_keelson, record_property):
    daemon.program = optimised_keelson
    daemon.restart()
    nested = {"type": "object"}
    for _ in range(6):
        many = {"type": "array", "default": [{}] * 10, "items": nested}
        nested = {"type": "object", "properties": {"x": many}}
    release = space.install(with_fields(space, "1.0.0", BOTH)).ready()
    space.add_widget()

    release.put_chart(with_fields(space, "1.1.0", nested["properties"], required=["x"]))

    release.reaches("CRDChangeUnsafe", "its defaults would add more than the limit of 10 MiB")
    record_property("memory", daemon.memory("VmHWM"))


def test_restore_names_the_downgrade_that_an_older_chart_needs(space):
    wide = with_fields(space, "1.0.0", BOTH)
    release = space.install(wide).ready()
    red = space.add_widget(colour="red")
    release.put_chart(with_fields(space, "1.1.0", {"size": INTEGER})).reaches("CRDChangeUnsafe")
    release.approve().ready().upgrade(wide)

    refused = space.keelson("restore", "app", "-n", space.name, check=False)

    assert (
        refused.returncode == 1 and "(KeptNewer). Set spec.crds.downgrade: true" in refused.stderr
    )
    release.edit(crds={"downgrade": True}).ready()
    space.keelson("restore", "app", "-n", space.name)
    space.assert_survives(red)


def test_a_scope_change_is_never_approved_over_objects(space):
    release = space.install(chart("1.0.0", {"crds/w.yaml": crd(space.group)})).ready()
    theirs = space.add_widget(size=1)
    release.put_chart(chart("2.0.0", {"crds/w.yaml": crd(space.group, scope="Cluster")})).reaches(
        "CRDChangeUnsafe", "scope"
    )

    release.approve().reaches("CRDChangeUnsafe", "delete the objects first")
    space.assert_survives(theirs)

    space.cluster.delete(space.widget_path("theirs"))
    release.reconcile().ready()
    assert space.crd()["spec"]["scope"] == "Cluster"


def test_a_thousand_findings_leave_the_status_small(space):
    many = {f"field{index}": STRING for index in range(1000)}
    release = space.install(with_fields(space, "1.0.0", many)).ready()
    for index in range(8):
        space.add_widget(f"widget{index}", **dict.fromkeys(many, "x"))

    release.put_chart(with_fields(space, "1.1.0", {"size": INTEGER})).reaches(
        "CRDChangeUnsafe", "997 more"
    )

    assert len(json.dumps(release.status)) < 16_000
    assert set(findings(release).values()) == {8}


def test_a_large_snapshot_is_split_and_only_five_are_kept_whole(space):
    archive = with_fields(space, "1.0.0", BOTH)
    noise = random.Random(1)
    originals = []
    for attempt in range(6):
        release = space.install(archive, crds={"onDelete": "Delete"}).ready()
        size = 600_000 if attempt == 5 else 1
        originals = [
            space.add_widget(f"w{attempt}-{index}", colour=noise.randbytes(size).hex())
            for index in range(5 if attempt == 5 else 1)
        ]
        release.delete()
        eventually(lambda: not space.crd())

    listed = space.keelson("restore", "app", "-n", space.name, "--list").stdout.splitlines()
    assert [line.split()[-1] for line in listed[1:]] == ["fields"] + 5 * ["objects"]
    assert len(space.cluster.get(space.path("secrets"))["items"]) > 4 + 3
    space.keelson("restore", "app", "-n", space.name)
    assert [item["spec"] for item in space.cluster.get(space.widget_path())["items"]] == [
        item["spec"] for item in originals
    ]
