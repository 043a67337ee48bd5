"""How a plan reads a repository, of which it trusts nothing."""

import base64
import os
import shutil
import subprocess

import pytest
import yaml
from charts import chart, configmap
from harness.control_plane import ROOT
from reviews import (
    flux_kustomization,
    helm_release,
    kustomization,
    packed,
    repository,
    thing,
    write_files,
)

OUTSIDE = "the-runners-token"


def with_text(text, name="app"):
    return packed(chart(), name, values={"text": text})


def test_flux_kustomizations_are_followed_with_all_that_they_add(review):
    def patch(kind, **spec):
        body = thing("any/v1", kind, "any", spec=spec)
        return {"target": {"kind": kind}, "patch": yaml.safe_dump(body)}

    variables = {"postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}}
    text = "${A} ${B:=default} ${C^^} ${D} $${E} $F"
    exempt = with_text("${A}", "exempt")
    exempt[1]["metadata"]["labels"] = {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}
    component = {"kind": "Component", "patches": [patch("ChartRelease", timeout="${A:0:1}m")]}
    app = flux_kustomization("app", "./apps/app", targetNamespace="shop", components=["../part"])
    app["spec"]["postBuild"] = {"substitute": {"C": "inline"}}
    base = {
        "cluster/root.yaml": flux_kustomization(
            "all", "./all", patches=[patch("Kustomization", **variables)]
        ),
        "cluster/other.yaml": flux_kustomization("far", "./", source="far"),
        "cluster/far.yaml": thing("source.toolkit.fluxcd.io/v1", "GitRepository", "far"),
        "all/app.yaml": app,
        "all/settings.yaml": thing("v1", "ConfigMap", "settings", data={"A": "1st", "C": "loses"}),
        "apps/app/deep/r.yaml": with_text(text) + exempt,
        "apps/part/kustomization.yaml": component,
    }
    edits = {"all/settings.yaml": thing("v1", "ConfigMap", "settings", data={"A": "2nd"})}

    outcome = review(base, edits, within="cluster")

    rest = "default INLINE placeholder-d ${E} $F"
    assert [each["release"] for each in outcome.results] == ["shop/app"], outcome
    assert outcome.fields() == {"data.text": (f"1st {rest}", f"2nd {rest}")}
    assert outcome["app"]["file"] == "all/settings.yaml"
    assert "placeholder on both sides: D" in outcome.text and "far is not followed" in outcome.text
    assert review(base, edits).fields() == outcome.fields()


def test_a_generated_artifact_is_followed_to_the_folders_that_it_copies(review):
    copies = [
        {"from": "@all/apps/base/**", "to": "@artifact/common/"},
        {"from": "@all/apps/overlays/prod/", "to": "@artifact/"},
        {"from": "@all/late.yaml", "to": "@artifact/patch.yaml"},
    ]
    spec = {
        "sources": [{"alias": "all", "kind": "GitRepository", "name": "flux-system"}],
        "artifacts": [{"name": "apps", "copy": copies}],
    }
    apps = flux_kustomization("apps", "./prod")
    apps["spec"]["sourceRef"] = {"kind": "ExternalArtifact", "name": "apps"}

    def patch(text):
        return thing("keelson.dev/v1alpha1", "ChartRelease", "app", spec={"values": {"text": text}})

    def overlay(path):
        return kustomization("../common/app", patches=[{"path": path}])

    generator = thing("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "all", spec=spec)
    base = {
        "cluster/all.yaml": [generator, apps],
        "apps/base/app/kustomization.yaml": kustomization("r.yaml"),
        "apps/base/app/r.yaml": with_text("plain"),
        "apps/overlays/prod/kustomization.yaml": overlay("../patch.yaml"),
        "late.yaml": patch("one"),
    }
    outcome = review(base, {"late.yaml": patch("two")}, within="cluster")
    assert outcome.fields() == {"data.text": ("one", "two")}, outcome
    assert outcome["app"]["file"] == "late.yaml" and "artifact" not in outcome.text

    edits = {"apps/overlays/prod/kustomization.yaml": overlay("../../../late.yaml")}
    [message] = review(base, edits, within="cluster").problems.values()
    assert "late.yaml is not in the generated artifact" in message

    copies[0]["exclude"] = ["*.md"]
    outcome = review(base, {}, within="cluster")
    assert outcome.status == 0 and "no file picked or merged" in outcome.errors


def test_a_variable_from_a_secret_is_hidden(review):
    def secret(word):
        return thing("v1", "Secret", "words", stringData={"WORD": word})

    sources = {"substituteFrom": [{"kind": "Secret", "name": "words"}]}
    base = {
        "cluster/all.yaml": flux_kustomization("app", "./app", postBuild=sources),
        "cluster/words.yaml": secret("first-word"),
        "app/r.yaml": with_text("say ${WORD}"),
    }
    outcome = review(base, {"cluster/words.yaml": secret("second-word")}, within="cluster")
    assert outcome.status == 2 and "-word" not in outcome.everything


@pytest.mark.parametrize("builds", [False, True])
@pytest.mark.parametrize(
    "text, line, words",
    [
        (
            b"# one\n---\nkind: ChartRelease\nspec:\n\tchart: {}\n",
            5,
            "a tab is used for indentation",
        ),
        (b"a: b\n---\nkind: ChartRelease\nspec:\n  a: 1\n b: 2\n", 6, "did not find expected key"),
        (b'kind: ChartRelease\nspec:\n  a: "open\n  b: 2\n', 3, "quoted scalar"),
        (b"\n\nkind: ChartRelease\n", 3, "no apiVersion"),
        ("kind: ChartRelease".encode("utf-16"), 1, "save it as UTF-8"),
    ],
)
def test_an_unreadable_file_is_named_and_neither_hides_nor_deletes_a_release(
    review, builds, text, line, words
):
    base = {"a.yaml": with_text("old"), "b.yaml": with_text("old", "broken")}
    base |= {"kustomization.yaml": kustomization("a.yaml", "b.yaml")} if builds else {}

    outcome = review(base, {"a.yaml": with_text("new"), "b.yaml": text})

    assert (outcome.status, outcome.verdicts) == (1, {"app": "changes"}), outcome
    assert words in outcome.problems[f"b.yaml:{line}"]
    assert outcome.annotations[0].startswith(f"::error file=b.yaml,line={line},")


def test_a_build_that_fails_deletes_nothing_and_names_the_repositorys_files(review):
    base = {"a.yaml": with_text("old"), "kustomization.yaml": kustomization("a.yaml")}
    edits = {"b.yaml": with_text("new"), "kustomization.yaml": kustomization("a.yaml", "b.yaml")}
    outcome = review(base, edits)
    assert (outcome.status, outcome.verdicts) == (1, {})
    assert "b.yaml" in outcome.problems["kustomization.yaml:1"]
    assert "staged" not in outcome.everything


@pytest.mark.parametrize("builds", [False, True])
def test_a_file_as_people_save_it_changes_nothing(review, builds):
    text = yaml.safe_dump_all(with_text("same"))
    base = {"a.yaml": text} | ({"kustomization.yaml": "resources: [a.yaml]"} if builds else {})
    saved = {
        path: "\ufeff" + f"---\n# note\n{content}\n---\n".replace("\n", "\r\n")
        for path, content in base.items()
    }
    outcome = review(base, saved)
    assert (outcome.status, outcome.text) == (0, "No release changes.\n"), outcome


def generated(*files):
    return {"configMapGenerator": [{"name": "c", "files": list(files)}]}


def builtin(kind, **rest):
    return yaml.safe_dump(thing("builtin", kind, "c", **rest))


def test_nothing_outside_is_read_fetched_or_run(review, site, tmp_path):
    leak = configmap("c", **{"values.yaml": f"text: {OUTSIDE}"})
    outside = write_files(
        tmp_path / "outside",
        {"k": f"text: {OUTSIDE}", "c.yaml": leak, "kustomization.yaml": kustomization("c.yaml")},
    )
    site.put("c.yaml", yaml.safe_dump(leak))
    program = thing("example.test/v1", "Run", "r")
    program["metadata"]["annotations"] = {"config.kubernetes.io/function": "exec: {path: ./run}"}
    attempts = [
        ({"resources": ["../../outside"]}, "leads outside"),
        ({"Resources": [f"{outside}/c.yaml"]}, "leads outside"),
        ({"re\u017fources": ["link"]}, "is not known"),
        ({"components": ["link"]}, "leads outside"),
        ({"patches": [{"path": "link/c.yaml"}]}, "leads outside"),
        (generated("values.yaml=link/k"), "leads outside"),
        (generated("values.yaml=.git/config"), "leads outside"),
        (generated(f"values.yaml={site.url}/c.yaml"), "--allow-remote-bases"),
        ({"bases": [f"{site.url}/c.yaml"]}, "--allow-remote-bases"),
        ({"generators": [builtin("ConfigMapGenerator", FILES=[f"{outside}/k"])]}, "leads outside"),
        ({"generators": [builtin("HelmChartInflationGenerator")]}, "runs no program"),
        ({"transformers": [yaml.safe_dump(program)]}, "runs no program"),
        ({"helmCharts": [{"name": "a", "repo": site.url}]}, "runs no program"),
    ]

    def plant(head):
        (head / "link").symlink_to(outside)
        (head / ".git/config").write_text(f"text: {OUTSIDE}")

    reader = packed(chart(), valuesFrom=[{"kind": "ConfigMap", "name": "c", "optional": True}])
    for attempt, words in attempts:
        listed = {"generatorOptions": {"disableNameSuffixHash": True}} | attempt
        edits = {"a/r.yaml": reader, "a/kustomization.yaml": kustomization("r.yaml")}
        listed["resources"] = [*listed.get("resources", []), "a"]
        outcome = review({}, edits | {"kustomization.yaml": listed}, before_plan=plant)
        assert outcome.status == 1 and words in outcome.errors, (attempt, outcome)
        assert OUTSIDE not in outcome.everything and not site.requests

    edits = {"r.yaml": reader, "kustomization.yaml": kustomization("r.yaml", f"{site.url}/c.yaml")}
    assert review({}, edits, "--allow-remote-bases").status == 2 and site.requests


def test_no_link_or_path_leads_a_folder_or_a_chart_outside(review, tmp_path):
    outside = write_files(tmp_path / "outside", {"r.yaml": with_text(OUTSIDE, OUTSIDE)})
    wanted = {"chart": "demo", "sourceRef": {"kind": "GitRepository", "name": "own"}}
    local = {
        "apps/r.yaml": helm_release() | {"spec": {"chart": {"spec": wanted}}},
        "demo/Chart.yaml": {"apiVersion": "v2", "name": "demo", "version": "1.0.0"},
    }
    for files, link, target in [
        ({}, "apps", outside),
        ({"apps/empty.yaml": ""}, "apps/r.yaml", outside / "r.yaml"),
        ({"apps/k.yaml": flux_kustomization("k", "../../outside")}, "unused", outside),
        ({"apps/k.yaml": flux_kustomization("k", "./link")}, "link", outside),
        (local, "demo/templates", outside),
    ]:

        def plant(head, link=link, target=target):
            (head / link).symlink_to(target)

        outcome = review({}, files, within="apps", before_plan=plant)
        assert outcome.status == 1 and "leads outside" in outcome.errors, outcome
        assert OUTSIDE not in outcome.everything


def test_a_login_goes_only_to_a_host_that_the_base_names(review, sites, tmp_path):
    known, other = sites(), sites()
    for site in known, other:
        site.publish([chart()])
    login = thing("v1", "Secret", "login", stringData={"username": "me", "password": "sesame"})
    header = "Basic " + base64.b64encode(b"me:sesame").decode()
    assumed = write_files(tmp_path / "ci", {"login.yaml": login}) / "login.yaml"

    def at(site):
        return {
            "s.yaml": repository(site.url, secretRef={"name": "login"}),
            "r.yaml": helm_release(),
        }

    for files, flags in ({"l.yaml": login}, []), ({}, ["--assume", assumed]):
        outcome = review(at(known) | files, at(other), *flags)
        assert "is not sent to a host that the base does not name" in outcome.text
        assert header in known.authorizations() and header not in other.authorizations()
        known.requests.clear()

    sources = [{"kind": "Secret", "name": "login", "key": "password", "targetPath": "text"}]
    nosy = chart(
        "1.1.0", {"templates/f.yaml": '{{ if eq .Values.text "sesame" }}{{ fail "" }}{{ end }}'}
    )
    known.publish([nosy])
    edits = {"r.yaml": helm_release("1.1.0", valuesFrom=sources)}
    assert review(at(known), edits, "--assume", assumed).status == 2


def test_a_folder_that_the_change_adds_or_removes_is_empty_on_the_other_side(review):
    files = {"prod/r.yaml": with_text("a")}
    assert review({}, files, within="prod").actions() == {"app-settings": "Create"}
    assert review(files, {"prod/r.yaml": None}, within="prod").actions() == {
        "app-settings": "Delete"
    }
    assert "No such file" in review({}, {}, within="prod").errors


def test_the_script_of_the_recipes_plans_what_a_merge_would_change(keelson, tmp_path):
    checkout = write_files(tmp_path / "repo", {"prod/a.yaml": with_text("old")})
    environment = os.environ | {
        "PATH": f"{keelson.parent}:{os.environ['PATH']}",
        "GITHUB_ACTIONS": "true",
    }

    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=checkout, check=True, capture_output=True
        )

    def commit(files):
        write_files(checkout, files)
        git("add", "-A")
        git("commit", "-m", "change")

    def plan():
        command = [ROOT / "deploy/plan-pull-request", "main", "change", "prod"]
        return subprocess.run(
            command, cwd=checkout, env=environment, capture_output=True, text=True
        )

    if not shutil.which("git"):
        pytest.skip("needs git")
    git("init", "-b", "main")
    commit({})
    git("branch", "change")
    commit({"prod/b.yaml": with_text("merged since", "later")})
    git("switch", "change")
    commit({"prod/a.yaml": with_text("new")})
    write_files(checkout, {"prod/untracked.yaml": with_text("a", "untracked")})

    done = plan()
    assert done.returncode == 0 and "::notice file=prod/a.yaml,line=17," in done.stdout, done
    comment = (checkout / "keelson-plan.md").read_text()
    assert "default/app" in comment and "later" not in comment and "untracked" not in comment
    commit({"prod/a.yaml": "kind: ChartRelease\n\t"})
    assert plan().returncode == 1
    assert (ROOT / "docs/planning.md").read_text().count(
        "/usr/share/keelson/plan-pull-request"
    ) >= 2
