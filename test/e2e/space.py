"""One test's own namespace and API group, and the ChartReleases in it."""

import base64
import gzip
import hashlib
import json
import uuid

from charts import widget
from cluster import CRDS, eventually
from harness.control_plane import ApiError

OWNER = "keelson.dev/owner-name"
BUNDLE_VERSION = "keelson.dev/bundle-version"
PREFIXES = {
    "deployments": "/apis/apps/v1",
    "statefulsets": "/apis/apps/v1",
    "jobs": "/apis/batch/v1",
}


def condition(resource, kind):
    conditions = resource.get("status", {}).get("conditions") or []
    return next((item for item in conditions if item["type"] == kind), {})


def encode(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


class Release:
    def __init__(self, space, name):
        self.space = space
        self.cluster = space.cluster
        self.name = name
        self.key = f"{space.name}/{name}"
        self.path = f"{space.releases}/{name}"
        self.digest = None

    def put_chart(self, archive):
        body = {"apiVersion": "v1", "kind": "ConfigMap", "binaryData": {"c.tgz": encode(archive)}}
        self.cluster.apply(self.space.path("configmaps", f"{self.name}-chart"), body)
        self.digest = "sha256:" + hashlib.sha256(archive).hexdigest()
        return self

    def manifest(self, **spec):
        chart = {"configMap": {"name": f"{self.name}-chart"}}
        return {
            "apiVersion": "keelson.dev/v1alpha1",
            "kind": "ChartRelease",
            "metadata": {"name": self.name, "namespace": self.space.name},
            "spec": {"chart": chart, "wait": False, **self.cluster.release_spec, **spec},
        }

    def create(self, **spec):
        self.cluster.create(self.space.releases, self.manifest(**spec))
        return self

    def edit(self, **spec):
        self.cluster.patch(self.path, {"spec": spec})
        return self

    def change(self, archive, **spec):
        """Changes the chart and the spec as one commit would, with no reconcile between them."""
        self.edit(suspend=True).put_chart(archive)
        return self.edit(suspend=False, **spec)

    def get(self):
        return self.cluster.get(self.path)

    @property
    def status(self):
        return self.get()["status"]

    @property
    def actions(self):
        items = self.status.get("crds", {}).get("items", [])
        return {item["name"].split(".")[0]: item["action"] for item in items}

    def until(self, check, timeout=60):
        return eventually(lambda: check(self.get()), timeout, lambda: json.dumps(self.status))

    def reaches(self, reason, text="", timeout=60):
        """Waits for a reason on Ready at the present generation, and returns the message."""

        def message(resource):
            ready = condition(resource, "Ready")
            current = ready.get("observedGeneration") == resource["metadata"]["generation"]
            return current and ready["reason"] == reason and text in ready["message"] and ready

        return self.until(message, timeout)["message"]

    def ready(self, timeout=60):
        """Waits until the chart last put, with the present spec, is deployed."""

        def deployed(resource):
            ready = condition(resource, "Ready")
            current = ready.get("observedGeneration") == resource["metadata"]["generation"]
            is_ready = current and ready["status"] == "True"
            return is_ready and self.digest in (None, resource["status"]["chart"]["digest"])

        self.until(deployed, timeout)
        return self

    def upgrade(self, archive):
        return self.put_chart(archive).ready()

    def reconcile(self):
        """Asks for a pass, and waits until it has ended."""
        token = uuid.uuid4().hex
        self.cluster.patch(
            self.path, {"metadata": {"annotations": {"keelson.dev/reconcile": token}}}
        )
        self.until(lambda resource: resource["status"].get("lastHandledReconcile") == token)
        return self

    def has_health(self, value, text=""):
        """Waits for that on Healthy, and returns the message."""

        def message(resource):
            healthy = condition(resource, "Healthy")
            return healthy.get("status") == value and text in healthy["message"] and healthy

        return self.until(message)["message"]

    def run(self, command, *arguments, check=True):
        """`keelson COMMAND` on this release."""
        words = [command, self.name, *map(str, arguments), "-n", self.space.name]
        return self.space.keelson(*words, check=check)

    def ask(self, command, *arguments):
        return json.loads(self.run(command, *arguments, "-o", "json").stdout)

    def approve(self):
        return self.edit(crds={"approve": self.status["crds"]["plan"]})

    def delete(self, wait=True):
        self.cluster.delete(self.path)
        return self.gone() if wait else self

    def gone(self):
        eventually(lambda: not self.cluster.find(self.path), 60, lambda: json.dumps(self.status))
        return self

    def events(self, reason):
        query = f"?fieldSelector=involvedObject.name={self.name},reason={reason}"
        items = self.cluster.get(self.space.path("events") + query)["items"]
        return [event["message"] for event in items]

    def event(self, reason):
        return eventually(lambda: self.events(reason), 30, lambda: f"an event {reason}")[-1]

    @property
    def settings(self):
        found = self.space.find("configmaps", f"{self.name}-settings")
        return found and found["data"]

    def record_path(self, revision):
        return self.space.path("secrets", f"sh.helm.release.v1.{self.name}.v{revision}")

    def revisions(self):
        """Those that have a record."""
        query = f"?labelSelector=owner=helm,name={self.name}"
        secrets = self.cluster.get(self.space.path("secrets") + query)["items"]
        return [int(item["metadata"]["labels"]["version"]) for item in secrets]

    def record(self, revision):
        data = self.cluster.get(self.record_path(revision))["data"]["release"]
        return json.loads(gzip.decompress(base64.b64decode(base64.b64decode(data))))

    def forge_record(self, revision, **fields):
        packed = gzip.compress(json.dumps({**self.record(revision), **fields}).encode())
        self.cluster.patch(
            self.record_path(revision), {"data": {"release": encode(encode(packed))}}
        )


class Space:
    def __init__(self, cluster, keelson, folder):
        self.cluster = cluster
        self.program = keelson
        self.folder = folder
        self.name = f"t{uuid.uuid4().hex[:8]}"
        self.group = f"{self.name}.example.test"
        self.releases = f"/apis/keelson.dev/v1alpha1/namespaces/{self.name}/chartreleases"
        self.leases = f"/apis/coordination.k8s.io/v1/namespaces/{self.name}/leases"
        cluster.add_namespace(self.name)

    def release(self, name="app"):
        return Release(self, name)

    def install(self, archive, name="app", **spec):
        return self.release(name).put_chart(archive).create(**spec)

    def path(self, plural, name=""):
        prefix = PREFIXES.get(plural, "/api/v1")
        return f"{prefix}/namespaces/{self.name}/{plural}/{name}".rstrip("/")

    def find(self, plural, name):
        return self.cluster.find(self.path(plural, name))

    def crd_path(self, plural="widgets"):
        return f"{CRDS}/{plural}.{self.group}"

    def crd(self, plural="widgets"):
        return self.cluster.find(self.crd_path(plural))

    def labels(self, plural="widgets"):
        return self.crd(plural)["metadata"].get("labels", {})

    def fields(self, plural="widgets"):
        schema = self.crd(plural)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        return set(schema["properties"]["spec"]["properties"])

    def put_crd(self, definition, manager):
        path = f"{CRDS}/{definition['metadata']['name']}"
        self.cluster.apply(path, definition, manager)
        eventually(lambda: condition(self.cluster.get(path), "Established").get("status") == "True")

    def widget_path(self, name="", api="v1"):
        return f"/apis/{self.group}/{api}/namespaces/{self.name}/widgets/{name}".rstrip("/")

    def add_widget(self, name="theirs", api="v1", **spec):
        """Somebody else's custom resource."""
        body = widget(self.group, name, api, **spec)
        return self.cluster.apply(self.widget_path(name, api), body)

    def assert_survives(self, original, api="v1"):
        now = self.cluster.get(self.widget_path(original["metadata"]["name"], api))
        assert now["metadata"]["uid"] == original["metadata"]["uid"]
        assert "deletionTimestamp" not in now["metadata"]
        assert now["spec"] == original["spec"]

    def finish_job(self, name, succeeded=True):
        """Plays the absent node."""
        eventually(lambda: self.find("jobs", name), describe=lambda: f"Job {name}")
        now = "2030-01-01T00:00:00Z"
        kinds = ["SuccessCriteriaMet", "Complete"] if succeeded else ["FailureTarget", "Failed"]
        if self.cluster.minor_version <= 30:
            del kinds[0]
        conditions = [{"type": kind, "status": "True", "reason": "Test"} for kind in kinds]
        status = {"startTime": now, "conditions": conditions}
        status |= {"completionTime": now, "succeeded": 1} if succeeded else {"failed": 1}
        self.cluster.patch(self.path("jobs", name) + "/status", {"status": status})

    def roll_out(self, name):
        deployment = eventually(lambda: self.find("deployments", name))
        counts = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"]
        status = dict.fromkeys(counts, deployment["spec"]["replicas"])
        status["observedGeneration"] = deployment["metadata"]["generation"]
        self.cluster.patch(self.path("deployments", name) + "/status", {"status": status})

    def take_down(self, name, available=0):
        status = dict.fromkeys(["readyReplicas", "availableReplicas"], available)
        self.cluster.patch(self.path("deployments", name) + "/status", {"status": status})

    def grant(self, account, rules, cluster_wide=False):
        """Makes a service account of this namespace, and gives it rights."""
        self.cluster.apply(
            self.path("serviceaccounts", account), {"apiVersion": "v1", "kind": "ServiceAccount"}
        )
        api = "rbac.authorization.k8s.io"
        kind = "ClusterRole" if cluster_wide else "Role"
        prefix = f"/apis/{api}/v1" + ("" if cluster_wide else f"/namespaces/{self.name}")
        metadata = {"name": f"{self.name}-{uuid.uuid4().hex[:6]}"}
        self.cluster.create(f"{prefix}/{kind.lower()}s", {"metadata": metadata, "rules": rules})
        binding = {
            "metadata": metadata,
            "roleRef": {"apiGroup": api, "kind": kind, "name": metadata["name"]},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.name}],
        }
        self.cluster.create(f"{prefix}/{kind.lower()}bindings", binding)

    def save(self, content):
        path = self.folder / (
            uuid.uuid4().hex + (".tgz" if isinstance(content, bytes) else ".yaml")
        )
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def helm(self, *arguments, check=True):
        return self.cluster.run("helm", "-n", self.name, *arguments, check=check).stdout

    def keelson(self, *arguments, check=True):
        """What a deleted ChartRelease has left is looked for in the cluster of its objects."""
        is_of_remains = arguments[0] == "restore" or "--retained" in arguments
        is_gone = is_of_remains and not self.cluster.find(f"{self.releases}/{arguments[1]}")
        return (self.cluster if is_gone else self.cluster.home).run(
            self.program, *arguments, check=check
        )

    def clear(self):
        """Takes this test's releases and CRDs away from the operator."""
        for item in self.cluster.get(self.releases)["items"]:
            path = f"{self.releases}/{item['metadata']['name']}"
            try:
                self.cluster.patch(path, {"spec": {"deletionPolicy": "Orphan"}})
                self.cluster.delete(path)
            except ApiError as error:
                assert error.status == 404
        eventually(lambda: not self.cluster.get(self.releases)["items"])
        for group in self.cluster.get("/apis")["groups"]:
            if group["name"] == self.group:
                for resource in self.cluster.get(
                    f"/apis/{group['preferredVersion']['groupVersion']}"
                )["resources"]:
                    if "/" not in resource["name"]:
                        self.cluster.delete(self.crd_path(resource["name"]))
