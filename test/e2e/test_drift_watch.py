"""Drift that is noticed by a watch. No release here reaches its interval unless it says so."""

import threading
import time
from contextlib import contextmanager

import pytest
from charts import DEPLOYMENT, chart, configmap, crd, widget
from cluster import eventually
from space import condition

APP = {"templates/app.yaml": DEPLOYMENT}
PASSES = 'keelson_reconciles_total{reason="Succeeded"}'


def thing(api_version, kind, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "it"}, **fields}


def set_text(space, text, manager="test", name="app-settings"):
    space.cluster.patch(space.path("configmaps", name), {"data": {"text": text}}, manager)


def json_patch(space, path, *operations):
    space.cluster.request("PATCH", path, list(operations), "application/json-patch+json")


def test_an_edit_and_a_deletion_are_repaired_and_the_editor_is_named(space):
    release = space.install(chart(files=APP)).ready()
    set_text(space, "edited", "kubectl-edit")
    assert "(data.text) by kubectl-edit" in release.event("DriftCorrected")
    assert release.settings["text"] == "none"

    space.cluster.delete(space.path("deployments", "app"))
    eventually(lambda: space.find("deployments", "app"))
    assert release.status["revision"] == 1


def test_a_custom_resource_is_watched_from_its_install_and_after_a_restart(space, daemon):
    files = {"crds/w.yaml": crd(space.group), "templates/w.yaml": widget(space.group, size=1)}
    space.install(chart(files=files)).ready()
    for _ in range(2):
        space.cluster.patch(space.widget_path("own"), {"spec": {"size": 2}})
        eventually(lambda: space.cluster.get(space.widget_path("own"))["spec"]["size"] == 1)
        daemon.restart()
        eventually(lambda: daemon.metric(PASSES))


def test_a_report_comes_and_goes_with_the_drift(space):
    release = space.install(chart(), drift="Report").ready()
    set_text(space, "edited")
    release.until(lambda resource: "data.text" in condition(resource, "Drifted").get("message", ""))
    set_text(space, "none")
    release.until(lambda resource: not condition(resource, "Drifted"))


def test_releases_share_one_metadata_watch_and_a_repair_reads_only_what_changed(space, proxy):
    releases = [space.install(chart(files=APP), f"app{index}") for index in range(3)]
    for release in releases:
        release.ready().reconcile()
    assert len([path for path in proxy.open.values() if "/deployments?watch" in path]) == 1
    proxy.requests.clear()

    for release in releases:
        space.roll_out(release.name)
    set_text(space, "edited", name="app0-settings")
    releases[0].event("DriftCorrected")

    paths = [request.path for request in proxy.requests]
    assert not [path for path in paths if "/deployments/" in path or "/app1" in path]


def test_the_interval_serves_for_a_kind_that_may_not_be_watched(space, daemon, proxy):
    proxy.fault = lambda _, path: 403 if path.startswith("/apis/apps/v1/deployments") else None
    release = space.install(chart(files=APP), interval="1s", wait=True)
    release.reaches("Progressing", "Deployment")
    space.roll_out("app")
    release.ready()

    space.cluster.delete(space.path("deployments", "app"))
    eventually(lambda: space.find("deployments", "app"))
    assert len([each for each in proxy.requests if "/v1/deployments" in each.path]) == 1


def test_drift_during_a_gap_in_the_watch_is_repaired(space, proxy):
    release = space.install(chart(files=APP)).ready().reconcile()
    proxy.fault = lambda _, path: 410 if "/v1/deployments?watch" in path else None
    proxy.cut()
    space.cluster.delete(space.path("deployments", "app"))
    assert "deleted" in release.event("DriftCorrected")


def test_a_watch_that_is_refused_for_a_moment_is_opened_again(space, proxy):
    release = space.install(chart(files=APP)).ready().reconcile()
    refusals = [403]
    proxy.fault = lambda _, path: (
        "/v1/deployments?watch" in path and refusals and refusals.pop() or None
    )
    proxy.cut()
    eventually(lambda: not refusals)

    def is_watching():
        return any("/v1/deployments?watch" in path for path in list(proxy.open.values()))

    eventually(is_watching)
    space.cluster.delete(space.path("deployments", "app"))
    release.event("DriftCorrected")


@contextmanager
def rival(space):
    """A controller that wants another text. Gives the times of its writes."""
    stop, writes = threading.Event(), []

    def insist():
        while not stop.wait(0.05):
            if space.find("configmaps", "app-settings")["data"]["text"] != "mine":
                writes.append(time.monotonic())
                set_text(space, "mine", "rival-controller")

    thread = threading.Thread(target=insist)
    thread.start()
    try:
        yield writes
    finally:
        stop.set()
        thread.join()


def test_a_controller_that_fights_back_is_named_and_answered_ever_more_slowly(space):
    release = space.install(chart()).ready()
    with rival(space) as writes:
        eventually(lambda: len(writes) >= 6)
    assert writes[5] - writes[2] > 5
    (message,) = release.events("DriftContested")
    assert "rival-controller" in message and "app-settings" in message
    assert "rival-controller" in condition(release.ready().get(), "Drifted")["message"]

    assert release.reconcile().settings["text"] == "none"
    assert not condition(release.get(), "Drifted")


ACCOUNT = thing("v1", "ServiceAccount", automountServiceAccountToken=False)
POLICY = thing("networking.k8s.io/v1", "NetworkPolicy", spec={"podSelector": {}, "ingress": [{}]})
BUDGET = thing("policy/v1", "PodDisruptionBudget", spec={"maxUnavailable": 0})
SERVICE = thing("v1", "Service", spec={"selector": {"a": "b"}, "ports": [{"port": 1}]})
EDITS = {
    "removed false": (ACCOUNT, "serviceaccounts", "/automountServiceAccountToken", None),
    "removed zero": (BUDGET, "poddisruptionbudgets", "/spec/maxUnavailable", None),
    "removed empty text": (configmap("it", empty="", a="b"), "configmaps", "/data/empty", None),
    "narrowed map": (POLICY, "networkpolicies", "/spec/podSelector/matchLabels", {"a": "b"}),
    "narrowed item": (POLICY, "networkpolicies", "/spec/ingress/0/ports", [{"port": 1}]),
    "narrowed selector": (SERVICE, "services", "/spec/selector/c", "d"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_removed_empty_value_and_a_narrowed_one_are_drift(space, edit):
    body, plural, pointer, value = EDITS[edit]
    prefix = "api" if body["apiVersion"] == "v1" else "apis"
    path = f"/{prefix}/{body['apiVersion']}/namespaces/{space.name}/{plural}/it"
    release = space.install(chart(files={"templates/it.yaml": body})).ready()
    before = space.cluster.get(path)

    json_patch(space, path, {"op": "add" if value else "remove", "path": pointer, "value": value})

    release.event("DriftCorrected")
    assert {**space.cluster.get(path), "metadata": {}} == {**before, "metadata": {}}


def test_an_empty_value_that_the_server_drops_and_a_field_of_another_are_no_drift(space):
    pod = "      hostNetwork: false\n      tolerations: []\n"
    release = space.install(chart(files={"templates/app.yaml": DEPLOYMENT + pod})).ready()
    space.cluster.patch(space.path("deployments", "app"), {"spec": {"minReadySeconds": 3}})
    assert release.reconcile().events("DriftCorrected") == []


def test_an_object_that_is_exempt_for_flux_is_left_alone(space):
    exempt = configmap(
        "exempt", {"helm.toolkit.fluxcd.io/driftDetection": "disabled"}, text="chart"
    )
    release = space.install(chart(files={"templates/exempt.yaml": exempt})).ready()
    set_text(space, "theirs", name="exempt")
    set_text(space, "theirs")
    assert release.reconcile().settings["text"] == "none"
    assert space.find("configmaps", "exempt")["data"] == {"text": "theirs"}
