"""One look at a history's objects, which all have the label LABEL."""

from typing import NamedTuple

from cluster import CRDS, eventually

GROUP = "histories.example.test"
LABEL = "history"
WIDGETS = f"{CRDS}/widgets.{GROUP}"  # the first release's
GADGETS = f"{CRDS}/gadgets.{GROUP}"  # an admin's
CUSTOM = ("widgets", "gadgets")
BUILT_IN = ("configmaps", "secrets", "persistentvolumeclaims", "namespaces")
RETAINED = "keelson.dev/retained"
FINALIZER = f"{GROUP}/database"


class Key(NamedTuple):
    plural: str
    namespace: str
    name: str

    def __str__(self):
        return "/".join(filter(None, self))


def key_for(kind, namespace, name):
    return Key(kind.lower() + "s", namespace or "", name)


def key_of(item):
    return key_for(item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"])


def prefix_of(api_version):
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"


def path_of(item):
    plural, namespace, name = key_of(item)
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{prefix_of(item['apiVersion'])}{scope}/{plural}/{name}"


def uid(item):
    return item["metadata"]["uid"]


def annotations(item):
    return item["metadata"].get("annotations", {})


def references(item):
    return item["metadata"].get("ownerReferences", [])


def release_of(item):
    """The name of the Helm release whose manifest has it, or had it."""
    return annotations(item).get("meta.helm.sh/release-name")


def is_terminating(item):
    return "deletionTimestamp" in item["metadata"]


def is_irreplaceable(item):
    return "volumeName" in item.get("spec", {}) or FINALIZER in item["metadata"].get(
        "finalizers", []
    )


class World:
    def __init__(self, space):
        self.cluster = space.cluster
        self.crd = self.cluster.find(WIDGETS)
        versions = self.crd["spec"]["versions"] if self.crd else []
        self.api = next((each["name"] for each in versions if each["storage"]), None)
        kinds = dict.fromkeys(BUILT_IN, "v1") | {"gadgets": f"{GROUP}/v1"}
        if self.crd:
            kinds["widgets"] = f"{GROUP}/{self.api}"
        self.objects = {}
        self.is_whole = not (self.crd and is_terminating(self.crd))
        for plural, api_version in kinds.items():
            self.list(api_version, f"{plural}?labelSelector={LABEL}={space.name}")

    def list(self, api_version, query):
        found = self.cluster.find(f"{prefix_of(api_version)}/{query}")
        self.is_whole &= bool(found)
        for item in found["items"] if found else []:
            item |= {"apiVersion": api_version, "kind": found["kind"].removesuffix("List")}
            self.objects[key_of(item)] = item

    def get(self, key):
        """Only what is not on its way out."""
        item = self.objects.get(key)
        return None if not item or is_terminating(item) else item

    def namespace_of(self, item):
        """If a chart has rendered it."""
        return self.objects.get(Key("namespaces", "", key_of(item).namespace))

    def owners(self, item):
        wanted = {reference["uid"] for reference in references(item)}
        return [each for each in self.objects.values() if uid(each) in wanted]

    def is_garbage(self, item):
        namespace = self.namespace_of(item)
        is_orphan = references(item) and not self.owners(item)
        return is_orphan or (namespace and is_terminating(namespace))


def at_rest(space):
    """The world once nothing but Namespaces is on its way out.

    The garbage collector takes 30 seconds to learn of a kind, and the namespace controller 5 to
    begin. So what they are bound to delete is deleted here, if they have not got to it yet."""

    def look():
        world = World(space)
        if not world.is_whole:
            return None
        contents = [item for key, item in world.objects.items() if key.namespace]
        going = [item for item in contents if world.is_garbage(item) or is_terminating(item)]
        for item in going:
            if not is_terminating(item):
                space.cluster.discard(path_of(item))
        return not going and world

    return eventually(look, describe=lambda: "the end of the deletions")
