"""The functions on durations that came with Helm 4.3. The results are written out, since an earlier
Helm cannot give them; a later one has to agree."""

from harness.helm_output import helm_version
from oracle import Refused, action

VALUES = "seconds: 5400\nnone: null\n"
RESULTS = {
    'mustToDuration " 1h30m\\n"': "time.Duration 1h30m0s",
    'mustToDuration "-2.5"': "time.Duration -2.5s",
    'mustToDuration "1e3"': "time.Duration 16m40s",
    "mustToDuration 90": "time.Duration 1m30s",
    "mustToDuration .Values.seconds": "time.Duration 1h30m0s",
    'mustToDuration (index "A" 0)': "time.Duration 1m5s",
    "mustToDuration 9223372036": "time.Duration 2562047h47m16s",
    'mustToDuration (mustToDuration "7ns")': "time.Duration 7ns",
    '(mustToDuration "90s").Minutes': "float64 1.5",
    'durationNanoseconds "1.5us"': "int64 1500",
    'durationMicroseconds "-1999ns"': "int64 -1",
    "durationMilliseconds 0.25": "int64 250",
    'durationSeconds "1m500ms"': "float64 60.5",
    "durationMinutes .Values.seconds": "float64 90",
    'durationHours "45m"': "float64 0.75",
    'durationDays "36h"': "float64 1.5",
    'durationWeeks "252h"': "float64 1.5",
    'durationSeconds "1d"': "float64 0",
    "durationDays .Values.none": "float64 0",
    "durationMilliseconds 9223372037": "int64 0",
    'durationRoundTo "1m30s" "1m"': "time.Duration 2m0s",
    'durationRoundTo "-1m30s" 60': "time.Duration -2m0s",
    'durationRoundTo "1m29s" "1m"': "time.Duration 1m0s",
    'durationRoundTo "89s" "often"': "time.Duration 1m29s",
    'durationRoundTo "soon" "1m"': "time.Duration 0s",
    'durationTruncateTo "-1m59s" "1m"': "time.Duration -1m0s",
    'durationTruncateTo "119s" "-1m"': "time.Duration 1m59s",
}
NO_DURATIONS = ['""', '"1d"', '"NaN"', '"inf"', "1e10", "-9223372037", "true", "nil", "(list 1)"]


def test_durations_are_read_counted_and_rounded(oracle):
    templates = [action(f'printf "%T %[1]v" ({call})') for call in RESULTS]

    outputs = oracle.ours(templates, VALUES)

    wanted = {call: result.encode() for call, result in RESULTS.items()}
    assert dict(zip(RESULTS, outputs, strict=True)) == wanted
    if helm_version() >= (4, 3):
        oracle.assert_same(templates, VALUES)


def test_must_to_duration_refuses_what_the_others_take_for_zero(oracle):
    strict = [action(f"mustToDuration {value}") for value in NO_DURATIONS]
    lenient = [action(f"durationSeconds {value}") for value in NO_DURATIONS]

    for result in oracle.ours(strict):
        assert isinstance(result, Refused) and "is no duration" in result
    assert set(oracle.ours(lenient)) == {b"0"}
    if helm_version() >= (4, 3):
        oracle.assert_same(strict + lenient)
