"""What goes wrong while the operator is at work. The lane's proxy asks `fault` about each request."""

import threading
import time
from urllib.parse import urlsplit

from proxy import RESET


class Calm:
    has_struck = False
    interrupts = False  # so that a write may be repeated

    def fault(self, method, path):
        return None

    def tend(self):
        """Called while the history waits for the operator."""

    def end(self):
        pass

    def __str__(self):
        return ""


class Interruption(Calm):
    """Holds one of the operator's writes and all after it, and strikes when the others have ended.

    So the seed says where it strikes, and no write escapes the audit log."""

    interrupts = True

    def __init__(self, lane, rng):
        self.lane = lane
        self.at = rng.randint(1, 9)
        self.held_fault = rng.choice([None, RESET])
        self.writes = self.held = 0
        self.lock, self.over = threading.Lock(), threading.Event()

    def fault(self, method, path):
        with self.lock:
            is_event = urlsplit(path).path.endswith("/events")
            self.writes += method != "GET" and "dryRun" not in path and not is_event
            if self.writes < self.at or self.over.is_set():
                return None
            self.held += 1
        self.over.wait()
        return self.held_fault if self.has_struck else None

    def tend(self):
        if self.held and not self.over.is_set():
            self.lane.proxy.await_quiet()
            self.has_struck = True
            self.strike()

    def end(self):
        self.over.set()

    def __str__(self):
        return f"{type(self).__name__} at write {self.at}"


class Kill(Interruption):
    def strike(self):
        self.lane.daemon.kill()
        self.end()
        self.lane.proxy.await_quiet()
        self.lane.daemon.start()


class ApiRestart(Interruption):
    def strike(self):
        self.lane.cluster.restart_api()
        self.end()


class FailingLists(Calm):
    """The lists of one kind fail for a moment, counted from the first of them."""

    def __init__(self, lane, rng):
        self.plural = rng.choice(["widgets", "gadgets", "gadgets", "persistentvolumeclaims"])
        self.status = rng.choice([500, 503, RESET])
        # The client repeats a read by itself for 1.4 seconds, unless the answer is 500.
        self.seconds = rng.choice([0.1, 1, 1]) * (1 if self.status == 500 else 2)
        self.began = None

    def fault(self, method, path):
        is_list = method == "GET" and "watch=true" not in path
        if not is_list or not urlsplit(path).path.endswith(f"/{self.plural}"):
            return None
        self.has_struck = True
        self.began = self.began or time.monotonic()
        return self.status if time.monotonic() - self.began < self.seconds else None

    def end(self):
        self.began = None

    def __str__(self):
        return f"lists of {self.plural} fail with {self.status} for {self.seconds}s"
