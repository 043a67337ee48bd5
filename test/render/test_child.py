"""keelson-render, spoken to as the operator does."""

import enum
import json
import os
import struct
import subprocess
from pathlib import Path

import pytest
from sample_charts import archive, chart, dependency, manifest

Frame = enum.IntEnum(
    "Frame",
    "VALUES CHART RENDER PARSE FOUND LOOKUP_FAILED LOOKUP DOCUMENT TEXT OBJECT DONE FAILED LIST",
)
REQUEST = {
    "name": "demo",
    "namespace": "team",
    "revision": 3,
    "upgrade": True,
    "kubeVersion": "v1.34.3-gke.1",
    "apiVersions": ["v1", "apps/v1"],
}
SECRET = "hunter2-Zq"
EXHAUSTED = 71


class Child:
    def __init__(self, process):
        self.process, self.documents = process, []

    def send(self, kind, payload):
        payload = payload if isinstance(payload, bytes) else payload.encode()
        self.process.stdin.write(struct.pack("=II", kind, len(payload)) + payload)
        self.process.stdin.flush()

    def render(self, source, *values, **request):
        for text in values:
            self.send(Frame.VALUES, text)
        self.send(Frame.CHART, source if isinstance(source, bytes) else archive(source))
        self.send(Frame.RENDER, json.dumps(REQUEST | request))

    def until(self, wanted):
        """Gathers documents up to the next frame of another kind, which must be `wanted`."""
        while True:
            kind, length = struct.unpack("=II", self.process.stdout.read(8))
            payload = self.process.stdout.read(length).decode()
            if kind == Frame.DOCUMENT:
                self.documents.append(json.loads(payload) | {"objects": []})
            elif kind == Frame.TEXT:
                self.documents[-1]["text"] = payload
            elif kind == Frame.OBJECT:
                self.documents[-1]["objects"].append(json.loads(payload))
            else:
                assert kind == wanted, payload
                return json.loads(payload)


@pytest.fixture
def child(keelson, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        open(tmp_path / "inherited", "w") as stray,
        subprocess.Popen(
            keelson.with_name("keelson-render"), env={}, pass_fds=[stray.fileno()], **pipes
        ) as process,
    ):
        yield Child(process)
    assert process.returncode == 0


def config_map(data):
    return chart({"templates/a.yaml": manifest("ConfigMap") + f"data:\n  a: {data}\n"})


def test_crds_come_first_and_then_documents_in_install_order(child):
    crd = manifest("CustomResourceDefinition")
    files = {
        "crds/a.yaml": f"# licence\n---\n{crd}---\n{crd}",
        "templates/a.yaml": manifest("Job", hook="crd-install") + "---\n# nothing\n",
        "templates/b.yaml": manifest("Secret"),
    }
    subcharts = [chart({"crds/a.yaml": crd}, name=name) for name in ("used", "unused")]
    listed = [dependency("used"), dependency("unused", condition="wanted")]
    child.render(chart(files, subcharts=subcharts, dependencies=listed), "wanted: false")
    child.until(Frame.DONE)
    assert [(d["source"], d["fromCrds"], len(d["objects"])) for d in child.documents] == [
        ("app/crds/a.yaml", True, 0),
        ("app/crds/a.yaml", True, 1),
        ("app/crds/a.yaml", True, 1),
        ("app/charts/used/crds/a.yaml", True, 1),
        ("app/templates/b.yaml", False, 1),
        ("app/templates/a.yaml", False, 1),
        ("app/templates/a.yaml", False, 0),
    ]


def test_done_describes_the_release(child):
    notes = '{{ .Release.Revision }} {{ .Release.IsUpgrade }} {{ .Capabilities.KubeVersion }} {{ range list "v1" "x/v1" "v1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}'
    app = chart({"templates/NOTES.txt": notes}, values={"a": 1}, appVersion="2", keywords=[])
    child.render(app, "b: {c: 1, d: 1000000}", '{"b": {"c": null}}')
    assert child.until(Frame.DONE) == {
        "metadata": {"apiVersion": "v2", "name": "app", "version": "1.0.0", "appVersion": "2"},
        "defaults": {"a": 1},
        "config": {"b": {"c": None, "d": 1000000}},
        "notes": "3 true v1.34.3 true false true ",
        "warnings": [],
        "askedApis": ["v1", "x/v1"],
        "patches": [],
        "generated": {"holders": [], "origins": {}, "renewAt": 0, "hasTwins": False},
        "secrecy": {"places": {}},
    }


def test_objects_keep_large_integers_and_the_newline_of_a_last_block(child):
    text = manifest("A") + "big: 9007199254740993\ntext: |\n  last\n---\n" + manifest("B")
    child.render(chart({"templates/a.yaml": text}))
    child.until(Frame.DONE)
    [first] = child.documents[0]["objects"]
    assert (first["big"], first["text"]) == (9007199254740993, "last\n")


def test_a_list_gives_its_items(child):
    inner = {"apiVersion": "v1", "kind": "SecretList", "items": [{"metadata": {"name": "a"}}]}
    outer = {
        "apiVersion": "v1",
        "kind": "List",
        "items": [inner, {"apiVersion": "v1", "kind": "Pod"}],
    }
    child.render(chart({"templates/a.yaml": json.dumps(outer)}))
    assert child.until(Frame.LIST)["kind"] == "List"
    child.until(Frame.DONE)
    assert [item["kind"] for item in child.documents[0]["objects"]] == ["Secret", "Pod"]


def test_lookup_asks_the_parent(child):
    child.render(config_map('{{ (lookup "v1" "Secret" "team" "s").data.key }}'))
    question = child.until(Frame.LOOKUP)
    assert question == {"apiVersion": "v1", "kind": "Secret", "namespace": "team", "name": "s"}
    child.send(Frame.FOUND, '{"data": {"key": "found"}}')
    child.until(Frame.DONE)
    assert child.documents[0]["objects"][0]["data"] == {"a": "found"}


def test_a_failed_lookup_fails_the_render(child):
    child.render(
        config_map('{{ .Capabilities.APIVersions.Has "a/v1" }}{{ lookup "v1" "Pod" "" "" }}')
    )
    child.until(Frame.LOOKUP)
    child.send(Frame.LOOKUP_FAILED, "pods is forbidden")
    failure = child.until(Frame.FAILED)
    assert (failure["stage"], failure["askedApis"]) == ("render", ["a/v1"])
    assert "pods is forbidden" in failure["message"]


def test_a_stored_manifest_gives_back_its_documents(child):
    texts = [manifest("Pod") + "kept: |+\n  a\n\n", "# nothing", manifest("Namespace").strip()]
    child.send(Frame.PARSE, "".join(f"---\n# Source: app/{i}\n{t}\n" for i, t in enumerate(texts)))
    assert child.until(Frame.DONE) == {}
    assert [(d["source"], d["text"]) for d in child.documents] == [
        (f"app/{i}", text) for i, text in enumerate(texts)
    ]


def test_keys_that_yaml_coerces_are_warned_of(child):
    child.render(chart({}), "point: {x: 1, y: 2}\nlist: [{off: 1}]\n'on': quoted")
    first, second = child.until(Frame.DONE)["warnings"]
    assert "list[0].false" in first
    assert "point.true" in second


SCHEMA = {"values.schema.json": '{"properties": {"password": {"enum": ["a"]}}}'}
FAILURES = {
    "truncated": (archive(chart())[:90], "", "chart", "truncated"),
    "library": (chart(type="library"), "", "chart", "library chart"),
    "bad schema": (chart({"values.schema.json": "{"}), "", "chart", "values.schema.json"),
    "bad CRD": (chart({"crds/a.yaml": "a: ["}), "", "chart", "app/crds/a.yaml"),
    "kubeVersion": (chart(kubeVersion=">=2"), "", "kubeVersion", ">=2"),
    "syntax": (chart(), f"password: '{SECRET}", "values", "values source 1"),
    "alias": (chart(), f"password: *{SECRET}", "values", "unknown anchor"),
    "tag": (chart(), f"password: !!int {SECRET}", "values", "cannot decode"),
    "schema": (chart(SCHEMA), f"password: {SECRET}", "values", "password must be one of"),
    "fail": (
        config_map('{{ fail (printf "bad %s %q" .Values.password .Values.other) }}'),
        f'password: {SECRET}\nother: "\\t{SECRET[:7]}\\""\nname: templates',
        "render",
        'app/templates/a.yaml:6:8): bad [redacted] "[redacted]"',
    ),
    "no kind": (chart({"templates/a.yaml": "apiVersion: v1"}), "", "render", "has no kind"),
    "output": (config_map('{{ repeat 34000000 "x" }}'), "", "render", "limit of 64 MiB"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_names_its_stage_and_cause_but_no_value(child, name):
    source, values, stage, cause = FAILURES[name]
    child.render(source, values)
    failure = child.until(Frame.FAILED)
    assert failure["stage"] == stage
    assert cause in failure["message"]
    assert "hunter" not in failure["message"]


def run_with_memory(keelson, megabytes, source):
    """The exit status, and whether the chart was rendered."""
    frames = [(Frame.CHART, archive(source)), (Frame.RENDER, json.dumps(REQUEST).encode())]
    result = subprocess.run(
        [keelson.with_name("keelson-render"), "--memory", str(megabytes << 20)],
        input=b"".join(struct.pack("=II", kind, len(data)) + data for kind, data in frames),
        capture_output=True,
    )
    return result.returncode, b'"defaults"' in result.stdout


@pytest.mark.parametrize("allowed", [8, 72])
def test_the_memory_argument_grants_about_that_much(optimised_keelson, allowed):
    def holding(share):
        strings = int(allowed * share * 16)
        return config_map(
            f'{{{{ range until {strings} }}}}{{{{ $_ := repeat 65536 "x" }}}}{{{{ end }}}}'
        )

    assert run_with_memory(optimised_keelson, allowed, holding(0.8)) == (0, True)
    assert run_with_memory(optimised_keelson, allowed, holding(1.1)) == (EXHAUSTED, False)


def test_the_stack_counts_as_memory(optimised_keelson):
    body = "{{ if . }}" * 8 + '{{ template "a" (sub . 1) }}' + "{{ end }}" * 8
    deep = config_map(f'{{{{ define "a" }}}}{body}{{{{ end }}}}{{{{ template "a" 900 }}}}')
    assert run_with_memory(optimised_keelson, 16, deep) == (0, True)
    assert run_with_memory(optimised_keelson, 1, deep) == (EXHAUSTED, False)


@pytest.mark.parametrize("arguments", ["--memory", "--memory 0", "--memory -1", "--memory 1M", "x"])
def test_wrong_arguments_are_refused(keelson, arguments):
    command = [keelson.with_name("keelson-render"), *arguments.split()]
    result = subprocess.run(command, input="", capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr[:6]) == (2, "", "Usage:")


def test_the_child_renders_confined(child):
    child.render(config_map('{{ len (lookup "v1" "Pod" "" "") }}'))
    child.until(Frame.LOOKUP)
    process = Path("/proc", str(child.process.pid))
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    limits = {
        line[:25].strip(): line[25:].split()[0]
        for line in (process / "limits").read_text().splitlines()
    }
    assert (status["Seccomp"].strip(), status["NoNewPrivs"].strip()) == ("2", "1")
    assert (limits["Max cpu time"], limits["Max core file size"]) == ("20", "0")
    assert limits["Max address space"] != "unlimited"
    assert sorted(os.listdir(process / "fd")) == ["0", "1", "2"]
    child.send(Frame.FOUND, "{}")
    child.until(Frame.DONE)


def test_unused_values_are_reported_when_asked_for(child):
    child.send(Frame.VALUES, "list: [{nme: 1}]\nsise: 2\nother: 3")
    files = {"templates/a.yaml": "# {{ len .Values.list }}"}
    child.send(Frame.CHART, archive(chart(files, values={"size": 1, "other": 1})))
    child.send(Frame.RENDER, json.dumps(REQUEST | {"trackValues": True}))
    assert child.until(Frame.DONE)["unusedValues"] == [
        {"path": "list[0].nme", "keys": ["list", 0, "nme"], "known": False},
        {"path": "other", "keys": ["other"], "known": True},
        {"path": "sise", "keys": ["sise"], "known": False, "hint": "size"},
    ]
