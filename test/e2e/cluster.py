"""A throwaway control plane, and a small client for it."""

import http.client
import json
import os
import ssl
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import yaml

ROOT = Path(__file__).resolve().parents[2]
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


class ApiError(Exception):
    def __init__(self, status, body):
        super().__init__(f"{status}: {body}")
        self.status = status


def eventually(check, timeout=60, describe=lambda: ""):
    """Polls until `check` gives a true value, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := check()):
        assert time.monotonic() < deadline, f"not within {timeout}s: {describe()}"
        time.sleep(0.05)
    return value


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.kubeconfig = folder / "kubeconfig"
        self.control("up")
        config = yaml.safe_load(self.kubeconfig.read_text())
        self.server = config["clusters"][0]["cluster"]["server"]
        self.authority = config["clusters"][0]["cluster"]["certificate-authority"]
        self.token = config["users"][0]["user"]["token"]
        self.tls = ssl.create_default_context(cafile=self.authority)
        self.per_thread = threading.local()

    def control(self, verb):
        subprocess.run([ROOT / "hack/cluster", verb, self.folder], check=True, capture_output=True)

    @property
    def minor_version(self):
        return int(self.get("/version")["minor"].rstrip("+"))

    def restart_api(self):
        self.control("restart-api")
        self.per_thread = threading.local()

    def connect(self):
        return http.client.HTTPSConnection(urlsplit(self.server).netloc, context=self.tls)

    def request(self, method, path, body=None, content="application/json"):
        if not hasattr(self.per_thread, "connection"):
            self.per_thread.connection = self.connect()
        connection = self.per_thread.connection
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content}
        data = None if body is None else json.dumps(body).encode()
        while True:
            try:
                connection.request(method, path, data, headers)
                response = connection.getresponse()
            except (ConnectionError, ssl.SSLEOFError):
                connection.close()
                connection.request(method, path, data, headers)
                response = connection.getresponse()
            text = response.read().decode()
            if response.status != 429:
                break
            time.sleep(0.1)
        if response.status >= 400:
            raise ApiError(response.status, text)
        return json.loads(text)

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

    def run(self, *command, text=None, check=True):
        result = subprocess.run(
            [str(word) for word in command],
            input=text,
            text=True,
            capture_output=True,
            env={**os.environ, "KUBECONFIG": str(self.kubeconfig)},
            timeout=180,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def kubectl_apply(self, *objects, flags=()):
        text = yaml.safe_dump_all(objects)
        return self.run("kubectl", "apply", *flags, "-f", "-", text=text)
