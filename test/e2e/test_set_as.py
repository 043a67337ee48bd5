"""A targetPath that is set as Flux sets it."""

from charts import chart
from repositories import put_secret


def entry(key, path=None, style="Typed"):
    setting = {"targetPath": path, "setAs": style} if path else {}
    return {"kind": "Secret", "name": "login", "key": key, **setting}


def config(space, data, sources, **spec):
    put_secret(space, data)
    return space.install(chart(), valuesFrom=sources, **spec).ready().record(1)["config"]


def test_the_text_is_read_as_set_reads_it(space):
    texts = {
        "no": "false",
        "n": "12",
        "zero": "012",
        "quoted": "'12'",
        "list": "{a,1}",
        "raw": "1,",
    }
    sources = [entry(key, key, "Literal" if key == "raw" else "Typed") for key in texts]
    sources.append(entry("no", "plain", None))
    assert config(space, texts, sources) == {
        "no": False,
        "n": 12,
        "zero": "012",
        "quoted": "12",
        "list": ["a", 1],
        "raw": "1,",
        "plain": "false",
    }


def test_it_wins_over_inline_values_and_loses_to_a_later_file(space):
    data = {"word": "set", "first": "a: {x: first, z: first}", "last": "b: last\nc: last"}
    sources = [
        entry("first"),
        *(entry("word", path) for path in ("a.x", "b", "d[1]")),
        entry("last"),
    ]
    values = {"a": {"x": "inline"}, "c": "inline", "d": [0, 1, 2]}
    assert config(space, data, sources, values=values) == {
        "a": {"x": "set", "z": "first"},
        "b": "last",
        "c": "inline",
        "d": [0, "set", 2],
    }


def test_a_text_that_set_cannot_read_is_not_quoted(space):
    put_secret(space, {"word": "open,sesame"})
    release = space.install(chart(), valuesFrom=[entry("word", "text")])
    assert "sesame" not in release.reaches("ValuesInvalid", "setAs: Literal")
