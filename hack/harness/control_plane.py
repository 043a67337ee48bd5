"""A throwaway control plane from hack/cluster, and the admin's connection to it."""

import http.client
import json
import os
import ssl
import subprocess
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
SILENCE_SECONDS = 180


class HarnessError(Exception):
    """A program or a request has failed."""


class ApiError(HarnessError):
    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"{status}: {body}")
        self.status = status


class Request(NamedTuple):
    method: str
    path: str
    body: str | None = None
    content: str = "application/json"


def is_established(conditions: str) -> bool:
    listed = json.loads(conditions) if conditions.startswith("[") else []
    return any(each["type"] == "Established" and each["status"] == "True" for each in listed)


class ControlPlane:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kubeconfig = folder / "kubeconfig"

    def control(self, verb: str, *options: str) -> None:
        self.run(ROOT / "hack/cluster", verb, self.folder, *options)

    def start(self, *options: str) -> None:
        self.control("up", *options)
        config = json.loads(self.kubectl("config", "view", "--raw", "-o", "json"))
        self.server: str = config["clusters"][0]["cluster"]["server"]
        self.authority: str = config["clusters"][0]["cluster"]["certificate-authority"]
        self.token: str = config["users"][0]["user"]["token"]
        self.tls = ssl.create_default_context(cafile=self.authority)

    def prepare_for_keelson(self) -> None:
        self.kubectl("apply", "--server-side", "-f", ROOT / "deploy/crds")
        self.await_crds()
        self.kubectl("create", "namespace", "keelson-system")

    def await_crds(self) -> None:
        """`kubectl wait` fails on a CRD that has no conditions yet, and is slow with many."""
        deadline = time.monotonic() + SILENCE_SECONDS
        output = "-ojsonpath={range .items[*]}{.status.conditions}{'\\n'}{end}"
        while not all(map(is_established, self.kubectl("get", "crd", output).splitlines())):
            if time.monotonic() > deadline:
                raise HarnessError("a CRD is not Established")
            time.sleep(0.1)

    def run(
        self, *command: object, text: str | None = None, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        words = [str(word) for word in command]
        result = subprocess.run(
            words,
            input=text,
            text=True,
            capture_output=True,
            env={**os.environ, "KUBECONFIG": str(self.kubeconfig)},
            timeout=SILENCE_SECONDS,
        )
        if check and result.returncode:
            raise HarnessError(f"{' '.join(words)} failed:\n{result.stdout}{result.stderr}")
        return result

    def kubectl(self, *arguments: object, text: str | None = None) -> str:
        return self.run("kubectl", *arguments, text=text).stdout

    def connect(self) -> http.client.HTTPSConnection:
        address = urlsplit(self.server).netloc
        return http.client.HTTPSConnection(address, context=self.tls, timeout=SILENCE_SECONDS)

    def open(
        self, connection: http.client.HTTPSConnection, request: Request
    ) -> http.client.HTTPResponse:
        """Repeats a request that is throttled, and raises ApiError for any other failure."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": request.content}
        while True:
            connection.request(request.method, request.path, request.body, headers)
            response = connection.getresponse()
            if response.status < 400:
                return response
            message = response.read().decode()
            if response.status != 429:
                raise ApiError(response.status, message)
            time.sleep(0.1)
