"""The guides' commands, run as they are written but for the namespace and the repository."""

import re
import subprocess
import tarfile
from io import BytesIO

import pytest
import yaml
from abroad import kubeconfig
from charts import DEPLOYMENT, INTEGER, STRING, chart, crd, widget
from cluster import Cluster, eventually
from daemon import Daemon
from database import SECRET
from harness.control_plane import ROOT
from installation import CHART, OWN_CRD
from manual import DOCS, blocks, sections
from repositories import LOGIN, Identity
from space import Space, encode
from workloads import claim

# The pages, and the sections of pages, whose commands are not run here.
NOT_RUN = {
    "tutorial.md": "test_tutorial.py runs it",
    "moving.md": "it needs Flux and k3s; test_flux_move.py runs the move from Flux",
    "performance.md": "the benchmark takes most of an hour",
    "installing.md#installing-keelson": "it builds a release and installs a package as root",
}
GUIDES = sorted(DOCS.glob("*.md"))


def commands(page):
    found = {name: "".join(blocks(text, "sh")) for name, text in sections(page).items()}
    return {
        name: script
        for name, script in found.items()
        if script and not {page.name, f"{page.name}#{name}"} & NOT_RUN.keys()
    }


class Guide:
    def __init__(self, page, space):
        self.space = space
        self.left = commands(DOCS / page)
        self.replacements = {r"\bshop\b": space.name}

    def run(self, section, statuses=(0,)):
        """Runs a section's commands, each of which has to end with one of the statuses."""
        script = self.left.pop(section)
        for pattern, text in self.replacements.items():
            script = re.sub(pattern, text, script)
        preamble = (
            f"cd {self.space.folder}; PATH={self.space.program.parent}:$PATH; set -o pipefail\n"
            f"trap 'case $? in {'|'.join(map(str, statuses))}) ;; *) exit 1 ;; esac' ERR\n"
        )
        output = self.space.cluster.run("bash", "-c", preamble + script + "true").stdout
        print(output)
        return output

    def finish(self):
        assert self.left == {}, "run these sections, or list them in NOT_RUN"


def web(number="1.0.0", **files):
    return chart(number, {f"templates/{name}.yaml": text for name, text in files.items()}, "web")


def unpack(archive, folder):
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        for member in files:
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(files.extractfile(member).read())


def test_each_guide_with_commands_has_a_test():
    with_commands = {page.stem.replace("-", "_") for page in GUIDES if commands(page)}
    assert {name for name in with_commands if f"test_the_{name}_guide" not in globals()} == set()


def examples():
    pages = [page for page in GUIDES if page.name not in NOT_RUN]
    return [yaml.safe_load(body) for page in pages for body in blocks(page.read_text(), "yaml")]


def test_the_api_server_accepts_each_example_of_a_spec(space):
    specs = [example["spec"] for example in examples() if "spec" in example]
    releases = [space.release(f"r{index}").manifest(**spec) for index, spec in enumerate(specs)]
    path = space.save({"apiVersion": "v1", "kind": "List", "items": releases})
    flags = "--dry-run=server", "--validate=strict", "-o", "name"
    assert len(space.cluster.kubectl("create", "-f", path, *flags).split()) == len(specs) > 0


def test_the_chart_accepts_each_example_of_its_values(keelson):
    known = yaml.safe_load((CHART / "values.yaml").read_text()).keys()
    found = [example for example in examples() if example.keys() & known]
    assert found
    for values in found:
        command = [keelson, "template", "keelson", CHART, "-f", "-"]
        result = subprocess.run(command, input=yaml.dump(values), text=True, capture_output=True)
        assert result.returncode == 0, result.stderr


def test_the_releases_guide(space, site):
    guide = Guide("releases.md", space)
    guide.replacements["https://charts.example.com/stable"] = site.url
    site.publish([web("1.0.0"), web("2.0.0")])
    release = space.release("web")

    guide.run("create-a-release")
    assert release.settings == {"version": "1.0.0", "text": "none"}

    release.edit(approval="Always", values={"text": "new"}).reaches("AwaitingApproval")
    guide.replacements["keelson approve"] = "keelson approve --yes"  # There is no terminal.
    guide.run("approve-a-held-upgrade")
    assert release.settings["text"] == "new"
    guide.finish()


def test_the_sources_guide(space):
    guide = Guide("sources.md", space)
    Identity(space.folder, "ca")
    (space.folder / "password").write_text(LOGIN["password"])
    (space.folder / "cosign.pub").write_text("a key")
    unpack(web(), space.folder)

    guide.run("log-in")
    assert space.find("secrets", "charts-login")["data"].keys() == {*LOGIN, "ca.crt"}
    guide.run("verify-signatures")
    assert space.find("secrets", "chart-keys")["data"] == {"cosign.pub": encode("a key")}
    guide.run("use-a-configmap")
    assert space.release("web").create().ready().settings["version"] == "1.0.0"
    guide.finish()


def test_the_planning_guide(space, site):
    guide = Guide("planning.md", space)
    site.publish([web()])
    release = space.release("web")
    source = {"repository": {"url": site.url, "name": "web", "version": "1.0.0"}}
    for branch, text in ("main", "Hello"), ("pr", "Good morning"):
        file = space.folder / branch / "clusters/prod/web.yaml"
        file.parent.mkdir(parents=True)
        file.write_text(yaml.dump(release.manifest(chart=source, values={"text": text})))
    release.create(chart=source, values={"text": "Hello"}).ready()

    output = guide.run("planning-a-change", statuses=[2])
    (shown,) = blocks((DOCS / "planning.md").read_text(), "text")
    assert shown.replace("shop", space.name) in output
    assert output.count('+ data.text: "Good morning"') == 2

    unpack(web(), space.folder)
    (space.folder / "values.yaml").write_text("text: Hello")
    assert 'text: "Hello"' in guide.run("check-files-as-you-write-them")
    assert "valuesFrom" in (space.folder / "chartrelease_v1alpha1.json").read_text()
    guide.finish()


def test_the_crds_guide(space):
    guide = Guide("crds.md", space)
    old = web("1.0.0", crd=crd(space.group, {"size": INTEGER, "colour": STRING}))
    new = web("1.1.0", crd=crd(space.group, {"size": INTEGER}))
    (space.folder / "web-1.0.0.tgz").write_bytes(old)
    (space.folder / "web-1.1.0.tgz").write_bytes(new)
    release = space.install(old, "web").ready()
    space.add_widget(colour="red")

    output = guide.run("upgrade-a-chart", statuses=[3])
    assert release.key in output and "spec.colour" in output

    release.put_chart(new).reaches("CRDChangeUnsafe")
    guide.run("get-past-a-refused-change")
    release.ready().event("SnapshotTaken")
    assert space.fields() == {"size"}
    guide.finish()


def test_the_deleting_guide(space):
    guide = Guide("deleting.md", space)
    lasting = {"crd": crd(space.group), "secret": SECRET}
    first = web("1.0.0", claim=claim(), own=widget(space.group, size=1), **lasting)
    release = space.install(first, "web").ready()
    volume = space.path("persistentvolumeclaims", claim()["metadata"]["name"])
    space.cluster.patch(volume, {"spec": {"volumeName": space.name}})
    space.cluster.patch(volume + "/status", {"status": {"phase": "Bound"}})
    password = space.find("secrets", "db")["data"]
    release.upgrade(web("1.1.0", **lasting))
    assert space.find("secrets", "db")["data"] == password

    guide.run("keep-and-rotate-generated-passwords")
    assert space.find("secrets", "db")["data"] != password

    assert not space.cluster.find(space.widget_path("own"))
    guide.run("restore-a-snapshot")
    assert space.cluster.get(space.widget_path("own"))["spec"] == {"size": 1}

    assert "PersistentVolumeClaim" in guide.run("find-retained-objects")

    guide.run("uninstall-a-release", statuses=[2])
    assert not release.settings and space.find("secrets", "db")
    assert "deletionTimestamp" not in space.cluster.get(volume)["metadata"]
    guide.finish()


def test_the_on_call_guide(space):
    guide = Guide("on-call.md", space)
    release = space.install(web(deployment=DEPLOYMENT), "web", wait=True, values={"text": "old"})
    space.roll_out("web")
    release.ready().edit(values={"text": "new"}).ready()

    output = guide.run("find-the-cause")
    assert '+ data.text: "new"' in output and "Deployment" in output

    guide.run("roll-back")
    assert release.reaches("RolledBack") and release.settings["text"] == "old"

    guide.run("work-on-a-release-by-hand")
    assert release.settings["text"] == "new"

    release.has_health("True")
    assert "Succeeded" in guide.run("watch-a-releases-health")
    guide.finish()


@pytest.fixture
def own_space(keelson, tmp_path):
    """Keelson's namespace, on a control plane that has nothing of Keelson's yet."""
    cluster = Cluster(tmp_path / "state")
    space = Space(cluster, keelson, tmp_path)
    space.releases = space.releases.replace(space.name, "keelson-system")
    space.name = "keelson-system"
    yield space
    cluster.control("down")


def test_the_installing_guide(own_space, keelson):
    """There is no node, so Helm cannot wait, and the operator runs as a process."""
    space, cluster = own_space, own_space.cluster
    guide = Guide("installing.md", space)
    image = "--set image.repository=registry.example.com/keelson"
    guide.replacements |= {"oci://registry.example.com/charts/keelson": f"{CHART} {image}"}
    guide.replacements |= {" --wait": "", "pack charts/": f"pack {ROOT}/charts/"}

    guide.run("install-the-operator")
    assert "REVISION: 2" in guide.run("upgrade-keelson")
    cluster.await_crds()
    space.roll_out("keelson")
    pod = space.find("deployments", "keelson")["spec"]["template"]

    operator = Daemon(keelson, cluster.kubeconfig, space.folder / "log")
    operator.start()
    try:
        guide.run("let-keelson-manage-itself")
        assert space.release("keelson").ready().status["revision"] == 3
        assert space.find("deployments", "keelson")["spec"]["template"] == pod

        release = space.install(web(), "web").ready()
        guide.run("remove-keelson")
    finally:
        operator.stop()
    assert release.settings and not space.find("deployments", "keelson")
    assert not cluster.find(OWN_CRD)
    guide.finish()


def test_the_operating_guide(space):
    guide = Guide("operating.md", space)

    guide.run("give-a-release-its-rights")
    release = space.install(web(), "web", serviceAccountName="deployer").ready()
    assert release.settings

    keys = "/api/v1/namespaces/keelson-system/secrets?labelSelector=keelson.dev/signing-key"
    key = eventually(lambda: space.cluster.get(keys)["items"])[0]
    guide.run("back-up-and-restore")
    assert key["data"]["key"] in (space.folder / "signing-key.yaml").read_text()
    guide.finish()


def test_the_clusters_guide(space, tmp_path):
    guide = Guide("clusters.md", space)
    unpack(web(), space.folder)
    edge = Cluster(tmp_path / "edge")
    try:
        (space.folder / "edge.kubeconfig").write_text(yaml.safe_dump(kubeconfig(edge)))
        assert "ConfigMap" in guide.run("install-into-another-cluster")
        assert "web" in edge.kubectl("get", "secrets", "-n", space.name, "-l", "owner=helm")
        assert not space.release("web").revisions()
        space.cluster.kubectl("delete", "chartrelease", "web", "-n", space.name)
    finally:
        edge.control("down")
    guide.finish()
