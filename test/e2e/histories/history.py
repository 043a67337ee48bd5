"""A seed's history: two releases are installed, and then take a few steps."""

import random
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from backup import lose
from space import Release, encode

from .commits import KINDS, Commit, Item
from .disturbances import ApiRestart, Calm, FailingLists, Kill
from .forecast import check_rendered, check_silence, expect
from .losses import Licence
from .trial import Trials
from .user import User

# With their weights. The rare ones are dear: they change a CRD's definition, or run Helm.
STEPS = {
    "upgrade": 3, "drop": 8, "rename": 3, "revert": 3, "slip": 2, "hook": 6, "namespace": 3,
    "reshape": 4, "contend": 4, "failure": 2, "crd_move": 1, "schema": 0, "migration": 0,
    "takeover": 0, "handover": 1, "lost_status": 1, "deletion": 4,
}  # fmt: skip
CRD_STEPS = ("crd_move", "schema", "migration")
LENGTH = 2
API_RESTART_PERIOD = 100
HOOK_EVENTS = (
    "pre-install,pre-upgrade", "post-install,post-upgrade", "pre-upgrade,post-upgrade",
    "pre-delete", "post-delete", "post-upgrade,pre-delete", "test",
)  # fmt: skip
HOOK_POLICIES = (
    "", "", "before-hook-creation", "hook-succeeded", "hook-failed",
    "before-hook-creation,hook-succeeded",
)  # fmt: skip


class Stuck(Exception):
    """A refusal that no step of the history takes back. It ends there."""


@dataclass
class App:
    """A Helm release, and the ChartRelease that has it now."""

    name: str
    release: Release
    commit: Commit
    is_installed: bool = False
    past: list = field(default_factory=list)


def script(seed):
    """Each step with its kind of disturbance. Any len(STEPS) seeds in a row have every step."""
    rng = random.Random(f"script {seed}")
    steps = rng.choices(list(STEPS), list(STEPS.values()), k=LENGTH - 1)
    steps.insert(rng.randrange(LENGTH), list(STEPS)[seed % len(STEPS)])
    kinds = rng.choices([Kill, FailingLists] if seed % 3 == 0 else [None], k=LENGTH)
    if seed % API_RESTART_PERIOD == 1:
        kinds[0] = ApiRestart
    return list(zip(steps, kinds, strict=True))


class History:
    def __init__(self, lane, space, seed, tell, **spec):
        self.lane = lane
        self.space = space
        self.tell = tell
        self.spec = spec
        self.rng = random.Random(seed)
        self.numbers = count(1)
        self.user = User(space, self.rng)
        self.trials = Trials(lane, space, self.user, tell)
        self.apps = [
            self.new_app("one", self.rng.choice(["crds", "templates"])),
            self.new_app("two"),
        ]

    def run(self, steps):
        try:
            self.install_both()
            for step, kind in steps:
                app = self.apps[0] if step in CRD_STEPS else self.rng.choice(self.apps)
                if not app.is_installed:
                    self.take("install", app, None)
                if app.is_installed:
                    self.take(step, app, kind)
        except Stuck:
            self.trials.seen.append("Stuck")
        check_silence(self.lane.writes(), "after the last step")

    def take(self, step, app, kind):
        self.trials.disturbance = kind(self.lane, self.rng) if kind else Calm()
        self.trials.seen.append(step)
        self.tell(f"{step} {app.name} {self.trials.disturbance}")
        getattr(self, step)(app)

    # What the charts have

    def new_item(self, kinds=KINDS, namespace=None):
        kind = self.rng.choice(kinds)
        return Item(kind, f"item-{next(self.numbers)}", namespace or self.space.name)

    def new_namespace(self):
        namespace = Item("Namespace", f"{self.space.name}-{next(self.numbers)}")
        inside = [self.new_item(namespace=namespace.name) for _ in range(self.rng.randint(0, 1))]
        return namespace, *inside

    def as_hook(self, item):
        """A Widget cannot be made after the uninstall that has deleted its CRD."""
        events = [e for e in HOOK_EVENTS if item.kind != "Widget" or e != "post-delete"]
        return replace(item, events=self.rng.choice(events), policy=self.rng.choice(HOOK_POLICIES))

    def new_app(self, name, crd_folder=""):
        items = [
            self.new_item(["Widget" if crd_folder else "Gadget"]),
            self.new_item(["ConfigMap", "Secret"]),
        ]
        items += [self.new_item()] * (self.rng.random() < 0.8)
        items += [self.as_hook(self.new_item(KINDS))] * (self.rng.random() < 0.5)
        items += self.new_namespace() if self.rng.random() < 0.15 else ()
        on_delete = self.rng.choice(["Keep", "Keep", "DeleteIfUnused", "Delete", "Delete"])
        commit = Commit(tuple(items), crd_folder=crd_folder, on_delete=on_delete)
        return App(name, self.space.release(name), commit)

    def some(self, items, most=2):
        items = list(items)
        return self.rng.sample(items, min(len(items), self.rng.randint(1, most)))

    def at_home(self, commit):
        return [item for item in commit.items if item.namespace == self.space.name]

    # How a change reaches the cluster

    def let_user_act(self, items):
        self.user.act(self.trials.world, {item.key for item in items})

    def archive(self, app, commit):
        return commit.archive(app.name, self.space, self.trials.world.api)

    def manifest(self, app, release, commit):
        """The chart gets a new ConfigMap, so that one write of the spec changes everything."""
        name = f"chart-{next(self.numbers)}"
        data = {"c.tgz": encode(self.archive(app, commit))}
        body = {"metadata": {"name": name}, "binaryData": data}
        self.space.cluster.create(self.space.path("configmaps"), body)
        spec = commit.spec() | {"chart": {"configMap": {"name": name}}, "releaseName": app.name}
        # Or it would put its Widgets back while the first deletes their CRD, which no plan tells.
        if app is self.apps[1] and self.apps[0].commit.on_delete == "Delete":
            spec["drift"] = "Ignore"
        return release.manifest(**spec, **self.spec)

    def licence(self, app, commit, uninstalls=False):
        return Licence(self.trials.world, app.name, commit, uninstalls)

    def deploy(self, app, commit):
        """Tells whether it was accepted."""
        self.trials.await_namespaces(commit)
        manifest = self.manifest(app, app.release, commit)
        forecast = self.trials.plan(manifest)
        is_accepted = self.trials.run(
            forecast,
            lambda: self.space.cluster.apply(app.release.path, manifest),
            {app.release: "RolledBack" if commit.is_broken else "Succeeded"},
            self.licence(app, commit),
        )
        if is_accepted and not commit.is_broken and forecast.plans[0]["result"] == "changes":
            check_rendered(commit, self.trials.world)
        return is_accepted

    def push(self, app, commit):
        """A refused commit is taken back, or it would go ahead by itself during a later step."""
        self.let_user_act(set(app.commit.items) - set(commit.rendered) or commit.items)
        if self.deploy(app, commit) and not commit.is_broken:
            app.past.append(app.commit)
            app.commit = commit
        elif not self.deploy(app, app.commit):
            raise Stuck

    def bump(self, app, commit, **changes):
        self.push(app, replace(commit, minor=next(self.numbers), **changes))

    def delete(self, app, deletion):
        forecast = self.trials.plan(deleted=app.release)
        licence = self.licence(app, app.commit, uninstalls=deletion == "Uninstall")
        start = partial(app.release.delete, wait=False)
        if not self.trials.run(forecast, start, {app.release: "Gone"}, licence):
            raise Stuck
        expect(forecast.plans[0]["deletion"] == deletion, f"the plan is not to {deletion}")
        app.is_installed = False

    # The steps

    def install_both(self):
        self.tell("install both")
        manifests = {app.release: self.manifest(app, app.release, app.commit) for app in self.apps}
        forecast = self.trials.plan(*manifests.values())
        expect(not forecast.refusal, "the first install is refused")

        def start():
            for release, manifest in manifests.items():
                self.space.cluster.apply(release.path, manifest)

        licence = self.licence(self.apps[0], self.apps[0].commit)
        self.trials.run(forecast, start, dict.fromkeys(manifests, "Succeeded"), licence)
        for app in self.apps:
            app.is_installed = True

    def install(self, app):
        app.is_installed = self.deploy(app, app.commit)
        if not app.is_installed:
            app.release.delete()

    def upgrade(self, app):
        grown = [replace(item, size=item.size + 1) for item in self.some(self.at_home(app.commit))]
        self.bump(app, app.commit.adding(*grown, self.new_item()))

    def drop(self, app):
        self.bump(app, app.commit.without(*self.some(app.commit.items, 3)))

    def rename(self, app):
        old = self.some(self.at_home(app.commit))
        new = [replace(item, name=f"item-{next(self.numbers)}") for item in old]
        self.bump(app, app.commit.without(*old).adding(*new))

    def revert(self, app):
        past = [commit for commit in app.past if commit.api == app.commit.api]
        if not past:
            past = [app.commit]
            self.rename(app)
        self.push(app, self.rng.choice(past))

    def slip(self, app):
        before = app.commit
        self.push(app, replace(before, switch="enabeld"))
        self.push(app, before)

    def hook(self, app):
        """An object becomes a hook, or a hook changes its policy or becomes an ordinary object."""
        for item in self.some(self.at_home(app.commit), 1):
            stops = item.events and self.rng.random() < 0.4
            changed = replace(item, events="", policy="") if stops else self.as_hook(item)
            self.bump(app, app.commit.adding(changed))

    def namespace(self, app):
        if not any(item.kind == "Namespace" for item in app.commit.items):
            self.bump(app, app.commit.adding(*self.new_namespace()))
        self.bump(app, app.commit.without(*(i for i in app.commit.items if i.kind == "Namespace")))

    def reshape(self, app):
        ordinary = (item for item in app.commit.items if item.namespace and not item.events)
        changed = [replace(item, shape=item.shape + 1) for item in self.some(ordinary, 1)]
        self.bump(app, app.commit.adding(*changed), recreates=self.rng.random() < 0.8)

    def contend(self, app):
        """The chart gets an object or a hook that the other release has, or has had."""
        other = next(each for each in self.apps if each is not app)
        items = self.at_home(self.rng.choice([other.commit, *other.past]))
        hooks = [item for item in items if item.events]
        for item in self.some(hooks if hooks and self.rng.random() < 0.7 else items, 1):
            self.bump(app, app.commit.adding(self.rng.choice([item, item, self.as_hook(item)])))

    def failure(self, app):
        self.bump(app, app.commit.without(*self.some(self.at_home(app.commit))), is_broken=True)

    def crd_move(self, app):
        folder = "templates" if app.commit.crd_folder == "crds" else "crds"
        self.bump(app, app.commit, crd_folder=folder)

    def schema(self, app):
        self.bump(app, app.commit, extra_fields=app.commit.extra_fields + 1)

    def migration(self, app):
        self.bump(app, app.commit, api=app.commit.api + 1)

    def takeover(self, app):
        """Helm upgrades the release in between. Its hooks would delete what Keelson's spare."""
        self.let_user_act(app.commit.items)
        app.release.edit(deletionPolicy="Orphan").ready()
        self.delete(app, "Orphan")
        archive = self.space.save(self.archive(app, app.commit))
        values = f"--set={app.commit.switch}=true"
        self.space.helm("upgrade", app.name, archive, values, "--no-hooks", check=False)
        self.trials.accept_outside_writes()
        self.install(app)

    def handover(self, app):
        self.let_user_act(app.commit.items)
        old, new = app.release, self.space.release(f"{app.name}-{next(self.numbers)}")
        manifest = self.manifest(app, new, app.commit)
        self.space.cluster.apply(new.path, manifest)
        new.reaches("ResourceConflict")
        forecast = self.trials.plan(manifest, deleted=old)
        expected = {old: "Gone", new: "Succeeded"}
        licence = self.licence(app, app.commit)
        self.trials.run(forecast, partial(old.delete, wait=False), expected, licence)
        expect("HandOver" in [plan.get("deletion") for plan in forecast.plans], "no hand-over")
        app.release = new

    def lost_status(self, app):
        self.let_user_act(app.commit.items)
        revision = app.release.status["revision"]
        self.lane.daemon.kill()
        backup = lose(app.release)
        self.space.cluster.create(self.space.releases + "?fieldManager=test", backup)
        forecast = self.trials.plan(app.release.manifest(**backup["spec"]))
        licence = self.licence(app, app.commit)
        self.trials.run(forecast, self.lane.daemon.start, {app.release: "Succeeded"}, licence)
        expect(app.release.status["revision"] == revision, "there is a new revision")

    def deletion(self, app):
        self.let_user_act(app.commit.items)
        self.delete(app, "Uninstall")


def run_history(lane, seed, tell=print, **spec):
    """Gives the steps, actions, refusals and disturbances that came up. `spec` is for both releases."""
    steps = script(seed)
    with lane.space(through_proxy=any(kind for _, kind in steps)) as space:
        history = History(lane, space, seed, tell, **spec)
        try:
            history.run(steps)
        except Exception:
            tell(lane.daemon.summary())
            raise
        return history.trials.seen
