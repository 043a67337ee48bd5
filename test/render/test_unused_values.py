"""`keelson template --warn-unused`."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from sample_charts import chart, dependency

TOOL = Path(__file__).resolve().parents[2] / "hack" / "unused-values"


def using(text, **options):
    return chart({"templates/a.yaml": f"result: |\n  {text}\n"}, **options)


@pytest.fixture
def warnings(template):
    def run(source, values):
        plain = template.run(source, values=json.dumps(values))
        tracked = template.run(source, "--warn-unused", values=json.dumps(values))
        assert (tracked.returncode, tracked.stdout) == (0, plain.stdout), tracked.stderr
        assert plain.stderr == ""
        return [line.removeprefix("keelson: warning: ") for line in tracked.stderr.splitlines()]

    return run


@pytest.fixture
def unused(warnings):
    def run(source, values):
        return [
            re.match(r"nothing reads the value ([^;]*)", w)[1] for w in warnings(source, values)
        ]

    return run


@pytest.mark.parametrize(
    "text",
    [
        "{{ .Values.a.used }}",
        "{{ with .Values.a }}{{ .used }}{{ end }}",
        '{{ index .Values "a" "used" }}',
        '{{ get .Values.a "used" }}',
        '{{ dig "a" "used" 0 .Values.AsMap }}',
        '{{ hasKey .Values.a "used" }}',
        '{{ pluck "used" .Values.a }}',
        '{{ pick .Values.a "used" | toJson }}',
        '{{ (omit .Values.a "other").used }}',
        '{{ omit .Values.a "idle" | toJson }}',
        '{{ unset (deepCopy .Values.a) "idle" | toJson }}',
        '{{ set .Values.a "idle" 0 | toJson }}',
        '{{ merge (dict "b" 1) (omit .Values.a "idle") | toJson }}',
        "{{ deepEqual .Values.a dict }} {{ .Values.a.used }}",
        '{{ .Values.PathValue "a.used" }}',
        '{{ tpl "{{ .Values.a.used }}" . }}',
        "{{ (deepCopy .Values).a.used }}",
        "{{ (.Values.a | default dict).used }}",
        '{{ (merge (dict "a" (dict "b" 1)) .Values).a.used }}',
        '{{ (mergeOverwrite (deepCopy .Values.a) (dict "b" 1)).used }}',
        '{{ define "d" }}{{ .x.used }}{{ end }}{{ include "d" (dict "x" .Values.a) }}',
    ],
)
def test_each_way_of_reading_one_value_leaves_its_sibling_unread(unused, text):
    assert unused(using(text), {"a": {"used": 1, "idle": 2}}) == ["a.idle"]


@pytest.mark.parametrize(
    "text",
    [
        "{{ toJson .Values }}",
        "{{ toYaml .Values.a | quote }}",
        "{{ toToml .Values.a | quote }}",
        "{{ .Values.a }}",
        "{{ len .Values.a }}",
        "{{ keys .Values.a | sortAlpha }}",
        "{{ range $key, $_ := .Values.a }}{{ $key }}{{ end }}",
        "{{ if .Values.a }}set{{ end }}",
        "{{ empty .Values.a }}",
        '{{ hasKey .Values "a" }}',
        '{{ merge (dict "z" 1) .Values.a | toJson }}',
    ],
)
def test_what_depends_on_a_whole_map_reads_all_of_it(unused, text):
    assert unused(using(text), {"a": {"b": 1, "c": {"d": 2}}}) == []


@pytest.mark.parametrize(
    "whole",
    [
        ".Values.AsMap",
        "(.Values.AsMap | deepCopy)",
        "(.Values | merge dict)",
        "(.Values | mustMergeOverwrite dict)",
        "(.Values | default dict)",
        '(required "x" .Values)',
        "(coalesce .Values dict)",
        "(ternary .Values dict true)",
        "(list .Values | compact | first)",
        "(and .Values .Values)",
        '(omit .Values "other")',
        "(deepCopy .).Values",
    ],
)
def test_handing_the_values_on_reads_none_of_them(unused, whole):
    assert unused(using("{{ $v := " + whole + " }}{{ $v.used }}"), {"used": 1, "idle": 2}) == [
        "idle"
    ]


def test_a_key_that_is_dropped_from_a_copy_is_read_in_the_original(unused):
    text = '{{ merge (omit .Values.a "b") .Values.a | toJson }}'
    assert unused(using(text), {"a": {"b": 1, "c": 2}}) == []


def test_a_map_that_has_defaults_is_not_empty_without_the_users_keys(unused):
    source = using("{{ if .Values.a }}set{{ end }}", values={"a": {"b": {"c": 1}}})
    assert unused(source, {"a": {"b": {"idle": 1}}}) == ["a.b.idle"]


def test_each_copy_of_a_map_is_tested_for_emptiness_apart(unused):
    text = '{{ range list "b" "c" }}{{ unset (deepCopy $.Values.a) . | empty }}{{ end }}'
    assert unused(using(text), {"a": {"b": 1, "c": 2}}) == []


def test_a_value_that_loses_a_merge_is_read_with_the_one_that_wins(unused):
    source = using("{{ (merge .Values.a .Values.b).x }}")
    assert unused(source, {"a": {"x": 1}, "b": {"x": 2, "idle": 3}}) == ["b.idle"]


def test_a_null_that_removes_a_default_is_read_where_the_default_would_be(unused):
    defaults = {"a": 1, "b": {"c": 1, "d": 2}, "e": {"f": 1}, "idle": 1}
    source = using("{{ .Values.a }} {{ toJson .Values.b }} {{ empty .Values.e }}", values=defaults)
    assert unused(source, {"a": None, "b": {"c": None}, "e": {"f": None}, "idle": None}) == ["idle"]


def test_keys_inside_lists_and_with_dots_are_written_as_set_takes_them(unused):
    values = {"hosts": [{"name": "a"}, {"name": "b", "x.y/z": 1}], "idle": [{"a": 1}], "\x1b\n": 1}
    found = unused(using("{{ range .Values.hosts }}{{ .name }}{{ end }}"), values)
    assert found == [r"\x1b ", r"hosts[1].x\.y/z", "idle"]


def test_subcharts_read_their_sections_and_the_globals_of_every_chart_above(unused):
    inner = using("{{ .Values.global.a.b.c }} {{ .Values.global.d }} {{ .Values.e }}", name="inner")
    middle = chart({}, name="sub", subcharts=[inner])
    source = chart({}, subcharts=[middle], dependencies=[dependency("sub", alias="db")])
    values = {
        "global": {"a": {"b": {"c": 1, "idle": 1}}},
        "db": {"global": {"d": 1, "idle": 1}, "inner": {"e": 1}},
        "sub": {"inner": {"e": 1}},
    }
    assert unused(source, values) == ["db.global.idle", "global.a.b.idle", "sub.inner.e"]


def test_conditions_and_tags_are_read_and_a_disabled_subchart_reads_nothing(warnings):
    inner = [dependency("inner", condition="global.inner")]
    subcharts = [
        using("{{ .Values.size }}", name="off"),
        chart({}, name="on", subcharts=[using("x", name="inner")], dependencies=inner),
    ]
    listed = [dependency("off", condition="off.enabled"), dependency("on", tags=["wanted"])]
    source = chart({}, subcharts=subcharts, dependencies=listed, values={"disk": {"size": 1}})
    values = {
        "off": {"enabled": False, "size": 1},
        "tags": {"wanted": True},
        "global": {"inner": False},
    }
    assert warnings(source, values) == ["nothing reads the value off.size"]


def test_an_imported_value_is_read_where_it_arrives(unused):
    subchart = chart({}, name="sub", values={"data": {"port": 1}})
    listed = [dependency("sub", **{"import-values": [{"child": "data", "parent": "from"}]})]
    source = using("{{ .Values.from.port }}", subcharts=[subchart], dependencies=listed)
    assert unused(source, {"from": {"port": 2}, "sub": {"data": {"port": 3}}}) == ["sub.data.port"]


def test_a_section_that_brings_a_subcharts_nulls_to_light_is_read(unused, template):
    subchart = using("{{ toJson .Values.a }}", name="sub", values={"a": {"b": None, "c": 1}})
    source = chart({}, subcharts=[subchart], dependencies=[dependency("sub")])
    assert template.same(source, "--set", "sub.only=1") != template.same(source)
    assert unused(source, {"sub": {"only": 1}}) == []
    assert unused(source, {"sub": {"a": {"c": 2}, "idle": 1}}) == ["sub.idle"]


def test_a_schema_reads_only_what_it_requires(unused):
    schema = {"required": ["needed"], "additionalProperties": {"type": "number"}}
    source = using("x") | {"values.schema.json": json.dumps(schema)}
    assert unused(source, {"needed": 1, "idle": 2}) == ["idle"]


@pytest.mark.parametrize(
    ("values", "hint"),
    [
        ({"storage": {"sise": 1}}, "storage.size"),
        ({"stroage": {"SIZE": 1}}, "storage.size"),
        ({"persistence": {"size": 1}}, "storage.size"),
        ({"className": 1}, "storage.className"),
        ({"extra": {"used": 1, "usde": 1}}, "extra.used"),
        ({"storage": {"className": 1}}, None),
        ({"storage": {"banana": 1}}, None),
    ],
)
def test_the_hint_is_the_nearest_key_of_the_charts_own(warnings, values, hint):
    defaults = {"storage": {"size": 1, "className": ""}, "cache": {"limits": {"size": 1}}}
    source = using("{{ .Values.storage.size }} {{ (.Values.extra).used }}", values=defaults)
    [warning] = warnings(source, values)
    assert warning.partition("; did you mean ")[2] == (f"{hint}?" if hint else "")


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("{{ .Values.n }}", True),
        ("{{ .Values.n | quote }}", True),
        ('{{ printf "%dMi" .Values.n }}', True),
        ("{{ .Values.n | toString | b64enc }}", True),
        ("{{ .Values.n | int }}", False),
        ("{{ toYaml .Values.n }}", False),
        ('{{ ne (toString .Values.n) "" }}', False),
    ],
)
def test_a_whole_number_that_is_printed_with_an_exponent_is_warned_of(warnings, text, warned):
    found = warnings(using(text + " {{ .Values.small }}"), {"n": 73000000, "small": 999999})
    assert ["the value n is a whole number" in line for line in found] == [True] * warned
    assert "73" not in "".join(found) and "7.3" not in "".join(found)


def test_reports_on_public_charts_hold_against_helm(optimised_keelson, shared_charts):
    command = [TOOL, shared_charts, "alertmanager", "podinfo", "--keelson", optimised_keelson]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(re.search(r"(\d+) of \d+ misspelt keys found", result.stdout)[1]) > 10
