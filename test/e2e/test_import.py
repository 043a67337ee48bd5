"""`keelson import`, from files and from the cluster."""

import hashlib
import json
import re
from pathlib import Path

import pytest
import yaml
from charts import DEPLOYMENT, chart, crd
from cluster import CRDS
from repositories import Site
from space import encode

SAMPLES = Path(__file__).parent / "imports"
DIGEST = "sha256:" + "0" * 64


def imported(space, *arguments):
    """The objects, and the fields that the notes name."""
    result = space.keelson("import", *arguments)
    assert result.stdout.count("# Note: ") == len(result.stderr.splitlines())
    named = re.findall(r"^# Note: (spec\S+) of", result.stdout, re.MULTILINE)
    return list(yaml.safe_load_all(result.stdout)), set(named)


def assert_accepted(space, objects):
    moved = [{**item, "metadata": {"name": item["metadata"]["name"]}} for item in objects]
    flags = ["-n", space.name, "--dry-run=server", "--validate=strict"]
    space.cluster.kubectl_apply(*moved, flags=flags)


def resource(api, kind, name, **spec):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, "spec": spec}


def helm_release(name="app", source="HelmRepository", **spec):
    template = {"spec": {"chart": "demo", "sourceRef": {"kind": source, "name": "charts"}}}
    return resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, **{"chart": template, **spec})


def helm_chart(name="app", **spec):
    return resource("helm.cattle.io/v1", "HelmChart", name, **spec)


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site")
    yield site
    site.close()


def test_flux_releases_are_converted_and_what_is_left_is_named(space):
    (web, cache), named = imported(space, "-f", SAMPLES / "flux.yaml")

    assert web["metadata"] == {"name": "web", "namespace": "apps", "labels": {"team": "shop"}}
    repository = {"url": "https://charts.example.test/stable", "name": "storefront"}
    assert web["spec"] == {
        "chart": {
            "repository": {**repository, "version": "1.10", "secretRef": {"name": "shop-login"}}
        },
        "releaseName": "shop-web",
        "targetNamespace": "shop",
        "createNamespace": True,
        "serviceAccountName": "deployer",
        "interval": "5m",
        "timeout": "90s",
        "test": True,
        "dependsOn": [{"name": "cache"}],
        "wait": False,
        "storageNamespace": "apps",
        "onFailure": "Rollback",
        "retries": 3,
        "drift": "Report",
        "driftIgnore": [
            {"target": {"kind": "Deployment"}, "paths": ["/spec/replicas"]},
            {"target": {"labelSelector": "tuned=yes"}, "paths": ["/data"]},
        ],
        "valuesFrom": [
            {"kind": "Secret", "name": "web-values", "key": "production.yaml", "optional": True}
        ],
        "values": {"replicas": 3, "title": "Café"},
        "patches": [
            {
                "target": {"kind": "Deployment", "name": "web"},
                "patch": '[{"op": "remove", "path": "/spec/replicas"}]',
            },
            {"target": {"kind": "Service"}, "patch": "metadata:\n  labels:\n    tier: front\n"},
            {
                "target": {"kind": "Deployment"},
                "type": "Strategic",
                "patch": "spec: {template: {spec: {containers: [{name: web, tty: true}]}}}\n",
            },
        ],
    }
    registry = {"url": "oci://registry.example.test/charts", "name": "cache"}
    assert cache["spec"] == {
        "retries": 0,
        "chart": {"repository": {**registry, "version": "2.x", "plainHTTP": True}},
        "drift": "Ignore",
        "valuesYAML": "resources: null\n",
    }
    assert named == {
        "spec.certSecretRef",
        "spec.passCredentials",
        "spec.chart.spec.valuesFiles",
        "spec.dependsOn[0].readyExpr",
        "spec.install.disableHooks",
        "spec.upgrade.force",
        "spec.test.enable",
        "spec.postRenderers[0].kustomize.images",
    }
    assert_accepted(space, [web, cache])


def test_a_k3s_chart_keeps_the_order_of_its_values(space):
    (values, release), named = imported(space, "k3s", "proxy", "-f", SAMPLES / "k3s.yaml")

    assert values["data"] == {"values-1.yaml": "replicas: 2\n"}
    assert release["spec"]["valuesFrom"] == [
        {"kind": "ConfigMap", "name": values["metadata"]["name"], "key": "values-1.yaml"},
        {"kind": "Secret", "name": "proxy-values", "key": "keys.yaml"},
    ]
    assert release["spec"]["valuesYAML"] == "replicas: 4\n"
    assert release["spec"]["values"] == {
        "image": {"tag": "12"},
        "metrics": {"enabled": True},
        "port": 8443,
        "labels": {"example.test/tier": "edge"},
    }
    assert release["spec"]["chart"]["repository"]["secretRef"] == {"name": "proxy-login"}
    assert named == {
        "spec.set.hosts[0]",
        "spec.jobImage",
        "spec.repoCAConfigMap",
        "spec.failurePolicy",
    }
    assert_accepted(space, [values, release])


@pytest.mark.parametrize(
    ("suffix", "fields"),
    [
        (":1.2.3", {"version": "1.2.3"}),
        (f"@{DIGEST}", {"digest": DIGEST}),
        (f":1.2.3@{DIGEST}", {"version": "1.2.3", "digest": DIGEST}),
    ],
)
def test_a_k3s_chart_may_have_its_tag_and_digest_in_its_url(space, suffix, fields):
    url = "oci://registry.example.test:5000/charts"

    [release], _ = imported(space, "-f", space.save(helm_chart(chart=f"{url}/demo{suffix}")))

    assert release["spec"]["chart"] == {"repository": {"url": url, "name": "demo", **fields}}
    assert_accepted(space, [release])


@pytest.mark.parametrize(
    ("fields", "noted"),
    [({}, {"spec.version"}), ({"version": "1.x"}, {"spec.version"}), ({"version": "1.2.3"}, set())],
)
def test_a_k3s_chart_that_keelson_would_upgrade_is_noted(space, fields, noted):
    file = space.save(helm_chart(chart="oci://registry.example.test/demo", **fields))

    assert imported(space, "-f", file)[1] == noted
    remarks = space.keelson("import", "-f", file).stdout.replace("\n# ", " ")
    assert "corrects drift" in remarks and "the checksum of a generated Secret" in remarks


def test_a_release_that_cannot_be_carried_over_installs_nothing(space):
    remote = helm_release("n" * 60, "GitRepository", kubeConfig={"configMapRef": {"name": "far"}})

    [release], named = imported(space, "-f", space.save(remote))

    digits = hashlib.sha256(b"n" * 60).hexdigest()[:12]
    assert release["spec"]["releaseName"] == f"{'n' * 40}-{digits}"
    assert release["spec"]["chart"] == {"configMap": {"name": "n" * 60 + "-chart"}}
    assert release["spec"]["suspend"] is True
    assert release["spec"]["kubeConfig"] == {"secretRef": {"name": "far"}}
    assert any(path.startswith("spec.kubeConfig.configMapRef") for path in named)


def test_a_kubeconfig_is_carried_over(space):
    reference = {"secretRef": {"name": "far", "key": "config"}}

    [release], named = imported(space, "-f", space.save(helm_release(kubeConfig=reference)))

    assert release["spec"]["kubeConfig"] == reference and "suspend" not in release["spec"]
    assert not any("kubeConfig" in path for path in named)
    assert_accepted(space, [release])


def test_text_stays_text(space):
    awkward = ["yes", "No", "0755", "1e3", "1:30", "2024-01-01", "~", "", " a", "a: b", "#", "*a"]
    awkward += ["two\nlines", " indented\n", "kept\n\n", "\x1b[2J", "\u2028", "\U0001f680", "<<"]
    values = {"list": awkward, "keys": dict.fromkeys(awkward[:-1], 1), "large": 2**53 + 1}
    original = helm_release(values=values, **{"odd\nkind: Secret\u2028a: b": 1})
    file = space.folder / "release.yaml"
    file.write_text(yaml.safe_dump(original).replace("1e3", "'1e3'"))

    [release], _ = imported(space, "-f", file)

    assert release.keys() == {"apiVersion", "kind", "metadata", "spec"}
    assert release["spec"]["values"] == values
    assert "- 1e3" not in space.keelson("import", "-f", file).stdout  # a number to Go's parser


def test_wrong_input_is_refused_and_nothing_is_printed(space):
    numbered = helm_chart(chart="oci://registry.example.test/demo", version=1.1)
    deep = helm_chart(chart="oci://registry.example.test/demo", set={"a." * 31 + "a": 1})
    for arguments, words in [
        (["-f", space.save(numbered)], "version must be a string"),
        (["-f", space.save(deep)], "spec.set is deeper than the limit of 30"),
        (["-f", space.save(helm_release(chart={}))], "names no source"),
        (["-f", space.save(b"a: [")], "line"),
        (["-f", space.save(b"a: 1\r---\rb: 2\r")], "CR alone"),
        (["flux", "-f", SAMPLES / "k3s.yaml"], "found no Flux HelmRelease in the files"),
        (["helm", "-n", space.name], f"no deployed Helm release in namespace {space.name}"),
        (["web"], "flux, k3s or helm"),
    ]:
        result = space.keelson("import", *arguments, check=False)
        assert (result.returncode, result.stdout) == (1, "")
        assert words in result.stderr


def test_what_the_cluster_has_is_imported_and_installs(space, site):
    site.publish([chart()])
    originals = [
        resource("source.toolkit.fluxcd.io/v1", "HelmRepository", "charts", url=site.url),
        helm_release(values={"text": "from flux"}),
        helm_chart("edge", chartContent=encode(chart("2.0.0")), set={"text": "from k3s"}),
    ]
    definitions = []
    for original in originals:
        group, number = original["apiVersion"].split("/")
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        served = {"name": number, "served": True, "storage": True}
        versions = [{**served, "schema": {"openAPIV3Schema": schema}}]
        definitions.append(crd(group, kind=original["kind"], versions=versions))
    try:
        for definition in definitions:
            space.put_crd(definition, "test")
        space.cluster.kubectl_apply(*originals, flags=["-n", space.name])
        objects, named = imported(space, "-A")
    finally:
        for definition in definitions:
            space.cluster.delete(f"{CRDS}/{definition['metadata']['name']}")

    assert named == set()
    space.cluster.kubectl_apply(*objects)
    assert space.release().ready().settings == {"version": "1.0.0", "text": "from flux"}
    assert space.release("edge").ready().settings == {"version": "2.0.0", "text": "from k3s"}


def test_a_helm_release_moves_to_keelson_and_back(space, site):
    archive = chart(files={"templates/app.yaml": DEPLOYMENT, "values.yaml": "image: unwanted"})
    site.publish([archive, chart("2.0.0")])
    space.helm("install", "app", space.save(archive), "--set", "text=hello,image=null")
    before = space.find("deployments", "app")["metadata"]

    [waiting], _ = imported(space, "helm", "app", "-n", space.name)
    assert waiting["spec"]["chart"] == {"configMap": {"name": "app-chart"}}
    objects, _ = imported(space, "helm", "-n", space.name, "--repository", site.url)
    space.roll_out("app")
    space.cluster.kubectl_apply(*objects)

    release = space.release().ready()
    assert release.status["revision"] == 2
    assert release.settings == {"version": "1.0.0", "text": "hello"}
    after = space.find("deployments", "app")["metadata"]
    assert (after["uid"], after["generation"]) == (before["uid"], before["generation"])

    release.edit(deletionPolicy="Orphan").delete()
    space.helm("upgrade", "app", "demo", "--repo", site.url, "--reset-then-reuse-values")
    assert release.settings == {"version": "2.0.0", "text": "hello"}
    assert json.loads(space.helm("list", "-o", "json"))[0]["revision"] == "3"


def test_records_that_are_kept_away_from_the_objects_give_both_namespaces(space, spaces):
    target = spaces().name
    space.install(chart(), targetNamespace=target, storageNamespace=space.name).ready()

    [release], _ = imported(space, "helm", "-n", space.name)

    spec = release["spec"]
    assert (spec["targetNamespace"], spec["storageNamespace"]) == (target, space.name)
