"""`keelson import` on a GitOps repository's folders, and on Flux's settings one by one."""

import hashlib
import re
from pathlib import Path

import pytest
import yaml
from cluster import eventually
from flux import Kinds
from test_import import assert_accepted, helm_release, imported, resource

SOURCES = "source.toolkit.fluxcd.io/v1"


def placed(item, namespace):
    return {**item, "metadata": {**item["metadata"], "namespace": namespace}}


def registry(chart, **spec):
    spec = {"url": f"oci://registry.example.test/{chart}", "ref": {"tag": "1.0.0"}, **spec}
    return resource(SOURCES, "OCIRepository", "app", **spec)


def release(name="app", **spec):
    spec = {"chartRef": {"kind": "OCIRepository", "name": "app"}, **spec}
    return resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, **spec)


def kustomization(**fields):
    return {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", **fields}


def write_tree(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else yaml.safe_dump_all(content)
        (folder / path).write_text(text)
    return folder


def charts_of(output):
    return {
        item["metadata"]["name"]: item["spec"]["chart"].get("repository", {}).get("name")
        for item in yaml.safe_load_all(output)
    }


def test_each_release_gets_the_nearest_source_or_none(space, tmp_path):
    in_shared = {"kind": "OCIRepository", "name": "app", "namespace": "shared"}
    files = {
        "a/all.yaml": [registry("same-file"), release("one")],
        "a/another.yaml": [registry("same-folder")],
        "b/app/release.yml": [release("two")],
        "b/app/source.yaml": [registry("beside")],
        "b/app/extra/source.yaml": [registry("below")],
        "c/apps/deep/release.yaml": [release("three")],
        "c/sources/source.yaml": [registry("cousin")],
        "d/release.yaml": [release("four")],
        "d/east/source.yaml": [registry("east")],
        "d/west/far/source.yaml": [registry("west")],
        "e/release.yaml": [release("five", chartRef=in_shared)],
        "e/source.yaml": [placed(registry("other-namespace"), "other")],
        "f/source.yaml": [placed(registry("named-namespace"), "shared")],
    }
    result = space.keelson("import", "flux", "-f", write_tree(tmp_path / "repo", files))

    assert charts_of(result.stdout) == {
        "one": "same-file",
        "two": "beside",
        "three": "cousin",
        "four": None,
        "five": "named-namespace",
    }
    [note] = result.stderr.splitlines()
    assert re.search(r"four.* is ambiguous, as \S+/d/east/\S+ and \S+/d/west/", note)


def test_what_a_folder_holds_besides_releases_is_skipped_or_noted(space, tmp_path):
    overlay = resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "app", values={"a": 1})
    inline = {"target": {"kind": "HelmRelease"}, "patch": "[]"}
    files = {
        "base/all.yaml": "\ufeff" + yaml.safe_dump_all([registry("app"), release()]),
        "base/values.yaml": "replicas: [",
        "prod/partial.yaml": [overlay],
        "prod/whole.yaml": [release(suspend=True)],
        "prod/tag.yaml": [resource(SOURCES, "OCIRepository", "app", ref={"tag": "2.0.0"})],
        "prod/kustomization.yaml": [kustomization(patches=[{"path": "whole.yaml"}, inline])],
        "typed.yaml": [release("typed", suspend="paused")],
        "templates/release.yaml": "kind: HelmRelease\n{{- include 'x' }}\n",
        ".archive/old.yaml": [release("old")],
    }
    folder = write_tree(tmp_path / "repo", files)
    (folder / "loop").symlink_to(folder)

    result = space.keelson("import", "-f", folder)

    assert charts_of(result.stdout) == {"app": "app"}
    noted = re.findall(rf"^keelson: {folder}/(\S+):", result.stderr, re.MULTILINE)
    assert set(noted) == files.keys() - {"base/all.yaml", "base/values.yaml", ".archive/old.yaml"}
    assert result.stdout.count("--trusted-namespaces") == 1


def test_kept_sources_are_referred_to_and_a_chart_template_becomes_a_helm_chart(space, tmp_path):
    git = {"kind": "GitRepository", "name": "mono", "namespace": "flux-system"}
    template = {"chart": "./shop", "reconcileStrategy": "Revision", "valuesFiles": ["prod.yaml"]}
    chart = {"metadata": {"labels": {"shard": "a"}}, "spec": {**template, "sourceRef": git}}
    artifact = {"kind": "ExternalArtifact", "name": "made", "namespace": "builds"}
    originals = [
        placed(helm_release(chart=chart, interval="3m"), "apps"),
        release(chartRef=artifact),
    ]
    folder = write_tree(tmp_path / "repo", {"all.yaml": originals})

    result = space.keelson("import", "flux", "--keep-sources", "-f", folder)

    helm_chart, from_git, from_artifact = yaml.safe_load_all(result.stdout)
    identity = {"name": "apps-app-chart", "namespace": "flux-system"}
    assert helm_chart == {
        "apiVersion": SOURCES,
        "kind": "HelmChart",
        "metadata": {**identity, "labels": {"shard": "a"}},
        "spec": {**template, "interval": "3m", "sourceRef": {"kind": git["kind"], "name": "mono"}},
    }
    assert from_git["spec"]["chart"] == {"sourceRef": {"kind": "HelmChart", **identity}}
    assert from_artifact["spec"]["chart"] == {"sourceRef": artifact}
    assert (result.stderr, result.stdout.count("--trusted-namespaces")) == ("", 1)
    assert_accepted(space, [from_git])


def patching(patch, **target):
    return {"postRenderers": [{"kustomize": {"patches": [{"patch": patch, "target": target}]}}]}


CHECK = {"apiVersion": "example.test/v1", "kind": "Widget", "current": "status.ok"}
GROUP_CHECK = {"apiVersion": "example.test/v1", "current": "status.ok"}
NO_HOOKS = {"install": {"disableHooks": True}, "upgrade": {"disableHooks": True}}
WORD = {"kind": "Secret", "name": "s", "targetPath": "login.word"}
TYPED = WORD | {"setAs": "Typed"}
BARE = "metadata: {annotations: {port: 80}}"
SETTINGS = [
    ({"install": {"remediation": {"retries": 2}}}, {"retries": 2}, set()),
    (
        {"upgrade": {"remediation": {"retries": -1}}},
        {"onFailure": "Rollback", "retries": None},
        {"spec.upgrade.remediation.retries"},
    ),
    (
        {"upgrade": {"remediation": {"retries": 2, "remediateLastFailure": False}}},
        {"retries": 2},
        set(),
    ),
    (
        {
            "install": {"remediation": {"retries": -1}, "replace": True, "disableWait": False},
            "upgrade": {"remediation": {"retries": 3}, "cleanupOnFail": True},
            "uninstall": {"keepHistory": False},
        },
        {"onFailure": "Rollback", "retries": 3},
        set(),
    ),
    (
        {"upgrade": {"strategy": {"name": "RetryOnFailure"}, "remediation": {"retries": 3}}},
        {"retries": None},
        set(),
    ),
    (
        {"upgrade": {"remediation": {"retries": 1, "strategy": "uninstall"}}},
        {"retries": 1},
        {"spec.upgrade.remediation.strategy"},
    ),
    ({"install": {"timeout": "15m"}}, {"timeout": "15m"}, set()),
    ({"timeout": "1h", "upgrade": {"timeout": "1m"}}, {"timeout": "1h"}, {"spec.upgrade.timeout"}),
    ({"upgrade": {"cleanupOnFail": True}}, {}, {"spec.upgrade.cleanupOnFail"}),
    ({"upgrade": {"ofALaterFlux": False}}, {}, {"spec.upgrade.ofALaterFlux"}),
    ({"healthCheckExprs": [CHECK]}, {"healthChecks": [CHECK]}, set()),
    ({"healthCheckExprs": [GROUP_CHECK]}, {"healthChecks": [GROUP_CHECK]}, set()),
    ({"healthCheckExprs": [CHECK | {"kind": ""}]}, {"healthChecks": [GROUP_CHECK]}, set()),
    ({"maxHistory": -1}, {"maxHistory": 0}, set()),
    ({"install": {"remediation": {"retries": 2**31}}}, {"retries": 2**31 - 1}, set()),
    (NO_HOOKS, {"hooks": {"skip": ["*"]}}, {"spec.upgrade.disableHooks"}),
    (NO_HOOKS | {"uninstall": {"disableHooks": True}}, {"hooks": {"skip": ["*"]}}, set()),
    ({"storageNamespace": "records"}, {"storageNamespace": "records"}, set()),
    (
        {"targetNamespace": "shop"},
        {"targetNamespace": "shop", "releaseName": "shop-app"},
        {"spec.storageNamespace"},
    ),
    ({"valuesFrom": [WORD]}, {"valuesFrom": [TYPED]}, set()),
    (
        {"valuesFrom": [WORD | {"literal": True}]},
        {"valuesFrom": [WORD | {"setAs": "Literal"}]},
        set(),
    ),
    (
        {"valuesFrom": [WORD, WORD], "values": {"login": {"word": ""}}},
        {"valuesFrom": [TYPED, TYPED], "values": {"login": {"word": ""}}},
        {"spec.valuesFrom[1].targetPath"},
    ),
    (
        {"commonMetadata": {"labels": {"team": "a"}}},
        {"patches": [{"patch": "metadata:\n  labels:\n    team: a\n"}]},
        set(),
    ),
    (
        patching("[]", kind="(Job|Pod)", name="web-.*"),
        {
            "patches": [
                {"target": {"kind": kind, "namePattern": "web-.*"}, "patch": "[]"}
                for kind in ("Job", "Pod")
            ]
        },
        set(),
    ),
    (
        patching(BARE, kind="Pod"),
        {"patches": [{"target": {"kind": "Pod"}, "type": "Strategic", "patch": BARE}]},
        set(),
    ),
    (patching("[]", kind=".*Set"), {}, {"spec.postRenderers[0].kustomize.patches[0]"}),
]


@pytest.mark.parametrize(("settings", "carried", "noted"), SETTINGS)
def test_a_setting_is_carried_over_or_noted(space, settings, carried, noted):
    [result], named = imported(space, "--keep-sources", "-f", space.save(release(**settings)))

    assert_accepted(space, [result])
    del result["spec"]["chart"]
    wanted = {"drift": "Ignore", "retries": 0, **carried}
    assert (result["spec"], named) == ({k: v for k, v in wanted.items() if v is not None}, noted)


def test_a_sources_keys_and_its_interval_go_into_the_release(space, tmp_path):
    keys = {"secretRef": {"name": "keys"}}
    source = registry(
        "app", ref={"semver": "1.x"}, interval="2m", verify={"provider": "cosign", **keys}
    )
    original = release(interval="1h")
    original["metadata"]["annotations"] = {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
    files = {
        "keyed/all.yaml": [source, original],
        "keyless/all.yaml": [
            registry("app", interval="2m", verify={"provider": "cosign"}),
            original,
        ],
    }

    (keyed, keyless), named = imported(space, "-f", write_tree(tmp_path / "repo", files))

    assert keyed["spec"]["chart"]["repository"]["verify"] == keys
    assert (keyed["spec"]["interval"], keyless["spec"]["interval"]) == ("2m", "1h")
    assert keyed["metadata"] == original["metadata"]
    assert named == {"spec.verify"}
    assert_accepted(space, [keyed])


def test_an_output_folder_gets_the_layout_and_keeps_variables_and_other_documents(space, tmp_path):
    varying = release(
        suspend="${PAUSED}",
        maxHistory="${KEPT:=3}",
        upgrade={"remediation": {"retries": "${TRIES}"}, "crds": "${CRDS}"},
    )
    source = "# Renovate reads this.\n" + yaml.safe_dump(registry("app"))
    files = {"apps/a/all.yaml": source + "---\n" + yaml.safe_dump(varying), "other.yaml": "a: b"}
    folder, out = write_tree(tmp_path / "repo", files), tmp_path / "out"

    result = space.keelson("import", "flux", "-f", folder, "--output-dir", out)

    assert result.stdout == f"{out}/apps/a/all.yaml\n"
    text = (out / "apps/a/all.yaml").read_text()
    assert text.startswith("---\n" + source)
    for line in "suspend: ${PAUSED}", "maxHistory: ${KEPT:=3}", "retries: ${TRIES}":
        assert f"\n  {line}\n" in text
    assert "spec.upgrade.crds of HelmRelease app is not carried over" in result.stderr

    space.keelson("import", "flux", "-f", folder, "--output-dir", out)
    again = space.keelson("import", "flux", "-f", folder, "--output-dir", folder, check=False)
    assert again.returncode == 1 and "exists, so nothing is written" in again.stderr


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"interval": "3600000ms"}, "spec.interval"),
        ({"releaseName": "Upper"}, "spec.releaseName"),
        ({"valuesFrom": [WORD] * 65}, "spec.valuesFrom"),
        ({"valuesFrom": [WORD | {"targetPath": "a[10000]"}]}, "spec.valuesFrom[*].targetPath"),
        ({"healthCheckExprs": [CHECK | {"current": ""}]}, "spec.healthChecks[*].current"),
        ({"driftDetection": {"ignore": [{"paths": ["spec"]}]}}, "spec.driftIgnore[*].paths[*]"),
        ({"chartRef": {"kind": "OCIRepository", "name": "odd"}}, "spec.chart.repository.digest"),
    ],
)
def test_a_release_that_the_api_server_would_refuse_is_skipped(space, tmp_path, settings, field):
    odd = registry("odd", ref={"digest": "sha512:" + "0" * 128}) | {"metadata": {"name": "odd"}}
    objects = [registry("app"), odd, release("unfit", **settings), release("fit")]

    result = space.keelson("import", "-f", write_tree(tmp_path, {"a.yaml": objects}) / "a.yaml")

    assert charts_of(result.stdout) == {"fit": "app"}
    [note] = result.stderr.splitlines()
    assert f"HelmRelease unfit: the API server would refuse its ChartRelease: {field}" in note


def test_a_name_that_is_too_long_is_shortened_wherever_it_stands(space, tmp_path):
    name = "a" * 49 + "." + "b" * 30
    files = {"all.yaml": [release(name), release("user", dependsOn=[{"name": name}])]}

    result = space.keelson("import", "flux", "--keep-sources", "-f", write_tree(tmp_path, files))

    long, user = yaml.safe_load_all(result.stdout)
    digits = hashlib.sha256(name.encode()).hexdigest()[:12]
    assert long["metadata"]["name"] == f"{'a' * 49}-{digits}"
    assert long["spec"]["releaseName"] == f"{'a' * 40}-{digits}"
    assert user["spec"]["dependsOn"] == [long["metadata"]]
    [note] = result.stderr.splitlines()
    assert "metadata.name is shortened" in note
    assert_accepted(space, [long, user])


def test_a_chart_template_may_be_that_of_an_oci_repository(space):
    source = {"url": "oci://registry.example.test/charts/demo", "ref": {"tag": "1.0.0"}}
    template = {"kind": "OCIRepository", "spec": {**source, "version": "*"}}
    file = space.save(helm_release(chart=template, interval="3m"))

    [fetching], named = imported(space, "-f", file)
    (kept, referring), named_too = imported(space, "-f", file, "--keep-sources")

    repository = {"url": "oci://registry.example.test/charts", "name": "demo", "version": "1.0.0"}
    assert fetching["spec"]["chart"] == {"repository": repository}
    assert kept["spec"].pop("layerSelector")["operation"] == "copy"
    assert kept == resource(SOURCES, "OCIRepository", "app-chart", **source, interval="3m")
    assert referring["spec"]["chart"]["sourceRef"] == {"kind": kept["kind"], "name": "app-chart"}
    assert named == named_too == set()
    assert_accepted(space, [fetching, referring])


def broken_links(result):
    """What the imported releases would wait for, and the HelmReleases that would wait for them."""
    needed = re.findall(r"names (\S+), which is not imported.* Move that one first", result.stderr)
    waiting = re.findall(r"HelmRelease (\S+) depends on this release.* Move both", result.stderr)
    return needed, waiting


def test_a_dependency_between_the_two_tools_is_noted_in_files(space, tmp_path):
    def needing(name, *others):
        return release(name, dependsOn=list(others))

    moved = resource("keelson.dev/v1alpha1", "ChartRelease", "cache")
    files = {
        "db.yaml": [release("db")],
        "cache.yaml": [placed(moved, "shop")],
        "web.yaml": [placed(needing("web", {"name": "db"}, {"name": "cache"}), "shop")],
        "front.yaml": [placed(needing("front", {"name": "web", "namespace": "shop"}), "edge")],
        "namesake.yaml": [placed(needing("other", {"name": "web"}), "edge")],
    }
    flags = ["--keep-sources", "-f", write_tree(tmp_path / "repo", files)]

    alone = space.keelson("import", "flux", "web", *flags)

    assert broken_links(alone) == (["shop/db"], ["edge/front"])
    assert "Only these files were searched for dependsOn" in alone.stdout
    assert broken_links(space.keelson("import", "flux", "db", *flags)) == ([], ["shop/web"])
    assert broken_links(space.keelson("import", "flux", *flags)) == (["edge/web"], [])


@pytest.fixture
def kinds(space):
    kinds = Kinds(space)
    try:
        yield kinds.start()
    finally:
        kinds.stop()
        kinds.storage.close()


def test_a_dependency_between_the_two_tools_is_noted_in_a_cluster(space, spaces, kinds):
    def put(namespace, name, *others):
        space.cluster.kubectl_apply(placed(release(name, dependsOn=list(others)), namespace))

    def run(*arguments):
        return space.keelson("import", "flux", "--keep-sources", *arguments)

    edge = spaces().name
    put(space.name, "db")
    put(space.name, "web", {"name": "db"})
    put(edge, "front", {"name": "web", "namespace": space.name})

    assert broken_links(run("web", "-n", space.name)) == ([f"{space.name}/db"], [f"{edge}/front"])
    assert broken_links(run("-n", space.name)) == ([], [f"{edge}/front"])
    assert broken_links(run("-A")) == ([], [])

    for name, namespace in ("db", space.name), ("front", edge):
        [moved] = yaml.safe_load_all(run(name, "-n", namespace).stdout)
        space.cluster.kubectl_apply({**moved, "spec": {**moved["spec"], "suspend": True}})
    assert broken_links(run("web", "-n", space.name)) == ([], [])


def test_an_import_says_so_if_it_may_not_look_for_dependents_everywhere(space, kinds):
    for item in release("db"), release("web", dependsOn=[{"name": "db"}]):
        space.cluster.kubectl_apply(placed(item, space.name))
    rule = {"apiGroups": ["helm.toolkit.fluxcd.io"], "resources": ["*"], "verbs": ["list"]}
    space.grant("team", [rule])
    token = space.cluster.run("kubectl", "create", "token", "team", "-n", space.name).stdout
    config = yaml.safe_load(Path(space.cluster.kubeconfig).read_text())
    for user in config["users"]:
        user["user"] = {"token": token.strip()}
    flags = ["--keep-sources", "-n", space.name, "--kubeconfig", space.save(config)]
    eventually(lambda: not space.keelson("import", "flux", *flags, check=False).returncode)

    result = space.keelson("import", "flux", "db", *flags)

    assert broken_links(result) == ([], [f"{space.name}/web"])
    assert "the HelmReleases of other namespaces could not be listed" in result.stderr
