"""`keelson status`, completion, and running as a kubectl plugin."""

import json
import os
import signal
import subprocess

import pytest
from charts import DEPLOYMENT, chart, crd
from cluster import eventually

# Each loads the script, and prints what it offers for `keelson st`.
SHELLS = {
    "bash": """source <(keelson completion bash); COMP_WORDS=(keelson st) COMP_CWORD=1
               _keelson; echo "${COMPREPLY[@]}" """,
    "zsh": """autoload compinit; compinit -u -D; source <(keelson completion zsh)
              compadd() { print ${(P)2} }; words=(keelson st) CURRENT=2; $_comps[keelson]""",
    "fish": "keelson completion fish | source; complete -C 'keelson st'",
}


def status(space, *arguments, check=True):
    return space.keelson("status", "-n", space.name, *arguments, check=check)


def with_keelson_on_path(space, *command):
    path = f"PATH={space.program.parent}:{os.environ['PATH']}"
    return space.cluster.run("env", path, *command).stdout


def test_releases_are_listed_and_one_is_shown_in_full(space):
    space.install(chart(files={"crds/w.yaml": crd(space.group)})).ready()
    failing = {"templates/no.yaml": '{{ fail "\\x1b[2Jno\\nway" }}'}
    space.install(chart(files=failing), "broken").reaches("RenderFailed")
    space.install(chart(), "paused", suspend=True)

    table = status(space).stdout
    assert [line.split()[:7] for line in table.splitlines()] == [
        ["NAME", "CHART", "VERSION", "REVISION", "READY", "HEALTHY", "REASON"],
        ["app", "demo", "1.0.0", "1", "true", "-", "Succeeded"],
        ["broken", "-", "->1.0.0", "-", "false", "-", "RenderFailed"],
        ["paused", "-", "-", "-", "false", "-", "Suspended"],
    ]
    assert "\x1b" not in table + status(space, "broken").stdout
    assert [space.name, "app"] in [
        line.split()[:2] for line in status(space, "-A").stdout.splitlines()
    ]

    details = status(space, "app").stdout
    for text in ("ConfigMap app-chart", "CRDsReady", f"widgets.{space.group}"):
        assert text in details
    listed = json.loads(status(space, "-o", "json").stdout)
    assert [item["ready"] for item in listed] == [True, False, False]
    assert json.loads(status(space, "app", "-o", "json").stdout)["chart"]["version"] == "1.0.0"

    missing = status(space, "other", check=False)
    assert (missing.returncode, missing.stdout) == (1, "")
    assert f"no ChartRelease other in namespace {space.name}" in missing.stderr


def test_a_spec_that_the_operator_has_not_seen_is_not_ready(space, daemon):
    release = space.install(chart()).ready()
    daemon.stop()
    release.edit(values={"text": "new"})

    summary = json.loads(status(space, "app", "-o", "json").stdout)

    assert (summary["ready"], summary["reason"]) == (False, "Pending")


@pytest.mark.parametrize("form", ["text", "json"])
def test_watching_shows_progress_until_it_is_interrupted(space, tmp_path, form):
    space.install(chart(), "bystander")
    output = tmp_path / "output"
    command = [space.program, "status", "app", "-n", space.name, "--watch", "-o", form]
    with output.open("w") as file:
        process = subprocess.Popen(
            [*command, "--kubeconfig", space.cluster.kubeconfig], stdout=file
        )

    def shows(text):
        eventually(lambda: text in output.read_text(), describe=output.read_text)

    try:
        release = space.install(chart(files={"templates/app.yaml": DEPLOYMENT}), wait=True)
        shows("Waiting for Deployment")
        space.roll_out("app")
        release.ready()
        shows('"ready":true' if form == "json" else f"{space.name}/app Succeeded")
        release.delete()
        shows("Deleted")
    finally:
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert "bystander" not in output.read_text()


def test_it_runs_as_a_kubectl_plugin(space):
    space.install(chart()).ready()
    output = with_keelson_on_path(space, "kubectl", "keelson", "status", "app", "-n", space.name)
    assert output.startswith(f"{space.name}/app Succeeded")


def test_completion_offers_commands_flags_and_names(space):
    space.install(chart(), suspend=True)
    for words, offered in [
        (["te"], ["test", "template"]),
        (["run", "--al"], ["--allowed-repositories", "--allowed-clusters"]),
        (["pack", "--"], ["--name", "--namespace", "--help"]),
        (["import", ""], ["flux", "helm", "k3s"]),
        (["status", "-o", "j"], ["json"]),
        (["status", "-n", space.name[:-1]], [space.name]),
        (["status", "-n", space.name, ""], ["app"]),
        (["status", "--kubeconfig", space.folder / "missing", ""], []),
        (["plan", "-f", ""], []),
    ]:
        assert space.keelson("completion", "--words", *words).stdout.split() == offered


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_loads_its_script(space, shell):
    assert with_keelson_on_path(space, shell, "-c", SHELLS[shell]).split() == ["status"]
