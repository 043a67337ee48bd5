"""The ways to reach and authenticate to the API server, tried with `keelson crds`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from space import encode

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


@pytest.fixture
def connect(cluster, keelson, tmp_path):
    """Runs with a kubeconfig made of a user and any changes to the cluster entry."""

    def run(user, edit=lambda text: text, **server):
        entry = {
            "server": cluster.server,
            "certificate-authority-data": encode(Path(cluster.authority).read_bytes()),
            **server,
        }
        config = {
            "current-context": "here",
            "contexts": [{"name": "here", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": entry}],
            "users": [{"name": "u", "user": user}],
        }
        (tmp_path / "config").write_bytes(edit(yaml.safe_dump(config)).encode())
        return cluster.run(keelson, "crds", "--kubeconfig", tmp_path / "config", check=False)

    return run


def assert_works(result):
    assert (result.returncode, result.stdout[:4]) == (0, "NAME"), result.stderr


def assert_fails(result, words):
    assert (result.returncode, words in result.stderr) == (1, True), result.stderr


def test_a_token_is_taken_from_the_file_or_from_beside_it(connect, cluster, tmp_path):
    assert_works(
        connect(
            {"token": cluster.token},
            lambda text: "\ufeff# saved on Windows\r\n---\r\n" + text.replace("\n", "\r\n"),
        )
    )
    (tmp_path / "token").write_text(cluster.token + "\n")
    assert_works(connect({"tokenFile": "token"}))
    assert_fails(connect({"token": "wrong"}), "Unauthorized")
    assert_fails(connect({"token": "a\r\nImpersonate-User: b"}), "line break")


def test_a_client_certificate_authenticates(connect, cluster, tmp_path):
    request = f"req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=me/O=system:masters -keyout {tmp_path}/me.key"
    authority = f"-x509 -days 1 -CA {cluster.folder}/client-ca.crt -CAkey {cluster.folder}/sa.key -out {tmp_path}/me.crt"
    subprocess.run(
        ["openssl", *request.split(), *authority.split()], check=True, capture_output=True
    )
    assert_works(
        connect(
            {
                "client-certificate": "me.crt",
                "client-key-data": encode((tmp_path / "me.key").read_bytes()),
            }
        )
    )


def test_an_exec_plugin_is_asked_again_when_its_token_is_refused(connect, cluster, tmp_path):
    answer = json.dumps({"kind": "ExecCredential", "status": {"token": "%s"}})
    script = f"""#!/bin/sh
case $KUBERNETES_EXEC_INFO in *ExecCredential*) ;; *) exit 3 ;; esac
if [ -e "$1" ]; then printf '{answer}' "$TOKEN"; else printf '{answer}' stale; fi
echo call >>"$1"
"""
    (tmp_path / "plugin").write_text(script)
    (tmp_path / "plugin").chmod(0o700)
    plugin = {
        "command": "./plugin",
        "args": [str(tmp_path / "calls")],
        "env": [{"name": "TOKEN", "value": cluster.token}],
    }
    assert_works(connect({"exec": plugin}))
    assert (tmp_path / "calls").read_text().split() == ["call", "call"]
    assert_fails(connect({"exec": {"command": "false"}}), "credential plugin false")


def test_the_servers_certificate_is_verified(connect, cluster, webhook):
    user = {"token": cluster.token}
    other_authority = {"certificate-authority-data": webhook.ca_bundle}
    assert_fails(connect(user, **other_authority), "certificate")
    assert_fails(connect(user, **{"tls-server-name": "other.example.test"}), "other.example.test")
    assert_works(connect(user, **{"tls-server-name": "kubernetes.default"}))
    assert_works(connect(user, **other_authority, **{"insecure-skip-tls-verify": True}))


def test_a_broken_kubeconfig_names_its_fault(connect):
    assert_fails(connect({}, lambda text: text + "a: [\n"), "line")
    assert_fails(
        connect({}, lambda text: text.replace("current-context: here", "current-context: there")),
        'no context "there"',
    )
    assert_fails(connect({"auth-provider": {"name": "oidc"}}), "exec plugin")


def test_in_a_pod_the_service_account_is_used(cluster, keelson, tmp_path):
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private_mounts, "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs a mount namespace of its own")
    shutil.copy(cluster.authority, tmp_path / "ca.crt")
    (tmp_path / "token").write_text(cluster.token)
    (tmp_path / "namespace").write_text("pods-own")
    script = f'mount -t tmpfs none /var/run && mkdir -p {ACCOUNT} && cp {tmp_path}/* {ACCOUNT} && exec "$0" restore app'
    pod = {
        "PATH": os.environ["PATH"],
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": cluster.server.rsplit(":")[-1],
    }
    result = subprocess.run(
        [*private_mounts, "sh", "-c", script, keelson],
        env=pod,
        capture_output=True,
        text=True,
        check=False,
    )
    assert_fails(result, "ChartRelease pods-own/app has no snapshot")
