"""Rollbacks that a person makes, and how long they hold."""

import json

from charts import DEPLOYMENT, chart, configmap, crd, hook_job
from cluster import eventually
from space import encode
from users import claim


def two_revisions(space, **spec):
    return space.install(chart("1.0.0"), **spec).ready().upgrade(chart("1.1.0"))


def test_a_rollback_holds_until_the_inputs_change(space, daemon):
    release = two_revisions(space)
    planned = release.ask("rollback", "--dry-run")
    assert planned["objects"][0]["fields"] == [
        {"path": "data.version", "before": "1.1.0", "after": "1.0.0"}
    ]
    assert release.revisions() == [1, 2]

    assert release.ask("rollback")["reason"] == "RolledBack"
    release.edit(timeout="4m").reconcile()
    daemon.restart()
    space.cluster.patch(space.path("configmaps", "app-settings"), {"data": {"version": "drift"}})
    assert "revision 1, demo 1.0.0" in release.reconcile().reaches("RolledBack")
    assert release.settings["version"] == "1.0.0" and release.revisions() == [1, 2, 3]
    assert "1.0.0->1.1.0" in space.keelson("status", "-n", space.name).stdout
    for refused in ["rotate"], ["reconcile", "--force"]:
        assert "would undo that" in release.run(*refused, check=False).stderr
    assert space.keelson("plan", "-f", space.save(release.manifest())).returncode == 0

    release.edit(values={"text": "mended"}).ready()
    assert release.settings == {"version": "1.1.0", "text": "mended"}


def test_a_second_rollback_goes_further_back_and_resume_ends_it(space):
    release = two_revisions(space).upgrade(chart("1.2.0"))
    for expected in "1.1.0", "1.0.0":
        release.run("rollback")
        assert release.settings["version"] == expected
    assert "no revision before 1" in release.run("rollback", check=False).stderr
    release.run("resume")
    assert release.settings["version"] == "1.2.0"
    causes = [revision["cause"] for revision in release.ask("history")]
    assert causes[-3:] == ["Rollback to 2", "Rollback to 1", "Upgrade to another chart version"]


def test_a_rollback_needs_no_inputs_no_dependency_and_no_resume(space):
    release = two_revisions(space)
    release.edit(dependsOn=[{"name": "absent"}])
    space.cluster.delete(space.path("configmaps", "app-chart"))
    release.run("suspend")
    release.run("rollback", 1)
    assert release.settings["version"] == "1.0.0" and release.ask("status")["reason"] == "Suspended"


def test_a_rollback_ends_a_wait_and_keeps_volumes_and_crds(space):
    release = space.install(chart(), wait=True).ready()
    files = {"templates/app.yaml": [claim("data")], "templates/web.yaml": DEPLOYMENT}
    release.put_chart(chart("1.1.0", files | {"crds/w.yaml": crd(space.group)}))
    release.reaches("Progressing", "Deployment")
    path = space.path("persistentvolumeclaims", "data")
    space.cluster.patch(path, {"spec": {"volumeName": "disk"}})
    space.cluster.patch(f"{path}/status", {"status": {"phase": "Bound"}})

    release.run("rollback")

    assert not space.find("deployments", "app") and space.crd()
    assert "deletionTimestamp" not in space.cluster.get(path)["metadata"]
    statuses = [revision["status"] for revision in release.ask("history")]
    assert statuses == ["superseded", "failed", "deployed"]


def test_a_forged_or_foreign_record_is_not_gone_back_to(space):
    space.helm("install", "app", space.save(chart("0.9.0")))
    release = two_revisions(space)
    release.forge_record(2, manifest=json.dumps(configmap("forged")))
    for revision, cause in (1, "`helm rollback` can"), (2, "gone or altered"), (9, "no record"):
        for flags in [], ["--dry-run"]:
            done = release.run("rollback", revision, *flags, check=False)
            assert done.returncode == 1 and cause in done.stderr
    assert release.reconcile().ready().revisions() == [1, 2, 3]


def test_a_command_is_not_carried_out_again_after_the_status_is_lost(space):
    release = two_revisions(space)
    release.run("rollback")
    release.upgrade(chart("1.2.0"))
    loss = [{"op": "replace", "path": "/status", "value": {}}]
    space.cluster.request("PATCH", f"{release.path}/status", loss, "application/json-patch+json")
    assert not release.get().get("status")
    release.edit(timeout="4m").ready()
    assert release.revisions() == [1, 2, 3, 4] and release.settings["version"] == "1.2.0"


def test_helms_rollback_is_left_alone_until_resume_or_a_change(space):
    release = two_revisions(space)
    space.helm("rollback", "app", "1")
    assert "demo 1.0.0, as revision 3" in release.reaches("RolledBack")
    assert release.reconcile().revisions() == [1, 2, 3] and release.settings["version"] == "1.0.0"
    assert space.keelson("plan", "-f", space.save(release.manifest())).returncode == 0

    release.run("resume")
    assert release.settings["version"] == "1.1.0"
    space.helm("rollback", "app", "1")
    release.reaches("RolledBack")
    assert release.upgrade(chart("1.2.0")).settings["version"] == "1.2.0"


def test_a_release_that_steps_stays_back(space, site):
    site.publish([chart(number) for number in ("1.0.0", "1.1.0", "1.2.0")])

    def at(number):
        return {
            "configMap": None,
            "repository": {"url": site.url, "name": "demo", "version": number},
        }

    release = (
        space.release()
        .create(chart={"repository": at("1.0.0")["repository"]}, step="Minor")
        .ready()
    )
    assert release.status["source"]["newest"] == "1.2.0"
    release.edit(chart=at("1.2.0")).ready()
    release.run("rollback", 1)
    release.reconcile().reconcile().reaches("RolledBack")
    assert release.settings["version"] == "1.0.0"


def test_suspending_leaves_no_record_pending_and_survives_an_apply(space):
    release = space.install(chart()).ready()
    release.put_chart(chart("1.1.0", {"templates/job.yaml": hook_job("migrate", "pre-upgrade")}))
    release.reaches("Progressing", "migrate")

    assert release.ask("suspend", "--message", "by night")["message"] == "by night"
    space.cluster.kubectl_apply(release.manifest())
    assert release.record(2)["info"]["status"] == "failed"
    assert "by night" in release.run("reconcile", check=False).stderr

    space.finish_job("migrate")
    assert release.ask("resume")["revision"] == 2


def test_no_command_shows_a_secret(space):
    def put(word):
        body = {
            "apiVersion": "v1",
            "kind": "Secret",
            "data": {"values.yaml": encode(f"text: {word}")},
        }
        space.cluster.apply(space.path("secrets", "v"), body)

    put("first-sesame")
    release = space.install(chart(), valuesFrom=[{"kind": "Secret", "name": "v"}]).ready()
    put("second-sesame")
    release.upgrade(chart("1.1.0"))
    eventually(lambda: release.settings["text"] == "second-sesame")
    space.cluster.patch(release.path, {"spec": {"drift": "Ignore"}})
    release.ready()
    space.cluster.patch(
        space.path("configmaps", "app-settings"), {"data": {"text": "x", "version": "y"}}
    )

    commands = ["diff", 1], ["diff"], ["history"], ["tree"], ["rollback", 1, "--dry-run"]
    outputs = [release.run(*command).stdout for command in commands]
    assert not any("sesame" in output for output in outputs)
    assert '- data.version: "1.0.0"' in outputs[0] and '- data.version: "y"' in outputs[1]


def test_a_password_that_only_the_undone_revision_had_comes_back(space):
    def with_keys(number, *keys):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}
        secret["stringData"] = dict.fromkeys(keys, "{{ randAlphaNum 20 }}")
        return chart(number, {"templates/s.yaml": secret})

    release = space.install(with_keys("1.0.0", "a")).ready().upgrade(with_keys("1.1.0", "a", "b"))
    drawn = space.find("secrets", "s")["data"]
    release.run("rollback")
    assert space.find("secrets", "s")["data"] == {"a": drawn["a"]}
    release.upgrade(with_keys("1.2.0", "a", "b"))
    assert space.find("secrets", "s")["data"] == drawn
