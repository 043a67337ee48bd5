"""The operator as a process under test."""

import re
import signal
import subprocess
import urllib.error
import urllib.request

from cluster import eventually


class Daemon:
    def __init__(self, program, kubeconfig, log):
        self.program = program
        self.kubeconfig = kubeconfig
        self.log = log
        self.process = None
        self.port = None
        self.trusted = "*"

    def start(self, *flags, wait=True):
        """Flags given here win over the usual ones."""
        offset = self.log.stat().st_size if self.log.exists() else 0
        command = [self.program, "run", "--kubeconfig", self.kubeconfig, "--listen", "127.0.0.1:0"]
        command += ["--trusted-namespaces", self.trusted, "--log-level", "debug", *flags]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stderr=log, stdin=subprocess.DEVNULL)
        started = eventually(lambda: re.search(r"port=(\d+)", self.output(offset)), 30, self.output)
        self.port = started[1]
        if wait:
            eventually(lambda: self.fetch("/readyz")[0] == 200, 60, self.output)

    def output(self, offset=0):
        with self.log.open("rb") as log:
            log.seek(offset)
            return log.read().decode()

    def summary(self, offset=0):
        lines = self.output(offset).splitlines()
        return "\n".join(line for line in lines if "level=debug" not in line)

    def mark(self):
        """A place in the log, for output()."""
        return self.log.stat().st_size

    def fetch(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://127.0.0.1:{self.port}{path}") as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, series):
        found = re.search(rf"^{re.escape(series)} (\S+)$", self.fetch("/metrics")[1], re.M)
        return found and float(found[1])

    def memory(self, field="VmRSS"):
        with open(f"/proc/{self.process.pid}/status") as status:
            return int(re.search(rf"{field}:\s+(\d+)", status.read())[1]) * 1024

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def stop(self):
        """A leak or any other sanitizer report makes the exit status non-zero."""
        if self.process is None:
            return
        process, self.process = self.process, None
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0, self.output()[-6000:]

    def await_exit(self):
        process, self.process = self.process, None
        return process.wait(30)

    def restart(self, *flags):
        self.stop()
        self.start(*flags)
