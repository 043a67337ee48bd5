"""A control plane with an audit log, and an operator. Histories use them in turn.

Each lane has its own, so that one's kills, restarts and CRDs do not change another's histories."""

from contextlib import ExitStack, contextmanager

from cluster import CRDS, Cluster, eventually
from daemon import Daemon
from harness.audit import AuditLog
from proxy import Proxy
from space import Space, condition

from .commits import definition
from .world import FINALIZER, GADGETS, WIDGETS, at_rest, path_of


class Lane:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.is_clean = True
        self.unseen = []
        with ExitStack() as stack:
            self.cluster = Cluster(folder / "cluster", "--audit")
            stack.callback(self.cluster.control, "down")
            self.cluster.prepare_for_keelson()
            self.audit = AuditLog(self.cluster.folder)
            self.define(GADGETS, "Gadget")
            self.first_crd = self.define(WIDGETS, "Widget")
            self.proxy = Proxy(self.cluster, folder)
            stack.callback(self.proxy.close)
            self.daemon = Daemon(program, self.cluster.kubeconfig, folder / "operator.log")
            self.close = stack.pop_all().close

    def define(self, path, kind):
        self.cluster.create(f"{CRDS}?fieldManager=kubectl", definition(kind))
        eventually(lambda: condition(self.cluster.get(path), "Established").get("status") == "True")
        return self.cluster.get(path)

    def reset_crd(self, live):
        """To what kubectl left. A new CRD is dear, so it is made only if the definition differs."""
        first = self.first_crd
        if live and live["spec"] == first["spec"]:
            kept = {"labels": {}, "annotations": {}}
            kept["managedFields"] = first["metadata"]["managedFields"]
            body = live | {"metadata": live["metadata"] | kept}
            self.cluster.request("PUT", f"{WIDGETS}?fieldManager=kubectl", body)
            return
        self.cluster.discard(WIDGETS)
        eventually(lambda: not self.cluster.find(WIDGETS))
        self.define(WIDGETS, "Widget")

    def read_log(self):
        """Tells whether a ChartRelease has been written since the last call."""
        news = self.audit.take()
        self.unseen += [write for write in news if write.client == "keelson"]
        return any(write.plural == "chartreleases" for write in news)

    def writes(self):
        """Keelson's, since the last call."""
        self.read_log()
        writes, self.unseen = sorted(self.unseen), []
        return writes

    @contextmanager
    def space(self, through_proxy):
        """For one history, with a new operator. Only a disturbed one pays for the proxy."""
        self.is_clean = False
        space = Space(self.cluster, self.program, self.folder)
        self.daemon.kubeconfig = (self.proxy if through_proxy else self.cluster).kubeconfig
        self.daemon.log.write_bytes(b"")
        self.proxy.requests.clear()
        self.writes()
        try:
            self.daemon.start()
            yield space
        finally:
            self.daemon.stop()
            self.proxy.await_quiet()
            self.clear(space)
            self.is_clean = True

    def clear(self, space):
        """The Namespaces are emptied and stay, since deleting one is dear too."""
        for item in self.cluster.get(space.releases)["items"]:
            self.cluster.patch(path_of(item), {"metadata": {"finalizers": None}})
            self.cluster.discard(path_of(item))
        world = at_rest(space)
        for key, item in world.objects.items():
            if FINALIZER in item["metadata"].get("finalizers", []):
                self.cluster.patch(path_of(item), {"metadata": {"finalizers": None}})
            if key.namespace:
                self.cluster.discard(path_of(item))
        for plural in "secrets", "configmaps":
            self.cluster.delete(space.path(plural))
        self.reset_crd(world.crd)
