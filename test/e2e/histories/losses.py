"""The promise of docs/deleting.md, judged by the objects before and after a change, not by a plan."""

from dataclasses import dataclass

from .commits import Commit
from .world import (
    CUSTOM,
    RETAINED,
    World,
    annotations,
    is_irreplaceable,
    key_of,
    references,
    release_of,
    uid,
)


class Lost(AssertionError):
    pass


def note_of(item):
    return item.get("spec", {}).get("note")


@dataclass(frozen=True)
class Licence:
    """What a change of one release may delete, although the user's data goes with it."""

    before: World
    release: str
    commit: Commit
    uninstalls: bool = False

    def runs(self, item):
        events = filter(None, item.events.split(","))
        return any(event.endswith("-delete") == self.uninstalls for event in events)

    def covers(self, item):
        key = key_of(item)
        is_custom = key.plural in CUSTOM
        deletes_crd = (
            self.uninstalls and self.commit.crd_folder and self.commit.on_delete == "Delete"
        )
        if deletes_crd and key.plural == "widgets":
            return True
        hook = next((i for i in self.commit.rendered if i.key == key and self.runs(i)), None)
        if hook and (hook.policy or not is_custom):
            return True
        if release_of(item) != self.release:
            return False
        return RETAINED not in annotations(item) and (self.uninstalls or not is_custom)

    def explains(self, item, after):
        """Whether it, or something that has taken it along, was there to be deleted."""
        if self.covers(item):
            return True
        causes = self.before.owners(item)
        namespace = self.before.namespace_of(item)
        if namespace and self.uninstalls and key_of(item).plural not in CUSTOM:
            causes.append(namespace)
        return any(not survives(cause, after) and self.explains(cause, after) for cause in causes)


def survives(item, after):
    now = after.get(key_of(item))
    return now and uid(now) == uid(item)


def lineage(item, world):
    """Such as `gadgets/a/b under (configmaps/a/c, a hook with the policy "")`."""
    text = str(key_of(item))
    if "helm.sh/hook" in annotations(item):
        text += (
            f', a hook with the policy "{annotations(item).get("helm.sh/hook-delete-policy", "")}"'
        )
    owners = " and ".join(f"({lineage(owner, world)})" for owner in world.owners(item))
    if len(references(item)) > len(world.owners(item)):
        owners += " and an owner that had gone"
    return f"{text} under {owners}" if owners else text


def to_restore(notes, licence, after):
    """Of the user's `notes`, forgets what was not promised. Gives what has to be in a snapshot."""
    missing = []
    for key, note in list(notes.items()):
        item = licence.before.objects[key]
        if survives(item, after):
            if note_of(after.get(key)) != note:
                raise Lost(f"{key} had {note!r}, and has {note_of(after.get(key))!r}")
        elif not licence.explains(item, after):
            raise Lost(f"{lineage(item, licence.before)} has gone, and nobody asked for that")
        elif key.plural in CUSTOM:
            missing.append(key)
        else:
            del notes[key]
    return missing


def check_restored(notes, missing, before, world, output):
    for key in missing:
        if note_of(world.get(key) or {}) != notes[key]:
            lost = lineage(before.objects[key], before)
            raise Lost(f"{lost} has gone, and no snapshot brings it back. {output}")


def check_irreplaceable(licence, after):
    """No step of a history means to delete one, whoever has made it."""
    for key, item in licence.before.objects.items():
        if is_irreplaceable(item) and licence.before.get(key) and not survives(item, after):
            raise Lost(f"{lineage(item, licence.before)} has gone, and nobody asked for that")


def check_passwords(licence, after):
    """One stays as it is, and outlives an uninstall, and a prune that leaves a volume behind."""
    own = {k: v for k, v in licence.before.objects.items() if release_of(v) == licence.release}
    rendered = {item.key for item in licence.commit.rendered}
    leaves_data = any(
        is_irreplaceable(item) and key not in rendered and RETAINED not in annotations(item)
        for key, item in own.items()
    )
    for key, item in own.items():
        if key.plural != "secrets" or not licence.before.get(key):
            continue
        now, is_hook = after.get(key), key in {i.key for i in licence.commit.items if i.events}
        if now and now["data"] != item["data"]:
            raise Lost(f"{key} has a new password")
        if not now and not is_hook and (licence.uninstalls or leaves_data):
            raise Lost(f"{key} has gone with its password, and nobody asked for that")


def check_others(licence, after):
    """One release leaves alone what another has in its manifest."""
    for key, item in licence.before.objects.items():
        is_anothers = release_of(item) not in (None, licence.release) and licence.before.get(key)
        if is_anothers and not survives(item, after) and not licence.explains(item, after):
            raise Lost(f"{key} of the release {release_of(item)} has gone")
