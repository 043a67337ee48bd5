"""What `keelson plan` says before a change, held to the writes in the API server's audit log."""

import re
from collections import defaultdict
from itertools import pairwise

from .world import RETAINED, Key, annotations, key_for, references

CRDS = "customresourcedefinitions"
RECORD, BUNDLE, SNAPSHOT = "sh.helm.release.v1.", "keelson.bundle.", "keelson.snapshot."
# As patterns of the effects' initials: create, patch and delete.
WRITES = {
    "Create": "c",
    "Change": "p+",
    "Apply": "p+",
    "Recreate": "dc",
    "Delete": "d",
    "Retain": "p",
    "Disown": "p+",
}
AFTER_THE_WAIT = ("PostHooks", "Tests", "RetireCRDs")


class Differs(AssertionError):
    pass


def expect(holds, message):
    if not holds:
        raise Differs(message)


def key_in(entry):
    return key_for(entry["kind"], entry.get("namespace"), entry["name"])


def target(write):
    return Key(write.plural, write.namespace, write.name)


def is_secret(write, *prefixes):
    return write.plural == "secrets" and write.name.startswith(prefixes)


def of_objects(writes):
    """Without Keelson's bookkeeping, which no step announces."""
    return [
        write
        for write in writes
        if write.plural not in ("chartreleases", "events", "leases")
        and not is_secret(write, RECORD, BUNDLE, SNAPSHOT, "keelson-signing-key-")
    ]


def describe(writes):
    return ", ".join(f"{write.effect} {target(write)}" for write in writes) or "nothing"


def describe_steps(steps):
    return ", ".join(f"{s['wave']}:{s['action']} {key_in(s)}" for s in steps) or "nothing"


def check_silence(writes, when):
    expect(not of_objects(writes), f"written {when}: {describe(of_objects(writes))}")


def check_rendered(commit, world):
    """What no step was planned for must have needed none."""
    for item in commit.rendered:
        live = world.get(item.key)
        is_current = live and live["metadata"]["labels"]["size"] == str(item.size)
        expect(item.events or is_current, f"{item.key} is not as the chart has it")


def with_repeats(pattern):
    """Each planned write in its order, and any of them again. A second apply is a patch."""
    planned = pattern.replace("p*", "").replace("+", "")
    again = set(pattern.replace("c", "cp")) & set("cpd")
    return "".join(f"{effect}[{''.join(again)}]*" for effect in planned)


class Forecast:
    """The plans of one change, which are one for each ChartRelease, and the world that they saw."""

    def __init__(self, plans, before):
        self.plans = plans
        self.before = before
        for plan in plans:
            expect(plan["result"] != "error", f"the plan failed: {plan.get('message')}")

    @property
    def refusal(self):
        return next((plan["reason"] for plan in self.plans if plan["result"] == "refused"), None)

    def steps(self, plan):
        return [] if plan["result"] == "refused" else plan["steps"]

    def pattern(self, step):
        key, action = key_in(step), step["action"]
        expect(action in WRITES, f"no list failed, and yet {key} is {action}")
        if action == "Retain":
            is_marked = RETAINED in annotations(self.before.objects[key])
            return "" if is_marked else WRITES[action]
        return "pd" if (action, key.plural) == ("Delete", CRDS) else WRITES[action]

    def rewritten(self):
        """What an announced storage migration may patch: Widgets, and what refers to one."""
        items = [item for plan in self.plans for item in plan.get("crds", {}).get("items", [])]
        if not any(item.get("migratesTo") for item in items):
            return set()
        return {
            key
            for key, item in self.before.objects.items()
            if "Widget" in [item["kind"], *(owner["kind"] for owner in references(item))]
        }

    def unsure(self):
        """The Widgets that are applied because no dry run can precede their CRD's change.

        A pass that begins after that change can tell, and leaves those that would stay as they are."""
        steps = [step for plan in self.plans for step in self.steps(plan)]
        if not any(step["wave"] == "CRDs" for step in steps):
            return set()
        wanted = ("Apply", "Apply", "Widget")
        return {key_in(s) for s in steps if (s["wave"], s["action"], s["kind"]) == wanted}

    def check_refused(self, writes):
        check_silence(writes, "in spite of a refusal")
        stored = [
            w for w in writes if w.effect == "create" and is_secret(w, RECORD, BUNDLE, SNAPSHOT)
        ]
        expect(not stored, f"stored in spite of a refusal: {describe(stored)}")

    def check_writes(self, writes, interrupted, left_out=()):
        """Every write was planned, and every planned write was made, but for the waves `left_out`."""
        steps = [s for p in self.plans for s in self.steps(p) if s["wave"] not in left_out]
        patterns, made = defaultdict(str), defaultdict(list)
        for step in steps:
            patterns[key_in(step)] += self.pattern(step)
        for write in of_objects(writes):
            made[target(write)].append(write)
        rewritten, unsure = self.rewritten(), self.unsure()
        for key in sorted(patterns.keys() | made.keys()):
            pattern = with_repeats(patterns[key]) if interrupted else patterns[key]
            if interrupted and key in unsure and not made[key]:
                continue
            effects = "".join(write.effect[0] for write in made[key])
            planned = describe_steps(step for step in steps if key_in(step) == key)
            expect(
                re.fullmatch("p*" * (key in rewritten) + pattern, effects),
                f"planned {planned}; written {describe(made[key])}",
            )
        self.check_snapshots(steps, writes)
        if not interrupted:
            for plan in self.plans:
                self.check_order(plan, made, rewritten)

    def check_order(self, plan, made, rewritten):
        """A wave begins when the last has ended. Only objects with a single step can show it."""
        keys = [key_in(step) for each in self.plans for step in self.steps(each)]
        waves = defaultdict(list)
        for step in self.steps(plan):
            if keys.count(key_in(step)) == 1 and key_in(step) not in rewritten:
                waves[step["wave"]] += made[key_in(step)]
        for earlier, later in pairwise(filter(None, waves.values())):
            expect(max(earlier) < min(later), f"out of order: {describe(sorted(earlier + later))}")

    def check_snapshots(self, steps, writes):
        saves = [write for write in writes if is_secret(write, SNAPSHOT)]
        for key in (key_in(step) for step in steps if step.get("saved")):
            deletes = [w for w in writes if w.effect == "delete" and target(w) == key]
            expect(saves and saves[:1] < deletes[-1:], f"{key} was not saved first, as planned")

    def check_deployed(self, plan, status, after):
        """What the plan says beside its steps."""
        expect(
            plan["revision"] == status["revision"],
            f"planned revision {plan['revision']}; deployed {status['revision']}",
        )
        if plan["result"] == "unchanged":
            writing = [step for step in self.steps(plan) if self.pattern(step)]
            expect(not writing, f"the result is unchanged, with {describe_steps(writing)}")
        actions = {(key_in(step), step["action"]) for step in self.steps(plan)}
        for entry in plan.get("objects", []):
            key, action = key_in(entry), entry["action"].replace("Prune", "Delete")
            expect((key, action) in actions, f"{action} {key} is shown, and is no step")
        for key, action in actions:
            if action == "Change" and key in self.before.objects and after.get(key):
                versions = {
                    w.objects[key]["metadata"]["resourceVersion"] for w in (self.before, after)
                }
                expect(len(versions) == 2, f"{key} was to change, and has not")

    def check_hesitant(self, plans):
        """A plan whose lists fail says what this one does, or says that it could not look."""
        for sure, plan in zip(self.plans, plans, strict=True):
            if plan["result"] == "error":
                continue
            undecided = {key_in(s) for s in self.steps(plan) if s["action"] == "Undecided"}
            expect(plan.get("notes") or not undecided, "a step is undecided, and there is no note")
            if undecided and sure["result"] == "refused":
                continue
            said = [
                (
                    p.get("reason"),
                    describe_steps(s for s in self.steps(p) if key_in(s) not in undecided),
                )
                for p in (sure, plan)
            ]
            expect(said[0] == said[1], f"planned {said[0]}; while lists failed {said[1]}")
