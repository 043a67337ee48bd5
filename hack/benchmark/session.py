"""What the parts of one run share."""

import contextlib
import functools
from pathlib import Path

from .fleet import Fleet
from .programs import Programs
from .report import Report

# For work of a few seconds. The API server takes most of that time, and differs by a fifth or more
# from one install to the next. The programs take turns, so that a slow minute slows them all.
ROUNDS = 5


class Session(contextlib.ExitStack):
    def __init__(self, programs: Programs, scratch: Path, scale: float, chart_prefix: str) -> None:
        super().__init__()
        self.programs = programs
        self.scratch = scratch
        self.scale = scale
        self.chart_prefix = chart_prefix
        self.report = Report()
        self.hundreds: dict[int, Fleet] = {}

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def hundred(self, turn: int) -> Fleet:
        """The install of that round, which is made when first asked for. Only its figures are left."""
        if turn not in self.hundreds:
            with contextlib.ExitStack() as running:
                self.hundreds[turn] = Fleet(self.programs, self.scratch, self.scaled(100), running)
        return self.hundreds[turn]

    @functools.cached_property
    def thousand(self) -> Fleet:
        """It runs until the session is closed."""
        return Fleet(self.programs, self.scratch, 10 * self.scaled(100), self)
