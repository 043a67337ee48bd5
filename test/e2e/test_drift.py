"""Drift, and objects that others write to as well."""

import time

from charts import DEPLOYMENT, chart, configmap, hook_job
from cluster import eventually
from space import condition, encode

APP = {"templates/app.yaml": DEPLOYMENT}


def replicas(space):
    return space.find("deployments", "app")["spec"]["replicas"]


def scale(space, count):
    space.cluster.patch(space.path("deployments", "app") + "/scale", {"spec": {"replicas": count}})


def test_drift_is_corrected_and_the_fields_of_others_stay(space):
    release = space.install(chart(files=APP)).ready()
    space.cluster.patch(
        space.path("configmaps", "app-settings"), {"data": {"text": "edited", "theirs": "stays"}}
    )
    space.cluster.delete(space.path("deployments", "app"))

    eventually(lambda: release.settings["text"] == "none" and space.find("deployments", "app"))
    assert (release.settings["theirs"], release.status["revision"]) == ("stays", 1)
    eventually(lambda: "data.text" in " ".join(release.events("DriftCorrected")))


def test_drift_is_reported_or_ignored_on_request(space):
    release = space.install(chart(files=APP), drift="Report").ready()
    scale(space, 5)
    assert "spec.replicas" in condition(release.reconcile().ready().get(), "Drifted")["message"]

    assert not condition(release.edit(drift="Ignore").ready().get(), "Drifted")
    ignore = [{"target": {"kind": "Deployment"}, "paths": ["/spec/replicas"]}]
    release.edit(drift="Correct", driftIgnore=ignore).ready()
    assert replicas(space) == 5
    release.edit(driftIgnore=None).ready()
    assert replicas(space) == 1


def test_what_the_server_normalises_is_no_drift(space):
    quota = {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "q"},
        "spec": {"hard": {"cpu": "1000m"}},
    }
    twice = [configmap("twice", a="first"), configmap("twice", a="second")]
    release = (
        space.install(chart(files={"templates/q.yaml": quota, "templates/t.yaml": twice}))
        .ready()
        .reconcile()
    )
    assert release.events("DriftCorrected") == []
    assert space.find("configmaps", "twice")["data"] == {"a": "second"}


def test_an_autoscalers_replicas_and_a_patched_ca_bundle_stay(space, webhook):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"}
    autoscaler = {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "app"},
        "spec": {"scaleTargetRef": target, "maxReplicas": 9},
    }
    hook = {
        "name": space.group,
        "clientConfig": {**webhook.client, "caBundle": encode("\n")},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    configuration = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": space.name},
        "webhooks": [hook],
    }
    files = {**APP, "templates/more.yaml": [autoscaler, configuration]}
    path = f"/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{space.name}"
    release = space.install(chart("1.0.0", files)).ready()

    scale(space, 7)
    space.cluster.patch(path, {"webhooks": [{**hook, "clientConfig": webhook.client}]})
    release.reconcile().upgrade(chart("1.1.0", files))

    assert replicas(space) == 7
    assert space.cluster.get(path)["webhooks"][0]["clientConfig"]["caBundle"] == webhook.ca_bundle
    assert release.events("DriftCorrected") == []
    release.delete()


def assert_no_drift(release):
    assert release.reconcile().events("DriftCorrected") == []
    assert condition(release.get(), "Drifted").get("status") != "True"


def test_a_placeholder_that_somebody_fills_is_theirs(space):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls"}}
    secret |= {"data": {"crt": ""}, "stringData": {"key": "", "name": "{{ .Chart.Version }}"}}
    files = {"templates/s.yaml": secret, "templates/c.yaml": configmap("ca", crt=None, x="set")}
    release = space.install(chart(files=files)).ready()
    filled = {"crt": encode("certificate"), "key": encode("key")}
    space.cluster.patch(space.path("secrets", "tls"), {"data": filled}, "controller")
    space.cluster.patch(space.path("configmaps", "ca"), {"data": {"crt": "PEM"}}, "controller")

    assert_no_drift(release)
    release.upgrade(chart("1.1.0", files))

    assert space.find("secrets", "tls")["data"] == {**filled, "name": encode("1.1.0")}
    assert space.find("configmaps", "ca")["data"] == {"crt": "PEM", "x": "set"}


def test_what_a_hook_has_changed_is_part_of_the_revision(space):
    files = {
        "templates/c.yaml": configmap("state", phase="new", other="chart"),
        "templates/j.yaml": hook_job("finish", "post-install"),
    }
    release = space.install(chart(files=files))
    eventually(lambda: space.find("jobs", "finish"))
    path = space.path("configmaps", "state")
    space.cluster.patch(path, {"data": {"phase": "done"}}, "hook")
    space.finish_job("finish")

    assert_no_drift(release.ready())
    space.cluster.patch(path, {"data": {"other": "edited"}})

    release.event("DriftCorrected")
    assert space.cluster.get(path)["data"] == {"phase": "done", "other": "chart"}


def test_an_upgrade_writes_an_ignored_field_only_if_the_chart_changes_it(space):
    ignore = [{"target": {"kind": "Deployment"}, "paths": ["/spec/replicas"]}]
    release = space.install(chart(files=APP), driftIgnore=ignore).ready()
    scale(space, 5)

    release.edit(values={"image": "example.test/app:2"}).ready()
    assert replicas(space) == 5
    release.edit(values={"replicas": 2}).ready()
    assert replicas(space) == 2


def test_a_job_that_has_finished_runs_again_only_with_the_next_revision(space):
    jobs = [hook_job(name, "") | {"metadata": {"name": name}} for name in ("done", "running")]
    files = {"templates/jobs.yaml": jobs}
    release = space.install(chart(files=files)).ready()
    space.finish_job("done")
    release.reconcile()
    running = space.find("jobs", "running")["metadata"]["uid"]

    for name in "done", "running":
        space.cluster.delete(space.path("jobs", name) + "?propagationPolicy=Background")
    release.reconcile()

    assert eventually(lambda: space.find("jobs", "running"))["metadata"]["uid"] != running
    assert not space.find("jobs", "done")
    release.upgrade(chart("1.1.0", files))
    assert space.find("jobs", "done")


def test_a_running_job_that_is_deleted_during_a_full_pass_comes_back(space, proxy):
    job = hook_job("running", "") | {"metadata": {"name": "running"}}
    release = space.install(chart(files={"templates/job.yaml": job})).ready().reconcile()
    first = [space.find("jobs", "running")["metadata"]["uid"]]
    gone = set(first)

    def delete_it_as_the_pass_begins(method, path):
        if "/secrets?" in path and "watch" not in path and first:
            first.clear()
            space.cluster.delete(space.path("jobs", "running") + "?propagationPolicy=Background")
            time.sleep(0.5)

    proxy.fault = delete_it_as_the_pass_begins
    release.reconcile()

    assert eventually(lambda: space.find("jobs", "running"), 10)["metadata"]["uid"] not in gone


def test_an_object_has_one_release_and_is_never_pruned_by_its_old_one(space):
    files = {"templates/shared.yaml": configmap("shared")}
    first = space.install(chart(files=files), "first").ready()
    second = space.install(chart(files=files), "second")
    second.reaches("ResourceConflict", f"belongs to the release {first.key}")
    assert not second.settings

    second.edit(takeOwnership=True).ready()
    first.reconcile().reaches("ResourceConflict", second.key)
    first.upgrade(chart("2.0.0")).delete()
    assert space.find("configmaps", "shared")


def test_of_releases_that_start_together_only_one_gets_an_object(space, daemon):
    daemon.stop()
    archive = chart(files={"templates/a.yaml": configmap("shared")})
    releases = [space.install(archive, f"app{index}") for index in range(4)]
    daemon.start()

    def reasons():
        return sorted(condition(release.get(), "Ready").get("reason", "") for release in releases)

    eventually(lambda: reasons() == ["ResourceConflict"] * 3 + ["Succeeded"], describe=reasons)


def test_two_chartreleases_cannot_hold_one_helm_release(space):
    first = space.install(chart()).ready()
    second = space.install(chart("2.0.0"), "second", releaseName="app")
    second.reaches("ResourceConflict", first.key)
    second.delete()
    assert first.reconcile().settings["version"] == "1.0.0"
    assert space.helm("list", "-q").split() == ["app"]
