"""One change: `keelson plan` foretells it, the operator makes it, and both checks are applied."""

import json

from cluster import eventually
from space import condition
from users import snapshots

from . import losses
from .commits import Item
from .disturbances import Calm, FailingLists
from .forecast import (
    AFTER_THE_WAIT,
    RECORD,
    Differs,
    Forecast,
    check_silence,
    describe,
    describe_steps,
    expect,
    of_objects,
)
from .world import at_rest, is_terminating, path_of


def outcome(release):
    """The reason on Ready, once the operator is done with the present spec."""
    resource = release.cluster.find(release.path)
    if not resource:
        return "Gone"
    ready = condition(resource, "Ready")
    is_current = ready.get("observedGeneration") == resource["metadata"]["generation"]
    return ready["reason"] if is_current and ready["reason"] != "Progressing" else None


def state(release):
    return json.dumps(condition(release.cluster.find(release.path) or {}, "Ready"))


class Trials:
    """`world` is how the last one, or the user since, has left things."""

    def __init__(self, lane, space, user, tell):
        self.lane = lane
        self.space = space
        self.user = user
        self.tell = tell
        self.world = at_rest(space)
        self.disturbance = Calm()
        self.seen = []  # the actions, refusals and disturbances that have come up

    def run_plan(self, manifests, deleted, *flags):
        arguments = ["-f", "-"] if manifests else []
        arguments += ["--delete", deleted.key] if deleted else []
        command = [self.space.program, "plan", *arguments, "-o", "json", *flags]
        text = "\n---\n".join(map(json.dumps, manifests))
        result = self.space.cluster.run(*command, text=text, check=False)
        plans = [json.loads(line) for line in result.stdout.splitlines()]
        expect(0 <= result.returncode <= 3, f"the plan crashed: {result.stderr}")
        return plans, result.stderr

    def plan(self, *manifests, deleted=None):
        plans, errors = self.run_plan(manifests, deleted)
        expect(plans and not errors, f"the plan failed: {errors}")
        forecast = Forecast(plans, self.world)
        for plan in plans:
            steps = forecast.steps(plan)
            self.tell(f"  {plan['release']}: {plan.get('message') or describe_steps(steps)}")
            self.seen += [f"{step['wave']}:{step['action']}" for step in steps]
        if isinstance(self.disturbance, FailingLists):
            self.lane.proxy.fault = self.disturbance.fault
            hesitant, _ = self.run_plan(
                manifests, deleted, "--kubeconfig", self.lane.proxy.kubeconfig
            )
            self.disturbance.end()
            if hesitant:
                forecast.check_hesitant(hesitant)
        check_silence(self.lane.writes(), "between two steps")
        return forecast

    def await_outcomes(self, start, expected, is_deletion):
        """Calls `start` under the disturbance. `expected` has a reason for each release."""
        disturbance, self.disturbance = self.disturbance, Calm()

        def have_ended():
            disturbance.tend()
            if not self.lane.read_log():
                return False
            found = {release: outcome(release) for release in expected}
            # A deleted one keeps its last reason for a while, and so does its successor.
            stale = ("Succeeded", "ResourceConflict") if is_deletion else ()
            ended = all(found[r] == expected[r] or found[r] not in (None, *stale) for r in found)
            return ended and found

        def mismatch():
            return "; ".join(
                f"planned {expected[r]}, and {r.name} has {state(r)}" for r in expected
            )

        self.lane.proxy.fault = disturbance.fault
        try:
            start()
            found = eventually(have_ended, 90, mismatch)
            if found != expected:
                raise Differs(mismatch())
        finally:
            self.lane.proxy.fault = Calm().fault
            disturbance.end()
        self.seen += [type(disturbance).__name__] * disturbance.has_struck
        return disturbance.has_struck and disturbance.interrupts

    def run(self, forecast, start, expected, licence):
        """Tells whether the change was made."""
        first, is_deletion = next(iter(expected)), "Gone" in expected.values()
        if forecast.refusal:
            expected = {first: forecast.refusal}
            self.seen.append(forecast.refusal)
        interrupted = self.await_outcomes(start, expected, is_deletion)
        writes, self.world = self.lane.writes(), at_rest(self.space)
        after = self.world
        self.tell(f"  written: {describe(of_objects(writes))}")
        self.check_losses(licence, first, writes)
        if forecast.refusal:
            forecast.check_refused(writes)
        elif expected[first] == "RolledBack":
            plan = forecast.plans[0]
            rollback = f"{RECORD}{licence.release}.v{plan['revision'] + 1}"
            end = next(index for index, write in enumerate(writes) if write.name == rollback)
            forecast.check_writes(writes[:end], interrupted, AFTER_THE_WAIT)
        else:
            forecast.check_writes(writes, interrupted)
            for plan in forecast.plans:
                if "deletion" not in plan:
                    release = self.space.release(plan["release"].split("/")[1])
                    forecast.check_deployed(plan, release.status, after)
        return not forecast.refusal

    def check_losses(self, licence, release, writes):
        losses.check_others(licence, self.world)
        losses.check_irreplaceable(licence, self.world)
        losses.check_passwords(licence, self.world)
        missing = losses.to_restore(self.user.notes, licence, self.world)
        if not missing:
            return
        self.remake_namespaces(missing, licence.before)
        written = {write.name for write in writes}
        parts = [part for part in snapshots(self.space, release.name) if part["name"] in written]
        output = ""
        for snapshot in sorted({part["labels"]["keelson.dev/snapshot"] for part in parts}):
            arguments = ["restore", release.name, "-n", self.space.name, "--snapshot", snapshot]
            result = self.space.keelson(*arguments, check=False)
            output += result.stdout + result.stderr
        self.tell(f"  restoring {', '.join(map(str, missing))}")
        self.seen.append("Restore")
        self.accept_outside_writes()
        losses.check_restored(self.user.notes, missing, licence.before, self.world, output)

    def remake_namespaces(self, keys, before):
        """A snapshot holds only custom resources, so their Namespace is the user's to make."""
        for name in sorted({key.namespace for key in keys}):
            item = Item("Namespace", name)
            if item.key in before.objects and not self.world.get(item.key):
                body = item.body(self.space, None)
                self.await_gone(body)
                self.space.cluster.apply(path_of(body), body, "user")

    def await_gone(self, item):
        eventually(lambda: not self.space.cluster.find(path_of(item)))

    def accept_outside_writes(self):
        """After `keelson restore` or Helm, whose changes the operator may take for drift."""
        for item in self.space.cluster.get(self.space.releases)["items"]:
            if condition(item, "Ready").get("status") == "True":
                self.space.release(item["metadata"]["name"]).reconcile()
        self.lane.writes()
        self.world = at_rest(self.space)

    def await_namespaces(self, commit):
        """Nothing can be put in one that an earlier step has deleted, until it has gone."""
        for item in commit.rendered:
            live = self.world.objects.get(item.key)
            if live and is_terminating(live):
                self.await_gone(live)
                self.world = at_rest(self.space)
