"""Every function, on arguments of the right type and of wrong ones."""

import itertools
import re
from pathlib import Path

import pytest
from harness.helm_output import helm_version
from oracle import action, shown

FUNCTIONS = Path(__file__).resolve().parents[2] / "src" / "template" / "funcs"

VALUES = """
none: null
count: 3
large: 12345678
half: -2.5
list: [b, 1, null, a, "", b, [1], {k: v}]
map: {a: 1, b: {c: é, d: []}, e: null, f: ""}
"""

TIME = '(toDate "2006-01-02T15:04:05Z07:00" "2024-02-29T13:04:05.25+02:00")'
STRINGS = ['""', '"a"', '"a b-c_D.e"', '"héllo Wörld 世界"', '" x\\n\\ty "', '"12"', '"a/b/../c.d"']
ARGUMENTS = {
    "s": STRINGS,
    "b": ["true", "false"],
    "i": ["0", "1", "3", "-2", "9"],
    "u": ["1", "7"],
    "f": ["0.25", "1"],
    "m": [
        "(dict)",
        "(deepCopy .Values.map)",
        '(dict "a" "z" "b" (dict "x" 1))',
        "nil",
        "(.Values.none)",
    ],
    "t": [TIME],
    "a": [
        *STRINGS[:4],
        *['"12"', '"1.50"', '"0x1F"', "0", "7", "-3", "2.5", "1e21", "true", "false", "nil"],
        *[".Values.none", ".Values.count", ".Values.large", ".Values.half", "(int64 90)"],
        *[".Values.list", ".Values.map", "(list)", "(dict)", "(list 1 2 3)", "(until 3)"],
        *['(splitList "," "b,a,b")', '(split "," "b,a")', '(index "abc" 1)', "(concat)"],
    ],
}
WRONG = [".Values.none", "(.Values.none)", ".Values.count", ".Values.list", '"a"', "1.5", "nil"]

# Their results change from run to run, or reach outside. Other files test them.
UNREPEATABLE = re.compile(
    "rand.*|uuidv4|shuffle|now|ago|gen.*|bcrypt|htpasswd|encryptAES|derivePassword"
    "|date|dateInZone|date_in_zone|htmlDate.*|keys|values|fail|required|fromToml"
)


def tables():
    """The name and parameters of each row of the function tables, by file. Helm has those of
    durations.c from 4.3 on; test_durations.py holds them without it."""
    for source in sorted(FUNCTIONS.glob("*.c")):
        table = source.read_text().partition("_functions[] = {")[2]
        rows = re.findall(r'\{"(\w+)", "([A-Za-z*]*)"', table)
        rows = [row for row in rows if not UNREPEATABLE.fullmatch(row[0])]
        if rows and (source.stem != "durations" or helm_version() >= (4, 3)):
            yield pytest.param(rows, id=source.stem)


def signatures(parameters):
    if not parameters.endswith("*"):
        return [parameters]
    return [parameters[:-2] + parameters[-2] * count for count in range(4)]


def calls(rng, name, parameters):
    for signature in signatures(parameters):
        every = list(itertools.product(*(ARGUMENTS[letter] for letter in signature)))
        for arguments in rng.sample(every, min(len(every), 40)):
            yield " ".join([name, *arguments])


def wrong_calls(rng, name, parameters):
    signature = signatures(parameters)[-1]
    right = [rng.choice(ARGUMENTS[letter]) for letter in signature]
    yield " ".join([name, *right, "1"])
    for position, letter in enumerate(signature):
        if letter != "a":
            yield " ".join([name, *right[:position], rng.choice(WRONG), *right[position + 1 :]])


def template(name, call):
    """The fields of a time or a version are Go's own business."""
    return action(call) if re.search("date|semver$", name, re.IGNORECASE) else shown(call)


@pytest.mark.parametrize("rows", tables())
def test_functions_match_helm(oracle, rng, rows):
    cases = []
    for name, parameters in rows:
        made = [template(name, call) for call in calls(rng, name, parameters)]
        cases += made + [template(name, call) for call in wrong_calls(rng, name, parameters)]
    # Sprig gives some negative sizes an empty list, and Keelson refuses them all.
    oracle.assert_same([case for case in cases if "hunk -" not in case], VALUES)
