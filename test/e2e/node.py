"""hack/node's cluster, and Keelson's pod in it as the machine sees it."""

import ctypes
import os
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from cluster import Cluster, eventually
from harness.control_plane import ROOT

NODE = ROOT / "hack/node"


def join_network(descriptor):
    """Moves this thread, and with it the threads and programs that it starts."""
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, 0) != 0:
        raise OSError(ctypes.get_errno(), "setns")


class Node(Cluster):
    def control(self, verb, *arguments):
        command = [NODE, verb, self.folder, *arguments]
        result = subprocess.run(command, text=True, capture_output=True)
        assert result.returncode == 0, result.stderr

    @contextmanager
    def network(self):
        inside = Path(f"/proc/{(self.folder / 'pid').read_text().strip()}/ns/net")
        with open("/proc/thread-self/ns/net") as home, inside.open() as away:
            join_network(away.fileno())
            try:
                yield
            finally:
                join_network(home.fileno())

    def memory_cgroup(self):
        groups = (self.folder / "cgroups").read_text().split()
        return next(Path(group) for group in groups if "/memory/" in group)

    def label(self, key):
        self.patch("/api/v1/nodes/node", {"metadata": {"labels": {key: "true"}}})


@contextmanager
def running_node(folder):
    """Skips the test where there can be none. The caller is in the node's network."""
    check = subprocess.run([NODE, "check"], text=True, capture_output=True)
    if check.returncode != 0:
        pytest.skip(check.stderr.strip())
    if not shutil.which("containerd"):
        pytest.skip("needs the programs of hack/setup --node")
    node = Node(folder)
    try:
        with node.network():
            yield node
    finally:
        node.control("down")


def field(path, name):
    return re.search(rf"^{name}:?\s+(\S+)", path.read_text(), re.MULTILINE)[1]


class Pod:
    """The one that holds the Lease, once it is ready."""

    def __init__(self, space):
        self.cluster = space.cluster
        found = eventually(lambda: self.find_leader(space), 120, lambda: "a ready leader")
        self.name = found["metadata"]["name"]
        self.path = space.path("pods", self.name)
        self.address = found["status"]["podIP"]
        container = found["status"]["containerStatuses"][0]
        self.image = found["spec"]["containers"][0]["image"]
        identity = container["containerID"].split("//")[1]
        (self.cgroup,) = self.cluster.memory_cgroup().glob(f"kubepods/**/{identity}")

    def find_leader(self, space):
        lease = self.cluster.find(f"{space.leases}/keelson")
        holder = lease and lease["spec"].get("holderIdentity") or ""
        for pod in self.cluster.get(space.path("pods"))["items"]:
            ready = any(item["ready"] for item in pod["status"].get("containerStatuses", []))
            staying = "deletionTimestamp" not in pod["metadata"]
            if holder.startswith(pod["metadata"]["name"]) and ready and staying:
                return pod
        return None

    def processes(self):
        """The fields of /proc/PID/status, by program."""
        found = {}
        for pid in (self.cgroup / "cgroup.procs").read_text().split():
            with suppress(FileNotFoundError, ProcessLookupError):
                program = os.readlink(f"/proc/{pid}/exe").rsplit("/")[-1]
                lines = Path(f"/proc/{pid}/status").read_text().splitlines()
                found[program] = dict(re.split(r":\s*", line, maxsplit=1) for line in lines)
        return found

    def memory(self, name):
        return int((self.cgroup / f"memory.{name}_in_bytes").read_text())

    def assert_unharmed(self):
        """A renderer that the kernel kills restarts nothing, so the cgroup is asked as well."""
        assert self.cluster.get(self.path)["status"]["containerStatuses"][0]["restartCount"] == 0
        assert field(self.cgroup / "memory.oom_control", "oom_kill") == "0"

    def gone(self):
        eventually(lambda: not self.cluster.find(self.path), 120, lambda: f"the end of {self.name}")
