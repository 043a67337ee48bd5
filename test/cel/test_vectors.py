"""The CEL specification's test vectors, and the rules of public charts. Neither is in this
repository: KEELSON_CEL_VECTORS names their folder."""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import textproto

DEFAULT_FOLDER = Path(__file__).resolve().parents[3] / "shared" / "cel"
NEEDS_PROTOCOL_BUFFERS = re.compile(r"TestAllTypes|google\.protobuf\.\w+ *\{|object_value")

# Where the API server departs from the specification, and Keelson follows it.
# docs/development/cel.md explains them; test_checker_property.py holds them to the API server.
DIFFERENCES = {
    "network_ext/ipv4/ipv4_equals_ipv6",
    "network_ext/ipv4/ipv4_not_equals_ipv6",
    "optionals/optionals/map_null_entry_no_such_key",
    "optionals/optionals/map_present_key_invalid_field",
    "string_ext/value_errors/indexof_out_of_range",
    "string_ext/value_errors/lastindexof_out_of_range",
}


@pytest.fixture(scope="module")
def folder():
    path = Path(os.environ.get("KEELSON_CEL_VECTORS", DEFAULT_FOLDER))
    if not path.is_dir():
        pytest.skip(f"needs CEL's test vectors in {path}; set KEELSON_CEL_VECTORS")
    return path


def probe(keelson, requests):
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    output = subprocess.check_output([keelson.with_name("cel-probe")], input=lines, text=True)
    return [json.loads(line) for line in output.splitlines()]


def plain(message):
    """A vector's value as (TYPE, CONTENT)."""
    [(field, [content])] = message.items()
    kind = field.removesuffix("_value").removesuffix("64")
    if kind == "list":
        return kind, [plain(item) for item in content.get("values", [])]
    if kind == "map":
        entries = content.get("entries", [])
        return kind, sorted((plain(e["key"][0]), plain(e["value"][0])) for e in entries)
    if kind == "null":
        return "null_type", None
    return scalar(kind, content if kind in ("string", "bytes") else content.decode())


def scalar(kind, text):
    convert = {"int": int, "uint": int, "double": lambda text: repr(float(text))}.get(kind)
    return kind, convert(text) if convert else text


def probed(description):
    """The probe's value in the same form."""
    kind, *content = description
    if kind == "list":
        return kind, [probed(item) for item in content]
    if kind == "map":
        items = [probed(item) for item in content]
        return kind, sorted(zip(items[::2], items[1::2], strict=True))
    if kind in ("string", "bytes"):
        return kind, base64.b64decode(content[0])
    return scalar(kind, content[0] if content else None)


def literal(value):
    kind, content = value
    if kind == "list":
        return "[" + ", ".join(map(literal, content)) + "]"
    if kind == "map":
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in content) + "}"
    if kind == "null_type":
        return "null"
    return f"{kind}({json.dumps(content.decode() if isinstance(content, bytes) else str(content))})"


def vectors(folder):
    for path in sorted(folder.glob("*.textproto")):
        for section in textproto.read(path)["section"]:
            for test in section.get("test", []):
                if not NEEDS_PROTOCOL_BUFFERS.search(repr(test)):
                    names = (section["name"][0].decode(), test["name"][0].decode())
                    yield "/".join((path.stem, *names)), test


def request_of(test):
    bound = [
        (("string", binding["key"][0]), plain(binding["value"][0]["value"][0]))
        for binding in test.get("bindings", [])
    ]
    return {"expression": test["expr"][0].decode(), "variables": literal(("map", bound))}


def expected_of(test):
    if "eval_error" in test:
        return "error", None
    return plain(test["value"][0]) if "value" in test else ("bool", "true")


def test_every_vector_passes_but_for_the_listed_differences(keelson, folder):
    cases = list(vectors(folder))
    replies = probe(keelson, [request_of(test) for _, test in cases])
    wrong = {
        name: (test["expr"][0], expected_of(test), reply)
        for (name, test), reply in zip(cases, replies, strict=True)
        if not reply["compiles"] or probed(reply["result"]) != expected_of(test)
    }
    print(f"{len(cases)} vectors, of which {len(wrong)} differ")
    assert len(cases) > 1000
    assert {name: case for name, case in wrong.items() if name not in DIFFERENCES} == {}
    assert set(wrong) == DIFFERENCES


def test_every_rule_of_the_public_charts_compiles(keelson, folder):
    rules = list(json.loads((folder / "chart-rules.json").read_text()))
    replies = probe(keelson, [{"expression": rule, "variables": "{}"} for rule in rules])
    assert rules
    assert [r for r, reply in zip(rules, replies, strict=True) if not reply["callsAreKnown"]] == []
