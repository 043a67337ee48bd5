"""The programs and charts that are measured, and how one run of a program is measured."""

import dataclasses
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness.control_plane import ROOT, HarnessError

HELM_3_VERSION = "3.19.0"


class BenchError(HarnessError):
    """Something could not be measured."""


@dataclasses.dataclass(frozen=True)
class Programs:
    keelson: Path
    helms: dict[str, Path]  # by the name that the report gives each
    charts: Path
    flux: Path | None  # the folder of its controllers and their CRDs

    def chart(self, name: str) -> Path:
        """The archive with the highest version."""
        found = list(self.charts.glob(f"{name}-[0-9]*.tgz"))
        if not found:
            raise BenchError(f"{self.charts} has no {name}-VERSION.tgz")
        return max(found, key=lambda path: [part.zfill(9) for part in path.stem.split(".")])


@dataclasses.dataclass(frozen=True)
class Usage:
    """Of a process and its children. `peak` is never below this script's own size."""

    seconds: float
    cpu_seconds: float
    peak: int


def output_of(*command: str | Path, text: str = "", **variables: str) -> str:
    result = subprocess.run(
        command, input=text, capture_output=True, text=True, env=os.environ | variables
    )
    if result.returncode:
        words = " ".join(map(str, command))
        raise BenchError(f"{words} failed:\n{(result.stderr or result.stdout)[-2000:]}")
    return result.stdout


def measure(*command: str | Path, status: int = 0) -> Usage:
    """Runs the command, which must exit with that status, and discards its output."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as errors:
        start = time.monotonic()
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=errors)
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        seconds = time.monotonic() - start
        if process.returncode != status:
            errors.seek(0)
            raise BenchError(f"{' '.join(words)} failed:\n{errors.read().decode()[-2000:]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def build_keelson() -> Path:
    build = Path(os.environ.get("KEELSON_OPTIMISED_BUILD", ROOT / "build")).resolve()
    if not (build / "CMakeCache.txt").exists():
        output_of("cmake", "-S", ROOT, "-B", build)
    if "KEELSON_SANITIZE:BOOL=ON" in (build / "CMakeCache.txt").read_text():
        raise BenchError(f"{build} is built with the sanitizers; set KEELSON_OPTIMISED_BUILD")
    output_of("cmake", "--build", build, "--parallel", str(os.cpu_count()))
    return build / "keelson"


def find_helms(tools: Path) -> dict[str, Path]:
    """Helm 3 has a cache of its own, so that it never takes Helm 4's place on PATH."""
    cache = str(tools.parent / f"helm-{HELM_3_VERSION}")
    older = output_of(ROOT / "hack/setup", KEELSON_CACHE=cache, KEELSON_HELM=HELM_3_VERSION)
    return {"Helm 4": Path(shutil.which("helm") or ""), "Helm 3": Path(older.strip(), "helm")}


def find_flux() -> Path | None:
    if not os.environ.get("KEELSON_FLUX"):
        return None
    folder = Path(os.environ["KEELSON_FLUX"]).resolve()
    for wanted in ("source-controller", "helm-controller", "*.yaml"):
        if not any(folder.glob(wanted)):
            raise BenchError(f"{folder}, which KEELSON_FLUX names, has no {wanted}")
    return folder


def hide_user_settings(home: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("HELM_", "KUBERNETES_"))]:
        del os.environ[name]
    for name in ("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUBECACHEDIR"):
        os.environ[name] = str(home / name.lower())
    (home / "kubeconfig").touch(mode=0o600)
    os.environ["KUBECONFIG"] = str(home / "kubeconfig")


def find_programs(scratch: Path, with_helm: bool) -> Programs:
    """Also sets this process's environment up for running them."""
    charts = Path(os.environ.get("KEELSON_CHARTS", ROOT.parent / "shared" / "charts")).resolve()
    if not any(charts.glob("*.tgz")):
        raise BenchError(
            f"{charts} holds no charts. Set KEELSON_CHARTS to a folder of chart archives, with"
            " podinfo and kube-prometheus-stack among them; `helm pull` fetches those"
        )
    flux = find_flux()
    tools = Path(output_of(ROOT / "hack/setup").strip())
    os.environ["PATH"] = f"{tools}:{os.environ['PATH']}"
    programs = Programs(build_keelson(), find_helms(tools) if with_helm else {}, charts, flux)
    hide_user_settings(scratch)
    return programs
