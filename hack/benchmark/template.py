"""The CPU time of `template`, child processes included, on each chart with its default values."""

import dataclasses
import statistics
from pathlib import Path

from .programs import BenchError, Programs, measure
from .report import duration, progress
from .session import Session

FLAGS = ["-n", "demo-ns", "--include-crds", "--kube-version", "1.34.3"]
KEELSON_RUNS = 10
HELM_RUNS = 3
LUCKY_SECONDS = 0.01
LUCKY_RUNS = 30
CHARTS_SHOWN = 8


@dataclasses.dataclass(frozen=True)
class Result:
    """Means, in seconds."""

    chart: str
    keelson: float
    helms: dict[str, float]
    runs: int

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


def depends_on_luck(times: list[float]) -> bool:
    """As the search for the primes of a key does."""
    return statistics.stdev(times) > LUCKY_SECONDS


def compare(programs: Programs, chart: Path) -> Result | None:
    """None for a chart that does not render with its default values."""
    progress(chart.stem)
    ours = sample(programs.keelson, chart, KEELSON_RUNS)
    lucky = bool(ours) and depends_on_luck(ours)
    if lucky:
        ours = sample(programs.keelson, chart, LUCKY_RUNS)
    helms = {
        name: statistics.mean(times)
        for name, helm in programs.helms.items()
        if (times := sample(helm, chart, LUCKY_RUNS if lucky else HELM_RUNS))
    }
    if programs.helms and bool(ours) != ("Helm 4" in helms):
        raise BenchError(f"only one of Keelson and Helm 4 renders {chart}")
    return Result(chart.stem, statistics.mean(ours), helms, len(ours)) if ours else None


def judge(session: Session, results: list[Result]) -> None:
    report = session.report
    for name in session.programs.helms:
        if times := [result.helms[name] for result in results if name in result.helms]:
            mean = statistics.geometric_mean(times)
            report.figure(name, f"{duration(mean)} over {len(times)} charts")
    faster = statistics.geometric_mean(min(result.helms.values()) for result in results)
    report.figure("the faster Helm for each chart", duration(faster))

    results = sorted(results, key=Result.ratio)
    slower = sum(result.ratio() < 1 for result in results)
    for result in results[: max(CHARTS_SHOWN, slower)]:
        times_taken = f"{duration(result.keelson)} against {duration(min(result.helms.values()))}"
        report.figure(
            f"  {result.chart}", f"{result.ratio():.1f}x: {times_taken}, {result.runs} runs"
        )
    ratio = statistics.geometric_mean(result.ratio() for result in results)
    report.target("8x the faster Helm", ratio >= 8, f"{ratio:.1f}x")
    report.target("no chart slower than Helm", not slower, f"{slower} slower")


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
