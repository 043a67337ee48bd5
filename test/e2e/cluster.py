"""A small client for the throwaway control plane."""

import json
import ssl
import threading
import time

import yaml
from harness.control_plane import ApiError, ControlPlane, Request

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def eventually(check, timeout=60, describe=lambda: ""):
    """Polls until `check` gives a true value, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := check()):
        assert time.monotonic() < deadline, f"not within {timeout}s: {describe()}"
        time.sleep(0.05)
    return value


class Cluster(ControlPlane):
    def __init__(self, folder, *options):
        super().__init__(folder)
        self.per_thread = threading.local()
        self.start(*options)
        self.home = self  # the one that has the ChartReleases
        self.release_spec = {}  # what a ChartRelease needs to install into this one

    @property
    def minor_version(self):
        return int(self.get("/version")["minor"].rstrip("+"))

    def restart_api(self):
        self.control("restart-api")
        self.per_thread = threading.local()

    def request(self, method, path, body=None, content="application/json"):
        if not hasattr(self.per_thread, "connection"):
            self.per_thread.connection = self.connect()
        connection = self.per_thread.connection
        request = Request(method, path, None if body is None else json.dumps(body), content)
        try:
            return json.load(self.open(connection, request))
        except (ConnectionError, ssl.SSLEOFError):
            connection.close()
            return json.load(self.open(connection, request))

    def add_namespace(self, name):
        self.create("/api/v1/namespaces", {"metadata": {"name": name}})

    def get(self, path):
        return self.request("GET", path)

    def find(self, path):
        try:
            return self.get(path)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def create(self, collection, body):
        return self.request("POST", collection, body)

    def apply(self, path, body, manager="test"):
        query = f"?fieldManager={manager}&force=true"
        body = {**body, "metadata": {"name": path.rsplit("/")[-1], **body.get("metadata", {})}}
        return self.request("PATCH", path + query, body, "application/apply-patch+yaml")

    def patch(self, path, body, manager="test"):
        query = f"?fieldManager={manager}"
        return self.request("PATCH", path + query, body, "application/merge-patch+json")

    def delete(self, path):
        return self.request("DELETE", path, {"propagationPolicy": "Background"})

    def discard(self, path):
        """Deletes it, unless it has gone already."""
        try:
            self.delete(path)
        except ApiError as error:
            if error.status != 404:
                raise

    def kubectl_apply(self, *objects, flags=()):
        text = yaml.safe_dump_all(objects)
        return self.run("kubectl", "apply", *flags, "-f", "-", text=text)
