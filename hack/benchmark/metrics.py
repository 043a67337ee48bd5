"""Prometheus's text format, as the daemon and the API server write it."""

import re
from collections.abc import Iterator


def samples(text: str, name: str) -> Iterator[tuple[dict[str, str], float]]:
    """The labels and the value of each series of one metric."""
    for labels, value in re.findall(rf"^{name}(?:\{{(.*)\}})? (\S+)$", text, re.MULTILINE):
        yield dict(re.findall(r'(\w+)="([^"]*)"', labels)), float(value)


def total(text: str, name: str, **labels: str) -> float | None:
    """The sum of the series that have these labels, or None if there is no such series."""
    values = [value for found, value in samples(text, name) if labels.items() <= found.items()]
    return sum(values) if values else None
