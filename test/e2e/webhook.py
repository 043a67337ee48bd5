"""A chart's webhook, played on loopback. It admits everything. Unless told otherwise, it converts
between a v1 that has spec.size and a v2 that has spec.count."""

import json
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from space import encode


def rename_size(item, api_version):
    old, new = ("size", "count") if api_version.endswith("v2") else ("count", "size")
    spec = {(new if key == old else key): value for key, value in item.get("spec", {}).items()}
    return {**item, "apiVersion": api_version, "spec": spec}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        review["response"] = {"uid": request["uid"], "allowed": True}
        if review["kind"] == "ConversionReview":
            objects = [
                self.server.convert(item, request["desiredAPIVersion"])
                for item in request["objects"]
            ]
            review["response"] |= {"convertedObjects": objects, "result": {"status": "Success"}}
        elif patch := self.server.mutate(request):
            review["response"] |= {"patchType": "JSONPatch", "patch": encode(json.dumps(patch))}
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        """As a kubelet that is asked for a container's log."""
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"connecting\nfatal: no database at {self.path}\n".encode())

    def log_message(self, *_):
        pass


class Webhook:
    def __init__(self, folder):
        self.certificate, self.key = folder / "webhook.crt", folder / "webhook.key"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        command += " -subj /CN=webhook -addext subjectAltName=IP:127.0.0.1"
        files = ["-out", self.certificate, "-keyout", self.key]
        subprocess.run([*command.split(), *files], check=True, capture_output=True)
        # Bound but not listening, it keeps the port while connections to it are refused.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.port = self.reservation.getsockname()[1]
        self.ca_bundle = encode(self.certificate.read_bytes())
        self.client = {"url": f"https://127.0.0.1:{self.port}/", "caBundle": self.ca_bundle}
        self.server = None

    def conversion(self, **client):
        webhook = {"conversionReviewVersions": ["v1"], "clientConfig": self.client | client}
        return {"strategy": "Webhook", "webhook": webhook}

    def start(self, convert=rename_size, mutate=lambda request: None):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, self.key)
        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.server.convert, self.server.mutate = convert, mutate
        self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
            self.server = None
