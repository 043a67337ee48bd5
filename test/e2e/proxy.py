"""A proxy before the real API server that notes requests and injects faults."""

import json
import select
import socket
import struct
import threading
import time
from collections import deque
from contextlib import suppress
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from cluster import eventually

EXPIRED = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}
RESET = "reset"  # before the API server sees the request
LOST = "lost"  # the API server acts on it, and then the connection is reset
SILENCE = "silence"  # no answer, until the client gives up or Proxy.silence seconds have passed
SILENCE_AFTER_HEADERS = "stall"


class Request(NamedTuple):
    time: float
    method: str
    path: str
    body: bytes

    @property
    def writes(self):
        is_question = "accessreviews" in self.path or b'"dryRun"' in self.body
        return self.method != "GET" and "dryRun" not in self.path and not is_question


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()

    def stay_silent(self):
        self.connection.settimeout(self.server.proxy.silence)
        with suppress(OSError):
            self.connection.recv(1)

    def relay(self, body, answers):
        proxy = self.server.proxy
        upstream = proxy.connect()
        headers = {**self.headers, "Authorization": f"Bearer {proxy.cluster.token}"}
        rewrite = proxy.rewrites.get(self.path)
        if rewrite:
            headers.pop("If-None-Match", None)
        with suppress(OSError, HTTPException):
            upstream.request(self.command, self.path, body or None, headers)
            response = upstream.getresponse()
            if rewrite:
                self.answer(response.status, rewrite(response.read()), ETag="rewritten")
            elif answers:
                passed = {name: response.getheader(name, "") for name in ("ETag", "Warning")}
                self.answer(response.status, b"", **passed)
            while answers and (chunk := response.read1()):
                self.wfile.write(chunk)
            if answers and upstream.sock:
                response.close()
                proxy.idle.append(upstream)
                return
        upstream.close()

    def act(self, fault, body):
        if fault in (None, LOST):
            self.relay(body, answers=fault is None)
        elif fault == SILENCE:
            self.stay_silent()
        elif fault == SILENCE_AFTER_HEADERS:
            self.answer(200, b"")
            self.stay_silent()
        elif fault == 410:
            self.answer(200, json.dumps(EXPIRED).encode() + b"\n")
        elif fault == 429:
            self.answer(429, b"injected", Retry_After=str(self.server.proxy.retry_after))
        elif fault != RESET:
            self.answer(fault, b"{}")
        if fault in (RESET, LOST):
            self.reset()

    def forward(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.requests.append(Request(time.monotonic(), self.command, self.path, body))
        fault = proxy.fault(self.command, self.path)
        proxy.open[self.connection] = self.path
        with suppress(OSError):
            self.act(fault, body)
        del proxy.open[self.connection]

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def log_message(self, *_):
        pass


class Proxy:
    """`fault` is asked about each request, and gives a status code or a fault to inject, or None."""

    def __init__(self, cluster, folder):
        self.cluster = cluster
        self.fault = lambda method, path: None
        self.rewrites = {}  # by path, a function of the real answer's body
        self.silence = None
        self.retry_after = 1
        self.requests = []
        self.open = {}
        self.idle = (
            deque()
        )  # connections to the API server, whose handshake costs more than a request
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.socket.listen(128)
        self.server.proxy = self
        self.server.handle_error = lambda *_: None
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        self.kubeconfig = folder / f"kubeconfig-{self.server.server_port}"
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        config = {
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": self.url}}],
        }
        self.kubeconfig.write_text(json.dumps(config))

    def connect(self):
        """An idle connection that has something to read has been closed by the other side."""
        with suppress(IndexError):
            while True:
                connection, events = self.idle.pop(), select.poll()
                events.register(connection.sock, select.POLLIN)
                if not events.poll(0):
                    return connection
                connection.close()
        return self.cluster.connect()

    def clients(self):
        """The connections that the client has not closed."""
        events = select.poll()
        for connection in list(self.open):
            with suppress(ValueError):
                events.register(connection, select.POLLRDHUP)
        return len(self.open) - len(events.poll(0))

    def await_quiet(self):
        """A client's last requests may still be under way when it has gone."""
        eventually(lambda: all("watch=true" in path for path in list(self.open.values())))

    def cut(self):
        for connection in list(self.open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self.server.shutdown()
        self.server.server_close()
        while self.idle:
            self.idle.pop().close()
