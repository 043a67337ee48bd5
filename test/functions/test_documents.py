"""YAML, JSON and TOML, in and out."""

import json

import pytest
import samples
from oracle import action, literal, shown

WRITERS = ["toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson", "toToml"]

YAML = [
    *["", "# c", "---", "a: 1\n---\nb: 2", "a: 1\n...\n[", "\ufeffa: 1\r\nb: 2\r\n", "a: 1\na: 2"],
    *["a", "1", "[1]", "a: [", "a: b: c", "a:\n\t- b", "a: 'b", "a: 1\n b: 2\nc", "a: 1\n- b"],
    "a: \x01",
    *["a: &x [1]\nb: *x", "a: *x", "a: &x [*x]", "&k a: &v 1\n*v : *k", "a: &x 1\nb: &x 2\nc: *x"],
    *["a: &x {p: 1, q: 2}\nb: {p: 0, <<: *x, q: 3}", "b: {<<: [{p: 1}, {p: 2, q: 2}]}", "<<: 1"],
    *["a: &x [{p: 1}]\nb: {<<: *x}", "'<<': {a: 1}", "a: <<", "~: 1", "[a]: 1", "? a\n: 1\n? b"],
    *["a: !!str 1", "a: !!int '1'", "a: !!int x", "a: !!float 1", "a: !!bool yes", "a: !!null ''"],
    *["a: !!binary aGk=", "a: !!binary '*'", "a: !x 1", "a: ! 1", "a: !!map {}", "a: !!set {b, c}"],
    *["a: !!timestamp 2001-01-01", "1.10: a\n1e10: b\n0.123456789: c\n0x10: d\non: e"],
    "%YAML 1.1\n---\na: 1",
    *["a: |\n  x\n\n  y\n\n", "a: >-\n  x\n  y\n\n   z", "a: |+\n  x\n\n", "a: |2\n    x"],
    "a: b\n  c",
    *['a: "\\x41\\u00e9\\U0001F600\\e\\\n  b"', 'a: "\\q"', 'a: "\\ud83d\\ude00"', "a: 'it''s'"],
    "a: 😀",
    *["a: {b:c}", "a: [b:c, http://x/y]", 'a: {"b":1}', "a: [b: c, d]", "a: {b}", "a: [b,]"],
    "a: [,]",
    *["a: {b:}", "\ufeffé: [it's:, \"\\'\\\\'\\'\", b c:]", "a: [b:]", "a: [b:, c]", "a: [?]"],
    *["a: [:b]", "a: {{ b }}", 'a: "\\\'"'],
    *["a:\t1", "a: 1\t# c", "a: 1\n\t\nb: 2", "a: |\n\tx", "a: 'b'#c", "a: @b", "a: %b", "a: - b"],
    "a: |#c\n b",
    *["a: &x.y 1", "a: [\nb\n]", 'a: "b\nc"', " a: 1\nb: 2"],
]

TOML = [
    *["", "a = 1 # c\r\nb = 'x'", "a.b.c = true\na.d = false", "\"a b\" = 1\n'' = 2", "1.2 = 3"],
    *["a =", "a", "= 1"],
    *["[a]\nb = 1\n[a.c]\n[ d . e ]", "[a.b]\n[a]", "[a]\n[a]", "a = 1\na = 2", "a = 1\n[a]", "[a"],
    "[]",
    *["[[a]]\nb = 1\n[a.c]\n[[a]]\n[[a.d]]", "[[a]]\n[a]", "[a]\n[[a]]", "a = []\n[[a]]"],
    "a = 1 b = 2",
    *["a = [1, 'b', [2.5], {c = 1},\n# c\n]", "a = [{b = 1}, {b = 2}]", "a = [,]", "a = [1 2]"],
    "a = {}",
    *["a = {b.c = 1, d = {e = 2}}", "a = {\nb = 1,\n}", "a = {b = 1, b = 2}", "a.b = 1\n[a.c]"],
    "\ufeffa = 1",
    *[r'a = "\t\"\\\u00e9\U0001F600\e\x41"', r'a = "\q"', r'a = "\ud800"', 'a = "b', 'a = "b\nc"'],
    "a = '\x01'",
    *['a = """\nb \\\n   c\n""d"""""', "a = '''\nb\\n\n''''", 'a = """b""""""', "a = 'é'", "é = 1"],
    *(
        f"a = {word}"
        for word in [
            "0",
            "-0",
            "+1",
            "1_000",
            "1__0",
            "_1",
            "01",
            "0x1F",
            "0o17",
            "0b11",
            "-0x1",
            "0X1",
            "9223372036854775808",
            "1.5",
            "1.",
            ".5",
            "1e3",
            "1E-3",
            "1.e3",
            "01.5",
            "1_0.0_1",
            "1e1_0",
            "1e999",
            "inf",
            "-inf",
            "+nan",
            "Inf",
            "true",
            "True",
            "1979-05-27",
            "1979-13-01",
            "07:32:00",
            "07:32",
            "7:32:00",
            "07:32:00.5",
            "1979-05-27T07:32:00Z",
            "1979-05-27t07:32:00.25-07:00",
            "1979-05-27T07:32",
        ]
    ),
    "a = 1979-05-27 07:32:00",
    *["a = {b = 1}\n[a.c]", "a = {b = 1}\na.c = 1", "a = {}\n[a]", "a.b = 1\n[a]\nc = 1"],
]


@pytest.mark.parametrize("writer", WRITERS)
def test_writers_on_generated_values(oracle, rng, writer):
    documents = [
        samples.value(rng) if number % 2 else samples.mapping(rng) for number in range(300)
    ]
    oracle.assert_same(
        action(f"{writer} (mustFromJson {literal(json.dumps(document))})") for document in documents
    )


def test_writers_on_strings_that_look_like_something_else(oracle):
    texts = [*samples.SCALARS, "2001-12-14 21:59:43.10", b"a\xffb", "k" * 129, "\n", "\na"]
    oracle.assert_same(
        action(f"{writer} (dict {literal(text)} (list {literal(text)}))")
        for text in texts
        for writer in WRITERS[:3]
    )


def test_writers_on_values_that_json_lacks(oracle):
    values = [
        *['(float64 "NaN")', "(concat)", '(fromJson "null")', '(semver "v1.2.3-a")', "(until 2)"],
        *['(toDate "2006-01-02" "2024-02-29")', '(toDate "2006" "2024").Month'],
        '(split "," "a,b")',
    ]
    oracle.assert_same(
        action(f'{writer} (dict "a" {value})') for value in values for writer in WRITERS
    )


def test_yaml_keys_sort_by_the_numbers_in_them(oracle, rng):
    def keys():
        pieces = ["a", "B", "_", "-", "é", "0", "1", "9", "10", "007"]
        return [".".join(rng.choices(pieces, k=rng.randint(1, 2))) for _ in range(6)]

    def pair():
        return ["".join(rng.choices("a_0019", k=rng.randint(1, 4))) for _ in range(2)]

    oracle.assert_same(
        action(f"{writer} (dict {' '.join(literal(key) + ' 1' for key in make())})")
        for make in [keys, pair] * 100
        for writer in WRITERS[:2]
    )


def test_yaml_scalars_and_structure(oracle):
    documents = YAML + [f"a: {scalar}" for scalar in samples.SCALARS]
    documents += [f"{scalar}: 1" for scalar in samples.SCALARS]
    oracle.assert_same(
        action(f"$read := fromYaml {literal(document)}")
        + '{{ hasKey $read "Error" }}'
        + shown('omit $read "Error"')
        for document in documents
    )


def test_yaml_complaints_that_charts_can_see(oracle):
    documents = [
        "",
        "a",
        "1",
        "true",
        "[1]",
        "a: 1",
        "a: b: c",
        "x: 1\na: b: c",
        "a: 1\nb: 2\n- c",
        "a: *x",
    ]
    oracle.assert_same(
        shown(f"{reader} {literal(document)}")
        for document in documents
        for reader in ("fromYaml", "fromYamlArray")
    )


def test_json_whole_and_damaged(oracle, rng):
    def damaged():
        text = json.dumps(samples.value(rng, 2), ensure_ascii=rng.random() < 0.5).encode()
        at = rng.randrange(len(text))
        patch = rng.choice([b"", b"", *(bytes([byte]) for byte in b'",:[]{}\\-.e0ut\n\xff')])
        return rng.choice([text, text[:at], text[:at] + patch + text[at + 1 :]])

    documents = [damaged() for _ in range(300)] + [r'["\ud83d", "\ud83d\u0041\ude00"]', "[-0, 1E2]"]
    oracle.assert_same(
        shown(f"{reader} {literal(document)}")
        for document in documents
        for reader in ("fromJson", "fromJsonArray")
    )


def test_toml_documents(oracle):
    oracle.assert_same(
        action(f"$read := fromToml {literal(document)}")
        + "{{ if $read.Error }}refused{{ else }}{{ $read }} {{ typeOf $read.a }} {{ toToml $read }}{{ end }}"
        for document in TOML
    )
