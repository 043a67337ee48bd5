"""`keelson import` on a GitOps repository's folders, and on Flux's settings one by one."""

import re

import pytest
import yaml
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
