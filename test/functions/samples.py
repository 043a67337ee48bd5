"""Seeded generators of awkward strings and of values that hold them."""

SCALARS = [
    "yes",
    "No",
    "on",
    "OFF",
    "y",
    "N",
    "~",
    "null",
    "Null",
    "true",
    "0",
    "-0",
    "+1",
    "012",
    "0o17",
    "0x1F",
    "0b11",
    "-0b11",
    "1_000",
    "_1",
    "1.",
    ".5",
    "1e3",
    "1E+3",
    "1e",
    "0.1e-7",
    ".inf",
    "-.INF",
    ".NaN",
    "1e999",
    "1:30",
    "1:60",
    "-1:2:3.5",
    "2001-12-14",
    "2001-2-30",
    "2001-12-14T21:59:43.10Z",
    "2001-12-14t21:59:43-05:00",
    "2001-12-14T21:59:43",
    "9223372036854775808",
    "99999999999999999999",
    "1.2.3",
    "089",
    "<<",
    "=",
    "-",
    "--",
    "---",
    "...",
    "?",
    ":",
    "a:",
    "#a",
    "a#b",
    "*a",
    "&a",
    "!a",
    "|a",
    ">a",
    "'a",
    '"a',
    "%a",
    "@a",
    "`a",
    "[a]",
    "{a}",
    "a,b",
    "._1",
    "+.5",
    "0x",
    "+",
]
PIECES = [
    *[
        "a",
        "word",
        "Some longer words here",
        "é",
        "世",
        "😀",
        " ",
        " ",
        "  ",
        "\n",
        "\n",
        ": ",
        " #",
    ],
    *["'", '"', "\\", "- ", "1", "10", "0", "_", "B", "<&>", ".", "x" * 40],
]
RARE = ["\t", "\r", "\0", "\x1b", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "\ufffd"]


def text(rng):
    if rng.random() < 0.2:
        return rng.choice(SCALARS)
    pieces = rng.sample(PIECES, rng.randint(1, 8)) + rng.sample(RARE, rng.random() < 0.1)
    return "".join(rng.choices(pieces, k=rng.choice([0, 1, 2, 3, 5, 12, 40])))


def value(rng, depth=3):
    kind = rng.randrange(9 if depth else 5)
    if kind < 3:
        return text(rng)
    if kind == 3:
        return rng.choice([0, 1, -7, 1000000, 2.5, 1e21, 1e-7])
    if kind == 4:
        return rng.choice([None, True, False])
    if kind < 7:
        return [value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return mapping(rng, depth - 1)


def mapping(rng, depth=3):
    def key():
        """Helm cannot write a key that is very long or holds U+0085."""
        return text(rng)[:150].replace("\x85", "") if rng.random() < 0.3 else rng.choice("abcdef")

    return {key(): value(rng, depth) for _ in range(rng.randrange(5))}
