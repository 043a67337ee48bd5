"""A throwaway control plane with the ChartRelease CRD, and a client for it."""

import concurrent.futures
import http.client
import json
import ssl
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .programs import ROOT, BenchError, output_of

NAMESPACE = "bench"
CORE = f"/api/v1/namespaces/{NAMESPACE}"
AT_ONCE = 4
SILENCE_SECONDS = 180

Json = dict[str, Any]


class Request(NamedTuple):
    method: str
    path: str
    body: str | None = None
    content: str = "application/json"


def creation(collection: str, body: Json) -> Request:
    return Request("POST", collection, json.dumps(body))


class Cluster:
    def __init__(self, scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.kubeconfig = self.folder / "kubeconfig"

    def __enter__(self) -> "Cluster":
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        output_of(ROOT / "hack/cluster", "down", self.folder)

    def start(self) -> None:
        output_of(ROOT / "hack/cluster", "up", self.folder)
        config = json.loads(self.kubectl("config", "view", "--raw", "-o", "json"))
        server = config["clusters"][0]["cluster"]
        self.address = urlsplit(server["server"]).netloc
        self.tls = ssl.create_default_context(cafile=server["certificate-authority"])
        self.token = config["users"][0]["user"]["token"]
        self.kubectl("apply", "--server-side", "-f", ROOT / "deploy/crds")
        self.kubectl("wait", "--for=condition=Established", "crd/chartreleases.keelson.dev")
        for namespace in (NAMESPACE, "keelson-system"):
            self.send(creation("/api/v1/namespaces", {"metadata": {"name": namespace}}))

    def kubectl(self, *arguments: str | Path, text: str = "") -> str:
        return output_of("kubectl", "--kubeconfig", self.kubeconfig, *arguments, text=text)

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self.address, context=self.tls, timeout=SILENCE_SECONDS)

    def open(
        self, connection: http.client.HTTPSConnection, request: Request
    ) -> http.client.HTTPResponse:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": request.content}
        while True:
            connection.request(request.method, request.path, request.body, headers)
            response = connection.getresponse()
            if response.status < 400:
                return response
            message = response.read().decode()
            if response.status != 429:
                raise BenchError(f"{request.method} {request.path}: {response.status} {message}")
            time.sleep(0.1)

    def send_in_turn(self, requests: Sequence[Request]) -> list[bytes]:
        connection = self.connect()
        try:
            return [self.open(connection, request).read() for request in requests]
        finally:
            connection.close()

    def send(self, request: Request) -> bytes:
        return self.send_in_turn([request])[0]

    def send_together(self, requests: Sequence[Request]) -> None:
        with concurrent.futures.ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(self.send_in_turn, [requests[i::AT_ONCE] for i in range(AT_ONCE)]))

    def get(self, path: str) -> Json:
        found: Json = json.loads(self.send(Request("GET", path)))
        return found

    def watch(self, collection: str) -> Iterator[Json]:
        """Each object that changes after this call."""
        version = self.get(f"{collection}?limit=1")["metadata"]["resourceVersion"]
        return self.changes(collection, version)

    def changes(self, collection: str, version: str) -> Iterator[Json]:
        while True:
            connection = self.connect()
            path = f"{collection}?watch=true&resourceVersion={version}"
            try:
                for line in self.open(connection, Request("GET", path)):
                    event = json.loads(line)
                    if event["type"] == "ERROR":
                        raise BenchError(f"watching {collection}: {event['object']['message']}")
                    version = event["object"]["metadata"]["resourceVersion"]
                    yield event["object"]
            except TimeoutError:
                raise BenchError(f"{collection} did not change for {SILENCE_SECONDS} s") from None
            finally:
                connection.close()
