"""What the benchmark prints."""

import os
import platform
import re
import sys
from pathlib import Path
from statistics import median

from .programs import Programs, output_of

MB = 1_000_000


def megabytes(size: float) -> str:
    return f"{size / MB:.1f} MB"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def spread(times: list[float]) -> str:
    return f"{duration(median(times))} ({duration(min(times))} to {duration(max(times))})"


def progress(text: str) -> None:
    """On a terminal, in place of the last such text."""
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def describe_machine(programs: Programs) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    versions = [output_of(programs.keelson, "--version")]
    versions += [
        f"Helm {output_of(helm, 'version', '--short')}" for helm in programs.helms.values()
    ]
    versions.append(output_of("kube-apiserver", "--version"))
    print(
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores,"
        f" {memory / 2**30:.0f} GiB; {system}, Linux {platform.release()};"
        f" load {os.getloadavg()[0]:.2f} at the start"
    )
    print("; ".join(version.strip() for version in versions), flush=True)


class Report:
    def __init__(self) -> None:
        self.held = 0
        self.missed: list[str] = []
        self.part = ""

    def begin(self, part: str, work: str) -> None:
        self.part = part
        print(f"\n{part}: {work}", flush=True)

    def figure(self, name: str, value: str) -> None:
        print(f"  {name:<44} {value}", flush=True)

    def target(self, wanted: str, holds: bool, measured: str) -> None:
        self.figure(f"{'holds ' if holds else 'MISSED'} {wanted}", measured)
        if holds:
            self.held += 1
        else:
            self.missed.append(f"{self.part}: {wanted}")

    def memory_target(self, name: str, size: int, limit_in_mb: float) -> None:
        self.target(f"{name} within {limit_in_mb} MB", size <= limit_in_mb * MB, megabytes(size))

    def conclude(self, scale: float) -> bool:
        """Whether every target that was judged holds."""
        size = "" if scale == 1 else f", at {scale:g} of the size for which they are set"
        print(f"\n{self.held} of {self.held + len(self.missed)} targets hold{size}")
        for target in self.missed:
            print(f"  MISSED {target}")
        return not self.missed
