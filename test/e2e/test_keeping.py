"""Volumes, what controllers stand behind, and what the revision still needs: these stay."""

import json

import pytest
from charts import DEPLOYMENT, chart, configmap, crd, when, widget
from cluster import eventually
from users import add, claim, owned_by

CLAIMS = "persistentvolumeclaims"


def bound(name):
    return claim(name, volumeName=f"volume-{name}")


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def stateful_set(when_deleted):
    pod = {"containers": [{"name": "main", "image": "example.test/db:1"}]}
    spec = {
        "replicas": 0,
        "selector": {"matchLabels": {"app": "db"}},
        "template": {"metadata": {"labels": {"app": "db"}}, "spec": pod},
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": when_deleted},
    }
    metadata = {"name": "db"}
    return {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata, "spec": spec}


def with_objects(*objects, number="1.0.0"):
    """They are rendered while `enabled` is set."""
    return chart(number, {"templates/all.yaml": when(".Values.enabled", list(objects))})


def install(space, *objects, **spec):
    return space.install(with_objects(*objects), valuesYAML="enabled: true", **spec).ready()


def misspell(release):
    return release.edit(valuesYAML="enabeld: true").ready()


def living(space, plural, name):
    found = space.find(plural, name)
    return found if found and "deletionTimestamp" not in found["metadata"] else None


def uid(item):
    return item["metadata"]["uid"]


def retained(release):
    return {item["name"]: item["reason"] for item in release.status.get("retained", [])}


def planned_deletion(release):
    result = release.space.keelson("plan", "--delete", release.key, "-o", "json", check=False)
    return {step["name"]: step["action"] for step in json.loads(result.stdout)["steps"]}


def test_a_misspelt_value_costs_only_what_can_be_made_again(space):
    release = install(space, bound("data"), claim("unbound"), configmap("plain"))
    before = living(space, CLAIMS, "data")

    misspell(release)

    assert retained(release) == {"data": "it is bound to a volume"}
    assert not living(space, CLAIMS, "unbound") and not living(space, "configmaps", "plain")
    release.edit(valuesYAML="enabled: true").ready()
    after = living(space, CLAIMS, "data")
    assert (uid(after), retained(release)) == (uid(before), {})
    assert "keelson.dev/retained" not in json.dumps(after)


@pytest.mark.parametrize(
    "spec",
    [{"retain": []}, {"disposable": [{"kind": "PersistentVolumeClaim", "namePattern": "da.*"}]}],
)
def test_a_volume_is_pruned_on_request(space, spec):
    release = misspell(install(space, bound("data"), **spec))
    assert not living(space, CLAIMS, "data") and not retained(release)


def test_a_retained_volume_goes_once_it_is_called_disposable(space):
    release = misspell(install(space, bound("data")))
    release.edit(disposable=[{"kind": "PersistentVolumeClaim"}]).ready().delete()
    assert not living(space, CLAIMS, "data")


def test_a_rollback_retains_the_volume_of_the_revision_that_failed(space):
    broken = {"apiVersion": "v1", "kind": "ConfigMap", "failed": "metadata.name == 'broken'"}
    checks = [{**broken, "current": "true"}]
    release = install(space, configmap("a"), wait=True, healthChecks=checks, onFailure="Rollback")
    release.put_chart(with_objects(bound("data"), configmap("broken"), number="2.0.0"))
    release.reaches("RolledBack")
    assert living(space, CLAIMS, "data") and not living(space, "configmaps", "broken")
    assert list(retained(release)) == ["data"]


def test_an_uninstall_leaves_a_volume_as_planned_and_a_reinstall_takes_it_back(space):
    release = install(space, bound("data"), claim("unbound"))
    before = living(space, CLAIMS, "data")
    plan = planned_deletion(release)

    release.delete()

    assert plan == {"data": "Retain", "unbound": "Delete", "app-settings": "Delete"}
    assert not living(space, CLAIMS, "unbound")
    assert f"PersistentVolumeClaim {space.name}/data" in release.event("Uninstalled")
    left = space.keelson("status", "--retained", "-n", space.name).stdout
    assert f"kubectl delete {CLAIMS} data -n {space.name}" in left
    other = space.install(with_objects(bound("data")), "other", valuesYAML="enabled: true")
    other.reaches("ResourceConflict")
    other.delete()
    install(space, bound("data"))
    after = living(space, CLAIMS, "data")
    assert uid(after) == uid(before) and "keelson.dev/retained" not in json.dumps(after)


def test_a_purge_also_deletes_what_was_retained_before(space):
    release = install(space, bound("old")).upgrade(with_objects(bound("new"), number="2.0.0"))
    release.edit(deletionPolicy="Purge").ready()
    plan = planned_deletion(release)

    release.delete()

    assert (plan["old"], plan["new"]) == ("Delete", "Delete")
    assert not living(space, CLAIMS, "old") and not living(space, CLAIMS, "new")


@pytest.mark.parametrize("occasion", ["prune", "uninstall"])
def test_a_stateful_set_takes_its_claims_along_only_at_an_uninstall(space, occasion):
    release = install(space, stateful_set("Delete"))
    add(space, owned_by(space.find("statefulsets", "db"), bound("data-db-0"), controller=True))

    if occasion == "uninstall":
        release.delete()
        eventually(lambda: not living(space, CLAIMS, "data-db-0"))
        return
    misspell(release)

    assert not living(space, "statefulsets", "db")
    assert "ownerReferences" not in living(space, CLAIMS, "data-db-0")["metadata"]
    assert "would have gone with StatefulSet" in retained(release)["data-db-0"]


@pytest.mark.parametrize("policy", ["", "before-hook-creation", "hook-succeeded"])
def test_a_hook_that_is_a_volume_of_an_earlier_run_is_not_deleted(space, policy):
    def as_hook(policy):
        marks = {"helm.sh/hook": "pre-install,pre-upgrade"}
        marks |= {"helm.sh/hook-delete-policy": policy} if policy else {}
        return bound("data") | {"metadata": {"name": "data", "annotations": marks}}

    release = install(space, as_hook(""))
    before = living(space, CLAIMS, "data")
    release.upgrade(with_objects(as_hook(policy), number="2.0.0"))
    assert uid(living(space, CLAIMS, "data")) == uid(before)


@pytest.mark.parametrize("has_crd", [False, True])
def test_a_finalizer_keeps_a_custom_resource_while_its_controller_stays(space, has_crd):
    files = {"templates/w.yaml": widget(space.group)}
    if has_crd:
        files["crds/w.yaml"] = crd(space.group)
    else:
        space.put_crd(crd(space.group), "admin")
    release = space.install(chart(files=files)).ready()
    space.cluster.patch(space.widget_path("own"), {"metadata": {"finalizers": ["a.test/bucket"]}})

    def is_going():
        return "deletionTimestamp" in space.cluster.get(space.widget_path("own"))["metadata"]

    try:
        release.delete(wait=not has_crd)
        eventually(lambda: is_going() == has_crd)
    finally:
        space.cluster.patch(space.widget_path("own"), {"metadata": {"finalizers": None}})


def test_a_switch_to_an_existing_secret_keeps_it(space):
    uses = DEPLOYMENT + "          envFrom: [{secretRef: {name: login}}]\n"
    own = when("not .Values.existingSecret", [secret("login", a="b"), secret("unused", a="b")])
    release = space.install(
        chart(files={"templates/d.yaml": uses, "templates/s.yaml": own})
    ).ready()

    release.edit(values={"existingSecret": "login"}).ready()

    assert retained(release) == {"login": "the revision still refers to it"}
    assert living(space, "secrets", "login") and not living(space, "secrets", "unused")


def test_a_secret_that_is_rendered_only_while_it_is_absent_stays(space):
    absent = 'not (lookup "v1" "Secret" .Release.Namespace "once")'
    files = {"templates/s.yaml": when(absent, secret("once", a="b"))}
    release = space.install(chart(files=files)).ready()
    before = living(space, "secrets", "once")
    release.upgrade(chart("1.1.0", files)).upgrade(chart("1.2.0", files))
    assert uid(living(space, "secrets", "once")) == uid(before)


def test_a_config_map_that_somebody_has_filled_stays(space):
    release = install(space, configmap("ca", crt=""))
    space.cluster.patch(space.path("configmaps", "ca"), {"data": {"crt": "PEM"}}, "injector")
    assert retained(misspell(release)) == {"ca": "injector has filled a key of it"}


@pytest.mark.parametrize("policy", ["Uninstall", "Purge"])
def test_deleting_a_suspended_release_orphans_it_unless_it_is_to_be_purged(space, policy):
    release = space.install(chart(), deletionPolicy=policy).ready()
    release.edit(suspend=True).delete()
    is_left = policy == "Uninstall"
    assert (bool(release.settings), bool(release.revisions())) == (is_left, is_left)


@pytest.mark.parametrize("fault", ['{{ fail "no" }}', configmap("not_a_name")])
def test_withdrawing_a_takeover_that_never_deployed_leaves_helms_release(space, fault):
    space.helm("install", "app", space.save(chart()))
    release = space.install(chart("2.0.0", {"templates/bad.yaml": fault}))
    release.until(lambda item: "Failed" in json.dumps(item.get("status", {})))

    release.delete()

    assert release.settings["version"] == "1.0.0"
    assert json.loads(space.helm("status", "app", "-o", "json"))["info"]["status"] == "deployed"
