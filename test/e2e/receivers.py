"""Where notices go: a server that keeps them, and a real Alertmanager."""

import contextlib
import http.server
import json
import socket
import subprocess
import threading
import urllib.request

from cluster import eventually


class Inbox(http.server.ThreadingHTTPServer):
    """The path /hang never answers, /fail always fails, /flaky fails once and /flood never ends."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.got, self.closing, self.has_failed = {}, threading.Event(), False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}/{path}"

    def reasons(self, path):
        return [notice["reason"] for notice in self.got.get(path, [])]

    def awaits(self, path, reason):
        eventually(lambda: self.reasons(path)[-1:] == [reason], describe=lambda: str(self.got))
        return self.got[path][-1]

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        inbox, path = self.server, self.path[1:].split("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if path == "hang":
            inbox.closing.wait()
            return
        fails = path == "fail" or (path == "flaky" and not inbox.has_failed)
        inbox.has_failed |= path == "flaky"
        if not fails:
            inbox.got.setdefault(path, []).append(body)
        self.send_response(503 if fails else 200)
        self.end_headers()
        with contextlib.suppress(OSError):
            while path == "flood" and not inbox.closing.is_set():
                self.wfile.write(bytes(1 << 16))

    def log_message(self, *_):
        pass


class Alertmanager:
    def __init__(self, folder):
        config = {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}
        (folder / "alertmanager.yaml").write_text(json.dumps(config))
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        self.url = f"http://{address}"
        flags = [f"--config.file={folder}/alertmanager.yaml", f"--storage.path={folder}/alerts"]
        flags += [f"--web.listen-address={address}", "--cluster.listen-address="]
        self.process = subprocess.Popen(["prometheus-alertmanager", *flags])

    def __enter__(self):
        try:
            eventually(lambda: self.alerts() is not None, 30)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def alerts(self):
        """The reasons of those that fire, by release; None if it does not answer."""
        with (
            contextlib.suppress(OSError),
            urllib.request.urlopen(f"{self.url}/api/v2/alerts") as page,
        ):
            return sorted((a["labels"]["name"], a["labels"]["reason"]) for a in json.load(page))
        return None
