"""Readiness, failure and dependencies."""

import json

from charts import DEPLOYMENT, chart, configmap, crd, hook_job, widget
from cluster import eventually
from policy import denying
from space import condition

APP = {"templates/app.yaml": DEPLOYMENT}


def test_ready_waits_for_the_workloads_and_says_for_what(space):
    release = space.install(chart(files=APP), wait=True, values={"replicas": 2})
    release.reaches("Progressing", f"Deployment {space.name}/app (0 of 2 replicas")
    assert condition(release.get(), "Reconciling")["status"] == "True"
    assert (
        json.loads(space.helm("status", "app", "-o", "json"))["info"]["status"] == "pending-install"
    )

    space.roll_out("app")
    assert not condition(release.ready().get(), "Reconciling")


def test_a_custom_resource_is_awaited_by_its_conditions(space):
    definition = crd(space.group)
    schema = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    unready = {"conditions": [{"type": "Ready", "status": "False", "message": "warming up"}]}
    schema["properties"]["status"] = {
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": True,
        "default": unready,
    }
    release = space.install(
        chart(files={"crds/w.yaml": definition, "templates/w.yaml": widget(space.group)}), wait=True
    )
    release.reaches("Progressing", "warming up")
    space.cluster.patch(
        space.widget_path("own"), {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
    )
    release.ready()


def test_releases_that_wait_hold_no_worker(space):
    for index in range(6):
        space.install(chart(files=APP), f"slow{index}", wait=True).reaches(
            "Progressing", "Deployment"
        )
    space.install(chart()).ready()


def test_a_timeout_fails_the_install_and_a_retry_finishes_the_same_revision(space):
    release = space.install(chart(files=APP), wait=True, timeout="1s")
    release.reaches("InstallFailed", "timed out after 1s")
    assert space.find("deployments", "app")
    space.roll_out("app")
    assert release.ready().status["revision"] == 1


def test_a_fixed_spec_acts_while_a_bad_upgrade_still_waits(space):
    release = space.install(chart(files=APP), wait=True, timeout="1h")
    space.roll_out("app")
    release.ready().edit(values={"image": "example.test/typo"}).reaches("Progressing", "Deployment")

    release.edit(values={"image": "example.test/app:2"})
    eventually(lambda: "app:2" in json.dumps(space.find("deployments", "app")))
    space.roll_out("app")

    release.ready()
    assert [item["status"] for item in json.loads(space.helm("history", "app", "-o", "json"))] == [
        "superseded",
        "failed",
        "deployed",
    ]


def house_rules(space):
    return denying(
        space,
        "",
        "configmaps",
        "object.metadata.name == 'banned'",
        space.path("configmaps"),
        configmap("banned"),
    )


def test_a_denied_upgrade_leaves_the_old_release_running(space):
    release = space.install(chart("1.0.0", {**APP, "templates/old.yaml": configmap("old")})).ready()
    with house_rules(space):
        release.put_chart(chart("2.0.0", {"templates/new.yaml": configmap("banned")}))
        release.reaches("UpgradeFailed", "against house rules")
        assert space.find("deployments", "app") and space.find("configmaps", "old")
        assert (release.status["revision"], release.status["chart"]["version"]) == (1, "1.0.0")
    assert release.reconcile().ready().status["revision"] == 2
    assert not space.find("configmaps", "old")


def test_a_failed_upgrade_is_rolled_back_once_and_its_crds_stay(space):
    release = space.install(chart(), onFailure="Rollback").ready()
    files = {
        "crds/w.yaml": crd(space.group),
        "templates/a.yaml": configmap("added"),
        "templates/j.yaml": hook_job("first", "pre-upgrade", delete_policy="hook-succeeded"),
        "templates/z.yaml": configmap("banned", {"helm.sh/hook": "post-upgrade"}),
    }
    release.put_chart(chart("2.0.0", files))
    eventually(lambda: space.find("jobs", "first"))
    with house_rules(space):
        space.finish_job("first")
        release.reaches("RolledBack", "against house rules")
        assert (release.settings["version"], release.status["chart"]["version"]) == (
            "1.0.0",
            "1.0.0",
        )
        assert space.crd() and not space.find("configmaps", "added")
        history = json.loads(space.helm("history", "app", "-o", "json"))
        assert [item["status"] for item in history] == ["superseded", "failed", "deployed"]
    again = {"annotations": {"keelson.dev/reconcile": "again"}}
    space.cluster.patch(release.path, {"metadata": again})
    space.finish_job("first")
    assert release.ready().status["revision"] == 4


def test_a_dependency_is_upgraded_first_and_deleted_last(space):
    second = space.install(chart(), "second", dependsOn=[{"name": "first"}])
    second.reaches("DependencyNotReady", "does not exist")
    first = space.install(chart(files=APP), "first", wait=True)
    space.roll_out("first")
    second.ready()

    second.edit(suspend=True).put_chart(chart("2.0.0"))
    first.change(chart("2.0.0", APP), values={"replicas": 2})
    second.edit(suspend=False)
    first.reaches("Progressing", "Deployment")
    second.reaches("DependencyNotReady", "is not Ready")
    assert second.settings["version"] == "1.0.0"
    space.roll_out("first")
    second.ready()

    first.delete(wait=False).reaches("DependencyNotReady", second.key)
    assert first.settings
    second.delete()
    first.gone()


def test_a_cycle_is_named(space):
    one = space.install(chart(), "one", dependsOn=[{"name": "two"}])
    two = space.install(chart(), "two", dependsOn=[{"name": "one"}])
    one.reaches("DependencyNotReady", f"cycle: {one.key} -> {two.key} -> {one.key}")
    one.delete()
