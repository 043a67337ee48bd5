"""Semantic versions, times and durations, with their methods."""

import time

import pytest
from oracle import action, literal, shown

ELEMENTS = [
    "2006",
    "06",
    "01",
    "1",
    "Jan",
    "January",
    "02",
    "2",
    "_2",
    "002",
    "__2",
    "Mon",
    "Monday",
    "15",
    "03",
    "3",
    "04",
    "4",
    "05",
    "5",
    "PM",
    "pm",
    ".000",
    ",999",
    ".999999999",
    "MST",
    "-0700",
    "-07:00",
    "-07",
    "Z07:00",
    "Z0700",
    "-07:00:00",
    "Z070000",
    "_2006",
    "Month",
    "Janet",
    "T",
    "/",
    ".00001",
]
ZONES = [
    "UTC",
    "Local",
    "",
    "Europe/Paris",
    "America/St_Johns",
    "Australia/Sydney",
    "Asia/Kathmandu",
    "No/Where",
]
TIME = '(toDate "2006-01-02T15:04:05Z07:00" "2024-01-31T23:04:05.25-03:30")'


def version(rng, numbers):
    return (
        rng.choice(["", "", "v"])
        + ".".join(rng.choices(numbers, k=rng.choice([1, 2, 3, 3])))
        + rng.choice(["", "", "", "", "-0", "-rc.1", "-rc.10", "-rc.a", "+b.1"])
    )


def test_version_ranges(oracle, rng):
    def comparison():
        if rng.random() < 0.1:
            return version(rng, "012x") + " - " + version(rng, "012x")
        operator = rng.choice(
            ["", "=", "!=", ">", "<", ">=", "<=", "=>", "=<", "~", "~>", "^", ">= "]
        )
        return operator + version(rng, "0011122x*")

    def case():
        joined = rng.choice([" ", ", ", ",", " || "]).join(
            comparison() for _ in range(rng.choice([1, 1, 2]))
        )
        return "".join(
            action(f'semverCompare "{joined}" "{version(rng, "012")}"') for _ in range(12)
        )

    oracle.assert_same(case() for _ in range(400))


def test_malformed_versions_and_ranges(oracle):
    texts = [
        "",
        "1.",
        "1.2.3.4",
        "01.02.03",
        "1.2.3-01",
        "1.2.3+01",
        "1.2.3-",
        "1-a..b",
        "V1",
        " 1",
        "1 ",
    ]
    texts += [
        "1.2.3-é",
        "18446744073709551616",
        "1 ||",
        "1,",
        "1 ,2",
        "1,,2",
        ">1<2",
        "1 -2",
        "==1",
        "1|2",
        "x.1",
    ]
    texts += [
        "1.2.3-" + "a" * 300,
        ">0 " * 200,
        "||".join("1" * 33),
        ">=1 - 2",
        "1 - 2 - 3",
        "1 - 2,<3",
        "1.2x",
    ]
    oracle.assert_same(
        action(form % literal(text))
        for text in texts
        for form in ("semver %s", 'semverCompare %s "1.0.0"')
    )


def test_version_methods(oracle):
    methods = "Major Minor Patch Prerelease Metadata Original String IncMajor IncMinor.Original IncPatch major"
    calls = methods.split() + [
        'SetPrerelease "x.1"',
        'SetPrerelease "01"',
        'SetMetadata ""',
        'SetMetadata "+"',
    ]
    orders = "Compare Equal LessThan LessThanEqual GreaterThan GreaterThanEqual"
    calls += [f'{name} (semver "1.2.3")' for name in orders.split()]
    oracle.assert_same(
        action(f'printf "%T %[1]v" ((semver "{text}").{call})')
        for text in ["v1.2.3-rc.1+b", "1.2.3", "2"]
        for call in calls
    )


def test_formats_in_zones(oracle, rng):
    def case():
        layout = rng.choice(["", " ", "-"]).join(rng.choices(ELEMENTS, k=5))
        seconds = rng.randrange(-(2**31), 2**33)
        return action(f'dateInZone "{layout} -0700 MST" {seconds} "{rng.choice(ZONES)}"')

    dates = ["htmlDate 86400", 'htmlDateInZone 0 "America/Lima"', f'date "Jan 2" {TIME}']
    dates.append(f'date_in_zone "15:04" {TIME} "Asia/Tokyo"')
    oracle.assert_same([case() for _ in range(300)] + [action(call) for call in dates])


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_parsing_what_was_formatted(oracle, rng, monkeypatch, zone):
    def case():
        written = rng.sample(ELEMENTS, 5)
        read = list(written)
        if rng.random() < 0.3:
            read[rng.randrange(5)] = rng.choice(ELEMENTS)
        text = f'dateInZone "{" ".join(written)}" {rng.randrange(2**31)} "{rng.choice(ZONES)}"'
        return action(f'toDate "{" ".join(read)}" ({text})')

    monkeypatch.setenv("TZ", zone)
    oracle.assert_same(case() for _ in range(300))


def test_time_methods(oracle):
    names = """Year Month Day Hour Minute Second Nanosecond Weekday YearDay Unix UnixMilli UnixMicro UnixNano
        UTC Local UTC.Location IsZero String Month.String"""
    calls = names.split() + [
        "AddDate 0 1 0",
        "AddDate -1 14 -400",
        "Add 1500000000",
        'Format "Mon .9"',
    ]
    calls += ["Truncate 3600000000000", "Round 60000000000", "In now.UTC.Location"]
    calls += [
        f'{name} (toDate "2006" "2024")' for name in ["Sub", "Before", "After", "Equal", "Compare"]
    ]
    lengths = [
        "Hours",
        "Minutes",
        "Seconds",
        "Milliseconds",
        "Nanoseconds",
        "Abs",
        "Round 1000000000",
    ]
    oracle.assert_same(
        [action(f'printf "%T %[1]v" ({TIME}.{call})') for call in calls]
        + [shown(f'((toDate "2006" "2024").Sub {TIME}).{call}') for call in lengths]
    )


def test_durations(oracle, rng):
    pieces = ["1", "0", "90", ".5", "2400", "h", "m", "s", "ms", "us", "µs", "ns", "d", "-"]
    texts = [
        "".join(rng.choices(pieces[:5]) + rng.choices(pieces, k=rng.randint(0, 3)))
        for _ in range(200)
    ]
    oracle.assert_same(
        action(f'(dateModify "{text}" {TIME}).Sub {TIME}') + action(f'durationRound "{text}"')
        for text in texts + ["-1.5h", "+1h2m3.004s", "9999999h"]
    )


def test_now_is_the_present(oracle):
    before = int(time.time())
    seconds, age = oracle.render('{{ now | unixEpoch }} {{ now | dateModify "-2h" | ago }}').split()
    assert before <= int(seconds) <= time.time()
    assert age.startswith("2h0m")
