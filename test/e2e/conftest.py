"""One control plane and one operator, built with the sanitizers, serve every end-to-end test.

With KEELSON_ABROAD=1, the releases of a `space` are installed into a second control plane.
"""

import os

import pytest
from abroad import ClusterAbroad
from charts import chart
from cluster import Cluster
from daemon import Daemon
from proxy import Proxy
from repositories import Registry, Site
from reviews import Reviewer
from space import Space
from webhook import Webhook


@pytest.fixture(scope="session")
def home_cluster(tmp_path_factory, isolated_from_the_user):
    cluster = Cluster(tmp_path_factory.mktemp("cluster") / "state")
    try:
        cluster.prepare_for_keelson()
        yield cluster
    finally:
        cluster.control("down")


@pytest.fixture(scope="session")
def cluster(home_cluster, tmp_path_factory):
    if not os.environ.get("KEELSON_ABROAD"):
        yield home_cluster
        return
    abroad = ClusterAbroad(tmp_path_factory.mktemp("abroad") / "state", home_cluster)
    yield abroad
    abroad.control("down")


@pytest.fixture(scope="session")
def session_daemon(cluster, keelson, tmp_path_factory):
    daemon = Daemon(keelson, cluster.home.kubeconfig, tmp_path_factory.mktemp("daemon") / "log")
    if cluster.home is not cluster:
        daemon.flags = ("--allowed-clusters", "*")
    daemon.start()
    yield daemon
    daemon.stop()


@pytest.fixture
def daemon(session_daemon, cluster, keelson):
    """A test may stop it, or change its program, kubeconfig or trusted namespaces."""
    usual = (keelson, cluster.home.kubeconfig, "*")
    start = session_daemon.mark()
    yield session_daemon
    print(session_daemon.summary(start))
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
def proxies(cluster, tmp_path):
    made = []

    def make():
        made.append(Proxy(cluster, tmp_path))
        return made[-1]

    yield make
    for proxy in made:
        proxy.close()


@pytest.fixture
def proxy(space, daemon, proxies):
    """The operator runs behind it."""
    proxy = proxies()
    if space.cluster.home is space.cluster:
        daemon.kubeconfig = proxy.kubeconfig
    else:
        space.cluster.lead_through(proxy.url)
    daemon.restart()
    yield proxy
    daemon.stop()


@pytest.fixture
def operators(space, daemon, tmp_path):
    """Starts operators with flags of their own, in place of the usual one."""
    daemon.stop()
    made = []

    def start(*flags, kubeconfig=daemon.kubeconfig, program=daemon.program, trusted="*"):
        made.append(Daemon(program, kubeconfig, tmp_path / f"operator-{len(made)}.log"))
        made[-1].trusted, made[-1].flags = trusted, daemon.flags
        made[-1].start("--lease-namespace", space.name, *flags)
        return made[-1]

    yield start
    for operator in made:
        print(operator.summary())
    for operator in made:
        operator.stop()


@pytest.fixture
def webhook(tmp_path):
    """Not started yet."""
    webhook = Webhook(tmp_path)
    yield webhook
    webhook.stop()
    webhook.reservation.close()


@pytest.fixture
def sites(tmp_path):
    made = []

    def make(**options):
        made.append(Site(tmp_path / f"site-{len(made)}", **options))
        return made[-1]

    yield make
    for site in made:
        site.close()


@pytest.fixture
def site(sites):
    return sites()


@pytest.fixture(scope="session")
def registry(tmp_path_factory, isolated_from_the_user):
    """Holds charts/demo, which stays as it is; `digests` has the manifest's for each version."""
    registry = Registry(tmp_path_factory.mktemp("registry"))
    try:
        versions = ["1.2.0", "1.10.0+build.5", "1.11.0-rc.1", "2.0.0"]
        registry.digests = {number: registry.push(chart(number), "charts") for number in versions}
        yield registry
    finally:
        registry.close()


@pytest.fixture
def review(keelson, tmp_path):
    return Reviewer(keelson, tmp_path)
