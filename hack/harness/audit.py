"""The writes that the API server has accepted, from the log of `hack/cluster up DIR --audit`."""

import json
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit


class Write(NamedTuple):
    received: str
    client: str  # the product that its User-Agent names
    effect: str  # create, patch or delete. An apply is one of the first two, an update a patch
    plural: str
    namespace: str
    name: str


def has_written(event: dict[str, Any]) -> bool:
    query = parse_qs(urlsplit(event["requestURI"]).query)
    is_dry_run = "dryRun" in query or "dryRun" in event.get("requestObject", {})
    is_question = event.get("objectRef", {}).get("resource", "").endswith("reviews")
    return event["responseStatus"]["code"] < 300 and not is_dry_run and not is_question


def write_of(event: dict[str, Any]) -> Write:
    target = event["objectRef"]
    if event["verb"].startswith("delete"):
        effect = "delete"
    else:
        effect = "create" if event["responseStatus"]["code"] == 201 else "patch"
    return Write(
        received=event["requestReceivedTimestamp"],
        client=event.get("userAgent", "").partition("/")[0],
        effect=effect,
        plural=target["resource"],
        namespace="" if target["resource"] == "namespaces" else target.get("namespace", ""),
        name=target.get("name", ""),
    )


class AuditLog:
    def __init__(self, cluster_folder: Path) -> None:
        self.path = cluster_folder / "audit.log"
        self.offset = 0

    def take(self) -> list[Write]:
        """Those since the last call, in the order of their arrival."""
        with self.path.open("rb") as log:
            log.seek(self.offset)
            text = log.read()
        whole_lines = text[: text.rfind(b"\n") + 1]
        self.offset += len(whole_lines)
        events = map(json.loads, whole_lines.splitlines())
        return sorted(write_of(event) for event in events if has_written(event))
