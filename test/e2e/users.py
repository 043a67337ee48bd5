"""What a user hangs on a release's custom resources."""

from charts import INTEGER, STRING, crd

FIELDS = {"size": INTEGER, "note": STRING}


def widgets_crd(space, **more):
    return crd(space.group, FIELDS, **more)


def owned_by(owner, body, controller=False):
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    references = [{**reference, "controller": controller}]
    return {**body, "metadata": {**body["metadata"], "ownerReferences": references}}


def claim(name, **spec):
    spec |= {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    kind = "PersistentVolumeClaim"
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def add(space, body):
    """Creates an object of this namespace, whose kind has a regular plural."""
    api = "/api/v1" if body["apiVersion"] == "v1" else f"/apis/{body['apiVersion']}"
    path = f"{api}/namespaces/{space.name}/{body['kind'].lower()}s/{body['metadata']['name']}"
    return space.cluster.apply(path, body)


def snapshots(space, release="app"):
    """The metadata of their Secrets."""
    query = f"?labelSelector=keelson.dev/snapshot-of={release}"
    return [item["metadata"] for item in space.cluster.get(space.path("secrets") + query)["items"]]
