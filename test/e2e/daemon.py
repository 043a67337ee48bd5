"""The operator as a process under test."""

import re

from harness.operator_process import OperatorProcess


class Daemon(OperatorProcess):
    flags = ()  # for every start

    def start(self, *flags, wait=True):
        self.launch("--log-level", "debug", *self.flags, *flags)
        if wait:
            self.await_ready()

    def restart(self, *flags):
        self.stop()
        self.start(*flags)

    def summary(self, offset=0):
        lines = self.output(offset).splitlines()
        return "\n".join(line for line in lines if "level=debug" not in line)

    def metric(self, series):
        found = re.search(rf"^{re.escape(series)} (\S+)$", self.fetch("/metrics")[1], re.M)
        return found and float(found[1])
