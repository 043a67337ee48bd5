"""Small charts, built in memory."""

import gzip
import io
import tarfile

import yaml

STRING = {"type": "string"}
INTEGER = {"type": "integer"}

SETTINGS = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
data:
  version: {{ .Chart.Version | quote }}
  text: {{ .Values.text | default "none" | quote }}
"""

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: main
          image: {{ .Values.image | default "example.test/app:1" }}
"""


def version(name="v1", fields=None, storage=True, served=True, **spec):
    """One entry of a CRD's spec.versions, whose objects have `fields` under spec."""
    properties = {"spec": {"type": "object", "properties": fields or {"size": INTEGER}, **spec}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": properties}}
    return {"name": name, "served": served, "storage": storage, "schema": schema}


def crd(group, fields=None, kind="Widget", versions=None, metadata=None, **spec):
    plural = kind.lower() + "s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", **(metadata or {})},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": versions or [version(fields=fields)],
            **spec,
        },
    }


def widget(group, name="own", api="v1", **spec):
    metadata = {"name": name}
    return {"apiVersion": f"{group}/{api}", "kind": "Widget", "metadata": metadata, "spec": spec}


def configmap(name, annotations=None, **data):
    metadata = {"name": name, "annotations": annotations or {}}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def hook_job(name, events, **annotations):
    marks = {f"helm.sh/hook-{key.replace('_', '-')}": value for key, value in annotations.items()}
    containers = [{"name": "main", "image": "example.test/job:1"}]
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name, "annotations": {"helm.sh/hook": events, **marks}},
        "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": containers}}},
    }


def as_text(content):
    if isinstance(content, (str, bytes)):
        return content
    return yaml.safe_dump_all(content if isinstance(content, list) else [content])


def when(condition, content):
    return f"{{{{- if {condition} }}}}\n{as_text(content)}{{{{- end }}}}\n"


def chart(number="1.0.0", files=None, name="demo", **metadata):
    """An archive. Each of `files` is text, bytes, an object or a list of objects."""
    contents = {
        "Chart.yaml": {"apiVersion": "v2", "name": name, "version": number, **metadata},
        "templates/settings.yaml": SETTINGS,
        **(files or {}),
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path, content in contents.items():
            data = as_text(content)
            data = data.encode() if isinstance(data, str) else data
            entry = tarfile.TarInfo(f"{name}/{path}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(packed.getvalue(), mtime=0)
