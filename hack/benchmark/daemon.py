"""The operator as a measured process."""

import contextlib
import http.client
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from . import metrics
from .cluster import Cluster
from .programs import BenchError

PATIENCE_SECONDS = 600


def memory_of(process: int, program: str, field: str) -> int:
    """0 unless the process runs that program: a child shows its parent's memory until its exec."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        status = Path(f"/proc/{process}/status").read_text()
        found = re.search(rf"{field}:\s+(\d+)", status)
        if found and status.startswith(f"Name:\t{program}\n"):
            return int(found[1]) * 1024
    return 0


class Daemon:
    def __init__(self, keelson: Path, cluster: Cluster, *flags: str) -> None:
        self.log = cluster.folder / "operator.log"
        self.command = [str(keelson), "run", "--kubeconfig", str(cluster.kubeconfig)]
        self.command += ["--listen", "127.0.0.1:0", "--trusted-namespaces", "*", *flags]

    def __enter__(self) -> "Daemon":
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, stderr=log)
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def require_alive(self) -> None:
        if self.process.poll() is not None:
            raise BenchError(f"the operator has stopped:\n{self.log.read_text()[-2000:]}")

    def wait_until(self, what: str, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            self.require_alive()
            if time.monotonic() > deadline:
                raise BenchError(f"the operator has not {what} in {PATIENCE_SECONDS} s")
            time.sleep(0.1)

    def fetch(self, path: str) -> str:
        """Empty unless it answers with 200."""
        with self.log.open() as log:
            port = re.search(r"port=(\d+)", log.read(4096))
        if not port:
            return ""
        self.require_alive()
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", int(port[1]))) as server:
            server.request("GET", path)
            response = server.getresponse()
            return response.read().decode() if response.status == 200 else ""

    def metric(self, name: str, **labels: str) -> float:
        value = metrics.total(self.fetch("/metrics"), name, **labels)
        if value is None:
            raise BenchError(f"the operator has no metric {name} {labels or ''}")
        return value

    def await_rest(self) -> None:
        """Returns once it is ready and has had nothing to do for two seconds."""
        self.wait_until("become ready", lambda: self.fetch("/readyz"))

        def rests() -> bool:
            before = self.metric("keelson_reconciles_total")
            time.sleep(2)
            busy = self.metric("keelson_queue_depth") + self.metric("keelson_workers_busy")
            return not busy and self.metric("keelson_reconciles_total") == before

        self.wait_until("come to rest", rests)

    def memory(self, field: str) -> int:
        """VmRSS, or VmHWM for the peak."""
        size = memory_of(self.process.pid, "keelson-cluster", field)
        if not size:
            self.require_alive()
            raise BenchError(f"process {self.process.pid} is not keelson-cluster")
        return size

    def renderer_peaks(self) -> list[int]:
        """So far, of those that run now."""
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [memory_of(int(child), "keelson-render", "VmHWM") for child in children]

    def cpu_seconds(self) -> tuple[float, float]:
        """Its own, and that of the renderers that have ended."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        user, system, child_user, child_system = (
            int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15]
        )
        return user + system, child_user + child_system
