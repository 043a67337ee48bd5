"""A proxy before the real API server that cuts connections and expires watches."""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EXPIRED = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def forward(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = proxy.fault(self.command, self.path)
        if fault == 410:
            return self.answer(200, json.dumps(EXPIRED).encode() + b"\n")
        if fault:
            return (
                self.answer(fault, b"injected", Retry_After="1")
                if fault == 429
                else self.answer(fault, b"{}")
            )
        upstream = proxy.cluster.connect()
        headers = {**self.headers, "Authorization": f"Bearer {proxy.cluster.token}"}
        proxy.open.add(self.connection)
        with suppress(OSError):
            upstream.request(self.command, self.path, body or None, headers)
            response = upstream.getresponse()
            self.answer(response.status, b"", ETag=response.getheader("ETag", ""))
            while chunk := response.read1():
                self.wfile.write(chunk)
        proxy.open.discard(self.connection)
        upstream.close()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def log_message(self, *_):
        pass


class Proxy:
    """`fault` is asked about each request, and gives a status code to inject, or None."""

    def __init__(self, cluster, folder):
        self.cluster = cluster
        self.fault = lambda method, path: None
        self.open = set()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.proxy = self
        self.server.handle_error = lambda *_: None
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        self.kubeconfig = folder / "proxied-kubeconfig"
        config = {
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "clusters": [
                {"name": "c", "cluster": {"server": f"http://127.0.0.1:{self.server.server_port}"}}
            ],
        }
        self.kubeconfig.write_text(json.dumps(config))

    def cut(self):
        for connection in list(self.open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self.server.shutdown()
        self.server.server_close()
