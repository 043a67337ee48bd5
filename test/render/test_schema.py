"""values.schema.json: Keelson accepts and refuses what Helm does."""

import json

import pytest
from sample_charts import chart

DRAFT_4 = "http://json-schema.org/draft-04/schema#"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema"
LATEST = "https://json-schema.org/draft/2020-12/schema"
STRING = {"type": "string"}
TREE = {"$id": "tree", "$dynamicAnchor": "n", "properties": {"kid": {"$dynamicRef": "#n"}}}
OLD_TREE = {"$id": "tree", "$recursiveAnchor": True, "properties": {"kid": {"$recursiveRef": "#"}}}

# The draft, the schema of the value "v", a value that fits and one that does not.
RULES = [
    (LATEST, {"type": "integer"}, 1.0, 1.5),
    (LATEST, {"type": ["string", "array"]}, [], {}),
    (LATEST, {"enum": [1, {"a": [2]}]}, {"a": [2.0]}, {"a": [3]}),
    (LATEST, {"const": "a"}, "a", "b"),
    (LATEST, {"multipleOf": 0.1}, 0.3, 0.35),
    (LATEST, {"minimum": 1, "exclusiveMaximum": 2}, 1, 2),
    (DRAFT_4, {"minimum": 1, "exclusiveMinimum": True, "maximum": 2}, 2, 1),
    (LATEST, {"minLength": 2, "maxLength": 2}, "éé", "é"),
    (LATEST, {"pattern": "^a+$"}, "aa", "ab"),
    (LATEST, {"minItems": 1, "uniqueItems": True}, [1, "1"], [{"a": 1}, 2, {"a": 1}]),
    (LATEST, {"prefixItems": [STRING], "items": {"type": "number"}}, ["a", 1], ["a", "b"]),
    (DRAFT_7, {"items": [STRING], "additionalItems": False}, ["a"], ["a", "b"]),
    (LATEST, {"contains": STRING, "maxContains": 1}, [1, "a"], ["a", "b"]),
    (DRAFT_7, {"contains": STRING, "maxContains": 1}, ["a", "b"], [1]),
    (LATEST, {"required": ["a"], "maxProperties": 1}, {"a": 1}, {"b": 1}),
    (LATEST, {"patternProperties": {"^x": STRING}, "additionalProperties": False}, {"x": ""}, {"z": ""}),
    (LATEST, {"propertyNames": {"maxLength": 1}}, {"a": 1}, {"ab": 1}),
    (DRAFT_4, {"dependencies": {"a": ["b"], "b": {"required": ["c"]}}}, {"c": 1}, {"a": 1, "b": 1}),
    (LATEST, {"dependentRequired": {"a": ["b"]}}, {"a": 1, "b": 1}, {"a": 1}),
    (LATEST, {"dependentSchemas": {"a": False}}, {"b": 1}, {"a": 1}),
    (LATEST, {"anyOf": [STRING, {"minimum": 2}], "not": {"const": 3}}, 2, 1),
    (LATEST, {"oneOf": [{"minimum": 1}, {"maximum": 2}]}, 3, 2),
    (DRAFT_7, {"if": STRING, "then": {"const": "a"}, "else": {"const": 1}}, 1, "b"),
    (LATEST, {"allOf": [{"properties": {"a": True}}], "unevaluatedProperties": False}, {"a": 1}, {"b": 1}),
    (LATEST, {"contains": STRING, "unevaluatedItems": {"const": 1}}, ["a", 1], ["a", 2]),
    (LATEST, {"$ref": "#/properties/v/$defs/a~1b%20c", "$defs": {"a/b c": STRING}}, "", 1),
    (LATEST, {"$ref": "#s", "$defs": {"a": {"$anchor": "s", **STRING}}, "minLength": 1}, "a", ""),
    (DRAFT_7, {"$ref": "#/properties/v/x", "x": STRING, "minLength": 1}, "", 1),
    (DRAFT_7, {"allOf": [{"$ref": "#s"}], "definitions": {"a": {"$id": "#s", **STRING}}}, "", 1),
    (LATEST, {"$id": "a/b", "$ref": "../c", "$defs": {"c": {"$id": "/c", **STRING}}}, "", 1),
    (
        LATEST,
        {"$id": "strict", "$dynamicAnchor": "n", "$ref": "tree", "maxProperties": 1, "$defs": {"t": TREE}},
        {"kid": {"a": 1}},
        {"kid": {"a": 1, "b": 1}},
    ),
    (
        DRAFT_2019,
        {"$id": "strict", "$recursiveAnchor": True, "$ref": "tree", "maxProperties": 1, "$defs": {"t": OLD_TREE}},
        {"kid": {"a": 1}},
        {"kid": {"a": 1, "b": 1}},
    ),
    *(
        (DRAFT_7, {"format": name}, fitting, unfit)
        for name, fitting, unfit in [
            ("date", "2024-02-29", "2023-02-29"),
            ("date-time", "2024-01-31t10:00:00.5+01:00", "2024-01-31 10:00:00Z"),
            ("duration", "P1DT2H", "5m"),
            ("email", "a.b@example.com", "a..b@example.com"),
            ("hostname", "a-b.example.", "a_b.example"),
            ("ipv4", "10.0.0.1", "10.0.0.01"),
            ("ipv6", "::1", "10.0.0.1"),
            ("json-pointer", "/a~0", "/a~"),
            ("regex", "a+", "a(+"),
            ("semver", "1.0.0-rc.1", "v1.0.0"),
            ("time", "10:00:00Z", "24:00:00Z"),
            ("uri", "oci://host:5000/a b?c#d", "/no/scheme"),
            ("uri-reference", "../a", "a\\b"),
            ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
        ]
    ),
]  # fmt: skip


def with_schema(schema, draft=LATEST, **options):
    whole = {"$schema": draft, "properties": {"v": schema}}
    return chart(**options) | {"values.schema.json": json.dumps(whole)}


@pytest.mark.parametrize(("draft", "schema", "fitting", "unfit"), RULES, ids=lambda x: str(x)[-24:])
def test_each_keyword_judges_as_in_helm(template, draft, schema, fitting, unfit):
    app = with_schema(schema, draft)
    template.same(app, values=json.dumps({"v": fitting}))
    assert "\n- v" in template.both_refuse(app, values=json.dumps({"v": unfit}))


@pytest.mark.parametrize(
    ("draft", "schema"),
    [
        (LATEST, {"type": "text"}),
        (LATEST, {"required": True}),
        (LATEST, {"items": [{}]}),
        (LATEST, {"pattern": "(?=a)"}),
        (LATEST, {"$id": "#/properties/v"}),
        (LATEST, {"$ref": "#/nowhere"}),
        (LATEST, {"$ref": "no-such-file.json"}),
        (LATEST, {"$ref": "other:schema"}),
        ("draft-07", {}),
        ("", {}),
        ("json-schema.org/draft-04/schema", {"required": []}),
        (LATEST, {"properties": {"a": "string"}}),
        (DRAFT_7, {"enum": [1, 1]}),
        (DRAFT_4, {"required": []}),
        (DRAFT_4, {"not": True}),
    ],
)
def test_a_malformed_schema_is_refused_whatever_the_values(template, draft, schema):
    assert "values.schema.json of app" in template.both_refuse(with_schema(schema, draft))


def test_formats_are_only_notes_after_draft_7(template):
    assert "nonsense" in template.same(with_schema({"format": "ipv4"}), values="v: nonsense")


def test_an_endless_reference_refuses_the_value(template):
    app = with_schema({"$ref": "#/properties/v"})
    assert "refers to itself" in template.both_refuse(app, values="v: 1")


def test_a_remote_reference_is_not_fetched(template):
    result = template.run(with_schema({"$ref": "http://127.0.0.1:1/s.json#/a"}), values="v: 1")
    assert result.returncode == 0
    assert "http://127.0.0.1:1/s.json, which is not fetched" in result.stderr


def test_the_schema_of_a_subchart_names_the_whole_path(template):
    app = chart(subcharts=[with_schema({"items": STRING}, name="db")])
    assert "db.v[1] has the type number" in template.both_refuse(app, "--set", "db.v={a,1}")
    template.same(app, "--set", "db.v={a,1}", "--skip-schema-validation")
