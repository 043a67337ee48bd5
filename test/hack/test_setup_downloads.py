"""hack/setup's downloads, against a loopback mirror that is laid out as the makers' sites are."""

import hashlib
import http.server
import io
import os
import platform
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path

import pytest

SETUP = Path(__file__).resolve().parents[2] / "hack" / "setup"
NEEDED = "awk bash chmod clang curl dpkg dpkg-query gzip ln mkdir mktemp mv realpath rm sha256sum"
NEEDED += " tar uname"
PROGRAMS = ["etcd", "helm", "kube-apiserver", "kube-controller-manager", "kubectl"]
UNPACKED = ["docker-registry", "promtool", "prometheus-alertmanager"]
LINTERS = {
    "clang-format": "clang-format version 14.0.6",
    "clang-tidy": "LLVM version 14.0.6",
    "mypy": "mypy 2.3.0 (compiled: yes)",
    "shellcheck": "version: 0.9.0",
}


def script(version):
    return f"#!/bin/sh\necho '{version}'\n".encode()


def micromamba():
    """Has the linters and nothing else. Its fifth argument is the prefix."""
    lines = ["#!/bin/sh", "case $5 in */clang*|*/mypy*|*/shellcheck*) ;; *) exit 1 ;; esac"]
    lines += ["mkdir -p $5/bin"]
    lines += [f'echo "{script(text).decode()}" >$5/bin/{name}' for name, text in LINTERS.items()]
    return "\n".join([*lines, "chmod +x $5/bin/*"]).encode()


def archive(member, content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        entry = tarfile.TarInfo(member)
        entry.size = len(content)
        tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def published_files():
    arch = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    etcd = f"etcd-v3.6.5-linux-{arch}"
    ruff = f"ruff-{platform.machine()}-unknown-linux-gnu"
    kubernetes = f"/dl.k8s.io/release/v1.34.3/bin/linux/{arch}"
    rows = [
        (f"{kubernetes}/kubectl", script("Client Version: v1.34.3"), "{path}.sha256", "{sum}"),
        (f"{kubernetes}/kube-apiserver", script("Kubernetes v1.34.3"), "{path}.sha256", "{sum}"),
        (f"{kubernetes}/kube-controller-manager", script("v1.34.3"), "{path}.sha256", "{sum}"),
        (
            f"/get.helm.sh/helm-v4.2.0-linux-{arch}.tar.gz",
            archive(f"linux-{arch}/helm", script("v4.2.0+g0")),
            "{path}.sha256sum",
            "{sum}  {name}\n",
        ),
        (
            f"/get.helm.sh/helm-v3.19.0-linux-{arch}.tar.gz",
            archive(f"linux-{arch}/helm", script("v3.19.0+g0")),
            "{path}.sha256sum",
            "{sum}  {name}\n",
        ),
        (
            f"/github.com/etcd-io/etcd/releases/download/v3.6.5/{etcd}.tar.gz",
            archive(f"{etcd}/etcd", script("etcd Version: 3.6.5")),
            "{folder}/SHA256SUMS",
            "0123  another.zip\n{sum}  {name}\n",
        ),
        (
            f"/github.com/astral-sh/ruff/releases/download/0.16.9/{ruff}.tar.gz",
            archive(f"{ruff}/ruff", script("ruff 0.16.9")),
            "{path}.sha256",
            "{sum} *{name}\n\n",
        ),
        (
            f"/github.com/sigstore/cosign/releases/download/v3.0.4/cosign-linux-{arch}",
            script("GitVersion:    v3.0.4"),
            "{folder}/cosign_checksums.txt",
            "{sum}  {name}\n",
        ),
    ]
    files = {}
    for path, content, checksum_path, line in rows:
        folder, name = path.rsplit("/", 1)
        digest = hashlib.sha256(content).hexdigest()
        files[path] = content
        files[checksum_path.format(path=path, folder=folder)] = line.format(
            sum=digest, name=name
        ).encode()
    return files


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested.append(self.path)
        self.send_response(200 if self.path in self.server.files else 404)
        self.end_headers()
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.requested = published_files(), []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_setup(tmp_path, mirror):
    """Runs the script with a PATH that holds neither micromamba, apt nor the programs."""
    (tmp_path / "path").mkdir()
    for name in NEEDED.split():
        (tmp_path / "path" / name).symlink_to(shutil.which(name))
    for name in UNPACKED:
        (tmp_path / "path" / name).touch(mode=0o755)
    environment = {
        "PATH": str(tmp_path / "path"),
        "KEELSON_CACHE": str(tmp_path / "cache"),
        "KEELSON_MIRROR": f"http://127.0.0.1:{mirror.server_port}",
    }
    return lambda *arguments: subprocess.run(
        [SETUP, *arguments], env=environment, capture_output=True, text=True
    )


def test_missing_programs_are_downloaded_once(run_setup, mirror):
    first = run_setup()
    assert first.returncode == 0, first.stderr
    assert sorted(os.listdir(first.stdout.strip())) == PROGRAMS

    mirror.requested.clear()
    assert run_setup().stdout == first.stdout
    assert mirror.requested == []


def put_on_path(tmp_path, name, content):
    (tmp_path / "path" / name).write_bytes(content)
    (tmp_path / "path" / name).chmod(0o755)


def test_the_linters_come_only_with_the_tests(run_setup, tmp_path):
    put_on_path(tmp_path, "micromamba", micromamba())
    result = run_setup("--tests")
    assert result.returncode == 0, result.stderr
    added = set(os.listdir(result.stdout.strip())) - set(PROGRAMS)
    assert added == {*LINTERS, "ruff", "cosign", "helm3"}


@pytest.mark.parametrize(("version", "installed"), [("14.0.6", False), ("19.1.7", True)])
def test_a_linter_of_another_version_is_not_used(run_setup, tmp_path, version, installed):
    put_on_path(tmp_path, "micromamba", micromamba())
    put_on_path(tmp_path, "clang-format", script(f"clang-format version {version}"))
    assert run_setup("--tests").returncode == 0
    assert (tmp_path / "cache" / "bin" / "clang-format").exists() == installed


def test_without_micromamba_a_linter_of_another_version_gets_a_warning(run_setup, tmp_path):
    for name, version in {**LINTERS, "mypy": "mypy 1.0.1 (compiled: yes)"}.items():
        put_on_path(tmp_path, name, script(version))
    result = run_setup("--tests")
    assert result.returncode == 0, result.stderr
    warnings = [line for line in result.stderr.splitlines() if "may differ" in line]
    assert len(warnings) == 1 and "mypy is not mypy=2.3.0" in warnings[0]


@pytest.mark.parametrize(("version", "downloaded"), [("v4.2.1", False), ("v3.19.0", True)])
def test_a_program_on_path_is_used_if_its_version_fits(run_setup, tmp_path, version, downloaded):
    put_on_path(tmp_path, "helm", script(version))
    assert run_setup().returncode == 0
    assert (tmp_path / "cache" / "bin" / "helm").exists() == downloaded


def test_a_download_that_differs_from_its_checksum_is_not_installed(run_setup, mirror, tmp_path):
    path = next(path for path in mirror.files if path.endswith("/kubectl"))
    mirror.files[path] += b"# altered\n"
    result = run_setup()
    assert result.returncode == 1
    assert "kubectl does not match its published checksum" in result.stderr
    assert not (tmp_path / "cache" / "bin" / "kubectl").exists()
