"""The parts that use many releases of podinfo."""

import collections
import concurrent.futures
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness.control_plane import Request

from . import metrics
from .cluster import AT_ONCE, CORE, NAMESPACE, Cluster, creation, merge_patch
from .fleet import DEPLOYMENTS, Fleet
from .programs import BenchError, measure, output_of
from .releases import RELEASES, await_ready
from .report import duration, megabytes, spread
from .session import ROUNDS, Session

EDITS = 21
TOUCHES = 100
INTERVAL_SECONDS = 60
WRITING_VERBS = {"POST", "PUT", "PATCH", "APPLY", "DELETE", "DELETECOLLECTION"}


def time_helm(session: Session, helm: Path, names: list[str]) -> float:
    chart = session.programs.chart("podinfo")
    with Cluster(session.scratch) as cluster:
        flags = ["-n", NAMESPACE, "--kubeconfig", str(cluster.kubeconfig)]
        start = time.monotonic()
        with concurrent.futures.ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(lambda name: measure(helm, "install", name, chart, *flags), names))
        return time.monotonic() - start


def bare_writes(session: Session, name: str) -> list[Request]:
    """The least that an install writes: each object and the record, once."""
    programs = session.programs
    flags = ["-n", NAMESPACE, "--no-hooks"]
    manifest = output_of(programs.keelson, "template", name, programs.chart("podinfo"), *flags)
    record = {key: session.hundred(0).record[key] for key in ("type", "data")}
    writes = [creation(f"{CORE}/secrets", {"metadata": {"name": name}, **record})]
    for document in manifest.split("---\n")[1:]:
        head = dict(re.findall(r"^(apiVersion|kind): (.*)", document, re.MULTILINE))
        group = f"/apis/{head['apiVersion']}/namespaces/{NAMESPACE}"
        collection = f"{CORE if head['apiVersion'] == 'v1' else group}/{head['kind'].lower()}s"
        path = f"{collection}/{name}?fieldManager=bench"
        writes.append(Request("PATCH", path, document, "application/apply-patch+yaml"))
    return writes


def time_bare_writes(session: Session, names: list[str]) -> float:
    writes = [write for name in names for write in bare_writes(session, name)]
    with Cluster(session.scratch) as cluster:
        start = time.monotonic()
        cluster.send_together(writes)
        return time.monotonic() - start


def describe(session: Session, fleets: list[Fleet]) -> None:
    own, renderers = (median(fleet.cpu_seconds[i] for fleet in fleets) for i in (0, 1))
    requests = median(fleet.requests / len(fleet.names) for fleet in fleets)
    session.report.figure(
        "its CPU time", f"{duration(own)} in the daemon, {duration(renderers)} in renderers"
    )
    session.report.figure("its API requests", f"{requests:.1f} a release")


def hundred(session: Session) -> None:
    report, helms = session.report, session.programs.helms
    report.begin(
        "hundred",
        f"{session.scaled(100)} podinfo releases, from start to all Ready, median of {ROUNDS}",
    )
    fleets, bare = [], []
    theirs: dict[str, list[float]] = {name: [] for name in helms}
    for turn in range(ROUNDS):
        fleets.append(session.hundred(turn))
        bare.append(time_bare_writes(session, fleets[0].names))
        for name, helm in helms.items():
            theirs[name].append(time_helm(session, helm, fleets[0].names))

    ours = [fleet.seconds for fleet in fleets]
    report.figure("Keelson", spread(ours))
    describe(session, fleets)
    report.figure(
        f"the bare writes, {AT_ONCE} at a time",
        f"{spread(bare)}; Keelson takes {median(ours) / median(bare):.1f} times that",
    )
    for name, times in theirs.items():
        report.figure(f"{name}, {AT_ONCE} at a time", spread(times))
    if theirs:
        ratio = min(map(median, theirs.values())) / median(ours)
        report.target("3x the faster Helm", ratio >= 3, f"{ratio:.1f}x")
    report.memory_target("daemon peak", max(fleet.peak for fleet in fleets), 32)


def thousand(session: Session) -> None:
    report = session.report
    report.begin("thousand", f"{10 * session.scaled(100)} podinfo releases, until all are Ready")
    small = median(session.hundred(turn).seconds for turn in range(ROUNDS))
    large = session.thousand
    report.figure("Keelson", duration(large.seconds))
    describe(session, [large])
    ratio = large.seconds / small
    report.target(
        f"within 12 times the time of {session.scaled(100)}",
        ratio <= 12,
        f"{ratio:.1f} times {duration(small)}",
    )
    report.memory_target("daemon peak", large.peak, 48)


def time_edits(session: Session, what: str, make_edit: Callable[[str], None]) -> float:
    """Reports the spread over a sample of the thousand releases, and gives the median."""
    names = session.thousand.names
    times = []
    for name in names[:: max(1, len(names) // EDITS)][:EDITS]:
        time.sleep(0.25)
        start = time.monotonic()
        make_edit(name)
        times.append(time.monotonic() - start)
    session.report.figure(f"{len(times)} {what}", spread(times))
    return median(times)


def edit(session: Session) -> None:
    report = session.report
    report.begin("edit", f"new values for one of {10 * session.scaled(100)} releases, until Ready")
    fleet = session.thousand
    changes = fleet.cluster.watch(RELEASES)
    patch = {"spec": {"values": {"replicaCount": 2}}}

    def change_values(name: str) -> None:
        fleet.cluster.send(merge_patch(f"{RELEASES}/{name}", patch))
        await_ready(changes, [name], generation=2)

    usual = time_edits(session, "edits", change_values)
    report.target("median within 250 ms", usual <= 0.25, duration(usual))


def drift(session: Session) -> None:
    report = session.report
    report.begin("drift", f"a Deployment of one of {10 * session.scaled(100)} releases is edited")
    fleet = session.thousand
    changes = fleet.cluster.watch(DEPLOYMENTS)

    def cause_drift(name: str) -> None:
        fleet.cluster.send(merge_patch(f"{DEPLOYMENTS}/{name}", {"spec": {"replicas": 7}}))
        if next(changes)["spec"]["replicas"] != 7 or next(changes)["spec"]["replicas"] == 7:
            raise BenchError(f"Deployment {name} was not edited and then repaired")

    usual = time_edits(session, "repairs", cause_drift)
    report.target("median within 1 s", usual <= 1, duration(usual))


def steady(session: Session) -> None:
    report = session.report
    report.begin("steady", f"{10 * session.scaled(100)} unchanged releases, for one interval")
    fleet = session.thousand
    daemon = fleet.daemon
    patch = {"spec": {"interval": f"{INTERVAL_SECONDS}s"}}
    fleet.cluster.send_together([merge_patch(f"{RELEASES}/{name}", patch) for name in fleet.names])
    daemon.await_rest()
    names = (
        "keelson_reconciles_total",
        "keelson_renderer_starts_total",
        "keelson_api_requests_total",
    )
    before = [daemon.metric(name) for name in names]
    time.sleep(INTERVAL_SECONDS)
    daemon.await_reconciles(before[0] + len(fleet.names))
    _, children, requests = (
        daemon.metric(name) - was for name, was in zip(names, before, strict=True)
    )
    each = requests / len(fleet.names)
    report.target("no child", not children, f"{children:.0f}")
    report.target("2 requests a release", each <= 2, f"{each:.2f}")


def touches(session: Session) -> None:
    report = session.report
    report.begin("touches", f"ten edits a second to the chart's annotations, for {TOUCHES // 10} s")
    fleet = session.thousand
    daemon = fleet.daemon
    fleet.cluster.send_together(
        [merge_patch(f"{RELEASES}/{name}", {"spec": {"interval": "24h"}}) for name in fleet.names]
    )
    daemon.await_rest()
    reconciles, cpu = daemon.metric("keelson_reconciles_total"), sum(daemon.cpu_seconds())
    start = time.monotonic()
    for number in range(TOUCHES):
        patch = {"metadata": {"annotations": {"touched": str(number)}}}
        fleet.cluster.send(merge_patch(f"{CORE}/configmaps/chart", patch))
        time.sleep(0.1)
    share = (sum(daemon.cpu_seconds()) - cpu) / (time.monotonic() - start)
    queued = daemon.metric("keelson_reconciles_total") - reconciles
    report.figure("its CPU time", f"{share:.1%} of a core")
    report.target("no reconcile", not queued, f"{queued:.0f}")


def served_writes(cluster: Cluster) -> collections.Counter[str]:
    """As the API server counts them, from any client. Dry runs and reviews store nothing."""
    counts: collections.Counter[str] = collections.Counter()
    text = cluster.send(Request("GET", "/metrics")).decode()
    for labels, value in metrics.samples(text, "apiserver_request_total"):
        resource = "/".join(filter(None, [labels["resource"], labels["subresource"]]))
        stores = not labels["dry_run"] and not resource.endswith("reviews")
        if labels["verb"] in WRITING_VERBS and stores and resource != "leases":
            counts[f"{labels['verb']} {resource}"] += int(value)
    return counts


def restart(session: Session) -> None:
    report = session.report
    report.begin("restart", f"with {10 * session.scaled(100)} releases unchanged")
    fleet = session.thousand
    fleet.daemon.await_rest()
    before = served_writes(fleet.cluster)
    report.figure("until each is reconciled", duration(fleet.restart()))
    daemon = fleet.daemon
    daemon.await_rest()
    writes = served_writes(fleet.cluster) - before
    report.figure("daemon peak", megabytes(daemon.memory("VmHWM")))
    report.figure("API requests", f"{daemon.metric('keelson_api_requests_total'):.0f}")
    report.figure("renderers started", f"{daemon.metric('keelson_renderer_starts_total'):.0f}")
    renders = daemon.metric("keelson_phase_duration_seconds_count", phase="render")
    report.target("no render", not renders, f"{renders:.0f}")
    listed = ", ".join(f"{count} {write}" for write, count in writes.most_common())
    report.target("no write but the Lease", not writes, listed or "0")
