"""The CPU time of `template`, child processes included, on each chart with its default values."""

import dataclasses
import re
import statistics
from pathlib import Path

from .programs import BenchError, Programs, measure, output_of
from .report import duration, progress
from .session import Session

FLAGS = ["-n", "demo-ns", "--include-crds", "--kube-version", "1.34.3"]
KEELSON_RUNS = 10
HELM_RUNS = 3
KEY_RUNS = 10  # for every program, since the time to find a prime is a matter of luck
CHARTS_SHOWN = 8
# A PEM block, as text or in base64.
PEM = re.compile(r"-----BEGIN [A-Z ]+-----[^-]+|LS0tLS1CRUdJTi[\w+/]+")
# With their default values these make a CA and print nothing of it.
UNPRINTED_KEYS = ("thanos-",)


@dataclasses.dataclass(frozen=True)
class Result:
    """Means, in seconds."""

    chart: str
    keelson: float
    helms: dict[str, float]
    runs: int
    makes_keys: bool

    def ratio(self) -> float:
        return min(self.helms.values()) / self.keelson


def sample(program: Path, chart: Path, runs: int) -> list[float]:
    """Empty if the program refuses the chart."""
    try:
        return [
            measure(program, "template", "demo", chart, *FLAGS).cpu_seconds for _ in range(runs)
        ]
    except BenchError:
        return []


def makes_keys(keelson: Path, chart: Path) -> bool:
    """Whether two renders differ in a private key or a certificate."""
    first, second = (
        set(PEM.findall(output_of(keelson, "template", "demo", chart, *FLAGS))) for _ in range(2)
    )
    return first != second or chart.name.startswith(UNPRINTED_KEYS)


def compare(programs: Programs, chart: Path) -> Result | None:
    """None for a chart that does not render with its default values."""
    progress(chart.stem)
    ours = sample(programs.keelson, chart, 1)
    keys = bool(ours) and makes_keys(programs.keelson, chart)
    if ours:
        ours = sample(programs.keelson, chart, KEY_RUNS if keys else KEELSON_RUNS)
    helms = {
        name: statistics.mean(times)
        for name, helm in programs.helms.items()
        if (times := sample(helm, chart, KEY_RUNS if keys else HELM_RUNS))
    }
    if programs.helms and bool(ours) != ("Helm 4" in helms):
        raise BenchError(f"only one of Keelson and Helm 4 renders {chart}")
    return Result(chart.stem, statistics.mean(ours), helms, len(ours), keys) if ours else None


def judge(session: Session, results: list[Result]) -> None:
    report = session.report
    for name in session.programs.helms:
        if times := [result.helms[name] for result in results if name in result.helms]:
            mean = statistics.geometric_mean(times)
            report.figure(name, f"{duration(mean)} over {len(times)} charts")
    faster = statistics.geometric_mean(min(result.helms.values()) for result in results)
    report.figure("the faster Helm for each chart", duration(faster))

    results = sorted(results, key=Result.ratio)
    slower = [result for result in results if result.ratio() < 1]
    for result in results[: max(CHARTS_SHOWN, len(slower))]:
        times_taken = f"{duration(result.keelson)} against {duration(min(result.helms.values()))}"
        runs = f"{result.runs} runs{', makes keys' if result.makes_keys else ''}"
        report.figure(f"  {result.chart}", f"{result.ratio():.1f}x: {times_taken}, {runs}")
    ratio = statistics.geometric_mean(result.ratio() for result in results)
    report.target("10x the faster Helm", ratio >= 10, f"{ratio:.1f}x")
    unexcused = sum(not result.makes_keys for result in slower)
    report.target("no chart without keys slower than Helm", not unexcused, f"{unexcused} slower")
    # One chart's mean is too much a matter of luck to be judged alone.
    if with_keys := [result.ratio() for result in results if result.makes_keys]:
        ratio = statistics.geometric_mean(with_keys)
        report.target(
            f"the {len(with_keys)} with keys as fast as Helm", ratio >= 1, f"{ratio:.2f}x"
        )


def run(session: Session) -> None:
    programs, report = session.programs, session.report
    report.begin("template", "CPU time, geometric mean over the charts")
    charts = sorted(programs.charts.glob(f"{session.chart_prefix}*.tgz"))
    results = [result for chart in charts if (result := compare(programs, chart))]
    progress("")
    if not results:
        raise BenchError(f"no chart {programs.charts}/{session.chart_prefix}*.tgz renders")
    mean = statistics.geometric_mean(result.keelson for result in results)
    report.figure("charts", f"{len(results)} of {len(charts)} render with their default values")
    report.figure("Keelson", duration(mean))
    if programs.helms:
        judge(session, results)
