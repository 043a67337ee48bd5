"""Two sides of a GitOps repository, planned with no cluster."""

import base64
import json
import subprocess

from charts import as_text

SOURCES = "source.toolkit.fluxcd.io/v1"


def thing(api, kind, name, namespace=None, **rest):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **rest}


def packed(archive, name="app", **spec):
    """A ChartRelease, with the ConfigMap of its chart."""
    data = {"chart.tgz": base64.b64encode(archive).decode()}
    spec = {"chart": {"configMap": {"name": f"{name}-chart"}}, **spec}
    return [
        thing("v1", "ConfigMap", f"{name}-chart", binaryData=data),
        thing("keelson.dev/v1alpha1", "ChartRelease", name, spec=spec),
    ]


def repository(url, name="charts", **spec):
    return thing(SOURCES, "HelmRepository", name, spec={"url": url, **spec})


def helm_release(number="1.0.0", name="app", chart="demo", source="charts", **spec):
    reference = {"kind": "HelmRepository", "name": source}
    wanted = {"spec": {"chart": chart, "version": number, "sourceRef": reference}}
    return thing("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec={"chart": wanted, **spec})


def kustomization(*resources, **rest):
    return {"resources": list(resources), **rest}


def flux_kustomization(name, path, source="flux-system", **spec):
    spec = {"path": path, "prune": True, **spec}
    spec["sourceRef"] = {"kind": "GitRepository", "name": source}
    return thing("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "flux-system", spec=spec)


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        text = as_text(content)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def steps_of(result):
    keys = "wave", "action", "kind", "namespace", "name", "saved"
    return [[step.get(key) for key in keys] for step in result["steps"]]


class Outcome:
    def __init__(self, done, folder):
        self.status, self.text, self.errors = done.returncode, done.stdout, done.stderr
        assert "Sanitizer" not in self.errors and "runtime error" not in self.errors, self.errors
        formats = {name: folder / name for name in ("json", "markdown", "github")}
        read = {name: path.read_text() if path.exists() else "" for name, path in formats.items()}
        self.comment, self.annotations = read["markdown"], read["github"].splitlines()
        self.results = [json.loads(line) for line in read["json"].splitlines()]
        self.everything = "".join([self.text, self.errors, *read.values()])

    def __repr__(self):
        return f"exit {self.status}\n{self.text}{self.errors}"

    def __getitem__(self, name):
        [result] = [each for each in self.results if each["release"].endswith(f"/{name}")]
        return result

    @property
    def verdicts(self):
        return {each["release"].split("/")[1]: each["result"] for each in self.planned}

    @property
    def planned(self):
        return [each for each in self.results if each["release"]]

    @property
    def problems(self):
        unread = [each for each in self.results if not each["release"]]
        return {f"{each['file']}:{each['line']}": each["message"] for each in unread}

    def actions(self, name="app"):
        return {item["name"]: item["action"] for item in self[name]["objects"]}

    def fields(self, name="app"):
        changed = [field for item in self[name]["objects"] for field in item.get("fields", [])]
        return {field["path"]: (field.get("before"), field.get("after")) for field in changed}


class Reviewer:
    """Each call has folders of its own. The head is the base with `edits`, where None deletes."""

    def __init__(self, keelson, folder):
        self.keelson, self.folder, self.count = keelson, folder, 0

    def __call__(self, base, edits, *flags, within=".", before_plan=lambda head: None):
        self.count += 1
        top = self.folder / f"review-{self.count}"
        files = {path: text for path, text in (base | edits).items() if text is not None}
        sides = [write_files(top / "base", base), write_files(top / "head", files)]
        for side in sides:
            (side / ".git").mkdir(exist_ok=True)
        before_plan(sides[1])
        command = [self.keelson, "plan", "--base", sides[0] / within, "-f", sides[1] / within]
        command += [f"-o{name}={top / name}" for name in ("json", "markdown", "github")]
        done = subprocess.run([*command, "-otext", *flags], capture_output=True, text=True)
        return Outcome(done, top)
