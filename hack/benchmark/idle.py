"""The memory of an operator that has nothing to do, in a cluster full of other people's objects."""

import secrets

from .cluster import CORE, Cluster, creation
from .daemon import Daemon
from .report import megabytes
from .session import Session


def run(session: Session) -> None:
    each = session.scaled(5000)
    session.report.begin("idle", f"{2 * each} unrelated Secrets and ConfigMaps of 1 KB")
    objects = [
        creation(
            f"{CORE}/{kind}",
            {"metadata": {"name": f"other-{number}"}, "data": {"key": secrets.token_hex(500)}},
        )
        for kind in ("secrets", "configmaps")
        for number in range(each)
    ]
    with Cluster(session.scratch) as cluster:
        cluster.send_together(objects)
        with Daemon(session.programs.keelson, cluster) as daemon:
            daemon.await_rest()
            session.report.figure("peak while starting", megabytes(daemon.memory("VmHWM")))
            session.report.memory_target("resident", daemon.memory("VmRSS"), 20)
