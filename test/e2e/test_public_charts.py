"""Public charts: installing them, and walking their upgrade paths with custom resources present."""

import json

import pytest
import yaml
from cluster import CRDS, eventually
from space import BUNDLE_VERSION, OWNER

# With no node, nothing answers the charts' admission webhooks.
NO_ADMISSION = [
    {"target": {"kind": kind}, "patch": "webhooks: null"}
    for kind in ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
]
NEEDS_NEWER_CEL = ("kubeflow-trainer-2.2.1", "kubeflow-trainer-2.3.0")
OTEL_VALUES = "opentelemetry-operator/own-self-signed.yaml"
TEMPORAL_VALUES = "temporal-worker-controller/own-no-cert-manager.yaml"


class Public:
    def __init__(self, space, folder):
        self.space = space
        self.folder = folder
        self.made = []

    def archive(self, name):
        if name in NEEDS_NEWER_CEL and self.space.cluster.minor_version <= 30:
            pytest.skip(f"Kubernetes 1.30 cannot compile the CEL rules in the CRDs of {name}")
        return (self.folder / f"{name}.tgz").read_bytes()

    def values(self, name):
        return yaml.safe_load((self.folder / "values" / name).read_text())

    def add(self, api_version, kind, spec, name="theirs", namespaced=True):
        scope = f"/namespaces/{self.space.name}" if namespaced else ""
        path = f"/apis/{api_version}{scope}/{kind.lower()}s/{name}"
        made = self.space.cluster.apply(
            path, {"apiVersion": api_version, "kind": kind, "spec": spec}
        )
        self.made = [item for item in self.made if item[0] != path] + [
            (path, made["metadata"]["uid"], spec)
        ]
        return path

    def assert_all_survive(self, rename=lambda path: path):
        for path, uid, spec in self.made:
            now = self.space.cluster.get(rename(path))
            assert now["metadata"]["uid"] == uid
            assert_contains(now["spec"], spec)

    def walk(self, release, names):
        for name in names:
            release.put_chart(self.archive(name)).ready(120)
            self.assert_all_survive()


def assert_contains(whole, part):
    if isinstance(part, dict):
        for key, value in part.items():
            assert_contains(whole[key], value)
    elif isinstance(part, list):
        for item, value in zip(whole, part, strict=True):
            assert_contains(item, value)
    else:
        assert whole == part


@pytest.fixture
def public(space, shared_charts):
    yield Public(space, shared_charts)
    for item in space.cluster.get(space.releases)["items"]:
        space.release(item["metadata"]["name"]).edit(hooks={"skip": ["*"]}).delete()
    left = [
        f"{CRDS}/{definition['metadata']['name']}"
        for definition in space.cluster.get(f"{CRDS}?labelSelector=keelson.dev/chart")["items"]
        if not definition["spec"]["group"].endswith(".example.test")  # an earlier test's
    ]
    for path in left:
        space.cluster.patch(path, {"spec": {"conversion": {"strategy": "None", "webhook": None}}})
        space.cluster.delete(path)
    eventually(lambda: not any(map(space.cluster.find, left)))


def assert_installed(space, release, chart, crd_count):
    items = release.ready(120).status.get("crds", {}).get("items", [])
    assert len(items) == crd_count
    for item in items:
        labels = space.cluster.get(f"{CRDS}/{item['name']}")["metadata"]["labels"]
        assert (labels[OWNER], labels["keelson.dev/owner-namespace"]) == (release.name, space.name)
        assert f"{labels['keelson.dev/chart']}-{labels[BUNDLE_VERSION]}" == chart
    listed = {item["name"]: item for item in json.loads(space.helm("list", "-o", "json"))}
    assert (listed[release.name]["chart"], listed[release.name]["status"]) == (chart, "deployed")
    manifest = space.helm("get", "manifest", release.name)
    assert "\nkind: CustomResourceDefinition" not in manifest
    assert release.reconcile().status["revision"] == 1
    assert release.events("DriftCorrected") == []
    return manifest


@pytest.mark.parametrize(
    ("chart", "crd_count"), [("podinfo-6.14.1", 0), ("kubeflow-trainer-2.2.1", 4)]
)
def test_a_chart_installs_with_the_manifest_that_helm_renders(space, public, chart, crd_count):
    manifest = assert_installed(space, space.install(public.archive(chart)), chart, crd_count)
    rendered = space.helm(
        "template", "app", public.folder / f"{chart}.tgz", "--no-hooks", "--dry-run=server"
    )
    assert manifest.strip() == rendered.strip()


def test_a_controller_installs_after_its_crd_chart(space, public):
    chart, crds = "temporal-worker-controller-0.27.1", "temporal-worker-controller-crds-0.27.1"
    controller = space.install(
        public.archive(chart),
        values=public.values(TEMPORAL_VALUES),
        crds={"from": [{"name": "crds"}]},
    )
    controller.reaches("DependencyNotReady")
    assert_installed(space, space.install(public.archive(crds), "crds"), crds, 5)
    assert "kind: Deployment" in assert_installed(space, controller, chart, 0)


def test_a_generated_ca_in_the_crds_matches_the_hooks_secret(space, public):
    chart = "opentelemetry-operator-0.122.0"
    release = space.install(public.archive(chart), values=public.values(OTEL_VALUES))
    assert "kind: Deployment" in assert_installed(space, release, chart, 4)
    [secret] = space.cluster.get(space.path("secrets") + "?fieldSelector=type=kubernetes.io/tls")[
        "items"
    ]
    conversion = space.cluster.get(f"{CRDS}/opentelemetrycollectors.opentelemetry.io")["spec"][
        "conversion"
    ]
    assert conversion["webhook"]["clientConfig"]["caBundle"] == secret["data"]["ca.crt"]


def test_the_trainers_runtimes_wait_for_its_webhook(space, public):
    release = space.install(
        public.archive("kubeflow-trainer-2.2.1"), values={"runtimes": {"defaultEnabled": True}}
    )
    release.reaches("Progressing", "failed calling webhook", 120)
    release.edit(patches=NO_ADMISSION).ready()
    assert space.cluster.get("/apis/trainer.kubeflow.org/v1alpha1/clustertrainingruntimes")["items"]


@pytest.mark.long
def test_the_trainers_path(space, public):
    first, second, third = (f"kubeflow-trainer-{number}" for number in ("2.1.0", "2.2.1", "2.3.0"))
    release = space.install(public.archive(first), patches=NO_ADMISSION).ready(120)
    job = ("trainer.kubeflow.org/v1alpha1", "TrainJob")
    public.add(*job, {"runtimeRef": {"name": "torch"}, "labels": {"team": "a"}})

    release.put_chart(public.archive(second)).reaches(
        "CRDChangeUnsafe", "spec.labels would be dropped from 1 object", 120
    )
    public.assert_all_survive()
    public.add(*job, {"runtimeRef": {"name": "torch"}})
    release.reconcile()

    public.walk(release, [second, third, second, first, third])
    release.edit(values={"crds": {"enabled": False}}).ready()
    public.assert_all_survive()


@pytest.mark.long
def test_the_worker_controllers_path(space, public):
    def archives(number):
        return [
            public.archive(f"temporal-worker-controller-{part}{number}") for part in ("crds-", "")
        ]

    controller = space.install(
        public.archive("temporal-worker-controller-0.12.0"), patches=NO_ADMISSION
    ).ready()
    public.add("temporal.io/v1alpha1", "TemporalConnection", {"hostPort": "temporal:7233"})
    provider = space.install(archives("0.22.0")[0], "crds")
    controller.change(
        archives("0.22.0")[1],
        values=public.values(TEMPORAL_VALUES),
        crds={"from": [{"name": "crds"}]},
    )
    assert set(provider.ready().actions.values()) == {"Adopted"}

    for number in ("0.24.1", "0.25.0", "0.26.0", "0.27.1", "0.26.0"):
        for release, archive in zip((provider, controller), archives(number), strict=True):
            release.put_chart(archive)
        provider.ready()
        controller.ready()
        public.assert_all_survive()

    provider.put_chart(archives("0.22.0")[0])
    controller.put_chart(archives("0.22.0")[1]).reaches("OutsideVersionWindow", "not 0.27.1")
    provider.edit(crds={"downgrade": True}).ready()
    controller.reaches("AwaitingApproval", "certmanager.caBundle")
    controller.run("approve", "--yes")
    controller.ready()
    controller.change(
        public.archive("temporal-worker-controller-0.12.0"), crds={"from": None}
    ).reaches("CRDConflict", provider.key)
    public.assert_all_survive()


def converting_on_loopback(webhook, name):
    conversion = webhook.conversion(service=None)
    return {"target": {"name": name}, "patch": json.dumps({"spec": {"conversion": conversion}})}


@pytest.mark.long
def test_the_opentelemetry_operators_path(space, public, webhook):
    def convert(item, api_version):
        config = item["spec"]["config"]
        other = json.loads(config) if api_version.endswith("v1beta1") else json.dumps(config)
        return {**item, "apiVersion": api_version, "spec": {**item["spec"], "config": other}}

    first, second, third = (
        f"opentelemetry-operator-{number}" for number in ("0.56.1", "0.64.4", "0.122.0")
    )
    name = "opentelemetrycollectors.opentelemetry.io"
    release = space.install(
        public.archive(first), values=public.values(OTEL_VALUES), patches=NO_ADMISSION
    ).ready()
    config = json.dumps({"exporters": {}, "receivers": {}, "service": {"pipelines": {}}})
    public.add(
        "opentelemetry.io/v1alpha1",
        "OpenTelemetryCollector",
        {"config": config, "mode": "daemonset"},
    )
    public.add("opentelemetry.io/v1alpha1", "Instrumentation", {"propagators": ["b3"]})
    webhook.start(convert)

    release.change(
        public.archive(second), patches=[*NO_ADMISSION, converting_on_loopback(webhook, name)]
    ).ready(120)
    eventually(
        lambda: space.cluster.get(f"{CRDS}/{name}")["status"]["storedVersions"] == ["v1beta1"]
    )
    public.walk(release, [third, second, first])
    assert set(release.actions.values()) == {"KeptNewer"}


@pytest.mark.long
def test_karpenters_path(space, public, webhook):
    name = "nodepools.karpenter.sh"
    template = {
        "spec": {"nodeClassRef": {"name": "default", "kind": "EC2NodeClass"}, "requirements": []}
    }
    spec = {"template": template, "weight": 5}
    release = space.install(
        public.archive("karpenter-crd-0.36.2"), values={"webhook": {"enabled": False}}
    ).ready()
    public.add(
        "karpenter.sh/v1beta1",
        "NodePool",
        {"weight": 5, "template": {"spec": {**template["spec"], "kubelet": {"maxPods": 9}}}},
        namespaced=False,
    )
    public.walk(release, ["karpenter-crd-0.37.7"])
    for number in ("1.0.8", "1.1.1"):
        release.put_chart(public.archive(f"karpenter-crd-{number}")).reconcile().reaches(
            "CRDChangeUnsafe"
        )
        assert "spec.template.spec.kubelet" in [
            item["path"] for item in release.status["crds"]["findings"]
        ]
        public.assert_all_survive()

    def convert(item, api_version):
        if api_version.endswith("/v1"):
            item["spec"]["template"]["spec"]["nodeClassRef"]["group"] = "karpenter.k8s.aws"
            item["spec"]["disruption"] = {"consolidateAfter": "0s"}
        return {**item, "apiVersion": api_version}

    webhook.start(convert)
    public.add("karpenter.sh/v1beta1", "NodePool", spec, namespaced=False)
    release.change(
        public.archive("karpenter-crd-0.37.7"), patches=[converting_on_loopback(webhook, name)]
    ).ready()
    public.walk(release, ["karpenter-crd-1.0.8"])
    release.change(public.archive("karpenter-crd-1.1.1"), patches=None)
    release.reaches("AwaitingApproval", "webhook.enabled", 120)
    release.run("approve", "--yes")
    release.ready(120)
    assert space.cluster.get(f"{CRDS}/{name}")["status"]["storedVersions"] == ["v1"]

    release.edit(values=None).ready()
    for number in ("1.0.8", "0.37.7", "0.36.2"):
        assert set(release.upgrade(public.archive(f"karpenter-crd-{number}")).actions.values()) == {
            "KeptNewer"
        }
        public.assert_all_survive(lambda path: path.replace("/v1beta1/", "/v1/"))


@pytest.mark.long
def test_the_prometheus_crds_path(space, public):
    old, new = "prometheus-operator-crds-5.1.0", "prometheus-operator-crds-31.0.1"
    release = space.install(public.archive(old)).ready(120)
    monitor = ("monitoring.coreos.com/v1", "ServiceMonitor")
    scrape = ("monitoring.coreos.com/v1alpha1", "ScrapeConfig")
    public.add(*monitor, {"selector": {}, "endpoints": [{"port": "web"}]})
    public.add(*scrape, {"consulSDConfigs": [{"server": "consul", "allow_stale": True}]})

    release.put_chart(public.archive(new)).reaches(
        "CRDChangeUnsafe", "spec.consulSDConfigs[*].allow_stale", 180
    )
    public.add(*scrape, {"consulSDConfigs": [{"server": "consul"}]})
    release.reconcile().ready(180)
    assert len(json.dumps(release.status)) < 8000
    public.add(*monitor, {"selector": {}, "endpoints": [{"port": "web"}], "scrapeClass": "slow"})

    public.walk(release, [old])
    release.edit(crds={"downgrade": True}).reaches("CRDChangeUnsafe", "spec.scrapeClass", 180)
    public.assert_all_survive()
