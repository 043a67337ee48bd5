"""The root cause of a wait, from real pods and controllers on a real node."""

import json

import pytest
from charts import chart
from cluster import eventually
from daemon import Daemon
from harness.control_plane import ROOT
from node import running_node
from receivers import Inbox
from space import Space

pytestmark = pytest.mark.xdist_group("node")

# Nothing listens, so the kubelet stops the container, which then exits with the signal's number.
PROBE = {"tcpSocket": {"port": 1}, "periodSeconds": 1, "failureThreshold": 1}
ABSENT_IMAGE = {"image": "localhost/absent:1"}
ABSENT_KEY = {"envFrom": [{"configMapRef": {"name": "absent"}}]}
ABSENT_ACCOUNT = {"serviceAccountName": "absent"}
ABSENT_VOLUME = {"volumes": [{"name": "v", "secret": {"secretName": "absent"}}]}
MOUNT = {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}
TOO_LARGE = {
    "resources": {"requests": {"example.test/gadget": 1}, "limits": {"example.test/gadget": 1}}
}
QUOTA = {"metadata": {"name": "none"}, "spec": {"hard": {"requests.example.test/gadget": "0"}}}

CASES = {
    "image": ("Deployment", ABSENT_IMAGE, {}, "cannot get the image localhost/absent:1"),
    "crash": ("Deployment", {"startupProbe": PROBE}, {}, "ended with exit code 15"),
    "account": ("Deployment", {}, ABSENT_ACCOUNT, 'serviceaccount "absent" not found'),
    "quota": ("Deployment", TOO_LARGE, {}, "exceeded quota: none"),
    "node": ("Deployment", {}, {"nodeSelector": {"absent": "true"}}, "Unschedulable"),
    "volume": ("Deployment", MOUNT, ABSENT_VOLUME, 'secret "absent" not found'),
    "probe": ("StatefulSet", {"readinessProbe": PROBE}, {}, "Readiness probe failed"),
    "set-account": ("StatefulSet", {}, ABSENT_ACCOUNT, 'serviceaccount "absent" not found'),
    "key": ("DaemonSet", ABSENT_KEY, {}, 'configmap "absent" not found'),
    "hook": ("Job", ABSENT_IMAGE, {}, "cannot get the image localhost/absent:1"),
}


def workload(name, kind, container, pod):
    containers = [{"name": "main", "image": "localhost/pause:1", **container}]
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers, **pod}}
    body = {"kind": kind, "metadata": {"name": name}, "spec": {"template": template}}
    if kind != "Job":
        body["spec"]["selector"] = {"matchLabels": {"app": name}}
        return {"apiVersion": "apps/v1", **body}
    template["spec"]["restartPolicy"] = "Never"
    body["metadata"]["annotations"] = {"helm.sh/hook": "pre-install"}
    body["spec"] |= {"backoffLimit": 0, "ttlSecondsAfterFinished": 0}
    return {"apiVersion": "batch/v1", **body}


def archive(name, *parts):
    return chart(files={"templates/it.yaml": workload(name, *parts)})


@pytest.fixture(scope="module")
def home(keelson, tmp_path_factory):
    """All the releases wait at once, since each takes seconds to go wrong."""
    folder = tmp_path_factory.mktemp("causes")
    with running_node(folder / "state") as node, Inbox() as inbox:
        node.run("kubectl", "apply", "--server-side", "-f", ROOT / "deploy/crds")
        daemon = Daemon(keelson, node.kubeconfig, folder / "log")
        receiver = {"type": "webhook", "url": inbox.url("shop"), "selector": "team=shop"}
        (folder / "receivers").write_text(json.dumps([receiver]))
        flags = "--notify", str(folder / "receivers")
        daemon.start(*flags)
        try:
            home = Space(node, keelson, folder)
            home.inbox, home.restart = inbox, lambda: daemon.restart(*flags)
            node.create(home.path("resourcequotas"), QUOTA)
            for name, (*parts, _) in CASES.items():
                home.install(archive(name, *parts), name, wait=True)
            yield home
        finally:
            daemon.stop()


@pytest.mark.parametrize("name", CASES)
def test_the_cause_shows_while_the_wait_is_on(home, name):
    print(home.release(name).reaches("Progressing", CASES[name][-1], timeout=120))


def test_a_failed_upgrade_gives_the_cause_of_the_new_pod(home):
    release = home.install(archive("web", "Deployment", {}, {}), "web", wait=True).ready(120)
    release.change(archive("web", "Deployment", ABSENT_IMAGE, {}), timeout="5s")
    release.reaches("UpgradeFailed", "cannot get the image localhost/absent:1", timeout=120)


def test_a_hook_that_fails_and_expires_at_once_stops_the_install(home):
    job = archive("migrate", "Job", {"startupProbe": PROBE}, {})
    release = home.install(job, "migrate", retries=0)
    release.reaches("InstallFailed", "backoff limit", timeout=120)
    assert not release.settings


def test_logs_has_the_last_run_of_a_container_that_crashes(home):
    release = home.release("crash")
    release.reaches("Progressing", "exit code", timeout=120)
    logs = eventually(lambda: [item for item in release.ask("logs") if item["log"]], 60)
    assert logs[0]["log"] == "pausing\n" and logs[0]["container"] == "main"


def test_a_bad_night(home):
    def shop(number, **container):
        body = workload("shop", "Deployment", container, {})
        body["spec"]["strategy"] = {"type": "Recreate"}
        return chart(number, {"templates/it.yaml": body})

    def is_serving():
        return home.find("deployments", "shop")["status"].get("availableReplicas") == 1

    release = home.release("shop").put_chart(shop("1.0.0"))
    manifest = release.manifest(wait=True)
    manifest["metadata"]["labels"] = {"team": "shop"}
    home.cluster.kubectl_apply(manifest)
    release.ready(120).change(shop("1.1.0", **ABSENT_IMAGE), timeout="5s")

    assert home.inbox.awaits("shop", "UpgradeFailed")["release"] == release.key
    for command in "tree", "logs":
        eventually(lambda name=command: "localhost/absent:1" in release.run(name).stdout)
    assert not is_serving()

    release.edit(timeout="2m").run("rollback")
    assert is_serving()
    for attempt in range(10):
        manifest["spec"]["interval"] = f"{10 + attempt}m"
        home.cluster.kubectl_apply(manifest)
        release.reaches("RolledBack")
    home.restart()
    release.reconcile().reaches("RolledBack")
    assert is_serving() and release.revisions() == [1, 2, 3]

    release.put_chart(shop("1.2.0")).ready(120).has_health("True")
    home.inbox.awaits("shop", "Succeeded")
    assert home.inbox.reasons("shop") == ["Succeeded", "UpgradeFailed", "RolledBack", "Succeeded"]
