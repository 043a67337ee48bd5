"""The commands that ask the operator for something, and the upgrades that wait for a time."""

import datetime
import zoneinfo

import pytest
from charts import chart, configmap, hook_job
from cluster import eventually
from space import condition, encode

COMMANDS = [
    "history",
    "diff",
    "rollback",
    "suspend",
    "resume",
    "reconcile",
    "rotate",
    "approve",
    "test",
    "tree",
    "logs",
]


def window(opens_in, closes_in, zone="Asia/Kathmandu", days_off=0):
    """In hours from now."""
    now = datetime.datetime.now(zoneinfo.ZoneInfo(zone))
    start, end = (now + datetime.timedelta(hours=hours) for hours in (opens_in, closes_in))
    day = (start + datetime.timedelta(days=days_off)).strftime("%a")
    return {"days": [day], "from": f"{start:%H:%M}", "to": f"{end:%H:%M}", "timeZone": zone}


def test_each_command_has_an_example_and_completes_releases(space):
    space.release().create(suspend=True)
    for command in COMMANDS:
        assert f"Example: keelson {command} " in space.keelson(command, "--help").stdout
        words = ["completion", "--words", command, "-n", space.name, "a"]
        assert space.keelson(*words).stdout == "app\n"
        assert "name a ChartRelease" in space.keelson(command, check=False).stderr


def test_labels_choose_releases_and_a_failure_is_named(space):
    good, bad, other = (space.install(chart(), name).ready() for name in ("good", "bad", "other"))
    for release in good, bad:
        space.cluster.patch(release.path, {"metadata": {"labels": {"team": space.name}}})
    chosen = ["-A", "-l", f"team={space.name}"]
    assert space.keelson("suspend", *chosen).stdout.count("Suspended") == 2
    assert "2 ChartReleases" in space.keelson("history", *chosen, check=False).stderr
    bad.put_chart(chart("1.1.0", {"templates/bad.yaml": "{{ fail 'x' }}"}))

    done = space.keelson("resume", *chosen, check=False)

    assert done.returncode == 1 and f"{bad.key}: RenderFailed" in done.stderr
    assert f"{good.key} Succeeded" in done.stdout and "command" not in other.status
    assert bad.ask("status")["attemptedVersion"] == "1.1.0"


def test_force_reads_a_lookup_again_and_rotate_renews_once(space):
    found = '(lookup "v1" "ConfigMap" .Release.Namespace "outside").data.v'
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}
    secret["stringData"] = {"drawn": "{{ randAlphaNum 20 }}", "found": f"{{{{ {found} }}}}"}
    path = space.path("configmaps", "outside")
    space.cluster.apply(path, configmap("outside", v="one"))
    release = space.install(chart(files={"templates/s.yaml": secret})).ready()
    drawn = space.find("secrets", "s")["data"]["drawn"]
    space.cluster.apply(path, configmap("outside", v="two"))

    assert release.ask("reconcile", "--force")["revision"] == 2
    assert space.find("secrets", "s")["data"] == {"drawn": drawn, "found": encode("two")}
    assert release.ask("rotate")["revision"] == release.ask("reconcile")["revision"] == 3
    assert space.find("secrets", "s")["data"]["drawn"] != drawn


def test_tests_run_on_request_and_change_no_revision(space):
    files = {"templates/t.yaml": configmap("probe", {"helm.sh/hook": "test"})}
    release = space.install(chart(files=files)).ready()
    runs = set()
    for run in (lambda: release.run("test"), lambda: space.helm("test", "app")) * 2:
        run()
        runs.add(space.find("configmaps", "probe")["metadata"]["uid"])
    assert len(runs) == 4 and release.reconcile().revisions() == [1]

    release.upgrade(chart("1.1.0", {"templates/t.yaml": hook_job("check", "test")}))
    release.run("test", "--wait=false")
    space.finish_job("check", succeeded=False)
    release.until(lambda resource: "check" in resource["status"]["command"].get("failure", ""))
    assert release.event("TestFailed") and release.reconcile().ready().revisions() == [1, 2]


def test_approve_shows_the_plan_and_approves_only_that(space):
    release = space.install(chart(), approval="Always").ready()
    assert "no upgrade of it awaits" in release.run("approve", "--yes", check=False).stderr
    release.put_chart(chart("1.1.0")).reaches("AwaitingApproval")

    unasked = release.run("approve", check=False)
    assert '+ data.version: "1.1.0"' in unasked.stdout and "--yes" in unasked.stderr
    assert release.settings["version"] == "1.0.0"
    release.run("approve", "--yes")
    assert release.settings["version"] == "1.1.0"
    release.put_chart(chart("1.2.0")).reaches("AwaitingApproval")


@pytest.mark.parametrize(("hours", "days_off", "wait"), [((2, 3), 0, 2), ((-1, 1), 1, 23)])
def test_only_an_upgrade_waits_for_its_window(space, hours, days_off, wait):
    release = space.install(chart(), windows=[window(*hours, days_off=days_off)]).ready()
    release.put_chart(chart("1.1.0")).reaches("OutsideWindow")

    opens = datetime.datetime.fromisoformat(release.status["pending"]["notBefore"])
    assert round((opens - datetime.datetime.now(datetime.UTC)).total_seconds() / 3600) == wait
    assert not condition(release.get(), "Stalled") and release.revisions() == [1]
    planned = space.keelson("plan", "-f", space.save(release.get()), check=False)
    assert planned.returncode == 3 and '+ data.version: "1.1.0"' in planned.stdout
    space.cluster.delete(space.path("configmaps", "app-settings"))
    eventually(lambda: release.settings)

    release.edit(windows=[window(1, 2) | {"timeZone": "Mars/Base"}]).reaches(
        "ValuesInvalid", "Mars"
    )
    release.edit(windows=[window(2, 3), window(-23, 0.5)]).ready()
    assert "pending" not in release.status
    release.edit(windows=[window(2, 3)]).run("rollback")


def test_a_values_secret_has_the_timeout_to_appear(space):
    release = space.install(chart(), valuesFrom=[{"kind": "Secret", "name": "late"}])
    release.reaches("ValuesInvalid", "late")
    assert not condition(release.get(), "Stalled")
    release.edit(timeout="1s").until(lambda resource: condition(resource, "Stalled"))
    secret = {"metadata": {"name": "late"}, "data": {"values.yaml": encode("text: here")}}
    space.cluster.create(space.path("secrets"), secret)
    assert release.ready().settings["text"] == "here"


def test_a_command_waits_no_longer_than_it_is_told(space, daemon):
    release = space.install(chart()).ready()
    daemon.stop()
    done = release.run("suspend", "--timeout", "300ms", check=False)
    assert done.returncode == 1 and "waiting for the operator" in done.stderr


def test_a_revision_that_was_asked_for_can_be_approved(space):
    release = space.install(chart()).ready().upgrade(chart("1.1.0")).edit(approval="Always")
    release.run("rollback")
    for revision, command in (4, ["resume"]), (5, ["reconcile", "--force"]):
        assert "AwaitingApproval" in release.run(*command, check=False).stderr
        release.run("approve", "--yes")
        assert release.status["revision"] == revision and release.settings["version"] == "1.1.0"
