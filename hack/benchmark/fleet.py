"""Many releases of one small chart, installed by an operator that finds them when it starts."""

import contextlib
import time
from pathlib import Path

from harness.control_plane import Request

from .cluster import CORE, NAMESPACE, Cluster, Json, merge_patch
from .daemon import Daemon
from .programs import Programs
from .releases import RELEASES, await_ready, new_release, upload_chart

DEPLOYMENTS = f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments"


def report_replicas(name: str, available: int) -> Request:
    """There is no controller to do it."""
    status = {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1}
    status |= {"readyReplicas": available, "availableReplicas": available}
    return merge_patch(f"{DEPLOYMENTS}/{name}/status", {"status": status})


def release_names(count: int) -> list[str]:
    return [f"podinfo-{number}" for number in range(count)]


class Fleet:
    """The cluster and the operator run until `running` is closed."""

    def __init__(
        self, programs: Programs, scratch: Path, count: int, running: contextlib.ExitStack
    ) -> None:
        self.keelson = programs.keelson
        self.names = release_names(count)
        self.cluster = running.enter_context(Cluster(scratch))
        self.operator = running.enter_context(contextlib.ExitStack())
        upload_chart(self.keelson, self.cluster, programs.chart("podinfo"))
        # A large fleet outlasts the default interval, and would then never come to rest.
        self.cluster.send_together([new_release(name, interval="24h") for name in self.names])

        changes = self.cluster.watch(RELEASES)
        start = time.monotonic()
        self.start_operator()
        await_ready(changes, self.names)
        self.seconds = time.monotonic() - start
        self.daemon.await_rest()
        self.peak = self.daemon.memory("VmHWM")
        self.cpu_seconds = self.daemon.cpu_seconds()
        self.requests = self.daemon.metric("keelson_api_requests_total")
        self.record: Json = self.cluster.get(f"{CORE}/secrets?limit=1")["items"][0]

    def start_operator(self, *flags: str) -> None:
        self.daemon = self.operator.enter_context(Daemon(self.keelson, self.cluster, *flags))

    def ask_for_health(self) -> None:
        """Stops the operator, and makes every release one that waits and is healthy."""
        self.operator.close()
        waits = {"spec": {"wait": True}}
        self.cluster.send_together([report_replicas(name, 1) for name in self.names])
        self.cluster.send_together(
            [merge_patch(f"{RELEASES}/{name}", waits) for name in self.names]
        )

    def restart(self) -> float:
        """The time from the new operator's start until it has reconciled every release."""
        self.operator.close()
        start = time.monotonic()
        self.start_operator("--leader-elect")
        self.daemon.await_ready()
        self.daemon.await_reconciles(len(self.names))
        return time.monotonic() - start
