"""Decimal arithmetic, runs of numbers, and merging."""

import json

from oracle import action, literal


def test_decimal_arithmetic(oracle, rng):
    def number():
        return repr(
            round(rng.uniform(-9, 9), rng.randrange(6)) * 10.0 ** rng.choice([0, 0, 3, -20, 20])
        )

    names = ["addf", "subf", "mulf", "divf", "maxf", "minf"]
    oracle.assert_same(
        [action(f"{name} {number()} {number()} {number()}") for name in names for _ in range(40)]
        + [action(f"round {number()} {rng.randint(-2, 5)}") for _ in range(80)]
    )


def test_integers_wrap_around(oracle):
    edges = ["9223372036854775807", "-9223372036854775808", "-1", "2"]
    names = ["add", "sub", "mul", "div", "mod"]
    oracle.assert_same(action(f"{name} {a} {b}") for name in names for a in edges for b in edges)


def test_merging(oracle, rng):
    def tree(depth):
        leaves = [None, "", "x", 0, 1, False, True, [], [1], {}]
        return {
            key: tree(depth - 1) if depth and rng.random() < 0.4 else rng.choice(leaves)
            for key in rng.sample("abc", rng.randint(1, 3))
        }

    def case(name):
        maps = literal(json.dumps({key: tree(2) for key in "xyz"}))
        return action(f"$m := fromJson {maps}") + action(f"{name} $m.x $m.y $m.z") + "{{ $m }}"

    oracle.assert_same(case(name) for name in ["merge", "mergeOverwrite"] * 200)


def test_results_share_what_go_shares(oracle):
    oracle.assert_same(
        [
            "{{ $a := append (append (list 1 2 3) 4) 5 }}{{ $b := append $a 6 }}{{ $c := append $a 7 }}{{ append (initial $b) 8 }}{{ $a }}{{ $b }}{{ $c }}",
            '{{ $a := splitList "," "c,b,a" }}{{ $rest := rest $a }}{{ $part := slice $a 1 }}{{ sortAlpha $a }}{{ $a }}{{ $rest }}{{ $part }}',
            '{{ $a := dict "m" dict }}{{ $b := deepCopy $a }}{{ $c := omit $a }}{{ set $a.m "k" 1 }}{{ $b }}{{ $c }}',
            '{{ $a := fromYaml "a: &x {}\\nb: *x" }}{{ set $a.a "k" 1 }}{{ $a }}',
            '{{ keys (dict "b" 1 "a" 2) (dict "a" 3) | sortAlpha }}{{ values (dict "b" 1 "a" 2) | sortAlpha }}{{ keys | toJson }}',
            '{{ merge (dict "a" (split "," "x")) (dict "a" (split "," "y,z")) (dict "b" (semver "1")) }}',
        ]
    )
