"""Storage versions, their migration, and conversion webhooks."""

import base64

import pytest
from charts import INTEGER, STRING, as_text, chart, crd, version
from cluster import eventually
from proxy import SILENCE_AFTER_HEADERS

COUNT = {"count": INTEGER}


def with_versions(space, number, *versions, **spec):
    return chart(number, {"templates/w.yaml": crd(space.group, versions=list(versions), **spec)})


def stored(space):
    return space.crd()["status"]["storedVersions"]


def converted(space, webhook, number, storage):
    versions = [
        version("v1", storage=storage == "v1"),
        version("v2", COUNT, storage=storage == "v2"),
    ]
    return with_versions(space, number, *versions, conversion=webhook.conversion())


def test_a_stored_version_that_goes_is_migrated_and_later_applies_work(space):
    release = space.install(with_versions(space, "1.0.0", version("v1"))).ready()
    originals = [space.add_widget(f"widget{index}", size=index) for index in range(40)]

    release.upgrade(with_versions(space, "2.0.0", version("v2")))

    assert stored(space) == ["v2"]
    assert "migration" not in release.status["crds"]
    for original in originals:
        space.assert_survives(original, "v2")
    assert space.add_widget("widget1", "v2", size=100)["spec"] == {"size": 100}


def test_a_migration_that_would_lose_a_field_is_refused_before_any_write(space):
    release = space.install(
        with_versions(space, "1.0.0", version("v1", {"size": INTEGER, "colour": STRING}))
    ).ready()
    theirs = space.add_widget(size=1, colour="red")
    before = space.crd()

    release.put_chart(with_versions(space, "2.0.0", version("v2"))).reaches(
        "CRDChangeUnsafe", "spec.colour"
    )

    assert space.crd() == before
    space.assert_survives(theirs)


def test_a_new_storage_version_that_lacks_a_used_field_is_refused(space):
    release = space.install(with_versions(space, "1.0.0", version("v1"))).ready()
    space.add_widget(size=1)
    flipped = with_versions(space, "1.1.0", version("v1", storage=False), version("v2", COUNT))
    release.put_chart(flipped).reaches("CRDChangeUnsafe", "spec.size")


def test_a_served_version_that_goes_leaves_no_field_manager_behind(space):
    release = space.install(
        with_versions(space, "1.0.0", version("v1", storage=False), version("v2"))
    ).ready()
    space.add_widget(size=1)
    release.upgrade(with_versions(space, "2.0.0", version("v2")))
    assert space.add_widget(api="v2", size=2)["spec"] == {"size": 2}


def test_a_migration_goes_on_after_a_kill(space, daemon):
    release = space.install(with_versions(space, "1.0.0", version("v1"))).ready()
    originals = [space.add_widget(f"widget{index}", size=index) for index in range(650)]

    release.put_chart(with_versions(space, "2.0.0", version("v2")))
    release.until(lambda resource: resource["status"]["crds"].get("migration", {}).get("migrated"))
    daemon.kill()
    assert (release.status["crds"]["migration"]["total"], stored(space)) == (650, ["v1", "v2"])
    daemon.start()

    release.ready()
    now = space.cluster.get(space.widget_path(api="v2"))["items"]
    assert {item["metadata"]["uid"]: item["spec"] for item in now} == {
        item["metadata"]["uid"]: item["spec"] for item in originals
    }
    assert stored(space) == ["v2"]


def test_objects_move_once_the_charts_webhook_is_up_so_that_the_next_chart_can_drop_a_version(
    space, webhook
):
    release = space.install(with_versions(space, "1.0.0", version("v1"))).ready()
    uid = space.add_widget(size=7)["metadata"]["uid"]

    release.upgrade(converted(space, webhook, "1.1.0", "v2"))
    release.until(
        lambda resource: (
            "webhook" in resource["status"]["crds"].get("migration", {}).get("message", "")
        )
    )
    assert stored(space) == ["v1", "v2"]

    webhook.start()
    release.reconcile()
    eventually(lambda: stored(space) == ["v2"])
    webhook.stop()

    release.upgrade(with_versions(space, "1.2.0", version("v2", COUNT)))
    moved = space.add_widget(api="v2", count=7)
    assert (moved["metadata"]["uid"], moved["metadata"]["generation"]) == (uid, 1)
    assert space.crd()["spec"]["conversion"] == {"strategy": "None"}


def test_with_the_webhook_gone_the_storage_version_is_used_or_the_change_is_refused(space, webhook):
    webhook.start()
    release = space.install(converted(space, webhook, "1.0.0", "v1")).ready()
    theirs = space.add_widget(size=7)
    webhook.stop()

    narrower = [version("v1"), version("v2", {"count": {**INTEGER, "maximum": 100}}, storage=False)]
    release.upgrade(with_versions(space, "1.1.0", *narrower, conversion=webhook.conversion()))
    assert "storage version only" in release.event("CRDChangeUnchecked")

    before = space.crd()
    release.put_chart(with_versions(space, "2.0.0", version("v2", COUNT))).reaches(
        "CRDChangeUnsafe", "unverifiable"
    )
    release.approve().reaches("CRDChangeUnsafe", "unverifiable")
    assert space.crd() == before
    space.assert_survives(theirs)

    webhook.start()
    release.reconcile().ready()
    assert space.cluster.get(space.widget_path("theirs", "v2"))["spec"] == {"count": 7}


def ca_bundle(space):
    return space.crd()["spec"]["conversion"]["webhook"]["clientConfig"].get("caBundle")


@pytest.mark.parametrize(("policy", "count"), [("Keep", 1), ("Renew", 3)])
def test_a_generated_ca_matches_its_secret_through_upgrades_reverts_and_repairs(
    space, webhook, policy, count
):
    def archive(number):
        definition = as_text(crd(space.group, conversion=webhook.conversion(caBundle="CERT")))
        secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: ca, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}\ndata:\n  ca.crt: CERT\n"
        text = '{{- $ca := genCA "ca" 1 }}\n' + f"{definition}---\n{secret}"
        return chart(
            number, {"templates/all.yaml": text.replace("CERT", "{{ $ca.Cert | b64enc }}")}
        )

    def deployed_ca():
        return space.find("secrets", "ca")["data"]["ca.crt"]

    release = space.install(archive("1.0.0"), generatedValues=policy).ready()
    seen = {deployed_ca()}
    for number in ("1.1.0", "1.0.0"):
        release.upgrade(archive(number))
        assert ca_bundle(space) == deployed_ca()
        seen.add(deployed_ca())
    assert len(seen) == count

    uid = space.cluster.delete(space.crd_path())["metadata"]["uid"]
    eventually(lambda: (space.crd() or {"metadata": {"uid": uid}})["metadata"]["uid"] != uid)
    assert ca_bundle(space) == deployed_ca()
    assert b"BEGIN CERTIFICATE" in base64.b64decode(ca_bundle(space))


def test_an_injected_ca_is_never_blanked_and_conversion_is_removed_whole(space, webhook):
    placeholder = webhook.conversion(caBundle="Cg==")
    release = space.install(
        with_versions(space, "1.0.0", version(), conversion=placeholder)
    ).ready()
    space.cluster.patch(
        space.crd_path(), {"spec": {"conversion": webhook.conversion()}}, "cainjector"
    )
    theirs = space.add_widget(size=1)

    release.upgrade(
        with_versions(
            space, "1.1.0", version(fields={"size": INTEGER, **COUNT}), conversion=placeholder
        )
    )
    assert ca_bundle(space) == webhook.ca_bundle

    release.upgrade(with_versions(space, "1.2.0", version()))
    assert space.crd()["spec"]["conversion"] == {"strategy": "None"}
    space.assert_survives(theirs)


def test_objects_move_only_once_a_watch_under_the_old_definition_has_closed(space, proxy):
    def archive(number, api):
        definition = crd(space.group, versions=[version(api, {"size": INTEGER})])
        return chart(number, {"crds/w.yaml": definition})

    def hold_the_watch(method, path):
        return SILENCE_AFTER_HEADERS if "/widgets?" in path and "watch=true" in path else None

    release = space.install(archive("1.0.0", "v1")).ready()
    theirs = space.add_widget(size=1)
    assert release.upgrade(archive("2.0.0", "v2")).events("UpgradeFailed") == []
    # One for the new storage version, and one for the end of the old.
    assert (
        sum("/widgets?" in each.path and "watch=true" in each.path for each in proxy.requests) == 2
    )

    proxy.fault, proxy.silence = hold_the_watch, 4
    proxy.requests.clear()
    release.upgrade(archive("3.0.0", "v3"))

    opened = next(each.time for each in proxy.requests if hold_the_watch("GET", each.path))
    moved = next(each.time for each in proxy.requests if each.writes and "/theirs" in each.path)
    assert moved - opened >= proxy.silence
    space.assert_survives(theirs, "v3")
