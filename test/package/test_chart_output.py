"""What charts/keelson renders. test/e2e/test_chart.py installs it."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml
from harness.helm_output import comparable

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "charts/keelson"
EVERYTHING = Path(__file__).with_name("every_value.yaml")


def run(*command, **options):
    return subprocess.run(command, text=True, capture_output=True, **options)


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def render(*flags):
    text = succeed("helm", "template", "keelson", CHART, "-n", "ops", *flags)
    return {item["kind"]: item for item in yaml.load_all(text, yaml.CSafeLoader)}


def test_the_generated_files_are_current():
    succeed(ROOT / "hack/manifests", "--check")


def test_the_chart_has_the_version_of_the_program(keelson):
    metadata = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert metadata["version"] == metadata["appVersion"]
    assert metadata["version"] in succeed(keelson, "--version").split()


@pytest.mark.parametrize("flags", [[], ["-f", EVERYTHING]], ids=["defaults", "everything"])
def test_helm_finds_no_fault_and_keelson_renders_the_same(keelson, flags):
    succeed("helm", "lint", "--strict", CHART, *flags)
    arguments = ["template", "keelson", CHART, *flags]
    assert comparable(succeed(keelson, *arguments)) == comparable(succeed("helm", *arguments))


def test_the_values_reach_the_pod():
    values = yaml.safe_load(EVERYTHING.read_text())
    template = render("-f", EVERYTHING)["Deployment"]["spec"]["template"]
    pod = template["spec"]
    (container,) = pod["containers"]

    assert container["image"] == "registry.example.test/keelson@" + values["image"]["digest"]
    assert container["args"][3:] == [
        "--workers=2",
        "--log-level=debug",
        "--trusted-namespaces=ops",
        "--shared-namespaces=ops,crds",
        "--allowed-repositories=https://charts.example.test/,oci://registry.example.test/",
        "--selector=shard in (a, b)",
        "--cache-dir=/var/cache/keelson",
        "--lease-name=ab",
    ]
    assert container["env"][1:] == values["extraEnv"]
    assert container["volumeMounts"][1:] == values["extraVolumeMounts"]
    assert pod["volumes"][1:] == values["extraVolumes"]
    assert pod["imagePullSecrets"] == [{"name": "login"}]
    assert pod["nodeSelector"] == {"kubernetes.io/os": "linux", "pool": "system"}
    for field in ("tolerations", "affinity", "topologySpreadConstraints", "priorityClassName"):
        assert pod[field] == values[field]
    assert template["metadata"]["annotations"] == values["podAnnotations"]
    labels = template["metadata"]["labels"]
    assert (labels["team"], labels["tier"]) == ("platform", "control")


def test_each_receiver_finds_its_url_in_a_mounted_secret():
    notice = {"type": "slack", "severity": "error", "namespaces": ["a"], "selector": "a=b"}
    notices = [notice | {"urlSecret": {"name": "chat", "key": "hook"}}]
    objects = render("--set-json", f"notices={json.dumps(notices)}")
    template = objects["Deployment"]["spec"]["template"]
    (container,) = template["spec"]["containers"]
    folder = container["volumeMounts"][1]["mountPath"]
    listed, secret = template["spec"]["volumes"][1]["projected"]["sources"]

    assert f"--notify={folder}/receivers.yaml" in container["args"]
    assert listed["configMap"]["name"] == objects["ConfigMap"]["metadata"]["name"]
    receivers = yaml.safe_load(objects["ConfigMap"]["data"]["receivers.yaml"])
    assert receivers == [notice | {"urlFile": f"{folder}/url-0"}]
    items = [{"key": "hook", "path": "url-0"}]
    assert secret == {"secret": {"name": "chat", "optional": True, "items": items}}
    assert "checksum/notices" in template["metadata"]["annotations"]


def test_the_cache_has_a_volume():
    pod = render()["Deployment"]["spec"]["template"]["spec"]
    ((mount,), (volume,)) = pod["containers"][0]["volumeMounts"], pod["volumes"]
    assert f"--cache-dir={mount['mountPath']}" in pod["containers"][0]["args"]
    assert volume["name"] == mount["name"] and "emptyDir" in volume


@pytest.mark.parametrize("flags", [[], ["--set", "flux.networkPolicy=true"]])
def test_the_metrics_are_fenced_in_and_egress_is_not(flags):
    spec = render("-s", "templates/network-policy.yaml", *flags)["NetworkPolicy"]["spec"]
    assert spec["policyTypes"] == ["Ingress"] and "egress" not in spec
    (rule,) = spec["ingress"]
    assert [peer["namespaceSelector"]["matchLabels"] for peer in rule["from"]] == [
        {"kubernetes.io/metadata.name": "ops"},
        {"kubernetes.io/metadata.name": "monitoring"},
        {"metrics": "enabled"},
    ]


def test_the_way_to_the_artifacts_of_flux_is_opened_at_both_ends():
    settings = (
        "networkPolicy.egress[0].ports[0].port=443,flux.networkPolicy=true,flux.namespace=gitops"
    )
    text = succeed("helm", "template", "keelson", CHART, "-n", "ops", "--set", settings)
    policies = [item for item in yaml.safe_load_all(text) if item["kind"] == "NetworkPolicy"]
    specs = {item["metadata"]["namespace"]: item["spec"] for item in policies}
    out, into = specs["ops"]["egress"][-1], specs["gitops"]["ingress"][0]

    assert out["ports"] == into["ports"] == [{"protocol": "TCP", "port": 9090}]
    assert list(out["to"][0]["namespaceSelector"]["matchLabels"].values()) == ["gitops"]
    assert list(into["from"][0]["namespaceSelector"]["matchLabels"].values()) == ["ops"]
    assert into["from"][0]["podSelector"] == specs["ops"]["podSelector"]


def test_a_label_cannot_take_the_pods_out_of_their_selector():
    spec = render("--set", r"podLabels.app\.kubernetes\.io/name=other")["Deployment"]["spec"]
    assert spec["selector"]["matchLabels"].items() <= spec["template"]["metadata"]["labels"].items()


def test_only_several_replicas_get_a_disruption_budget():
    assert "PodDisruptionBudget" not in render()
    assert render("--set", "replicas=2")["PodDisruptionBudget"]["spec"]["maxUnavailable"] == 1


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("replicaCount=2", "replicaCount"),
        ("logLevel=loud", "/logLevel"),
        ("image.digest=abc", "/image/digest"),
        ("allowedRepositories={charts.example.test}", "/allowedRepositories/0"),
        ("rbac.clusterAdmin=false,trustedNamespaces={ops}", "needs rbac.clusterAdmin"),
        ("rbac.aggregateToEdit=true,trustedNamespaces={ops,apps}", "cluster admins"),
        ("rbac.aggregateToEdit=true,trustedNamespaces={*}", "cluster admins"),
    ],
)
def test_a_mistaken_or_unsafe_value_is_refused(setting, message):
    result = run("helm", "template", "keelson", CHART, "-n", "ops", "--set", setting)
    assert result.returncode == 1
    assert message in result.stderr


def test_the_alerts_fire_when_they_should(tmp_path):
    objects = render("-f", EVERYTHING)
    (endpoint,) = objects["ServiceMonitor"]["spec"]["endpoints"]
    assert endpoint["honorLabels"]
    assert endpoint["relabelings"][0]["replacement"] == "ops/keelson"

    (tmp_path / "rules.yaml").write_text(json.dumps(objects["PrometheusRule"]["spec"]))
    (tmp_path / "cases.yaml").write_text(EVERYTHING.with_name("alert_cases.yaml").read_text())
    succeed("promtool", "check", "rules", "--lint-fatal", "rules.yaml", cwd=tmp_path)
    succeed("promtool", "test", "rules", "cases.yaml", cwd=tmp_path)


def test_the_queries_of_the_dashboard_parse(tmp_path):
    dashboard = json.loads(render("-f", EVERYTHING)["ConfigMap"]["data"]["keelson.json"])
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    rules = [
        {"record": f"query{number}", "expr": query.replace("$__rate_interval", "5m")}
        for number, query in enumerate(queries)
    ]
    (tmp_path / "rules.yaml").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    checked = succeed("promtool", "check", "rules", tmp_path / "rules.yaml")
    assert f"{len(queries)} rules found" in checked
