"""What earlier commits stored is carried on by this build."""

import os
import shutil
import subprocess

import pytest
import yaml
from backup import lose
from charts import DEPLOYMENT, INTEGER, chart, configmap, crd, hook_job
from cluster import eventually
from harness.control_plane import ROOT
from test_hiding import FILE, put_values
from test_recovery import RANDOM
from users import FIELDS

# Two workers must not build in one folder.
RELEASED = [
    pytest.param(commit, marks=pytest.mark.xdist_group(f"released-{commit}"))
    for commit in ("8c414fd", "e53fd30")
]


@pytest.fixture(scope="module", params=RELEASED)
def released_keelson(keelson, request):
    """Built once, without optimisation, beside the build under test."""
    commit = request.param
    git = ["git", "-C", ROOT]
    has_history = (
        shutil.which("git")
        and not subprocess.run(
            [*git, "cat-file", "-e", f"{commit}^{{commit}}"], capture_output=True
        ).returncode
    )
    if not has_history:
        pytest.skip(f"needs commit {commit} in the git history")
    folder = keelson.parent / f"released-{commit}"
    if not (folder / "CMakeLists.txt").exists():
        folder.mkdir(exist_ok=True)
        tree = subprocess.run([*git, "archive", commit], check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
    configure = [
        "-S",
        folder,
        "-B",
        folder / "build",
        "-DCMAKE_BUILD_TYPE=None",
        "-DCMAKE_C_FLAGS=-w",
    ]
    for arguments in (configure, ["--build", folder / "build", "--parallel", str(os.cpu_count())]):
        result = subprocess.run(["cmake", *arguments], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    return folder / "build/keelson"


def test_releases_of_the_released_build_go_on_without_a_revision(space, daemon, released_keelson):
    def with_crd(number, fields):
        return chart(number, {"crds/w.yaml": crd(space.group, fields), "templates/p.yaml": RANDOM})

    built, daemon.program = daemon.program, released_keelson
    daemon.restart()
    steady = space.install(with_crd("1.0.0", FIELDS), "steady").ready()
    theirs = space.add_widget(note="mine")
    steady.put_chart(with_crd("1.1.0", {"size": INTEGER})).reaches("CRDChangeUnsafe")
    steady.approve().ready().upgrade(with_crd("1.2.0", FIELDS))
    space.cluster.patch(space.widget_path("theirs"), {"spec": {"note": None}})
    password = space.find("configmaps", "password")["data"]
    rolled_back = space.install(
        chart(), "rolled-back", onFailure="Rollback", wait=True, timeout="1s"
    ).ready()
    rolled_back.put_chart(chart("1.1.0", {"templates/d.yaml": DEPLOYMENT})).reaches("RolledBack")
    put_values(space, text="from-a-secret")
    with_secret = space.install(chart(), "with-secret", valuesFrom=FILE).ready()
    midway = space.install(chart(), "midway").ready()
    midway.put_chart(chart("1.1.0", {"templates/h.yaml": hook_job("migrate", "pre-upgrade")}))
    job = eventually(lambda: space.find("jobs", "migrate"))
    daemon.kill()

    manifest = rolled_back.manifest(onFailure="Rollback", wait=True, timeout="1s")
    plan = space.keelson("plan", "-f", space.save(manifest), check=False)
    assert "was rolled back" in plan.stdout, plan.stdout + plan.stderr

    daemon.program = built
    daemon.start()
    space.finish_job("migrate")

    assert midway.ready().status["revision"] == 2
    assert space.find("jobs", "migrate")["metadata"]["uid"] == job["metadata"]["uid"]
    assert steady.reconcile().ready().status["revision"] == 3
    assert with_secret.reconcile().ready().revisions() == [1]
    assert with_secret.status["history"][-1]["inputs"].startswith("hmac-sha256:")
    rolled_back.until(lambda resource: "request" in resource["status"]["history"][-1])
    assert rolled_back.status["revision"] == 3
    space.keelson("restore", "steady", "-n", space.name)
    space.assert_survives(theirs)

    daemon.kill()
    space.cluster.create(space.releases, lose(steady))
    daemon.start()
    assert steady.ready().status["revision"] == 3
    assert space.find("configmaps", "password")["data"] == password


def test_a_manifest_with_other_space_between_its_documents_is_not_renewed(
    space, daemon, released_keelson
):
    two = "".join(yaml.safe_dump(configmap(name, a="b")) + "\n---\n" for name in ("one", "two"))
    built, daemon.program = daemon.program, released_keelson
    daemon.restart()
    release = space.install(chart(files={"templates/two.yaml": two})).ready()
    stored = release.record(1)["manifest"]

    daemon.program = built
    daemon.restart()

    assert release.reconcile().ready().revisions() == [1]
    assert release.record(1)["manifest"] == stored
    renewed = release.edit(values={"text": "other"}).ready().record(2)["manifest"]
    assert "name: one\n---" in stored and "name: one\n\n\n---" in renewed
