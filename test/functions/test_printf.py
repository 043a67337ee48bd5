"""Go's verbs, flags and float formatting."""

import struct

from oracle import action, literal

OPERANDS = [
    *["0", "42", "-255", "233", "128512", "1.0", "-2.5", "1234567.0", "1e21", "0.000012345", "0.0"],
    *['(float64 "-Inf")', '(float64 "Inf")', '(float64 "NaN")', "1.5-2i", '(index "a" 0)', "true"],
    *['""', '"héllo"', r'"a\"`\n\xff\u00a0😀"', "nil", '(list 1 "a" nil 2.5)', "(concat)"],
    *['(dict "b" (list true) "a" nil)', '(splitList "," "a,b")', '(fromJson "null")'],
]


def test_verbs_with_flags(oracle, rng):
    def verb():
        flags = "".join(rng.sample("+-# 0", rng.choice([0, 0, 1, 1, 2, 3])))
        width = rng.choice(["", "", "1", "7", "12"])
        precision = rng.choice(["", "", "", ".", ".0", ".2", ".9"])
        return "%" + flags + width + precision + rng.choice("vvvTtbcdoOqxXUeEfFgGswzé")

    oracle.assert_same(
        action(f"printf {literal(verb())} {operand}") for operand in OPERANDS for _ in range(50)
    )


def test_indexes_stars_and_malformed_formats(oracle, rng):
    pieces = [
        "%",
        "%",
        "%",
        "d",
        "v",
        "s",
        "[1]",
        "[2]",
        "[9]",
        "[0]",
        "[",
        "]",
        "[x]",
        "*",
        ".",
        "3",
    ]
    pieces += ["-", "%%", " ", "é", "99999999d"]
    arguments = ["", "4", '-5 "a"', '2 3 1.5 nil "x"']
    oracle.assert_same(
        action(f"printf {literal(''.join(rng.choices(pieces, k=6)))} {rng.choice(arguments)}")
        for _ in range(600)
    )


def test_floats_print_with_the_fewest_digits(oracle, rng):
    numbers = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(100)]
    numbers += [round(rng.random(), rng.randrange(9)) * 10.0**power for power in range(-9, 25)]
    numbers += [5e-324, 1.7976931348623157e308, 2.0**63, 2.0**64, -0.0, 999999.0, 1e6, 1e-7]
    uses = "{{ $n }} {{ toJson $n }} {{ toYaml $n }} {{ toYamlPretty $n }} {{ toToml (dict 1 $n) }} {{ int $n }}"
    oracle.assert_same(action(f'$n := float64 "{number!r}"') + uses for number in numbers)
