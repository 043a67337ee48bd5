"""Releases with spec.kubeConfig: where things go, and what happens when the cluster is gone."""

import copy
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from abroad import IN_SECRET, SECRET, kubeconfig, put_kubeconfig
from charts import DEPLOYMENT, INTEGER, chart, configmap, crd, widget
from cluster import Cluster, eventually
from harness.control_plane import ROOT, ApiError
from proxy import RESET, SILENCE, Proxy
from space import OWNER, condition
from users import claim, widgets_crd

pytestmark = pytest.mark.xdist_group("far")

LOOKUP = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  where: {{ (lookup "v1" "ConfigMap" .Release.Namespace "where").data.is }}
"""


@pytest.fixture(scope="module")
def far(tmp_path_factory, isolated_from_the_user):
    far = Cluster(tmp_path_factory.mktemp("far") / "state")
    yield far
    far.control("down")


@pytest.fixture
def there(space, far):
    """The same namespace in the other cluster, to which the Secret leads."""
    there = copy.copy(space)
    there.cluster = far
    far.add_namespace(space.name)
    point(space, kubeconfig(far))
    return there


@pytest.fixture
def link(space, there, far, tmp_path):
    """A proxy between the operator and the other cluster."""
    link = Proxy(far, tmp_path)
    point(space, kubeconfig(far, server=link.url))
    yield link
    link.close()


def point(space, config, **where):
    put_kubeconfig(space.cluster, space.name, config, **where)


def install(space, archive=None, name="app", **spec):
    return space.install(archive or chart(), name, **IN_SECRET | spec)


def watches(link):
    return sorted(path.split("?")[0] for path in list(link.open.values()) if "watch=true" in path)


def test_objects_crds_hooks_and_records_are_there_and_the_status_is_here(space, there):
    there.cluster.apply(there.path("configmaps", "where"), configmap("where", **{"is": "far"}))
    values = {"apiVersion": "v1", "kind": "Secret", "stringData": {"values.yaml": "other: s3cr3t"}}
    space.cluster.apply(space.path("secrets", "values"), values)
    files = {
        "crds/w.yaml": widgets_crd(space),
        "templates/l.yaml": LOOKUP,
        "templates/h.yaml": configmap("hook", {"helm.sh/hook": "pre-install"}),
    }
    sources = [{"kind": "Secret", "name": "values"}]

    release = install(space, chart(files=files), valuesFrom=sources).ready()

    assert there.find("configmaps", "seen")["data"] == {"where": "far"}
    assert there.find("configmaps", "hook") and there.labels()[OWNER] == "app"
    assert not space.crd() and not release.settings and not release.revisions()
    assert "s3cr3t" not in json.dumps(there.release().record(1))
    system = there.cluster.get("/api/v1/namespaces/kube-system")
    expected = {"uid": system["metadata"]["uid"], "server": there.cluster.server}
    assert release.status["cluster"] == expected
    with pytest.raises(ApiError, match="kubeConfig is immutable"):
        release.edit(kubeConfig=None)
    release.delete()
    assert not there.release().settings and not there.release().revisions()


def test_drift_and_health_are_watched_there(space, there):
    release = install(space, chart(files={"templates/d.yaml": DEPLOYMENT}), wait=True)
    there.roll_out("app")
    release.ready()

    there.cluster.patch(there.path("configmaps", "app-settings"), {"data": {"text": "edited"}})
    there.take_down("app")

    eventually(lambda: there.release().settings["text"] == "none")
    release.has_health("False", "Deployment")


def test_every_command_follows_the_release(space, there, daemon):
    files = {"crds/w.yaml": widgets_crd(space)}
    first = files | {"templates/w.yaml": widget(space.group), "templates/c.yaml": claim("store")}
    release = install(space, chart(files=first)).ready()
    bound = {"status": {"phase": "Bound"}}
    there.cluster.patch(
        there.path("persistentvolumeclaims", "store"), {"spec": {"volumeName": "disk"}}
    )
    there.cluster.patch(there.path("persistentvolumeclaims", "store/status"), bound)
    second = chart("1.1.0", files)

    plan = space.keelson(
        *("plan", "-f", space.save(release.manifest(**IN_SECRET))),
        *("--chart", space.save(second), "-o", "json"),
        check=False,
    )
    planned = json.loads(plan.stdout)
    actions = {item["name"]: item["action"] for item in planned["objects"]}
    assert actions == {"app-settings": "Change", "own": "Delete", "store": "Retain"}
    assert there.cluster.find(there.widget_path("own"))

    release.upgrade(second)
    assert "--kubeconfig KUBECONFIG_OF_THAT_CLUSTER" in release.event("Retained")
    assert [item["revision"] for item in release.ask("history")] == [1, 2]
    assert "app-settings" in release.run("tree").stdout
    assert "1.1.0" in release.run("diff", 1, 2, check=False).stdout
    assert release.run("diff").returncode == release.run("logs").returncode == 0
    assert there.cluster.server in release.run("status").stdout
    listed = json.loads(space.keelson("crds", "-o", "json").stdout)
    [row] = [row for row in listed if space.group in row["name"]]
    assert (row["cluster"], row["users"]) == (there.cluster.server, [release.key])
    assert daemon.fetch("/metrics")[1].count(f'crd="widgets.{space.group}"') == 1
    release.run("restore")
    assert there.cluster.find(there.widget_path("own"))
    release.run("rollback")
    assert there.release().settings["version"] == "1.0.0"


def test_ownership_and_windows_are_for_each_cluster(space, there):
    def at(number, **fields):
        return chart(number, {"crds/w.yaml": crd(space.group, {"size": INTEGER, **fields})})

    window = {"window": {"ahead": 0}}
    here = space.install(at("1.0.0"), "here", releaseName="app", crds=window).ready()
    abroad = install(space, at("1.0.0")).ready()

    abroad.upgrade(at("1.5.0", new=INTEGER))

    assert (space.labels()[OWNER], there.labels()[OWNER]) == ("here", "app")
    assert (space.fields(), there.fields()) == ({"size"}, {"size", "new"})
    user = install(space, name="user", crds={"from": [{"name": "here"}]})
    user.reaches("DependencyNotReady", "installs into another cluster")
    abroad.delete()
    assert not there.release().settings and here.reconcile().ready().status["revision"] == 1


def test_a_kubeconfig_that_leads_home_shares_that_cluster(space):
    point(space, kubeconfig(space.cluster))
    space.install(chart()).ready()

    twin = install(space, name="twin", releaseName="app")

    twin.reaches("ResourceConflict", f"belongs to ChartRelease {space.name}/app")
    assert twin.status["cluster"]["home"]


def test_a_renamed_chartrelease_takes_its_release_along(space, there, daemon):
    old = install(space).ready()
    point(space, kubeconfig(there.cluster), name="other", key="value.yaml")
    uid = there.find("configmaps", "app-settings")["metadata"]["uid"]
    daemon.stop()
    old.delete(wait=False)
    new = install(space, name="new", releaseName="app", kubeConfig={"secretRef": {"name": "other"}})
    daemon.start()

    old.gone()

    assert new.ready().status["revision"] == 1
    assert there.find("configmaps", "app-settings")["metadata"]["uid"] == uid


def test_watches_are_shared_and_end_with_the_last_release(space, spaces, there, link):
    first = install(space).ready()
    eventually(lambda: len(watches(link)) == 3)
    alone = watches(link)
    other = spaces()
    there.cluster.add_namespace(other.name)
    point(other, yaml.safe_dump(kubeconfig(there.cluster, server=link.url)))

    second = install(other).ready()

    assert watches(link) == alone
    first.delete()
    assert watches(link) == alone
    mark = len(link.requests)
    second.delete()
    eventually(lambda: not link.clients(), 10, lambda: str(link.requests[mark:]))


def test_a_rotated_kubeconfig_makes_no_revision(space, there, link):
    release = install(space).ready()

    point(space, kubeconfig(there.cluster))

    release.until(lambda now: now["status"]["cluster"]["server"] == there.cluster.server)
    eventually(lambda: not link.clients())
    there.cluster.patch(there.path("configmaps", "app-settings"), {"data": {"text": "edited"}})
    eventually(lambda: there.release().settings["text"] == "none")
    assert release.ready().status["revision"] == 1


def test_a_secret_that_leads_to_another_cluster_is_refused(space, there):
    release = install(space).ready()

    point(space, kubeconfig(space.cluster))

    release.reaches("KubeConfigInvalid", "now leads to another cluster")
    release.delete(wait=False).reaches("KubeConfigInvalid", "uninstalling")
    assert not release.settings and there.release().settings
    point(space, kubeconfig(there.cluster))
    release.gone()
    assert not there.release().settings


def test_without_its_secret_a_deleted_release_is_orphaned(space, there):
    release = install(space).ready()
    space.cluster.delete(space.path("secrets", SECRET))
    release.reaches("ClusterUnreachable", SECRET)

    release.delete()

    assert "Secret is gone" in release.event("Orphaned")
    assert there.release().settings and there.release().revisions() == [1]


def test_an_outage_is_reported_and_costs_no_attempt(space, there, link):
    release = install(space, retries=0).ready()
    leaving, left = (install(space, name=name).ready() for name in ("leaving", "left"))
    link.fault = lambda *_: RESET
    link.cut()

    assert link.url in release.reaches("ClusterUnreachable")
    release.put_chart(chart("1.1.0"))
    leaving.delete(wait=False).reaches("ClusterUnreachable", "deletionPolicy: Orphan")
    left.edit(deletionPolicy="Orphan").delete()
    assert not condition(release.get(), "Stalled")
    link.fault = lambda *_: None

    assert release.ready().status["revision"] == 2
    leaving.gone()
    assert not there.release("leaving").settings and there.release("left").settings


def test_clusters_that_never_answer_hold_no_worker(space, there, link, operators):
    link.fault = lambda *_: SILENCE
    silent = []
    for number in range(3):
        point(space, kubeconfig(there.cluster, server=f"{link.url}/{number}"), name=f"s{number}")
        reference = {"secretRef": {"name": f"s{number}"}}
        silent.append(install(space, name=f"s{number}", kubeConfig=reference))
    operator = operators("--workers", "1")

    eventually(lambda: len({item.path.split("/")[1] for item in link.requests}) == 3)
    eventually(lambda: operator.metric("keelson_workers_busy") == 0)
    space.install(chart()).ready()

    for release in silent:
        release.reaches("ClusterUnreachable", "no answer came in time")


@pytest.mark.parametrize(
    ("user", "place", "word"),
    [
        ({"exec": {"command": "touch", "args": ["MARK"]}}, {}, "exec"),
        ({"auth-provider": {"name": "oidc"}}, {}, "auth-provider"),
        ({"tokenFile": "MARK"}, {}, "tokenFile"),
        ({"client-certificate": "MARK"}, {}, "client-certificate"),
        ({"client-key": "MARK"}, {}, "client-key"),
        (None, {"certificate-authority": "MARK"}, "certificate-authority"),
        (None, {"insecure-skip-tls-verify": True}, "insecure-skip-tls-verify"),
        (None, {"proxy-url": "http://127.0.0.1:1"}, "proxy-url"),
        (None, {"tls-server-name": "localhost:1/x"}, "tls-server-name"),
        (None, {"server": "https://user:hunter2@127.0.0.1:1"}, "its server"),
        (None, {"server": "file:///MARK"}, "its server"),
    ],
)
def test_a_kubeconfig_runs_nothing_and_reads_no_file(space, tmp_path, user, place, word):
    mark = tmp_path / "mark"
    text = json.dumps(kubeconfig(space.cluster, user, **place)).replace("MARK", str(mark))
    point(space, text)

    message = install(space).reaches("KubeConfigInvalid", word)

    assert not mark.exists() and "hunter2" not in message


def test_a_kubeconfig_may_be_saved_in_any_usual_way_and_is_never_quoted(space, there, daemon):
    point(space, "users: [{user: {token: hunter2}\n")
    release = install(space)
    assert "hunter2" not in release.reaches("KubeConfigInvalid", "YAML") + daemon.output()
    text = yaml.safe_dump(kubeconfig(there.cluster, **{"insecure-skip-tls-verify": False}))

    point(space, f"\ufeff# far\n---\n{text}---\n".replace("\n", "\r\n"))

    release.ready()


@pytest.mark.parametrize("server", ["home", "far"])
def test_a_kubeconfig_without_credentials_gets_nobodys(space, there, server):
    install(space, name="neighbour").ready()
    cluster = space.cluster if server == "home" else there.cluster
    point(space, kubeconfig(cluster, user={}), name="empty")

    release = install(space, kubeConfig={"secretRef": {"name": "empty"}})

    ready = release.until(lambda resource: condition(resource, "Ready"))
    assert ready["reason"] in ("Forbidden", "ClusterUnreachable")
    assert not release.settings and not there.release().settings


class Redirect(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(dict(self.headers))
        self.send_response(307)
        self.send_header("Location", self.server.target + self.path)
        self.end_headers()

    def log_message(self, *_):
        pass


def test_a_tenant_reaches_only_allowed_servers_with_its_own_account(space, there, link, operators):
    redirect = ThreadingHTTPServer(("127.0.0.1", 0), Redirect)
    redirect.target, redirect.headers = link.url, []
    threading.Thread(target=redirect.serve_forever, args=(0.05,), daemon=True).start()
    allowed = f"http://127.0.0.1:{redirect.server_port}/a"
    operators("--allowed-clusters", f"{allowed},{there.cluster.server}", trusted="keelson-system")
    release = install(space, serviceAccountName="deployer")
    release.reaches("Forbidden", 'cannot get resource "secrets"')
    space.grant("deployer", [{"apiGroups": [""], "resources": ["*"], "verbs": ["get", "list"]}])

    for server in (link.url, f"{allowed}b", f"{allowed}/../b", f"{allowed}/%2e%2e%2fb"):
        point(space, kubeconfig(there.cluster, server=server))
        release.reconcile().reaches("Forbidden", "--allowed-clusters")
    assert not redirect.headers
    point(space, kubeconfig(there.cluster, server=allowed))
    release.reaches("ClusterUnreachable", "307")
    assert redirect.headers and not link.requests
    assert not any("Authorization" in headers for headers in redirect.headers)

    point(space, kubeconfig(there.cluster))
    release.reaches("Forbidden", f"system:serviceaccount:{space.name}:deployer")
    there.grant("deployer", [{"apiGroups": [""], "resources": ["*"], "verbs": ["*"]}])
    release.reconcile().ready()
    redirect.shutdown()
    redirect.server_close()


@pytest.mark.long
def test_the_suites_pass_with_the_release_in_a_second_control_plane():
    patterns = ["crd_*", "deleting", "keeping", "snapshot_rotation", "recovery", "fault_run"]
    files = [file for name in patterns for file in Path(__file__).parent.glob(f"test_{name}.py")]
    command = [sys.executable, "-m", "pytest", "-c", ROOT / "test/pytest.ini", "-q", "-n", "2"]
    environment = {key: value for key, value in os.environ.items() if "PYTEST" not in key}

    subprocess.run([*command, *files], env=environment | {"KEELSON_ABROAD": "1"}, check=True)
