"""Renders batches of templates with the engine and with Helm, and reports where they differ.

Helm stops at its first error and is slow to start. So the templates that the engine renders go to
Helm as one chart, and those it refuses as one `helm lint` of a chart each.
"""

import base64
import json
import re
import subprocess
import tempfile
from pathlib import Path

CHART_YAML = "apiVersion: v2\nname: c\nversion: 1.0.0\nicon: https://example.com/icon.png\n"

# Each case gets values of its own, since it may change them.
CALLER = """
{{- $dot := dict "Values" (fromYaml (.Files.Get "values.txt")) }}
result%d: "{{ include "c/templates/_%d.tpl" $dot | replace "<no value>" "" | b64enc }}"
"""


def action(expression):
    return "{{ " + expression + " }}"


def shown(expression):
    """A template that prints the expression's value with its Go type."""
    return action(f'printf "%T %#[1]v" ({expression})')


def literal(text):
    """A template's string literal for text, or for any bytes."""
    data = text.encode() if isinstance(text, str) else text
    plain = set(range(0x20, 0x7F)) - set(b'"\\')
    return '"' + "".join(chr(byte) if byte in plain else f"\\x{byte:02x}" for byte in data) + '"'


class Refused(str):
    """An error message in place of output."""


class Oracle:
    def __init__(self, probe, scratch):
        self.probe = probe
        self.scratch = scratch

    def ours(self, templates, values="{}"):
        job = json.dumps({"values": values, "templates": templates})
        run = subprocess.run([self.probe], input=job, capture_output=True, text=True, check=False)
        assert run.returncode == 0, run.stderr
        lines = [line.split(" ") for line in run.stdout.splitlines()]
        results = [(status, base64.b64decode(data)) for status, data in lines]
        return [
            data if status == "ok" else Refused(data.decode(errors="replace"))
            for status, data in results
        ]

    def render(self, template):
        """The engine's output for a template that must render."""
        [result] = self.ours([template])
        assert not isinstance(result, Refused), result
        return result.decode()

    def write_chart(self, folder, templates, values):
        (folder / "templates").mkdir(parents=True)
        (folder / "Chart.yaml").write_text(CHART_YAML)
        (folder / "values.txt").write_text(values)
        for number, template in enumerate(templates):
            (folder / "templates" / f"_{number}.tpl").write_bytes(template.encode())
        callers = "".join(CALLER % (number, number) for number in range(len(templates)))
        (folder / "templates" / "all.yaml").write_text(callers)

    def helm(self, templates, values="{}"):
        """Helm's outputs, or one Refused for the whole batch."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            self.write_chart(Path(folder), templates, values)
            run = subprocess.run(["helm", "template", folder], capture_output=True, check=False)
        if run.returncode:
            return Refused(run.stderr.decode(errors="replace"))
        found = re.findall(rb'^result\d+: "(.*)"$', run.stdout, re.MULTILINE)
        return [base64.b64decode(data) for data in found]

    def helm_refusals(self, templates, values):
        """For each template, Helm's complaint or None. `fail` and `required` do not count."""
        if not templates:
            return []
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            names = [str(number) for number in range(len(templates))]
            for name, template in zip(names, templates, strict=True):
                self.write_chart(Path(folder, name), [template], values)
            run = subprocess.run(
                ["helm", "lint", *names], cwd=folder, capture_output=True, check=False
            )
        reports = run.stdout.decode(errors="replace").split("==> Linting ")[1:]
        assert len(reports) == len(templates), run.stderr
        return [
            Refused(report.partition("[ERROR] templates/:")[2].strip()) or None
            for report in reports
        ]

    def helm_each(self, templates, values, expect_refusal):
        """Helm's result for each template."""
        outputs = None if expect_refusal or not templates else self.helm(templates, values)
        if isinstance(outputs, list):
            return outputs
        refusals = self.helm_refusals(templates, values)
        rest = [
            template for template, refusal in zip(templates, refusals, strict=True) if not refusal
        ]
        outputs = self.helm(rest, values) if rest else []
        if isinstance(outputs, Refused):
            alone = [self.helm([template], values) for template in rest]
            outputs = [result if isinstance(result, Refused) else result[0] for result in alone]
        remaining = iter(outputs)
        return [refusal or next(remaining) for refusal in refusals]

    def differences(self, templates, values):
        ours = dict(zip(templates, self.ours(templates, values), strict=True))
        for refused in (False, True):
            group = [case for case in ours if isinstance(ours[case], Refused) == refused]
            for case, theirs in zip(group, self.helm_each(group, values, refused), strict=True):
                if not isinstance(theirs, Refused) if refused else theirs != ours[case]:
                    yield f"{case!r}\n  keelson: {ours[case]!r}\n  helm:    {theirs!r}"

    def assert_same(self, templates, values="{}"):
        """Each template gives Helm's output, or is refused by both."""
        found = list(self.differences(list(dict.fromkeys(templates)), values))
        assert not found, f"{len(found)} differ:\n" + "\n".join(found[:200])
