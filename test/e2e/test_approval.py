"""An upgrade that looks like an accident is held, and one that is meant goes through."""

import json

import pytest
from charts import DEPLOYMENT, chart, configmap, crd, hook_job, when
from space import encode
from users import FIELDS

APP = {"templates/app.yaml": DEPLOYMENT}
SWITCHED = {"templates/app.yaml": when(".Values.enabled", DEPLOYMENT)}
NOTHING = {"templates/settings.yaml": ""}
OPTIONAL = [{"kind": "Secret", "name": "given", "optional": True}]


def give(space, text):
    body = {"apiVersion": "v1", "kind": "Secret", "data": {"values.yaml": encode(text)}}
    space.cluster.apply(space.path("secrets", "given"), body)


def held(release, words):
    release.reaches("AwaitingApproval", words)
    return release.status["pending"]["digest"]


def approve(release, digest):
    marks = {"keelson.dev/approve": digest}
    release.cluster.patch(release.path, {"metadata": {"annotations": marks}})
    return release


def plan(release):
    space = release.space
    manifest = space.save(release.manifest(**release.get()["spec"]))
    result = space.keelson("plan", "-f", manifest, "-o", "json", check=False)
    return json.loads(result.stdout)


def reading(key, number):
    return chart(number, {"templates/c.yaml": configmap("c", login=f"is {{{{ .Values.{key} }}}}")})


@pytest.mark.parametrize("text", [None, "", "\ufeff# to come\r\n---\r\n"])
def test_values_that_vanish_hold_the_release_until_they_are_back(space, text):
    give(space, "enabled: true")
    release = space.install(chart(files=SWITCHED), valuesFrom=OPTIONAL).ready()

    space.cluster.delete(space.path("secrets", "given")) if text is None else give(space, text)
    held(release, "Secret/given/values.yaml gave the deployed revision values")

    assert space.find("deployments", "app") and len(release.revisions()) == 1
    give(space, "enabled: true")
    assert "pending" not in release.ready().status and release.status["revision"] == 1


@pytest.mark.parametrize("way", ["{}", "enabled: false", "the entry goes"])
def test_values_that_are_taken_away_on_purpose_go_through(space, way):
    give(space, "enabled: true")
    release = space.install(chart(files=SWITCHED), valuesFrom=OPTIONAL).ready()

    release.edit(valuesFrom=[]) if way == "the entry goes" else give(space, way)

    release.until(lambda resource: resource["status"]["revision"] == 2)
    assert not space.find("deployments", "app")


def test_an_approval_holds_once(space):
    give(space, "enabled: true")
    release = space.install(chart(files=SWITCHED), valuesFrom=OPTIONAL).ready()
    give(space, "")
    first = held(release, "empty or absent")
    approve(release, first).ready()
    assert not space.find("deployments", "app")
    give(space, "enabled: true")
    release.until(lambda resource: resource["status"]["revision"] == 3)

    give(space, "")

    assert held(release, "empty or absent") != first


def test_a_value_that_the_chart_has_renamed_holds_it_until_the_values_follow(space):
    release = space.install(reading("requireLogin", "1.0.0"), values={"requireLogin": True}).ready()

    held(release.put_chart(reading("loginRequired", "1.1.0")), "requireLogin")

    assert space.find("configmaps", "c")["data"] == {"login": "is true"}
    release.edit(values={"requireLogin": None, "loginRequired": True}).ready()


@pytest.mark.parametrize("spec", [{"unusedValues": "Ignore"}, {"approval": "Never"}])
def test_that_hold_can_be_turned_off(space, spec):
    release = space.install(reading("old", "1.0.0"), values={"old": True}, **spec).ready()
    assert release.upgrade(reading("new", "1.1.0")).status["revision"] == 2


def test_a_patch_that_stops_matching_holds_it_but_not_one_that_never_did(space):
    patches = [
        {"target": {"kind": "Deployment", "name": name}, "patch": "spec: {replicas: 3}"}
        for name in ("absent", "app")
    ]
    release = space.install(chart(files=APP), patches=patches).ready()
    release.upgrade(chart("1.1.0", APP))
    renamed = DEPLOYMENT.replace("name: {{ .Release.Name }}", "name: web")

    held(release.put_chart(chart("1.2.0", {"templates/app.yaml": renamed})), "spec.patches[1]")


def test_the_plan_shows_a_hold_with_its_steps_and_the_digest_that_approves_it(space):
    job = hook_job("job-{{ randAlpha 8 | lower }}", "post-delete,pre-upgrade")
    release = space.install(chart(files=APP)).ready()
    digest = held(
        release.put_chart(chart("2.0.0", NOTHING | {"templates/j.yaml": job})), "no object"
    )

    result = plan(release)

    assert (result["result"], result["reason"]) == ("refused", "AwaitingApproval")
    assert result["digest"] == digest and digest in result["message"]
    assert [item["action"] for item in result["objects"]] == ["Prune", "Prune"]
    assert release.status["pending"]["summary"] == "demo 2.0.0: 2 to delete"
    approve(release, digest).reaches("Progressing", "job-")
    assert "pending" not in release.status


def test_an_approval_is_void_once_the_inputs_change(space):
    release = space.install(chart(), approval="Always").ready()
    first = held(release.edit(values={"text": "one"}), "Always")
    second = held(release.edit(values={"text": "two"}), "Always")

    assert held(approve(release, first).reconcile(), "Always") == second
    assert approve(release, second).ready().settings["text"] == "two"


def test_drift_is_repaired_while_an_upgrade_is_held(space):
    release = space.install(chart(), approval="Always").ready()
    held(release.edit(values={"text": "new"}), "Always")
    space.cluster.patch(space.path("configmaps", "app-settings"), {"data": {"text": "edited"}})
    release.event("DriftCorrected")
    assert release.settings["text"] == "none"


@pytest.mark.parametrize(
    "cause", ["Delete Deployment", "major version", "CustomResourceDefinition"]
)
def test_destructive_holds_deletions_majors_and_changes_to_crds(space, cause):
    files = APP | {"crds/w.yaml": crd(space.group)}
    release = space.install(chart(files=files), approval="Destructive").ready()
    release.upgrade(chart("1.1.0", files | {"templates/more.yaml": configmap("more")}))
    files["templates/more.yaml"] = configmap("more")
    changes = {
        "Delete Deployment": {"templates/app.yaml": ""},
        "CustomResourceDefinition": {
            "crds/w.yaml": crd(space.group, FIELDS | {"x": FIELDS["size"]})
        },
    }

    number = "1.2.0" if cause in changes else "2.0.0"
    held(release.put_chart(chart(number, files | changes.get(cause, {}))), cause)

    assert "x" not in space.fields()


def test_a_takeover_of_another_charts_release_is_held_and_can_be_withdrawn(space):
    space.helm("install", "app", space.save(chart(files=APP, name="postgres")))
    release = space.install(chart())

    held(release, "is of the chart postgres")
    release.delete()

    assert space.find("deployments", "app") and release.settings


def test_a_takeover_that_lacks_helms_values_is_held_only_if_it_would_delete(space):
    space.helm("install", "app", space.save(chart(files=SWITCHED)), "--set=enabled=true,text=old")
    release = space.install(chart(files=SWITCHED))

    held(release, "would delete Deployment")

    assert release.edit(values={"enabled": True}).ready().settings["text"] == "none"
