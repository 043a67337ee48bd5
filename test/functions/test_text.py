"""Functions on strings, each on generated text made of the pieces that matter to it."""

import pytest
from oracle import action, literal, shown

WORDS = [
    "a",
    "b",
    "word",
    "B",
    "HTTP",
    "é",
    "É",
    "ß",
    "ǆ",
    "世",
    "1",
    "20",
    " ",
    " ",
    "_",
    "-",
    ".",
    "+",
    "\n",
]
PATTERNS = [
    *["", "a", "a*", "a|", "(a)(b)?", r"\b", "^", "$", "(?m)^.", ".", r"\s+", "[^a-z]", "(?i)é"],
    "x*?",
    *[r"(?P<one>\w)(?<two>\d*)", r"\pL+", "[[:upper:]]", r"\Qa.\E", "(", "a{1001}", r"\1", "(?=a)"],
]


def texts(rng, pieces, count, longest=7):
    return [literal("".join(rng.choices(pieces, k=rng.randint(0, longest)))) for _ in range(count)]


def test_cases(oracle, rng):
    names = "upper lower title untitle swapcase camelcase snakecase kebabcase initials nospace trim"
    oracle.assert_same(
        action(f"{name} {text}")
        for name in names.split()
        for text in texts(rng, WORDS, 300 if name.endswith("case") else 40)
    )


def test_cutting_and_wrapping(oracle, rng):
    forms = [
        "trunc {} ",
        "abbrev {} ",
        "abbrevboth {} {} ",
        "wrap {} ",
        'wrapWith {} "|" ',
        'splitn "" {} ',
    ]
    oracle.assert_same(
        action(form.format(rng.randint(-3, 14), rng.randint(3, 14)) + text)
        for form in forms
        for text in texts(rng, WORDS, 80, 16)
    )


@pytest.mark.parametrize(
    ("name", "pieces"),
    [
        ("b64dec", ["YWJj", "YQ==", "YWI=", "Y", "Q", "=", "\n", " ", "-", "+/"]),
        ("b32dec", ["MFRGGZDF", "ME======", "MFRA====", "M", "FR", "=", "===", "\n", "a"]),
        ("clean", ["/", "/", ".", "..", "a", "b.c"]),
        ("dir", ["/", "/", ".", "..", "a"]),
        ("int", ["0", "1", "9", "x", "b", "_", ".", ".0", "-", "+", " ", "e"]),
        ("atoi", ["0", "1", "9999999999", "-", "+", "x", "_"]),
        ("float64", ["0", "1", "0x", "p", "e", "_", ".", "-", "inf", "Infinity", "nan", " "]),
        ("js", ["<", "=", "'", "\\", "\x7f", "\n", "é", "\u2028", "\U000e0001"]),
    ],
)
def test_parsers(oracle, rng, name, pieces):
    oracle.assert_same(action(f"{name} {text}") for text in texts(rng, pieces, 200, 5))


def test_regular_expressions(oracle, rng):
    replacements = texts(
        rng, ["$1", "${1}", "$2", "$one", "${two}", "$", "$$", "x", "{", "$0", "$01"], 30, 3
    )
    cases = []
    for pattern in map(literal, PATTERNS):
        for text in texts(rng, WORDS, 4):
            count = rng.choice([-1, -1, 0, 1, 2])
            cases += [
                shown(f"regexMatch {pattern} {text}"),
                shown(f"regexFindAll {pattern} {text} {count}"),
                shown(f"regexSplit {pattern} {text} {count}"),
                shown(f"regexReplaceAll {pattern} {text} {rng.choice(replacements)}"),
            ]
    oracle.assert_same(cases)


def test_urls(oracle, rng):
    parts = [
        ["", "http://", "HTTPS://", "mongodb://", "//", "mailto:", "a+b:/", ":", "///"],
        ["", "", "", "user@", "u:p%40s!@", "@", "u p@", "a@b:@"],
        [
            "",
            "host",
            "h.example:80",
            "a:1,b:2",
            "[::1]:80",
            "[fe80::1%25e]",
            "[x]",
            "h:x",
            "é",
            "%41",
            "h:",
        ],
        ["", "/", "/a b/%41é", "/a:b", "/%z", "*"],
        ["", "", "?", "?a=b&c=%z?"],
        ["", "", "#", "#a b%41#"],
    ]
    urls = [literal("".join(map(rng.choice, parts))) for _ in range(200)]
    oracle.assert_same(
        action(f"$url := urlParse {url}") + "{{ toJson $url }} {{ urlJoin $url }}" for url in urls
    )
