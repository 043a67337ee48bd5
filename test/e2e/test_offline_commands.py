"""`crds diff` and `schema`, which ask no cluster."""

import json
import subprocess

import jsonschema
import pytest
import yaml
from charts import INTEGER, STRING, chart, crd, version, when
from harness.control_plane import ROOT
from reviews import packed, write_files

GROUP = "example.test"


def run(keelson, *arguments):
    return subprocess.run([keelson, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    "new, status, words",
    [
        ([crd(GROUP)], 0, "No changes"),
        ([crd(GROUP, {"size": INTEGER, "note": STRING})], 2, "+ v1 spec.note FieldAdded"),
        ([crd(GROUP), crd(GROUP, kind="Gadget")], 2, f"+ gadgets.{GROUP}: Created"),
        ([crd(GROUP, {"size": STRING})], 3, "spec.size TypeChanged (could harm objects)"),
        ([crd(GROUP, versions=[version("v2")])], 3, "v1 VersionRemoved"),
        ([crd(GROUP, kind="Gadget")], 3, f"- widgets.{GROUP}: Dropped"),
    ],
)
def test_crds_are_compared_in_charts_folders_and_files(keelson, tmp_path, new, status, words):
    files = {
        "old.tgz": chart(files={"templates/w.yaml": when(".Values.crds", crd(GROUP))}),
        "values.yaml": "crds: true",
        "chart/Chart.yaml": {"apiVersion": "v2", "name": "demo", "version": "2.0.0"},
        "chart/crds/all.yaml": new,
    }
    write_files(tmp_path, files)
    for path in "chart", "chart/crds", "chart/crds/all.yaml":
        done = run(
            keelson,
            "crds",
            "diff",
            tmp_path / "old.tgz",
            tmp_path / path,
            "-f",
            tmp_path / "values.yaml",
        )
        assert (done.returncode, words in done.stdout) == (status, True), done


def faults(schema, **spec):
    jsonschema.Draft7Validator.check_schema(schema)
    release = packed(b"", **spec)[1]
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(release)]


def test_the_schema_takes_the_examples_and_refuses_a_slip(keelson):
    schema = json.loads(run(keelson, "schema").stdout)
    written = yaml.safe_load_all((ROOT / "deploy/examples/releases.yaml").read_text())
    examples = [document for document in written if document["kind"] == "ChartRelease"]
    assert examples
    for example in examples:
        jsonschema.validate(example, schema)
    assert not faults(schema, values={"anything": [1]})
    assert "polcy" in faults(schema, crds={"polcy": "Skip"})[0]
    assert "Sometimes" in faults(schema, drift="Sometimes")[0]


def test_the_schema_has_the_values_of_a_chart_and_its_subcharts(keelson, tmp_path):
    def written(**properties):
        port = {"type": "object", "required": ["number"], "properties": {"number": INTEGER}}
        schema = {"required": list(properties), "properties": properties}
        return json.dumps(schema | {"$id": "https://example.test/s", "$defs": {"port": port}})

    ports = {"type": "array", "items": {"required": ["name"]}}
    files = {
        "values.yaml": "image: {tag: v1}",
        "values.schema.json": written(port={"$ref": "#/$defs/port"}, ports=ports),
        "charts/db/Chart.yaml": {"apiVersion": "v2", "name": "db", "version": "1.0.0"},
        "charts/db/values.schema.json": written(port={"$ref": "#/$defs/port"}),
    }
    archive = chart(files=files, dependencies=[{"name": "db", "version": "1.0.0", "alias": "main"}])
    write_files(tmp_path, {"c.tgz": archive})
    schema = json.loads(run(keelson, "schema", "--chart", tmp_path / "c.tgz").stdout)

    assert not faults(schema, values={"port": {}, "image": {"tag": 2}, "main": {"enabled": True}})
    assert faults(schema, values={"port": {"number": "a"}})
    assert faults(schema, values={"main": {"port": {"number": "a"}}})
    assert faults(schema, values={"ports": [{}]})
    values = schema["properties"]["spec"]["properties"]["values"]["properties"]
    assert values["image"]["properties"]["tag"] == {"default": "v1"}
