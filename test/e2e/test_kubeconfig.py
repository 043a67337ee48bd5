"""The ways to reach and authenticate to the API server, tried with `keelson crds`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from repositories import Identity
from space import encode
from tunnels import Tunnel

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
EXEC_API = "client.authentication.k8s.io/v1"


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


@pytest.fixture
def tunnel(cluster, monkeypatch):
    """A proxy that leads to the API server, whatever host is asked for."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    tunnel = Tunnel(int(cluster.server.rsplit(":")[-1]))
    yield tunnel
    tunnel.close()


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
cat >/dev/null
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


def test_a_plugin_is_told_the_cluster_as_by_kubectl(connect, cluster, tmp_path):
    answer = {"apiVersion": EXEC_API, "kind": "ExecCredential", "status": {"token": cluster.token}}
    script = f"echo \"$KUBERNETES_EXEC_INFO\" >>{tmp_path}/told; echo '{json.dumps(answer)}'"
    plugin = {"apiVersion": EXEC_API, "command": "sh", "args": ["-c", script]}
    plugin |= {"provideClusterInfo": True, "interactiveMode": "Never"}
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}
    server = {"tls-server-name": "kubernetes.default", "extensions": [extension]}

    assert_works(connect({"exec": plugin}, **server))
    cluster.run("kubectl", "--kubeconfig", tmp_path / "config", "get", "--raw", "/version")

    by_keelson, by_kubectl = (tmp_path / "told").read_text().strip().splitlines()
    assert json.loads(by_keelson) == json.loads(by_kubectl)


def test_a_plugin_runs_only_without_a_token_and_says_how_to_get_it(connect, cluster):
    plugin = {"command": "absent-plugin", "installHint": "Ask the platform team for it."}
    assert_works(connect({"exec": plugin, "token": cluster.token}))
    assert_fails(connect({"exec": plugin}), "Ask the platform team for it.")


def test_aliases_and_merge_keys_are_followed_within_limits(connect, cluster):
    anchors = f"secret: &secret {cluster.token}\nlogin: &login {{token: *secret}}\n"
    for user in ("*login", "{<<: [*login, {token: wrong}]}"):
        assert_works(connect("USER", lambda text, user=user: anchors + text.replace("USER", user)))
    assert_fails(connect("USER", lambda text: text.replace("USER", "*login")), "no anchor")
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    assert_fails(connect({}, lambda text: "a0: &a0 x\n" + doubling + text), "too much")


@pytest.mark.parametrize("scheme", ["http://", "", "socks5://"])
def test_a_proxy_is_given_the_servers_name(connect, cluster, tunnel, monkeypatch, scheme):
    monkeypatch.setenv("HTTPS_PROXY", scheme + tunnel.address)
    monkeypatch.setenv("NO_PROXY", "kubernetes.default,api.example.test:443")
    server = {"server": "api.example.test:6443", "tls-server-name": "kubernetes.default"}

    assert_works(connect({"token": cluster.token}, **server))

    assert tunnel.asked == {"api.example.test:6443"}


def test_loopback_takes_a_proxy_only_from_the_kubeconfig(connect, cluster, tunnel, monkeypatch):
    user = {"token": cluster.token}
    monkeypatch.setenv("HTTPS_PROXY", tunnel.address)
    monkeypatch.setenv("ALL_PROXY", tunnel.address)
    assert_works(connect(user))
    assert_works(connect(user, **{"tls-server-name": "kubernetes.default"}))
    assert not tunnel.asked

    monkeypatch.setenv("NO_PROXY", "*")
    assert_works(connect(user, **{"proxy-url": f"http://{tunnel.address}"}))
    assert tunnel.asked == {cluster.server.removeprefix("https://")}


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


@pytest.fixture
def in_pod(cluster, keelson, tmp_path):
    """Runs `keelson restore`, whose message names the namespace, beside a service account."""
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private_mounts, "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs a mount namespace of its own")
    account = tmp_path / "account"
    account.mkdir()
    shutil.copy(cluster.authority, account / "ca.crt")
    (account / "token").write_text(cluster.token)
    (account / "namespace").write_text("pods-own")
    script = f'mount -t tmpfs none /var/run && mkdir -p {ACCOUNT} && cp {account}/* {ACCOUNT} && exec "$@"'
    pod = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": cluster.server.rsplit(":")[-1],
    }
    command = [*private_mounts, "sh", "-c", script, "sh", keelson, "restore", "app"]
    return lambda *flags: subprocess.run(
        [*command, *flags], env=pod, capture_output=True, text=True, check=False
    )


def test_in_a_pod_the_service_account_is_the_last_resort(in_pod, cluster, tmp_path):
    assert_fails(in_pod(), "ChartRelease pods-own/app has no snapshot")
    assert_fails(in_pod("--context", "staging"), ".kube/config: No such file")

    config = yaml.safe_load(cluster.kubeconfig.read_text())
    [local] = config["contexts"]
    config["contexts"] += [
        {"name": name, "context": {**local["context"], "namespace": name}}
        for name in ("staging", "production")
    ]
    config["current-context"] = "production"
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube/config").write_text(yaml.safe_dump(config))
    assert_fails(in_pod(), "ChartRelease production/app")
    assert_fails(in_pod("--context", "staging"), "ChartRelease staging/app")
    assert_fails(in_pod("--context", local["name"]), "ChartRelease pods-own/app")
    assert_fails(in_pod("--context", "other"), 'no context "other"')


def test_all_of_an_impersonation_is_sent_and_a_server_name_changes_no_header(
    connect, sites, tmp_path
):
    site = sites(identity=Identity(tmp_path, "front"))
    seen = []
    site.intercept = lambda request: seen.append(request.headers) or (403, {}, b"{}")
    user = {"token": "t", "as": "me", "as-uid": "u1", "as-user-extra": {"a.test/b": ["x", "y"]}}
    server = {"server": site.url, "tls-server-name": "other.test", "insecure-skip-tls-verify": True}

    assert connect(user, **server, **{"certificate-authority-data": ""}).returncode == 1

    assert (seen[0]["Host"], seen[0]["Impersonate-Uid"]) == (site.host, "u1")
    assert seen[0].get_all("Impersonate-Extra-a.test%2Fb") == ["x", "y"]
