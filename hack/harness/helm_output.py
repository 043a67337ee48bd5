"""Makes Keelson's manifests comparable with those of the `helm` on PATH, whatever its version."""

import functools
import re
import subprocess

SOURCE = r"(?:^|(?<=\n))---\n# Source: .*\n"


@functools.cache
def helm_version() -> tuple[int, ...]:
    printed = subprocess.check_output(["helm", "version", "--template", "{{.Version}}"], text=True)
    return tuple(int(number) for number in re.findall(r"\d+", printed)[:3])


def comparable(manifests: str) -> str:
    """The text itself for Helm 4.2.4 and later. An earlier Helm drops the space before a `---`, and
    takes the second of two in a row for the start of a document, so both are evened out."""
    if helm_version() >= (4, 2, 4):
        return manifests
    text = re.sub(rf"({SOURCE})---\s*(?=\n---\n|\Z)", r"\1", manifests)
    text = re.sub(rf"{SOURCE}\s*(?=^---\n# Source: |\Z)", "", text, flags=re.MULTILINE)
    text = re.sub(rf"({SOURCE})---\s*", r"\1", text)
    return "\n---".join(part.rstrip() for part in text.split("\n---"))
