"""One control plane and one operator, built with the sanitizers, serve every end-to-end test."""

import pytest
from cluster import ROOT, Cluster
from daemon import Daemon
from space import Space
from webhook import Webhook


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, isolated_from_the_user):
    cluster = Cluster(tmp_path_factory.mktemp("cluster") / "state")
    try:
        cluster.run("kubectl", "apply", "--server-side", "-f", ROOT / "deploy/crds")
        cluster.run(
            "kubectl", "wait", "--for=condition=Established", "crd/chartreleases.keelson.dev"
        )
        yield cluster
    finally:
        cluster.control("down")


@pytest.fixture(scope="session")
def session_daemon(cluster, keelson, tmp_path_factory):
    daemon = Daemon(keelson, cluster.kubeconfig, tmp_path_factory.mktemp("daemon") / "log")
    daemon.start()
    yield daemon
    daemon.stop()


@pytest.fixture
def daemon(session_daemon, cluster, keelson):
    """A test may stop it, or change its program, kubeconfig or trusted namespaces."""
    usual = (keelson, cluster.kubeconfig, "*")
    start = session_daemon.mark()
    yield session_daemon
    print(
        "\n".join(
            line for line in session_daemon.output(start).splitlines() if "level=debug" not in line
        )
    )
    changed = (session_daemon.program, session_daemon.kubeconfig, session_daemon.trusted) != usual
    session_daemon.program, session_daemon.kubeconfig, session_daemon.trusted = usual
    if changed or not session_daemon.process or session_daemon.process.poll() is not None:
        try:
            session_daemon.stop()
        finally:
            session_daemon.start()


@pytest.fixture
def spaces(cluster, keelson, tmp_path, session_daemon):
    """Makes namespaces. They are cleared last, when the usual operator runs again."""
    made = []

    def make():
        made.append(Space(cluster, keelson, tmp_path))
        return made[-1]

    yield make
    for space in made:
        space.clear()


@pytest.fixture
def space(spaces, daemon):
    return spaces()


@pytest.fixture
def webhook(tmp_path):
    """Not started yet."""
    webhook = Webhook(tmp_path)
    yield webhook
    webhook.stop()
    webhook.reservation.close()
