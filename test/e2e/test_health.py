"""The condition Healthy, after the rollout."""

import time

from charts import DEPLOYMENT, chart, hook_job
from cluster import eventually
from space import condition, encode

APP = {"templates/app.yaml": DEPLOYMENT}


def rolled_out(space, files=APP, **spec):
    release = space.install(chart(files=files), wait=True, **spec)
    space.roll_out("app")
    release.ready().has_health("True")
    return release


def test_an_outage_shows_at_once_and_holds_up_dependents(space, daemon):
    release = rolled_out(space)
    series = f'keelson_release_healthy{{namespace="{space.name}",name="app"}}'
    space.take_down("app")

    assert "0 of 1 replicas are ready" in release.has_health("False", "Deployment")
    assert condition(release.get(), "Ready")["status"] == "True" and release.event("Unhealthy")
    assert daemon.metric(series) == 0
    assert release.run("status", "--check", check=False).returncode == 1
    dependent = space.install(chart(), "user", dependsOn=[{"name": "app"}])
    dependent.reaches("DependencyNotReady", "is not healthy")

    space.roll_out("app")
    dependent.ready()
    assert daemon.metric(series) == 1 and release.run("status", "--check").returncode == 0
    assert not condition(dependent.get(), "Healthy") and release.revisions() == [1]


def test_a_workload_that_is_only_not_ready_has_the_timeout(space, daemon):
    release = rolled_out(space, values={"replicas": 2})
    space.take_down("app", available=1)
    assert condition(release.reconcile().get(), "Healthy")["status"] == "True"
    release.edit(timeout="2s").has_health("False", "1 of 2")

    release.edit(timeout="5m").ready()
    daemon.restart()
    assert condition(release.reconcile().get(), "Healthy")["status"] == "False"
    assert len(release.events("Unhealthy")) == 1


def test_a_workload_that_a_repair_made_anew_is_not_healthy_until_it_is_ready(space):
    release = rolled_out(space)
    space.cluster.delete(space.path("deployments", "app"))
    release.event("DriftCorrected")
    release.has_health("False")
    space.roll_out("app")
    assert release.has_health("True")


def test_health_is_kept_while_an_upgrade_is_held(space, daemon):
    release = rolled_out(space, drift="Ignore", approval="Always")
    release.put_chart(chart("1.1.0", APP)).reaches("AwaitingApproval")
    space.cluster.delete(space.path("deployments", "app"))
    assert release.has_health("False", "it is missing")
    labels = f'namespace="{space.name}",name="app"'
    versions = 'deployed_version="1.0.0",attempted_version="1.1.0",newest_version=""'
    assert daemon.metric(f'keelson_release_info{{{labels},chart="demo",{versions}}}') == 1
    assert daemon.metric(f'keelson_release_held_seconds{{{labels},reason="AwaitingApproval"}}') >= 0


def test_a_job_that_has_finished_may_go_and_a_quiet_release_costs_no_request(space, daemon):
    job = hook_job("once", "")
    del job["metadata"]["annotations"]
    release = space.install(chart(files=APP | {"templates/job.yaml": job}), wait=True)
    space.finish_job("once")
    space.roll_out("app")
    release.ready()
    space.cluster.delete(space.path("jobs", "once") + "?propagationPolicy=Background")
    assert condition(release.reconcile().get(), "Healthy")["status"] == "True"

    def is_quiet():
        start = daemon.mark()
        time.sleep(1.5)
        return space.name not in daemon.output(start)

    eventually(is_quiet, 20)


def test_a_cause_hides_secrets(space):
    secret = {"metadata": {"name": "v"}, "data": {"values.yaml": encode("text: open-sesame")}}
    space.cluster.create(space.path("secrets"), secret)
    release = rolled_out(space, valuesFrom=[{"kind": "Secret", "name": "v"}])
    stuck = {"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}
    status = {"status": {"conditions": [stuck | {"message": "tried open-sesame"}]}}
    space.cluster.patch(space.path("deployments", "app") + "/status", status)
    assert "tried ***" in release.has_health("False") and "tried ***" in release.run("tree").stdout


def test_a_suspended_release_that_was_ready_holds_up_no_dependent(space):
    release = rolled_out(space).edit(suspend=True)
    space.install(chart(), "user", dependsOn=[{"name": "app"}]).ready()
    release.until(lambda resource: not condition(resource, "Healthy"))
