"""What the GitOps repository holds for one release: a chart, and the spec that goes with it."""

import json
from dataclasses import dataclass, replace

from charts import INTEGER, chart, crd, version, when
from users import FIELDS, claim

from .world import GROUP, LABEL, key_for

IMMUTABLE = INTEGER | {"x-kubernetes-validations": [{"rule": "self == oldSelf"}]}
KINDS = ("Widget", "Gadget", "ConfigMap", "Secret", "PersistentVolumeClaim")
PASSWORD = "{{ randAlphaNum 16 | b64enc }}"
# No claim gets a real volume here, and a ConfigMap named "broken" fails its revision at once.
HEALTH_CHECKS = [
    {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "current": "true"},
    {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "failed": "metadata.name == 'broken'",
        "current": "true",
    },
]


def definition(kind, api="v1", extra_fields=0):
    fields = FIELDS | {"shape": IMMUTABLE} | {f"extra{n}": INTEGER for n in range(extra_fields)}
    return crd(GROUP, kind=kind, versions=[version(api, fields)])


@dataclass(frozen=True)
class Item:
    """An object. A change of `size` can be applied, and one of `shape` cannot."""

    kind: str
    name: str
    namespace: str = ""
    size: int = 0
    shape: int = 0
    events: str = ""  # of a hook
    policy: str = ""  # of a hook

    @property
    def key(self):
        return key_for(self.kind, self.namespace, self.name)

    def content(self, api):
        if self.kind == "Namespace":
            return {"apiVersion": "v1"}
        if self.kind == "ConfigMap":
            return {"apiVersion": "v1", "immutable": True, "data": {"shape": str(self.shape)}}
        if self.kind == "Secret":
            return {"apiVersion": "v1", "type": f"shape/{self.shape}", "data": {"key": PASSWORD}}
        if self.kind == "PersistentVolumeClaim":
            return claim(self.name, storageClassName=f"shape-{self.shape}")
        api_version = f"{GROUP}/{api if self.kind == 'Widget' else 'v1'}"
        return {"apiVersion": api_version, "spec": {"size": self.size, "shape": self.shape}}

    def body(self, space, api):
        marks = {"helm.sh/hook": self.events, "helm.sh/hook-delete-policy": self.policy}
        metadata = {
            "name": self.name,
            "namespace": self.namespace,
            "labels": {LABEL: space.name, "size": str(self.size)},
            "annotations": {name: text for name, text in marks.items() if text},
        }
        metadata = {name: value for name, value in metadata.items() if value}
        return self.content(api) | {"kind": self.kind, "metadata": metadata}


@dataclass(frozen=True)
class Commit:
    items: tuple
    minor: int = 0
    crd_folder: str = ""  # of the Widgets' CRD, if the chart has it
    api: int = 1
    extra_fields: int = 0
    switch: str = "enabled"  # the one value that is set. Misspelt, it turns every template off
    recreates: bool = False
    on_delete: str = "Keep"
    is_broken: bool = False

    @property
    def rendered(self):
        return self.items if self.switch == "enabled" else ()

    def adding(self, *items):
        return replace(self.without(*items), items=self.without(*items).items + items)

    def without(self, *items):
        """A Namespace takes with it what the chart has in there."""
        keys = {item.key for item in items}
        namespaces = {item.name for item in items if item.kind == "Namespace"}
        kept = (i for i in self.items if i.key not in keys and i.namespace not in namespaces)
        return replace(self, items=tuple(kept))

    def archive(self, name, space, served):
        """A chart without the CRD renders Widgets at the version that is `served`."""
        api = f"v{self.api}" if self.crd_folder else served or "v1"
        items = self.items + (Item("ConfigMap", "broken", space.name),) * self.is_broken
        documents = [json.dumps(item.body(space, api)) for item in items]
        files = {"templates/settings.yaml": ""}
        widgets = json.dumps(definition("Widget", api, self.extra_fields))
        if self.crd_folder == "crds":
            files["crds/widgets.yaml"] = widgets
        elif self.crd_folder:
            documents.append(widgets)
        text = "".join(f"---\n{document}\n" for document in documents)
        files["templates/all.yaml"] = when(".Values.enabled", text)
        return chart(f"1.{self.minor}.0", files, name)

    def spec(self):
        return {
            "valuesYAML": f"{self.switch}: true",
            "recreate": [{"kind": kind} for kind in KINDS if self.recreates],
            "crds": {"onDelete": self.on_delete},
            "test": any(item.events == "test" for item in self.items),
            "wait": self.is_broken,
            "healthChecks": HEALTH_CHECKS if self.is_broken else [],
            "onFailure": "Rollback",
            "maxHistory": 3,
        }
