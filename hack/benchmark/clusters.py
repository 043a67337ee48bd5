"""What other clusters cost: memory for each, and time when they do not answer."""

import contextlib
import time
from statistics import median

from harness.control_plane import Request

from .cluster import CORE, Cluster, creation
from .daemon import Daemon
from .distance import delayed, silent_server
from .fleet import release_names
from .releases import RELEASES, await_ready, new_release, upload_chart
from .report import megabytes, spread
from .session import Session

ROUNDS = 15  # single runs differ by more than the tenth that is to be told apart
SILENT = 10
RELEASES_IN_EACH = 3


def abroad(cluster: Cluster, name: str, kubeconfig: str, releases: int) -> list[Request]:
    """The requests that make a Secret, and releases that name it."""
    secret = {"metadata": {"name": name}, "stringData": {"value": kubeconfig}}
    cluster.send(creation(f"{CORE}/secrets", secret))
    reference = {"secretRef": {"name": name}}
    return [new_release(f"{name}-{number}", kubeConfig=reference) for number in range(releases)]


def memory(session: Session) -> None:
    """One control plane stands for all. Each has an address of its own, so they share nothing."""
    report, keelson, count = session.report, session.programs.keelson, 1 + session.scaled(20)
    sizes = []
    with contextlib.ExitStack() as running:
        home, far = (running.enter_context(Cluster(session.scratch)) for _ in range(2))
        urls = [running.enter_context(delayed(far.server, 0)) for _ in range(count)]
        upload_chart(keelson, home, session.programs.chart("podinfo"))
        changes = home.watch(RELEASES)
        daemon = running.enter_context(Daemon(keelson, home))
        for numbers in (range(1), range(1, count)):
            for number in numbers:
                home.send_together(abroad(home, f"c{number}", far.kubeconfig_for(urls[number]), 1))
            await_ready(changes, [f"c{number}-0" for number in numbers])
            daemon.await_rest()
            sizes.append(daemon.memory())
    report.figure(f"with one and with {count}", " and ".join(map(megabytes, sizes)))
    report.memory_target("each further cluster", (sizes[1] - sizes[0]) // (count - 1), 2)


def time_beside(session: Session, silent: int) -> float:
    """The silent ones come first, so that they are in the way."""
    keelson, names = session.programs.keelson, release_names(session.scaled(100))
    with contextlib.ExitStack() as running:
        home = running.enter_context(Cluster(session.scratch))
        upload_chart(keelson, home, session.programs.chart("podinfo"))
        for number in range(silent):
            kubeconfig = home.kubeconfig_for(running.enter_context(silent_server()))
            home.send_together(abroad(home, f"c{number}", kubeconfig, RELEASES_IN_EACH))
        home.send_together([new_release(name) for name in names])
        changes = home.watch(RELEASES)
        start = time.monotonic()
        running.enter_context(Daemon(keelson, home))
        await_ready((each for each in changes if "kubeConfig" not in each["spec"]), names)
        return time.monotonic() - start


def run(session: Session) -> None:
    report = session.report
    report.begin("clusters", f"a release in each of many; {SILENT} that never answer")
    memory(session)
    rounds = [(time_beside(session, 0), time_beside(session, SILENT)) for _ in range(ROUNDS)]
    alone, beside = ([times[side] for times in rounds] for side in (0, 1))
    report.figure(f"{session.scaled(100)} releases at home", spread(alone))
    report.figure("the same beside the silent ones", spread(beside))
    ratio = median(beside) / median(alone)
    report.target("slower by a tenth at most", ratio <= 1.1, f"{ratio:.2f} times")
