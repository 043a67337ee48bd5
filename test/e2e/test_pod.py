"""The image and the chart on a real node. The tests share one installation, and run in order."""

import http.server
import json
import ssl
import threading
from functools import partial

import pytest
from charts import chart, configmap
from cluster import eventually
from database import database_chart, newest_report, provide
from harness.control_plane import ROOT
from installation import (
    CHART,
    NEXT_VERSION,
    OWN_CRD,
    VERSION,
    helm_install,
    next_chart,
    restrict,
    spec_fields,
)
from node import Pod, running_node
from space import OWNER, Space, condition

pytestmark = pytest.mark.xdist_group("node")

RESTRICTED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}
VALUES = {
    "image": {"pullPolicy": "Never"},
    "extraVolumes": [
        {
            "name": "authorities",
            "configMap": {
                "name": "kube-root-ca.crt",
                "items": [{"key": "ca.crt", "path": "ca-certificates.crt"}],
            },
        }
    ],
    "extraVolumeMounts": [{"name": "authorities", "mountPath": "/etc/ssl/certs"}],
}


def workload(name, gate=None):
    """With a gate, its pod waits until the node has that label."""
    container = {"name": "main", "image": "localhost/pause:1", "securityContext": RESTRICTED}
    pod = {"containers": [container], "nodeSelector": {gate: "true"} if gate else {}}
    template = {"metadata": {"labels": {"app": name}}, "spec": pod}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def hook(name):
    container = {"name": "main", "image": f"localhost/keelson:{VERSION}", "args": ["--version"]}
    pod = {"restartPolicy": "Never", "containers": [{**container, "securityContext": RESTRICTED}]}
    metadata = {"name": name, "annotations": {"helm.sh/hook": "pre-install"}}
    spec = {"template": {"spec": pod}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


def load_image(space, version):
    archive = space.folder / f"{version}.tar"
    name = f"localhost/keelson:{version}"
    build = ["--build", space.program.parent, "--name", name, "--output", archive]
    space.cluster.run(ROOT / "hack/image", *build)
    space.cluster.control("load", archive)


def packaged(space, folder):
    printed = space.cluster.run("helm", "package", folder, "-d", space.folder).stdout
    return (space.folder / printed.strip().rsplit("/")[-1]).read_bytes()


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("node") / "state") as node:
        yield node


@pytest.fixture(scope="module")
def home(node, optimised_keelson, tmp_path_factory):
    """Keelson's namespace."""
    home = Space(node, optimised_keelson, tmp_path_factory.mktemp("files"))
    restrict(home)
    load_image(home, VERSION)
    helm_install(home, "--wait", "--timeout=150s", **VALUES)
    return home


@pytest.fixture
def pod(home):
    """The leader at the start of the test. The one at its end has to be unharmed."""
    yield Pod(home)
    last = Pod(home)
    print(home.cluster.run("kubectl", "logs", "-n", home.name, last.name).stdout)
    print(f"peak memory of {last.name}: {last.memory('max_usage') / 2**20:.1f} MiB")
    last.assert_unharmed()


@pytest.fixture
def repository(node, tmp_path):
    """Serves a folder at https://node.test, with a certificate from the cluster's authority."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(node.folder / "api.crt", node.folder / "api.key")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("10.200.0.1", 443), handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield tmp_path
        server.shutdown()


def test_it_runs_without_privileges_in_128_mib(pod):
    daemon = pod.processes()["keelson-cluster"]
    assert (daemon["Uid"].split()[0], int(daemon["CapEff"], 16)) == ("65532", 0)
    assert pod.memory("limit") == 128 << 20


def test_it_fetches_a_chart_by_name_and_waits_for_its_hook_and_its_workload(home, pod, repository):
    files = {"templates/all.yaml": [hook("prepare"), workload("web")]}
    (repository / "demo-1.0.0.tgz").write_bytes(chart(files=files))
    home.cluster.run("helm", "repo", "index", repository)

    source = {"repository": {"url": "https://node.test", "name": "demo"}}
    release = home.release("web").create(chart=source, wait=True).ready(120)

    job, deployment = home.find("jobs", "prepare"), home.find("deployments", "web")
    assert deployment["status"]["availableReplicas"] == 1
    assert job["status"]["completionTime"] <= deployment["metadata"]["creationTimestamp"]
    release.delete()


def test_a_pods_file_and_password_survive_all_that_befalls_its_release(home, pod, tmp_path):
    space = Space(home.cluster, home.program, tmp_path)
    space.grant("default", [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}])
    provide(space)
    broken = {"apiVersion": "v1", "kind": "ConfigMap", "failed": "metadata.name == 'broken'"}
    spec = {"valuesYAML": "enabled: true", "wait": True, "onFailure": "Rollback"}
    spec["healthChecks"] = [{**broken, "current": "true"}]

    def report(number):
        return eventually(lambda: newest_report(space, number), 60)

    release = space.install(database_chart("1.0.0"), **spec).ready(120)
    given, stored, _ = first = report("1.0.0")
    assert given == stored and len(given) == 16

    release.put_chart(database_chart("1.1.0")).ready(120)
    assert report("1.1.0") == first

    release.edit(valuesYAML="enabeld: true").ready()
    assert not space.find("deployments", "db")
    release.edit(valuesYAML="enabled: true").ready(120)
    assert report("1.1.0") == first

    release.put_chart(database_chart("1.2.0", configmap("broken"))).reaches("RolledBack", "", 120)
    assert report("1.1.0") == first

    release.delete()
    release = space.install(database_chart("2.0.0"), **spec).ready(120)
    assert report("2.0.0") == first
    release.edit(deletionPolicy="Purge").delete()
    eventually(lambda: not space.find("persistentvolumeclaims", "db"), 60)
    assert not space.find("secrets", "db")


def test_the_renderer_has_a_seccomp_filter_on_top_of_the_pods(home, pod):
    slow = "{{ range until 30 }}{{ $_ := bcrypt (toString .) }}{{ end }}"
    release = home.install(chart(files={"templates/slow.yaml": slow}), "slow")

    def filters(program):
        return int(pod.processes().get(program, {}).get("Seccomp_filters", 0))

    of_the_pod = filters("keelson-cluster")
    assert of_the_pod >= 1
    eventually(lambda: filters("keelson-render") == of_the_pod + 1)
    release.ready()


@pytest.fixture(scope="module")
def stack(home, shared_charts):
    """The node has none of its images, so its pods stay unscheduled and its webhooks go."""
    archive = (shared_charts / "kube-prometheus-stack-88.5.3.tgz").read_bytes()
    unscheduled = "spec: {template: {spec: {nodeSelector: {absent: 'true'}}}}"
    patches = {
        "Deployment": unscheduled,
        "DaemonSet": unscheduled,
        "MutatingWebhookConfiguration": "webhooks: null",
        "ValidatingWebhookConfiguration": "webhooks: null",
    }
    return home.install(
        archive,
        "stack",
        targetNamespace="monitoring",
        createNamespace=True,
        hooks={"skip": ["*"]},
        patches=[{"target": {"kind": kind}, "patch": text} for kind, text in patches.items()],
    ).ready(180)


def test_it_installs_kube_prometheus_stack(home, pod, stack):
    owned = home.cluster.run("kubectl", "get", "crd", "-l", f"{OWNER}=stack", "-o", "name")
    assert len(owned.stdout.split()) == len(stack.actions) == 10
    manifest = home.cluster.run("helm", "get", "manifest", "stack", "-n", "monitoring").stdout
    live = home.cluster.run("kubectl", "get", "-f", "-", "-o", "name", text=manifest).stdout
    assert len(live.split()) == manifest.count("\n# Source: ") > 100


def test_the_prometheus_operators_schemas_accept_the_charts_monitoring(home, stack):
    wanted = "serviceMonitor.enabled=true,prometheusRule.enabled=true"
    only = ["-s", "templates/service-monitor.yaml", "-s", "templates/alerts.yaml"]
    text = home.helm("template", "keelson", CHART, "--set", wanted, *only)
    dry_run = ["kubectl", "create", "--dry-run=server", "--validate=strict", "-f", "-"]
    assert home.cluster.run(*dry_run, text=text).stdout.count("created") == 2


def test_charts_that_want_more_memory_than_the_pod_has_fail_alone(home, pod):
    greedy = '{{ $all := list }}{{ range until 400 }}{{ $all = append $all (repeat 1000000 "x") }}{{ end }}'
    archive = chart(files={"templates/greedy.yaml": greedy})
    releases = [home.install(archive, f"greedy{number}") for number in range(4)]

    for release in releases:
        release.reaches("RenderFailed", "memory")
    home.install(chart(), "modest").ready()
    for release in releases:
        release.delete()
    assert Pod(home).name == pod.name


def test_a_new_pod_finishes_what_a_deleted_one_began(home, pod):
    archive = chart(files={"templates/late.yaml": workload("late", gate="late")})
    release = home.install(archive, "late", wait=True)
    release.reaches("Progressing", "Deployment")
    pod.assert_unharmed()

    home.cluster.run("kubectl", "delete", "pod", "-n", home.name, pod.name)
    home.cluster.label("late")

    assert release.ready(120).status["revision"] == 1
    assert Pod(home).name != pod.name


@pytest.fixture(scope="module")
def itself(home):
    """The ChartRelease of Keelson's own Helm release."""
    return home.install(packaged(home, CHART), "keelson", values=VALUES, wait=True).ready()


def test_it_takes_over_its_own_release_without_a_rollout(home, pod, itself):
    assert (itself.status["revision"], itself.actions) == (2, {"chartreleases": "Adopted"})
    marks = home.find("deployments", "keelson")["metadata"]["annotations"]
    assert marks["deployment.kubernetes.io/revision"] == "1"


def test_it_upgrades_itself_and_the_new_pod_ends_the_wait(home, pod, itself):
    load_image(home, NEXT_VERSION)
    source = next_chart(home.folder)
    (source / "templates/last.yaml").write_text(json.dumps(workload("last", gate="last")))

    itself.put_chart(packaged(home, source))
    pod.gone()
    assert Pod(home).image == f"localhost/keelson:{NEXT_VERSION}"
    assert itself.record(3)["info"]["status"] == "pending-upgrade"
    assert condition(itself.get(), "Ready")["status"] != "True"
    home.cluster.label("last")

    assert itself.ready(120).status["revision"] == 3
    assert "novelty" in spec_fields(home.cluster.get(OWN_CRD))
    history = json.loads(home.helm("history", "keelson", "-o", "json"))
    assert [item["status"] for item in history] == ["superseded", "superseded", "deployed"]


def test_it_rolls_itself_back_from_an_image_that_does_not_start(home, pod, itself):
    itself.edit(values={"image": {"tag": "absent"}}, timeout="4s", onFailure="Rollback")

    itself.reaches("RolledBack")
    template = home.find("deployments", "keelson")["spec"]["template"]
    assert template["spec"]["containers"][0]["image"] == pod.image
    assert Pod(home).name == pod.name


def test_it_goes_back_to_helm(home, pod, itself):
    itself.edit(deletionPolicy="Orphan").delete()

    helm_install(home, "--force-conflicts", **VALUES)

    assert "novelty" not in spec_fields(home.cluster.get(OWN_CRD))
    assert OWNER not in home.cluster.get(OWN_CRD)["metadata"]["labels"]
    home.cluster.run("kubectl", "rollout", "status", "deployment/keelson", "-n", home.name)
