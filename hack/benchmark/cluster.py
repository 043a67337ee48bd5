"""A throwaway control plane with the ChartRelease CRD, and a client for it."""

import base64
import concurrent.futures
import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from harness.control_plane import SILENCE_SECONDS, ControlPlane, Request

from .programs import BenchError

NAMESPACE = "bench"
CORE = f"/api/v1/namespaces/{NAMESPACE}"
AT_ONCE = 4

Json = dict[str, Any]


def creation(collection: str, body: Json) -> Request:
    return Request("POST", collection, json.dumps(body))


def merge_patch(path: str, patch: Json) -> Request:
    return Request("PATCH", path, json.dumps(patch), "application/merge-patch+json")


class Cluster(ControlPlane):
    def __init__(self, scratch: Path) -> None:
        super().__init__(Path(tempfile.mkdtemp(dir=scratch)))

    def __enter__(self) -> "Cluster":
        try:
            self.start()
            self.prepare_for_keelson()
            self.kubectl("create", "namespace", NAMESPACE)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.control("down")

    def kubeconfig_for(self, server: str) -> str:
        """With nothing by path."""
        authority = base64.b64encode(Path(self.authority).read_bytes()).decode()
        place = {"server": server, "certificate-authority-data": authority}
        config = {
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
            "clusters": [{"name": "c", "cluster": place}],
            "users": [{"name": "c", "user": {"token": self.token}}],
        }
        return json.dumps(config)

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
