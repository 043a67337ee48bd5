"""How many requests are sent, and how many at once."""

import threading
import time

from charts import chart, crd, widget
from cluster import CRDS, eventually
from users import add, owned_by, snapshots

WIDEST = 64
MANY = "{{ range until 150 }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c{{ . }} } }\n{{ end }}"


class Distance:
    """Holds each request for a while, and notes how many of the chart's it holds at once."""

    def __init__(self):
        self.lock = threading.Lock()
        self.held = 0
        self.crowds = []
        self.refuses_above = WIDEST

    def __call__(self, method, path):
        counts = "/configmaps/c" in path
        with self.lock:
            self.held += counts
            crowd = self.held
            self.crowds += [crowd] if counts else []
        time.sleep(0.08)
        with self.lock:
            self.held -= counts
        return 429 if counts and crowd > self.refuses_above else None


def test_a_far_server_gets_many_requests_at_once_and_fewer_after_a_429(space, daemon, proxy):
    proxy.fault = distance = Distance()
    proxy.retry_after = 0
    daemon.restart()

    release = space.install(chart(files={"templates/all.yaml": MANY})).ready()

    assert 8 < max(distance.crowds) <= WIDEST
    distance.refuses_above, distance.crowds = 8, []
    release.delete()
    assert max(distance.crowds[-100:]) <= 16 and not space.find("configmaps", "c149")


def test_an_edit_that_changes_no_data_of_a_chart_queues_nobody(space, daemon):
    release = space.install(chart(), drift="Ignore").ready().reconcile()
    path, done = space.path("configmaps", "app-chart"), f"reconciled release={release.key}"
    eventually(lambda: daemon.metric("keelson_workers_busy") == 0)
    mark = daemon.mark()

    for count in (1, 2, 3):
        space.cluster.patch(path, {"metadata": {"annotations": {"touched": str(count)}}})
        eventually(lambda count=count: daemon.output(mark).count("name%3Dapp-chart") >= count)

    assert done not in daemon.output(mark)
    release.upgrade(chart("1.1.0")).upgrade(chart())
    assert done in daemon.output(mark)


def test_uninstalls_share_a_search_but_none_that_began_before_their_own_look(space, proxy):
    for number in range(50):
        space.cluster.create(CRDS, crd(space.group, kind=f"Other{number}x"))
    space.put_crd(crd(space.group), "admin")
    names = [f"r{number}" for number in range(6)]
    *early, late = (space.install(chart(), name).ready() for name in names)
    has_passed, may_go_on = threading.Event(), threading.Event()

    def hold_the_search(method, path):
        """It has been told that there are no Widgets, and cannot end."""
        if "/widgets?limit" in path:
            has_passed.set()
        if "/persistentvolumeclaims?limit" in path:
            may_go_on.wait(8)

    proxy.fault = hold_the_search
    mark = len(proxy.requests)
    for release in early:
        release.delete(wait=False)
    assert has_passed.wait(60)
    eventually(lambda: not any("/widgets?limit" in path for path in list(proxy.open.values())))
    owner = space.find("configmaps", f"{late.name}-settings")
    add(space, owned_by(owner, widget(space.group, "mine", size=1)))
    late.delete(wait=False)
    eventually(lambda: any(f"{late.name}-settings" in each.path for each in proxy.requests[mark:]))
    may_go_on.set()

    for release in (*early, late):
        release.gone()
    assert snapshots(space, late.name)
    assert sum("/other0xs?limit" in each.path for each in proxy.requests[mark:]) < len(names)
