import itertools
import subprocess
from pathlib import Path

import pytest
import sample_charts
from harness.helm_output import comparable


@pytest.fixture
def on_disk(tmp_path):
    """Writes a chart, given as files or as an archive, and returns its path."""
    numbers = itertools.count()

    def write(source):
        if isinstance(source, Path):
            return source
        return sample_charts.write(tmp_path / f"chart{next(numbers)}", source)

    return write


class Templating:
    """Runs `template` in Keelson, and in Helm to compare."""

    def __init__(self, keelson, on_disk, folder):
        self.keelson, self.on_disk, self.folder = keelson, on_disk, folder

    def run(self, source, *flags, program=None, values=None, **options):
        if values is not None:
            (self.folder / "given.yaml").write_bytes(sample_charts.as_bytes(values))
            flags = ["-f", "given.yaml", *flags]
        command = [program or self.keelson, "template", "demo", self.on_disk(source), *flags]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        return result

    def agrees(self, source, *flags, **options):
        """Both print the same or both refuse. Returns Keelson's result."""
        path = self.on_disk(source)
        helm = self.run(path, *flags, program="helm", **options)
        ours = self.run(path, *flags, **options)
        assert "crashed" not in ours.stderr
        assert ours.returncode == helm.returncode, ours.stderr + helm.stderr
        assert comparable(ours.stdout) == comparable(helm.stdout)
        return ours

    def same(self, source, *flags, **options):
        """Both print the same, which is returned."""
        result = self.agrees(source, *flags, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def both_refuse(self, source, *flags, **options):
        """Returns Keelson's message."""
        result = self.agrees(source, *flags, **options)
        assert result.returncode == 1
        return result.stderr

    def refusal(self, source, *flags, **options):
        """Keelson's message, without asking Helm."""
        result = self.run(source, *flags, **options)
        assert (result.returncode, result.stdout) == (1, "")
        return result.stderr


@pytest.fixture
def template(keelson, on_disk, tmp_path):
    return Templating(keelson, on_disk, tmp_path)
