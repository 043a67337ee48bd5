"""What the parts of one run share."""

import contextlib
import functools
from pathlib import Path

from .fleet import Fleet
from .programs import Programs
from .report import Report


class Session(contextlib.ExitStack):
    def __init__(self, programs: Programs, scratch: Path, scale: float, chart_prefix: str) -> None:
        super().__init__()
        self.programs = programs
        self.scratch = scratch
        self.scale = scale
        self.chart_prefix = chart_prefix
        self.report = Report()

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    @functools.cached_property
    def hundred(self) -> Fleet:
        """Only its figures are left."""
        with contextlib.ExitStack() as running:
            fleet = Fleet(self.programs, self.scratch, self.scaled(100), running)
        return fleet

    @functools.cached_property
    def thousand(self) -> Fleet:
        """It runs until the session is closed."""
        return Fleet(self.programs, self.scratch, 10 * self.scaled(100), self)
