"""Kills, API server restarts and a faulty network, at random points of every kind of work.

KEELSON_KILLS sets the length of the run and KEELSON_SEED its choices. The seed fixes the steps,
faults and kill points that are drawn; which request meets which still depends on timing.
"""

import itertools
import json
import os
import random
import threading
import time
from collections import Counter

import pytest
from charts import INTEGER, STRING, chart, configmap, crd, version
from cluster import eventually
from harness.control_plane import ApiError
from proxy import LOST, RESET, SILENCE
from space import OWNER, condition

KILLS = int(os.environ.get("KEELSON_KILLS", "12"))
SEED = int(os.environ.get("KEELSON_SEED", "1"))
FAULTS = [429, 500, 409, RESET, LOST, SILENCE]
FAULT_RATE = 0.03
KILLS_FOR_A_RESTART = 20
HOOK = {"helm.sh/hook": "pre-install,pre-upgrade,post-upgrade,pre-delete"}


class Story:
    """One release that goes from step to step, and a user's objects of its CRD."""

    def __init__(self, space, kind, steps):
        self.space = space
        self.kind = kind
        self.plural = kind.lower() + "s"
        self.release = space.release(kind.lower())
        self.steps = steps
        self.step = None
        self.finished = Counter()
        self.minor = self.api = 1
        self.objects = {}
        self.crd_uid = None

    def archive(self, drops_field):
        fields = {"size": INTEGER, f"extra{self.minor}": INTEGER}
        fields |= {} if drops_field else {"note": STRING}
        api, name = f"v{self.api}", self.release.name
        own = {"apiVersion": f"{self.space.group}/{api}", "kind": self.kind}
        own |= {"metadata": {"name": "own"}, "spec": {"size": self.minor}}
        definition = crd(self.space.group, kind=self.kind, versions=[version(api, fields)])
        files = {
            "crds/unused.yaml": crd(self.space.group, kind=f"Unused{self.kind}"),
            f"{'crds' if self.minor % 2 else 'templates'}/used.yaml": definition,
            "templates/all.yaml": [
                own,
                configmap(f"{name}-only-{self.minor}"),
                configmap(f"{name}-hook", HOOK),
            ],
        }
        return chart(f"1.{self.minor}.0", files, name=name)

    def begin(self, step):
        self.step = step
        if step == "uninstall":
            self.release.delete(wait=False)
            return
        self.minor += 1
        self.api += step == "migration"
        self.release.put_chart(self.archive(drops_field=step == "unsafe upgrade"))
        if step == "install":
            self.release.create(crds={"onDelete": "DeleteIfUnused"}, maxHistory=2)

    def is_done(self):
        resource = self.space.cluster.find(self.release.path)
        if self.step == "uninstall":
            return resource is None
        ready = condition(resource, "Ready")
        if self.step == "unsafe upgrade":
            return "spec.note would be dropped" in ready.get("message", "")
        return ready.get("status") == "True" and (
            resource["status"]["chart"]["digest"] == self.release.digest
        )

    def objects_path(self):
        versions = self.space.crd(self.plural)["spec"]["versions"]
        api = next(each["name"] for each in versions if each["storage"])
        return f"/apis/{self.space.group}/{api}/namespaces/{self.space.name}/{self.plural}"

    def use(self, rng):
        """A write is what would destroy a field that the CRD has lost, or fail on stale managers."""
        path = self.objects_path()
        for name in rng.sample([f"theirs{number}" for number in range(8)], 4):
            body = {"apiVersion": "/".join(path.split("/")[2:4]), "kind": self.kind}
            body["spec"] = {"size": rng.randrange(1000), "note": f"{rng.random()}"}
            uid = self.space.cluster.apply(f"{path}/{name}", body)["metadata"]["uid"]
            assert self.objects.setdefault(name, (uid, None))[0] == uid
            self.objects[name] = (uid, body["spec"])
        self.crd_uid = self.crd_uid or self.space.crd(self.plural)["metadata"]["uid"]

    def assert_nothing_lost(self):
        def listed():
            try:
                return self.space.cluster.get(self.objects_path())
            except ApiError as error:
                assert error.status == 404, error  # the server has yet to serve a new version

        if self.objects:
            metadata = self.space.crd(self.plural)["metadata"]
            assert metadata["uid"] == self.crd_uid and "deletionTimestamp" not in metadata
            live = {
                item["metadata"]["name"]: (item["metadata"]["uid"], item["spec"])
                for item in eventually(listed)["items"]
            }
            assert {name: live.get(name) for name in self.objects} == self.objects

    def owned(self, plural):
        """A snapshot, which a fault may call for, is meant to outlive the release."""
        names = [
            item["metadata"]["name"]
            for item in self.space.cluster.get(self.space.path(plural))["items"]
            if not item["metadata"]["name"].startswith("keelson.snapshot.")
        ]
        marks = (f"{self.release.name}-only-", f".{self.release.name}.")
        return [name for name in names if any(mark in name for mark in marks)]

    def assert_finished(self):
        if self.step == "uninstall":
            assert self.owned("configmaps") == self.owned("secrets") == []
            assert not self.space.crd(f"unused{self.plural}")
            assert OWNER not in self.space.labels(self.plural)
        elif self.step != "unsafe upgrade":
            history = json.loads(self.space.helm("history", self.release.name, "-o", "json"))
            *older, latest = [entry["status"] for entry in history]
            assert latest == "deployed" and set(older) <= {"superseded", "failed"}, history
            assert self.owned("configmaps") == [f"{self.release.name}-only-{self.minor}"]
            assert self.space.crd(self.plural)["status"]["storedVersions"] == [f"v{self.api}"]

    def go_on(self, rng):
        """Begins the next step if this one is done, and now and then though it is not."""
        if self.step and self.is_done():
            self.assert_finished()
            self.finished[self.step] += 1
            self.use(rng)
        elif self.step and not (self.step == "upgrade" and rng.random() < 0.2):
            return
        self.begin(next(self.steps))


def endless_steps(rng, first):
    yield from ["install", *first]
    while True:
        # A migration outlasts many kills, so it is drawn less often.
        choices = [
            ["upgrade"],
            ["uninstall", "install"],
            ["unsafe upgrade", "upgrade"],
            ["migration"],
        ]
        yield from rng.choices(choices, weights=[3, 4, 1, 2])[0]


class Saboteur:
    """Draws a fault for each request, and calls for the kill when its count is spent."""

    def __init__(self, rng):
        self.rng = rng
        self.injected = Counter()
        self.countdown = 0
        self.due = threading.Event()

    def arm(self):
        self.countdown = self.rng.randrange(8, self.rng.choice([40, 120, 400]))
        self.due.clear()

    def __call__(self, method, path):
        self.countdown -= 1
        if self.countdown == 0:
            self.due.set()
        fault = self.rng.choice(FAULTS) if self.rng.random() < FAULT_RATE else None
        self.injected[fault] += 1
        return fault


def test_every_release_converges_and_nothing_is_lost(space, daemon, proxy):
    rng = random.Random(SEED)
    firsts = {"Anchor": ["migration"], "Boom": ["uninstall", "install"], "Cleat": ["upgrade"]}
    stories = [
        Story(space, kind, endless_steps(random.Random(rng.random()), first))
        for kind, first in firsts.items()
    ]
    saboteur = Saboteur(random.Random(rng.random()))
    proxy.fault, proxy.silence = saboteur, 1
    cut_short = Counter()
    kills = 0
    daemon.stop()

    while kills < KILLS or not {"install", "upgrade", "migration", "uninstall"} <= set(cut_short):
        assert kills < KILLS + 100, daemon.summary()[-4000:]
        for story in stories:
            story.go_on(rng)
        saboteur.arm()
        daemon.start(wait=False)
        if kills % KILLS_FOR_A_RESTART == KILLS_FOR_A_RESTART // 2:
            time.sleep(rng.uniform(0.2, 0.6))
            space.cluster.restart_api()
        saboteur.due.wait(rng.uniform(1, 5))
        time.sleep(rng.uniform(0, 0.02))
        assert daemon.process.poll() is None, daemon.summary()[-4000:]
        daemon.kill()
        proxy.await_quiet()
        unfinished = [story.step for story in stories if not story.is_done()]
        cut_short.update(unfinished)
        kills += bool(unfinished)
        for story in stories:
            story.assert_nothing_lost()

    print(f"seed {SEED}: {kills} kills cut short {dict(cut_short)}")
    print(f"finished: {dict(sum((story.finished for story in stories), Counter()))}")
    print(f"faults: {dict(saboteur.injected)}")
    daemon.start(wait=False)
    for story in stories:
        eventually(story.is_done, 180, daemon.summary)
    proxy.fault = lambda method, path: None
    for story in stories:
        story.assert_finished()
        story.use(rng)
        story.assert_nothing_lost()


@pytest.mark.skipif(not os.environ.get("KEELSON_ABROAD"), reason="needs KEELSON_ABROAD=1")
def test_nothing_is_lost_when_the_link_to_the_cluster_is_cut_at_random(space, daemon, proxy):
    rng = random.Random(SEED)
    firsts = {"Anchor": ["migration"], "Boom": ["uninstall", "install"], "Cleat": ["upgrade"]}
    stories = [
        Story(space, kind, endless_steps(random.Random(rng.random()), first))
        for kind, first in firsts.items()
    ]
    proxy.silence = 1
    cut_short = Counter()
    while cut_short.total() < 3 * KILLS or len(cut_short) < 4:
        assert cut_short.total() < 3 * KILLS + 500, daemon.summary()[-4000:]
        for story in stories:
            story.go_on(rng)
        count, fault = itertools.count(), rng.choice([RESET, LOST, SILENCE])
        allowed, is_cut = rng.randrange(8, rng.choice([40, 120, 400])), threading.Event()

        def link(*_, count=count, fault=fault, allowed=allowed, is_cut=is_cut):
            if next(count) >= allowed:
                is_cut.set()
            return fault if is_cut.is_set() else None

        proxy.fault = link
        is_cut.wait(rng.uniform(1, 5))
        is_cut.set()
        proxy.cut()
        time.sleep(rng.uniform(0, 2.5))
        cut_short.update(story.step for story in stories if not story.is_done())
        for story in stories:
            story.assert_nothing_lost()

    print(f"seed {SEED}: the cuts met {dict(cut_short)}")
    print(f"finished: {dict(sum((story.finished for story in stories), Counter()))}")
    proxy.fault = lambda method, path: None
    for story in stories:
        eventually(story.is_done, 180, daemon.summary)
        story.assert_finished()
        story.use(rng)
        story.assert_nothing_lost()
