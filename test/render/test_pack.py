"""keelson pack, and the program's table of commands."""

import base64
import hashlib
import json
import os
import random
import shutil
import subprocess

import pytest
import yaml
from sample_charts import archive, chart, printing

ANNOTATIONS_LIMIT = 262144


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def pack(keelson, on_disk):
    def config_maps(source, *flags):
        result = run(keelson, "pack", on_disk(source), "--name", "web", *flags)
        assert result.returncode == 0, result.stderr
        return list(yaml.safe_load_all(result.stdout))

    return config_maps


def digest(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def test_a_small_archive_is_one_config_map_with_the_same_bytes(pack):
    content = archive(chart())
    assert pack(content, "-n", "123") == [
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "web", "namespace": "123"},
            "binaryData": {"chart.tgz": base64.b64encode(content).decode()},
        }
    ]


def test_a_packed_directory_renders_in_helm_as_the_directory_does(pack, template):
    files = printing(".Files") | {
        "d" * 99 + "/" + "f" * 99: "long",
        ".helmignore": "*.bak",
        "a.bak": "",
    }
    [config_map] = pack(files)
    assert template.same(base64.b64decode(config_map["binaryData"]["chart.tgz"])) == template.same(
        files
    )


def test_the_same_chart_gives_the_same_bytes(pack, on_disk):
    files = chart(values={"a": 1})
    other = on_disk(dict(reversed(files.items())))
    os.utime(other / "Chart.yaml", (1, 1))
    (other / "values.yaml").chmod(0o600)
    assert pack(files) == pack(other)


def test_a_large_chart_is_split_into_parts_that_kubectl_can_apply(pack):
    content = archive(chart({"noise": random.Random(1).randbytes(500000)}))
    *parts, index = pack(content)
    pieces = [base64.b64decode(part["binaryData"]["part"]) for part in parts]
    assert b"".join(pieces) == content
    assert all(len(json.dumps(part)) < ANNOTATIONS_LIMIT - 1000 for part in parts)
    assert index["metadata"] == {"name": "web"}
    assert json.loads(index["data"]["keelson-parts.json"]) == {
        "format": 1,
        "digest": digest(content),
        "parts": [
            {"name": part["metadata"]["name"], "digest": digest(piece)}
            for part, piece in zip(parts, pieces, strict=True)
        ],
    }


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        (chart(), [], "--name is required"),
        (chart(), ["--name", 'a"b'], "--name takes"),
        (chart(), ["--name", "a", "-n", "a.b"], "--namespace takes"),
        (archive(chart())[:100], ["--name", "a"], "truncated"),
        ({"values.yaml": ""}, ["--name", "a"], "no Chart.yaml"),
        (chart(values="a: ["), ["--name", "a"], "values.yaml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_pack_refuses_with_the_cause(keelson, on_disk, source, flags, cause):
    result = run(keelson, "pack", on_disk(source), *flags)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_help_lists_the_commands_and_an_unknown_one_fails(keelson):
    assert all(
        name in run(keelson, "--help").stdout for name in ("run", "plan", "template", "pack")
    )
    assert run(keelson, "--version").stdout.startswith("keelson 0.")
    assert "--set-json" in run(keelson, "template", "--help").stdout
    assert run(keelson, "frobnicate").returncode == 1


def test_cluster_commands_go_to_the_program_beside_this_one(keelson, tmp_path):
    copy = shutil.copy(keelson, tmp_path)
    assert "keelson-cluster" in run(copy, "plan").stderr
    (tmp_path / "keelson-cluster").write_text('#!/bin/sh\necho "$@"\nexit 3\n')
    (tmp_path / "keelson-cluster").chmod(0o755)
    result = run(copy, "plan", "-f", "x")
    assert (result.returncode, result.stdout) == (3, "plan -f x\n")


@pytest.mark.parametrize("program", ["keelson", "keelson-render"])
def test_rendering_loads_no_network_library(optimised_keelson, program):
    libraries = run("ldd", optimised_keelson.with_name(program)).stdout
    assert "libc.so" in libraries
    assert "libcurl" not in libraries
    assert "libuv" not in libraries
