"""A name server that never answers."""

import os
import socket
import subprocess

import pytest
from charts import chart
from repositories import install, source


def test_it_stops_no_other_release(space, operators, keelson, tmp_path, monkeypatch):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a mount namespace")
    address = f"127.53.{os.getpid() >> 8 & 255}.{os.getpid() & 255}"
    settings, program = tmp_path / "resolv.conf", tmp_path / "confined"
    settings.write_text(f"nameserver {address}\noptions timeout:30 attempts:5\n")
    inside = f'mount --bind {settings} /etc/resolv.conf && exec {keelson} "$@"'
    program.write_text(f"#!/bin/sh\nexec unshare --mount sh -c '{inside}' sh \"$@\"\n")
    program.chmod(0o755)
    monkeypatch.setenv("no_proxy", "*")

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as silent:
        silent.bind((address, 53))
        operators(program=program)
        lost = install(space, source("https://charts.example.test"), "lost")
        lost.reaches("ChartNotFound", "Resolving timed out")
        space.install(chart()).ready()
