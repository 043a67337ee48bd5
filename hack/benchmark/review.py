"""`keelson plan --base`, beside the programs that a team would otherwise run on both sides."""

import concurrent.futures
import io
import json
import os
import re
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import median

from .programs import BenchError, measure
from .report import progress, spread
from .repository import VERSIONS, serve_folder, serve_repository
from .session import ROUNDS, Session

VERSION_FLAG = ["--kube-version", "1.34.3"]


def with_version(archive: Path, version: str, folder: Path) -> Path:
    name = re.sub(r"-v?\d+\.\d+.*", "", archive.stem)
    copy = folder / f"{name}-{version}.tgz"
    with tarfile.open(archive) as source, tarfile.open(copy, "w:gz", compresslevel=6) as target:
        for entry in source:
            file = source.extractfile(entry)
            data = file.read() if file else b""
            if re.fullmatch(r"[^/]+/Chart.yaml", entry.name):
                data = re.sub(rb"(?m)^version:.*", f"version: {version}".encode(), data)
                data = re.sub(rb"(?m)^name:.*", f"name: {name}".encode(), data)
            entry.size = len(data)
            target.addfile(entry, io.BytesIO(data))
    return copy


def write_side(folder: Path, url: str, releases: dict[str, tuple[str, str]]) -> Path:
    """Each release is in a folder and a namespace of its name, with its chart and version."""
    source = {"kind": "HelmRepository", "name": "charts", "namespace": "flux-system"}
    files: dict[str, object] = {
        "kustomization.yaml": {"resources": ["source.yaml", *releases]},
        "source.yaml": {
            "apiVersion": "source.toolkit.fluxcd.io/v1",
            "kind": "HelmRepository",
            "metadata": {"name": "charts", "namespace": "flux-system"},
            "spec": {"url": url},
        },
    }
    for name, (chart, version) in releases.items():
        files[f"{name}/kustomization.yaml"] = {"namespace": name, "resources": ["release.yaml"]}
        files[f"{name}/release.yaml"] = {
            "apiVersion": "helm.toolkit.fluxcd.io/v2",
            "kind": "HelmRelease",
            "metadata": {"name": name},
            "spec": {"chart": {"spec": {"chart": chart, "version": version, "sourceRef": source}}},
        }
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(json.dumps(content, indent=2))
    return folder


def plan_command(session: Session, base: Path, head: Path) -> list[str | Path]:
    cache = ["--cache-dir", str(session.scratch / "review-cache")]
    return [session.programs.keelson, "plan", "--base", base, "-f", head, *VERSION_FLAG, *cache]


def list_planned(command: list[str | Path]) -> list[str]:
    output = subprocess.run([*command, "-o", "json"], capture_output=True, text=True).stdout
    results = [json.loads(line) for line in output.splitlines()]
    return [result["chart"]["name"] for result in results if result["result"] == "changes"]


def time_helm(helm: Path, archives: list[Path]) -> float:
    def render(archive: Path) -> None:
        measure(helm, "template", "demo", archive, "--include-crds", *VERSION_FLAG)

    start = time.monotonic()
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(render, archives))
    return time.monotonic() - start


def choose_charts(session: Session, folder: Path, url: str, names: list[str]) -> list[str]:
    """Evenly by name from those that can be installed with their default values."""

    def command_for(chosen: list[str], label: str) -> list[str | Path]:
        base, head = (
            write_side(folder / label / version, url, {name: (name, version) for name in chosen})
            for version in VERSIONS
        )
        return plan_command(session, base, head)

    usable = sorted(list_planned(command_for(names, "all")))
    count = min(session.scaled(50), len(usable))
    chosen = [usable[i * len(usable) // count] for i in range(count)]
    if not chosen or len(list_planned(command_for(chosen, "chosen"))) != count:
        raise BenchError("the charts that were chosen are not all planned")
    return chosen


def many(session: Session) -> None:
    programs, report = session.programs, session.report
    report.begin(
        "review", "a version bump of each release, planned with no cluster and a warm cache"
    )
    folder = Path(tempfile.mkdtemp(dir=session.scratch))
    (folder / "charts").mkdir()
    names = set()
    for archive in sorted(programs.charts.glob(f"{session.chart_prefix}*.tgz")):
        progress(archive.stem)
        for version in VERSIONS:
            names.add(with_version(archive, version, folder / "charts").stem.rsplit("-", 1)[0])
    progress("")
    with serve_folder(folder / "charts") as url:
        chosen = choose_charts(session, folder, url, sorted(names))
        command = plan_command(session, *(folder / "chosen" / version for version in VERSIONS))
        archives = [folder / f"charts/{name}-{each}.tgz" for name in chosen for each in VERSIONS]
        ours = []
        theirs: dict[str, list[float]] = {name: [] for name in programs.helms}
        for _ in range(ROUNDS):
            ours.append(measure(*command, "-o", "markdown", status=2).seconds)
            for name, helm in programs.helms.items():
                theirs[name].append(time_helm(helm, archives))
    report.figure(f"Keelson, {len(chosen)} releases", spread(ours))
    for name, times in theirs.items():
        report.figure(f"{name}, one process for each core", spread(times))
    if theirs:
        ratio = min(map(median, theirs.values())) / median(ours)
        report.target("8x the faster Helm's `template`", ratio >= 8, f"{ratio:.1f}x")


def one(session: Session) -> None:
    report, count = session.report, session.scaled(500)
    report.begin("review-one", f"one changed release among {count}")
    folder = Path(tempfile.mkdtemp(dir=session.scratch))
    with serve_repository(session.scratch, session.programs.chart("podinfo")) as url:
        releases = {f"app-{i}": ("podinfo", VERSIONS[0]) for i in range(count)}
        base = write_side(folder / "base", url, releases)
        head = write_side(folder / "head", url, releases | {"app-0": ("podinfo", VERSIONS[1])})
        ours, builds = [], []
        for _ in range(ROUNDS):
            ours.append(measure(*plan_command(session, base, head), status=2).seconds)
            builds.append(
                sum(measure("kubectl", "kustomize", side).seconds for side in (base, head))
            )
    report.figure("Keelson", spread(ours))
    report.figure("kubectl kustomize, on both sides", spread(builds))
    ratio = median(ours) / median(builds)
    report.target("at most twice the time of the builds", ratio <= 2, f"{ratio:.2f}x")
