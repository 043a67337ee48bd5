"""A TCP relay before the real API server, whose connections can die without a word."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Wire:
    def __init__(self, cluster, folder):
        self.target = urlsplit(cluster.server)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.sockets = []
        self.dead = set()
        self.kubeconfig = folder / "wired-kubeconfig"
        address = f"https://127.0.0.1:{self.listener.getsockname()[1]}"
        self.kubeconfig.write_text(cluster.kubeconfig.read_text().replace(cluster.server, address))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                server = socket.create_connection((self.target.hostname, self.target.port))
                self.sockets += [client, server]
                for ends in (client, server), (server, client):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(1 << 16)) and source not in self.dead:
                sink.sendall(data)
            if source not in self.dead:
                sink.shutdown(socket.SHUT_WR)

    def silence_open_connections(self):
        self.dead.update(self.sockets)

    def close(self):
        for each in self.listener, *self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
