"""Helm repositories on loopback."""

import contextlib
import functools
import http.server
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from .programs import output_of

VERSIONS = ("1.0.0", "1.0.1")


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def serve_repository(scratch: Path, chart: Path) -> Iterator[str]:
    """Gives the URL of one with two versions of a chart. They differ in a label on every object."""
    source, folder = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
    output_of("tar", "-xzf", chart, "-C", source, "--strip-components=1")
    for version in VERSIONS:
        output_of("helm", "package", source, "--version", version, "--destination", folder)
    with serve_folder(folder) as url:
        yield url


@contextlib.contextmanager
def serve_folder(folder: Path) -> Iterator[str]:
    """Indexes the archives in it, and gives its URL."""
    output_of("helm", "repo", "index", folder)
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
