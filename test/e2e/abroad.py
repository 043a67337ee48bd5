"""A second control plane for the releases' objects."""

import json
import re
from pathlib import Path

from cluster import Cluster
from space import encode

SECRET = "far"
IN_SECRET = {"kubeConfig": {"secretRef": {"name": SECRET}}}
AT_HOME = re.compile(
    r"^/apis/keelson\.dev/|/events\b|/configmaps/[^/]+-chart\b|/namespaces/keelson-system/"
    r"|/chartreleases\.keelson\.dev"
)


def kubeconfig(far, user=None, **place):
    """As Cluster API writes it, with nothing by path."""
    authority = encode(Path(far.authority).read_bytes())
    place = {"server": far.server, "certificate-authority-data": authority} | place
    return {
        "current-context": "far",
        "contexts": [{"name": "far", "context": {"cluster": "far", "user": "far"}}],
        "clusters": [{"name": "far", "cluster": place}],
        "users": [{"name": "far", "user": {"token": far.token} if user is None else user}],
    }


def put_kubeconfig(home, namespace, config, name=SECRET, key="value"):
    text = config if isinstance(config, str) else json.dumps(config)
    body = {"apiVersion": "v1", "kind": "Secret", "data": {key: encode(text)}}
    home.apply(f"/api/v1/namespaces/{namespace}/secrets/{name}", body)


class ClusterAbroad(Cluster):
    """Lets a test that was written for one cluster run with its releases in a second. What belongs
    with the ChartRelease goes to `home`, and what may be an input goes to both."""

    def __init__(self, folder, home):
        super().__init__(folder)
        self.home = home
        self.release_spec = IN_SECRET
        self.namespaces = []

    def request(self, method, path, body=None, content="application/json"):
        if AT_HOME.search(path):
            return self.home.request(method, path, body, content)
        if method != "GET" and re.search(r"/secrets/values\b|/serviceaccounts/", path):
            self.home.request(method, path, body, content)
        return super().request(method, path, body, content)

    def add_namespace(self, name):
        super().add_namespace(name)
        self.home.add_namespace(name)
        put_kubeconfig(self.home, name, kubeconfig(self))
        self.namespaces = [*self.namespaces[-5:], name]
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "edit"}
        accounts = {"kind": "Group", "name": f"system:serviceaccounts:{name}"}
        self.home.create(
            f"/apis/rbac.authorization.k8s.io/v1/namespaces/{name}/rolebindings",
            {"metadata": {"name": "inputs"}, "roleRef": role, "subjects": [accounts]},
        )

    def lead_through(self, server):
        """Points the kubeconfigs of the latest namespaces at a proxy."""
        for name in self.namespaces:
            put_kubeconfig(self.home, name, kubeconfig(self, server=server))
