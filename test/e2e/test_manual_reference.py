"""docs/reference.md has a row for each name that the product has, and for no other."""

import re
import subprocess

import pytest
import yaml
from harness.control_plane import ROOT
from manual import DOCS, names, sections, tables

REFERENCE = sections(DOCS / "reference.md")
CRD = yaml.safe_load((ROOT / "deploy/crds/chartreleases.keelson.dev.yaml").read_text())
SCHEMA = CRD["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]


def rows(section, table=0):
    """Each name in the table's first column, with the other cells of its row."""
    return {name: row[1:] for row in tables(REFERENCE[section])[table] for name in names(row[0])}


def sources(*patterns):
    return "".join(file.read_text() for pattern in patterns for file in ROOT.glob(pattern))


def children(schema):
    return schema.get("items", schema).get("properties", {})


def fields(schema, prefix=""):
    """Each field's path and schema. The fields of a target have a table of their own."""
    for name, field in children(schema).items():
        path = prefix + name + ("[]" if field.get("type") == "array" else "")
        yield path, field
        if children(field).keys() != rows("targets").keys():
            yield from fields(field, path + ".")


def describe(path, table):
    """The text of a field's own row, or of its parent's if that names it."""
    if path in table:
        return table[path][-1]
    parent, _, name = path.rpartition(".")
    text = table.get(parent, [""])[-1]
    return text if name.removesuffix("[]") in names(text) else None


def is_missing(path, field, table):
    has_rows_below = any(name.startswith(path + ".") for name in table)
    return describe(path, table) is None and not (children(field) and has_rows_below)


SPEC = dict(fields(SCHEMA["spec"]))


def test_the_fields_of_the_spec():
    table = rows("spec")
    assert table.keys() - SPEC.keys() == set()
    assert [path for path, field in SPEC.items() if is_missing(path, field, table)] == []


def test_the_choices_of_each_field():
    choices = {path: field.get("items", field).get("enum", []) for path, field in SPEC.items()}
    for path, values in choices.items():
        assert set(values) <= set(names(describe(path, rows("spec")) or "")), path


def test_the_default_of_each_field():
    documented = {
        path: yaml.safe_load(default.strip("`"))
        for path, (default, _) in rows("spec").items()
        if default.startswith("`")
    }
    defaults = {path: field.get("default", {}) for path, field in SPEC.items()}
    assert documented == {path: value for path, value in defaults.items() if value != {}}


def test_the_fields_of_the_status():
    """Those of the first two levels. Conditions are standard, and the history is internal."""
    table = rows("status")
    status = {
        path: field
        for path, field in fields(SCHEMA["status"], "status.")
        if path.count(".") <= 2 and "conditions[]." not in path and "history[]." not in path
    }
    assert table.keys() - status.keys() == set()
    assert [path for path, field in status.items() if is_missing(path, field, table)] == []


def test_the_conditions():
    types = re.findall(r'#define CONDITION_\w+ "(\w+)"', sources("src/operator/api/*.h"))
    assert rows("status", 1).keys() == set(types)


def test_the_annotations_that_a_user_sets():
    pattern = r'#define ANNOTATION_\w+ "(keelson\.dev/.*)"'
    annotations = set(re.findall(pattern, sources("src/operator/api/*.h")))
    assert rows("annotations-and-labels").keys() == annotations - {"keelson.dev/command"}


def test_the_reasons():
    reasons = re.findall(r'\[REASON_\w+\] = \{"(\w+)"', sources("src/operator/api/reason.c"))
    assert rows("reasons").keys() == set(reasons)


def test_the_events():
    """A few reasons reach the call through a variable, so a row may name any text of the code."""
    code = sources("src/**/*.c")
    calls = "".join(re.findall(r"_event\([^;]*EVENT_[^;]*;", code))
    recorded = set(re.findall(r'"([A-Z][A-Za-z]+)"', calls))
    assert recorded and recorded - rows("events").keys() == set()
    assert [name for name in rows("events") if f'"{name}"' not in code] == []


@pytest.fixture(scope="module")
def helps(keelson):
    """Each command's --help."""

    def ask(*words):
        return subprocess.check_output([keelson, *words, "--help"], text=True)

    found = {command: ask(command) for command in re.findall(r"^  (\w+) ", ask(), re.M)}
    return found | {"crds diff": ask("crds", "diff")}


def test_the_commands(helps):
    assert {re.match(r"[a-z ]+", usage)[0].strip() for usage in rows("commands")} == helps.keys()


def test_the_flags_of_each_command(helps):
    accepted = {
        (command, flag)
        for command, text in helps.items()
        for flag, meaning in re.findall(r"^  (?:-\w,|   ) (--[\w-]+)(.*)", text, re.M)
        if "to no effect" not in meaning
    }
    documented = {
        (command, flag)
        for commands, flags, _ in tables(REFERENCE["flags"])[0]
        for command in names(commands)
        for flag in names(flags)
        if flag.startswith("--")
    }
    common = names(REFERENCE["flags"].partition("|")[0])
    assert documented - accepted == set()
    assert {
        (command, flag) for command, flag in accepted - documented if flag not in common
    } == set()


def test_the_metrics(daemon):
    served = re.findall(r"^# HELP (\w+)", daemon.fetch("/metrics")[1], re.M)
    assert {name.partition("{")[0] for name in rows("metrics")} == set(served)


def test_the_values_of_the_chart():
    values = yaml.safe_load((ROOT / "charts/keelson/values.yaml").read_text())
    documented = [name.split(".") for name in rows("chart-values")]
    assert {path[0] for path in documented} == values.keys()
    for group in {path[0] for path in documented if len(path) > 1}:
        assert {path[1] for path in documented if path[0] == group} == values[group].keys()
