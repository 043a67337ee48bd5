"""`keelson plan` and `keelson crds`."""

import json
import os
import pty
import subprocess
import tarfile

from charts import DEPLOYMENT, INTEGER, STRING, chart, configmap, crd, hook_job

SECRET = (
    "apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData: {key: {{ .Values.key }}}\n"
)


def plan(space, release, *flags, **spec):
    return space.keelson("plan", "-f", space.save(release.manifest(**spec)), *flags, check=False)


def test_a_first_install_is_planned_without_a_write(space):
    release = space.release()
    result = plan(
        space, release, "--chart", space.save(chart(files={"crds/w.yaml": crd(space.group)}))
    )
    assert result.returncode == 2, result.stderr
    assert f"+ widgets.{space.group}: Created" in result.stdout
    assert f"+ ConfigMap {space.name}/app-settings" in result.stdout
    assert not space.crd() and not release.settings and not space.cluster.find(release.path)


def test_an_upgrade_shows_schema_changes_and_a_diff_with_secrets_masked(space):
    files = {"templates/app.yaml": DEPLOYMENT, "templates/key.yaml": SECRET}
    old = chart(
        "1.0.0", {**files, "crds/w.yaml": crd(space.group), "templates/old.yaml": configmap("old")}
    )
    release = space.install(old, values={"key": "first-secret"}).ready()
    assert plan(space, release, values={"key": "first-secret"}).returncode == 0
    new = space.save(chart("1.1.0", {**files, "crds/w.yaml": crd(space.group, {"colour": STRING})}))
    values = {"key": "second-secret", "replicas": 3}

    result = plan(space, release, "--chart", new, "-o", "json", values=values)

    assert result.returncode == 2, result.stderr
    document = json.loads(result.stdout)
    [item] = document["crds"]["items"]
    assert {(change["path"], change["change"]) for change in item["changes"]} == {
        ("spec.size", "FieldRemoved"),
        ("spec.colour", "FieldAdded"),
    }
    objects = {item["name"]: item for item in document["objects"]}
    assert objects["app"]["fields"] == [{"path": "spec.replicas", "before": 1, "after": 3}]
    assert objects["key"]["fields"] == [
        {"path": "data.key", "before": "(hidden)", "after": "(hidden)"}
    ]
    assert objects["old"]["action"] == "Prune"
    assert "+ spec.replicas: 3" in plan(space, release, "--chart", new, values=values).stdout
    assert release.status["revision"] == 1


def test_a_refusal_exits_3_with_the_digest_that_the_operator_takes(space):
    release = space.install(
        chart("1.0.0", {"crds/w.yaml": crd(space.group, {"size": INTEGER, "colour": STRING})})
    ).ready()
    space.add_widget(colour="red")
    new = chart("1.1.0", {"crds/w.yaml": crd(space.group)})

    result = plan(space, release, "--chart", space.save(new), "-o", "json")

    document = json.loads(result.stdout)
    assert (result.returncode, document["reason"]) == (3, "CRDChangeUnsafe")
    assert document["crds"]["findings"][0]["objects"] == [f"{space.name}/theirs"]
    approval = {"approve": document["crds"]["plan"]}
    assert plan(space, release, "--chart", space.save(new), crds=approval).returncode == 2
    release.change(new, crds=approval).ready()


def test_a_chart_folder_is_planned_as_it_would_be_packed(space):
    with tarfile.open(space.save(chart())) as archive:
        archive.extractall(space.folder)
    packed = space.keelson(
        "pack", space.folder / "demo", "--name", "app-chart", "-n", space.name
    ).stdout
    space.cluster.run("kubectl", "apply", "-f", "-", text=packed)
    release = space.release().create().ready()
    assert plan(space, release, "--chart", space.folder / "demo").stdout.endswith("No changes.\n")


def test_errors_exit_1_and_name_their_cause(space):
    release = space.release()
    job = hook_job("a", "")
    for result, words in [
        (plan(space, release), "app-chart does not exist"),
        (plan(space, release, crds={"polcy": "Skip"}), "polcy"),
        (space.keelson("plan", "-f", space.save(job), check=False), "no ChartRelease"),
        (space.keelson("plan", "-f", "absent.yaml", check=False), "absent.yaml"),
    ]:
        assert (result.returncode, words in result.stderr) == (1, True), result.stderr


def test_a_terminal_gets_colour_and_none_of_the_charts_escapes(space):
    release = space.install(chart()).ready()
    manifest = space.save(release.manifest(values={"text": "\x1b[2J\x9b"}))
    reader, terminal = pty.openpty()
    command = [space.program, "plan", "-f", manifest, "--kubeconfig", space.cluster.kubeconfig]
    result = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, env={}, check=False)
    assert result.returncode == 2, result.stderr
    shown = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(terminal)
    assert "\x1b[32m      + data.text" in shown
    assert "\x1b[2J" not in shown and "\x9b" not in shown


def test_crds_lists_owner_version_objects_and_users(space):
    archive = chart("1.2.3", {"crds/w.yaml": crd(space.group)})
    owner = space.install(archive).ready()
    user = space.install(archive, "user").ready()
    space.add_widget()
    [row] = [
        line.split() for line in space.keelson("crds").stdout.splitlines() if space.group in line
    ]
    assert row == [f"widgets.{space.group}", owner.key, "1.2.3", "1", f"{owner.key},{user.key}"]
