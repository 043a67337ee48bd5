"""What a wait looks at, and what it says. The tests play the absent controllers."""

import socket

import pytest
import yaml
from charts import DEPLOYMENT, chart, configmap
from cluster import eventually
from policy import ADMISSION

APP = {"templates/app.yaml": DEPLOYMENT}
EVERYTHING = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]


def stateful_set(**spec):
    text = DEPLOYMENT.replace("Deployment", "StatefulSet")
    return text + "".join(f"  {line}\n" for line in yaml.safe_dump(spec).splitlines())


def record_event(space, subject, reason, message, kind="Warning"):
    about = {key: subject["metadata"][key] for key in ("name", "namespace", "uid")}
    event = {"involvedObject": about, "type": kind, "reason": reason, "message": message}
    space.cluster.create(space.path("events"), {"metadata": {"generateName": "e"}, **event})


def test_a_stateful_set_that_updates_on_delete_ends_the_wait_and_is_not_healthy_yet(space):
    files = {"templates/app.yaml": stateful_set(updateStrategy={"type": "OnDelete"})}
    assert space.install(chart(files=files), wait=True).ready().has_health("False", "0 of 1")


def test_a_stateful_set_waits_for_its_pods_and_says_why(space):
    files = {"templates/app.yaml": stateful_set(serviceName="app")}
    release = space.install(chart(files=files), wait=True)
    release.reaches("Progressing", "0 of 1 replicas are ready")
    path = f"/apis/apps/v1/namespaces/{space.name}/statefulsets/app"

    record_event(space, space.cluster.get(path), "FailedCreate", "exceeded quota: pods")
    release.reaches("Progressing", "FailedCreate: exceeded quota")

    status = {"observedGeneration": 1, "replicas": 1, "readyReplicas": 1, "updatedReplicas": 1}
    space.cluster.patch(path + "/status", {"status": status})
    release.ready()


@pytest.mark.parametrize("account", ["", "tenant"])
def test_only_a_claim_that_waits_for_its_first_consumer_holds_nothing_up(space, account):
    space.grant("tenant", EVERYTHING)
    spec = {"serviceAccountName": account} if account else {}
    releases = {}
    for name, mode in {"early": "Immediate", "late": "WaitForFirstConsumer"}.items():
        storage = {"metadata": {"name": f"{space.name}-{name}"}, "provisioner": "example.test/none"}
        space.cluster.create(
            "/apis/storage.k8s.io/v1/storageclasses", {**storage, "volumeBindingMode": mode}
        )
        claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}}
        claim["spec"] = {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
            "storageClassName": storage["metadata"]["name"],
        }
        archive = chart(files={"templates/claim.yaml": claim})
        releases[name] = space.install(archive, name, wait=True, **spec)

    if account:
        releases["late"].reaches("Progressing", "it is not bound")
        live = space.find("persistentvolumeclaims", "late")
        record_event(space, live, "WaitForFirstConsumer", "waiting", "Normal")
    releases["late"].ready()
    releases["early"].reaches("Progressing", "it is not bound")


def test_a_wait_reads_an_object_when_it_changes_and_leaves_the_others(space, proxy):
    other = DEPLOYMENT.replace("{{ .Release.Name }}", "other")
    release = space.install(chart(files={**APP, "templates/other.yaml": other}), wait=True)
    release.reaches("Progressing", "/other")
    proxy.requests.clear()

    def reads(name):
        return sum(each.path.endswith(f"/deployments/{name}") for each in proxy.requests)

    def change_leads_to_extra_reads():
        status = {"status": {"collisionCount": len(proxy.requests)}}
        space.cluster.patch(space.path("deployments", "app") + "/status", status)
        return reads("app") >= reads("other") + 5

    eventually(change_leads_to_extra_reads)


def test_an_error_that_never_passes_ends_at_the_timeout(space, proxy):
    proxy.fault = lambda method, path: 500 if method == "PATCH" and "-settings" in path else None
    release = space.install(chart(), timeout="2s")
    release.reaches("InstallFailed", "answered 500")
    proxy.fault = lambda *_: None
    assert release.ready().status["revision"] == 1


def test_an_upgrade_that_keeps_meeting_an_error_is_rolled_back(space, proxy):
    release = space.install(chart(), timeout="2s", onFailure="Rollback").ready()

    def fault(method, path):
        return 500 if method == "PATCH" and "/added?" in path and "dryRun" not in path else None

    proxy.fault = fault
    release.put_chart(chart("2.0.0", {"templates/added.yaml": configmap("added")}))
    release.reaches("RolledBack", "answered 500")


def test_releases_behind_a_silent_webhook_hold_up_no_other(space, daemon):
    path = f"{ADMISSION}/validatingwebhookconfigurations"
    slow = configmap("{{ .Release.Name }}")
    slow["metadata"]["labels"] = {space.name: "slow"}
    with socket.create_server(("127.0.0.1", 0), backlog=100) as silent:
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
        webhook = {
            "name": space.group,
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "clientConfig": {"url": f"https://127.0.0.1:{silent.getsockname()[1]}/"},
            "objectSelector": {"matchLabels": slow["metadata"]["labels"]},
            "rules": [{**rule, "operations": ["CREATE"]}],
        }
        space.cluster.create(path, {"metadata": {"name": space.name}, "webhooks": [webhook]})
        try:
            archive = chart(files={"templates/slow.yaml": slow})
            held = [space.install(archive, f"held{index}") for index in range(8)]
            connections = [silent.accept()[0] for _ in range(4)]

            space.install(chart(), "bystander").ready()

            assert not [release for release in held if "webhook" in str(release.get())]
            for connection in connections:
                connection.close()
        finally:
            space.cluster.delete(f"{path}/{space.name}")
    for release in held:
        release.ready()


def test_an_upgrade_says_that_it_starts_and_a_refusal_names_the_version(space, daemon):
    start = daemon.mark()
    release = space.install(chart("1.0.0")).ready().upgrade(chart("1.1.0"))
    assert release.events("Upgrading") == ["Upgrading to demo 1.1.0 from 1.0.0, as revision 2"]
    assert "Upgrading to demo 1.1.0" in daemon.summary(start)

    release.put_chart(chart("1.2.0", {"templates/a.yaml": "{{ fail }}"}))
    release.reaches("RenderFailed", "demo 1.2.0: ")
    space.cluster.create(space.path("configmaps"), configmap("taken"))
    release.put_chart(chart("1.3.0", {"templates/a.yaml": configmap("taken")}))
    release.reaches("ResourceConflict", "demo 1.3.0: ")


def test_an_uninstall_waits_until_its_objects_are_gone_even_after_a_restart(space, daemon):
    release = space.install(chart(), wait=True).ready()
    path = space.path("configmaps", "app-settings")
    space.cluster.patch(path, {"metadata": {"finalizers": ["example.test/slow"]}})
    release.delete(wait=False).reaches("Progressing", "finalizer example.test/slow")
    daemon.restart()
    start = daemon.mark()
    eventually(lambda: daemon.output(start).count(path) > 3)
    assert release.revisions() == [1]
    space.cluster.patch(path, {"metadata": {"finalizers": None}})
    release.gone()
