"""charts/keelson and deploy/keelson.yaml on a control plane of their own.

There is no node, so the operator runs as a process with the Deployment's account and arguments.
"""

import re
from contextlib import contextmanager

import pytest
import yaml
from charts import INTEGER, STRING, chart, crd, version
from cluster import CRDS, Cluster, eventually
from daemon import Daemon
from harness.control_plane import ROOT
from installation import CHART, OWN_CRD, helm_install, next_chart, restrict, spec_fields
from policy import ADMISSION
from space import OWNER, Space

pytestmark = pytest.mark.xdist_group("chart")

CLUSTER_WIDE = [
    f"{collection}?labelSelector=app.kubernetes.io/name=keelson"
    for collection in (
        "/apis/rbac.authorization.k8s.io/v1/clusterroles",
        "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
        f"{ADMISSION}/validatingadmissionpolicies",
        f"{ADMISSION}/validatingadmissionpolicybindings",
    )
]


@pytest.fixture(scope="module")
def bare_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster") / "state")
    yield cluster
    cluster.control("down")


@pytest.fixture
def new_space(bare_cluster, keelson, tmp_path):
    """Makes namespaces, on a cluster that has nothing of Keelson's."""
    yield lambda: Space(bare_cluster, keelson, tmp_path)
    for collection in CLUSTER_WIDE:
        bare_cluster.delete(collection)
    if bare_cluster.find(OWN_CRD):
        for item in bare_cluster.get("/apis/keelson.dev/v1alpha1/chartreleases")["items"]:
            path = "/apis/keelson.dev/v1alpha1/namespaces/{namespace}/chartreleases/{name}"
            bare_cluster.patch(path.format(**item["metadata"]), {"metadata": {"finalizers": None}})
        bare_cluster.delete(OWN_CRD)
        eventually(lambda: not bare_cluster.find(OWN_CRD))


@pytest.fixture
def home(new_space):
    """Keelson's namespace."""
    home = new_space()
    restrict(home)
    return home


def denials(cluster):
    """The API server's count of the requests that RBAC did not allow."""
    metrics = cluster.run("kubectl", "get", "--raw", "/metrics").stdout
    counts = dict(re.findall(r'\nauthorization_attempts_total{result="(.*)"} (.*)', metrics))
    assert counts.pop("allowed")
    return counts


@contextmanager
def operating(home):
    """Plays the pod. The daemon's own rights have to be enough for all that it does."""
    config = yaml.safe_load(home.cluster.kubeconfig.read_text())
    token = home.cluster.run("kubectl", "-n", home.name, "create", "token", "keelson").stdout
    config["users"][0]["user"] = {"token": token.strip()}
    (container,) = home.find("deployments", "keelson")["spec"]["template"]["spec"]["containers"]
    flags = [word for word in container["args"][1:] if not re.match("--memory|--log", word)]
    daemon = Daemon(home.program, home.save(config), home.folder / f"{home.name}.log")
    daemon.trusted = ""
    denied = denials(home.cluster)
    daemon.start(*flags, "--lease-namespace", home.name)
    try:
        yield daemon
    finally:
        daemon.stop()
        print(daemon.output())
    assert denials(home.cluster) == denied


def guarded(space):
    """Waits until the guard is in force for the space's widgets, and returns its message."""
    command = ["kubectl", "delete", "crd", f"widgets.{space.group}", "--dry-run=server"]
    guard = f"'keelson.{space.name}.crd-guard'"

    def refusal():
        message = space.cluster.run(*command, check=False).stderr
        return guard in message and message

    return eventually(refusal)


def may(space, account, verb, resource, *flags):
    user = f"--as=system:serviceaccount:{space.name}:{account}"
    command = ["kubectl", "auth", "can-i", verb, resource, "-n", space.name, user, *flags]
    return space.cluster.run(*command, check=False).stdout.strip() == "yes"


def holder(cluster):
    annotations = cluster.get(OWN_CRD)["metadata"].get("annotations", {})
    return annotations.get("meta.helm.sh/release-namespace")


def apply_plain_manifests(cluster):
    for name in "namespace.yaml", "crds", "keelson.yaml":
        cluster.run("kubectl", "apply", "--server-side", "-f", ROOT / "deploy" / name)


@pytest.mark.parametrize("way", ["helm", "kubectl"])
def test_removing_keelson_leaves_releases_and_the_signing_key(home, way):
    # Outside a pod, the operator keeps its key in this namespace.
    home.releases = home.releases.replace(home.name, "keelson-system")
    home.name = "keelson-system"
    if way == "helm":
        helm_install(home, "--create-namespace")
    else:
        apply_plain_manifests(home.cluster)
    home.cluster.await_crds()
    with operating(home):
        release = home.install(chart(), way).ready()
    keys = home.path("secrets") + "?labelSelector=keelson.dev/signing-key"
    (key,) = home.cluster.get(keys)["items"]

    if way == "helm":
        home.helm("uninstall", "keelson", "--wait")
    else:
        home.cluster.run("kubectl", "delete", "-f", ROOT / "deploy/keelson.yaml")

    assert not home.find("deployments", "keelson")
    for path in (
        f"/api/v1/namespaces/{home.name}",
        OWN_CRD,
        release.path,
        release.record_path(1),
        home.path("configmaps", f"{way}-settings"),
        home.path("secrets", key["metadata"]["name"]),
    ):
        assert "deletionTimestamp" not in home.cluster.get(path)["metadata"]


def test_helm_upgrades_the_crd_and_leaves_it_at_uninstall(home):
    assert "PodSecurity" not in helm_install(home).stderr
    source = yaml.safe_load((ROOT / "deploy/crds/chartreleases.keelson.dev.yaml").read_text())
    assert spec_fields(home.cluster.get(OWN_CRD)) == spec_fields(source)
    home.cluster.await_crds()
    release = home.release().create()

    helm_install(home, source=next_chart(home.folder))
    assert "novelty" in spec_fields(home.cluster.get(OWN_CRD))

    home.helm("uninstall", "keelson")
    assert "deletionTimestamp" not in home.cluster.get(OWN_CRD)["metadata"]
    assert release.get()


def test_a_crd_from_kubectl_is_left_alone_until_it_is_taken_over(home):
    home.cluster.run("kubectl", "apply", "--server-side", "-f", ROOT / "deploy/crds")

    notes = helm_install(home).stdout
    assert holder(home.cluster) is None

    flags = re.search("from now on with: (.*)", notes)[1].split()
    helm_install(home, *flags)
    helm_install(home, *flags, source=next_chart(home.folder))
    assert holder(home.cluster) == home.name
    assert "novelty" in spec_fields(home.cluster.get(OWN_CRD))


def test_a_second_shard_comes_and_goes_without_touching_the_first(home, new_space):
    def cluster_wide():
        lists = [home.cluster.get(collection)["items"] for collection in CLUSTER_WIDE]
        return {item["metadata"]["uid"] for items in lists for item in items}

    helm_install(home, selector="shard!=b")
    before = cluster_wide()
    other = new_space()

    helm_install(other, selector="shard=b", replicas=2)
    assert len(cluster_wide()) == 2 * len(before) > 0
    other.helm("uninstall", "keelson")

    assert (cluster_wide(), holder(home.cluster)) == (before, home.name)


def test_the_plain_manifests_apply_and_pass_pod_security(new_space):
    cluster = new_space().cluster
    apply_plain_manifests(cluster)
    eventually(lambda: cluster.find("/api/v1/namespaces/keelson-system/serviceaccounts/keelson"))

    deployment = cluster.get("/apis/apps/v1/namespaces/keelson-system/deployments/keelson")
    pod = {"metadata": {"name": "keelson"}, "spec": deployment["spec"]["template"]["spec"]}
    admitted = cluster.create("/api/v1/namespaces/keelson-system/pods?dryRun=All", pod)
    assert admitted["spec"]["containers"][0]["resources"]["limits"] == {"memory": "128Mi"}


def test_the_guard_keeps_other_tools_from_deleting_an_owned_crd(home):
    helm_install(home)
    name = f"widgets.{home.group}"
    files = {"templates/crd.yaml": crd(home.group)}
    home.helm("install", "old", home.save(chart(files=files, name="old")))
    with operating(home):
        wider = chart(files={"crds/w.yaml": crd(home.group, {"size": INTEGER, "name": STRING})})
        release = home.install(wider, crds={"existing": "Overwrite"}).ready()
        theirs = home.add_widget(size=3)
        message = guarded(home)
        assert f"ChartRelease {home.name}/app" in message

        for command in (
            ["kubectl", "delete", "crd", name],
            ["kubectl", "delete", "--raw", f"{CRDS}?labelSelector={OWNER}"],
            ["helm", "uninstall", "old", "-n", home.name],
        ):
            result = home.cluster.run(*command, check=False)
            assert result.returncode != 0, command
            assert "deletionTimestamp" not in home.crd()["metadata"], command
        home.assert_survives(theirs)

        release.edit(suspend=True)
        home.cluster.run(*re.search("run: (.*)", message)[1].split())
        home.cluster.run("kubectl", "delete", "crd", name)
        assert not home.crd()


@pytest.mark.parametrize("policy", ["Delete", "DeleteIfUnused", "Keep"])
def test_the_guard_lets_a_deleted_release_part_with_its_crd(home, policy):
    helm_install(home)
    with operating(home):
        archive = chart(files={"crds/w.yaml": crd(home.group)})
        release = home.install(archive, crds={"onDelete": policy}).ready()
        if policy == "Delete":
            home.add_widget(size=3)
        guarded(home)

        release.delete()

        if policy == "Keep":
            home.cluster.run("kubectl", "delete", "crd", f"widgets.{home.group}")
        eventually(lambda: not home.crd())


def test_without_cluster_admin_it_serves_releases_that_bring_an_account(home, new_space):
    helm_install(home, rbac={"clusterAdmin": False}, sharedNamespaces=["*"])
    assert not may(home, "keelson", "create", "configmaps")
    assert not may(home, "keelson", "update", "secrets")
    provider, user = new_space(), new_space()
    everything = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]
    provider.grant("default", everything, cluster_wide=True)
    user.grant("default", everything, cluster_wide=True)

    def widgets(number, *versions):
        return chart(number, {"crds/w.yaml": crd(provider.group, versions=list(versions))})

    with operating(home) as daemon:
        crds = provider.install(widgets("1.0.0", version()), crds={"onDelete": "Delete"}).ready()
        reference = [{"name": "app", "namespace": provider.name}]
        app = user.install(chart(), dependsOn=reference, crds={"from": reference}).ready()
        provider.add_widget(size=1)
        crds.upgrade(widgets("1.1.0", version("v2")))
        provider.cluster.delete(user.path("configmaps", "app-settings"))
        app.reconcile().event("DriftCorrected")
        crds.delete(wait=False)
        app.delete()
        crds.gone()
        eventually(lambda: not provider.crd())
        assert_monitoring_uses_only(daemon.fetch("/metrics")[1])


def assert_monitoring_uses_only(metrics):
    served = set(re.findall(r"^(?:# TYPE )?(\w+)", metrics, re.MULTILINE))
    for name in ("alerts.yaml", "dashboard.json"):
        used = set(re.findall(r"\b(?:keelson|process)_\w+", (CHART / "files" / name).read_text()))
        assert used and used <= served


def test_viewers_read_releases_and_editors_write_them_only_if_asked(home, new_space):
    team = new_space()
    for role in ("view", "edit"):
        binding = [role, f"--clusterrole={role}", f"--serviceaccount={team.name}:{role}"]
        team.cluster.run("kubectl", "create", "rolebinding", *binding, "-n", team.name)

    helm_install(home)
    eventually(lambda: may(team, "view", "list", "pods"))
    eventually(lambda: not may(team, "view", "list", "chartreleases.keelson.dev"))

    helm_install(home, rbac={"aggregateToView": True})
    eventually(lambda: may(team, "view", "list", "chartreleases.keelson.dev"))
    assert not may(team, "edit", "create", "chartreleases.keelson.dev")

    helm_install(home, rbac={"aggregateToEdit": True})
    eventually(lambda: may(team, "edit", "create", "chartreleases.keelson.dev"))
    assert not may(team, "edit", "patch", "chartreleases.keelson.dev", "--subresource=status")
    assert not may(team, "view", "create", "chartreleases.keelson.dev")
