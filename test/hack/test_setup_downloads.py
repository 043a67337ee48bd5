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
NEEDED = (
    "awk bash chmod clang curl dpkg dpkg-query gzip mkdir mktemp mv realpath rm sha256sum tar uname"
)
PROGRAMS = ["etcd", "helm", "kube-apiserver", "kube-controller-manager", "kubectl"]
UNPACKED = ["docker-registry", "promtool"]


def script(version):
    return f"#!/bin/sh\necho '{version}'\n".encode()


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


def test_ruff_comes_only_with_the_tests(run_setup):
    result = run_setup("--tests")
    assert sorted(os.listdir(result.stdout.strip())) == [*PROGRAMS, "ruff"], result.stderr


@pytest.mark.parametrize(("version", "downloaded"), [("v4.2.1", False), ("v3.19.0", True)])
def test_a_program_on_path_is_used_if_its_version_fits(run_setup, tmp_path, version, downloaded):
    (tmp_path / "path" / "helm").write_bytes(script(version))
    (tmp_path / "path" / "helm").chmod(0o755)
    assert run_setup().returncode == 0
    assert (tmp_path / "cache" / "bin" / "helm").exists() == downloaded


def test_a_download_that_differs_from_its_checksum_is_not_installed(run_setup, mirror, tmp_path):
    path = next(path for path in mirror.files if path.endswith("/kubectl"))
    mirror.files[path] += b"# altered\n"
    result = run_setup()
    assert result.returncode == 1
    assert "kubectl does not match its published checksum" in result.stderr
    assert not (tmp_path / "cache" / "bin" / "kubectl").exists()
