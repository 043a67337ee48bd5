"""A user who keeps data on the releases' objects, under them and beside them."""

from users import owned_by

from .commits import Item
from .world import CUSTOM, FINALIZER, is_irreplaceable, key_of, path_of, references, release_of

DATA = ("Widget", "Gadget", "Gadget", "PersistentVolumeClaim")


class User:
    def __init__(self, space, rng):
        self.space = space
        self.rng = rng
        self.notes = {}  # of all that is theirs, by key. A claim has None
        self.count = 0
        self.world = None

    def act(self, world, favourites):
        """Mostly at `favourites`, the keys of what the next step is about. `world` follows."""
        self.world = world
        for _ in range(self.rng.randint(1, 2)):
            keys = self.candidates()
            near = [key for key in keys if key in favourites]
            if keys:
                key = self.rng.choice(near if near and self.rng.random() < 0.8 else keys)
                self.act_at(world.get(key))

    def candidates(self):
        keys = filter(self.world.get, self.world.objects)
        return sorted(keys, key=lambda key: (key.plural, key.name))

    def act_at(self, item):
        key = key_of(item)
        if key.plural == "namespaces":
            self.add_data(key.name)
            return
        actions = [self.add_child, self.add_child, self.add_grandchild, self.add_shared_child]
        actions += [self.add_neighbour] + [self.set_field] * 3 * (key.plural in CUSTOM)
        if not is_irreplaceable(item):
            actions += [self.bind] * 6 * (key.plural == "persistentvolumeclaims")
            actions += [self.finalize] * 4 * (key.plural == "gadgets" and bool(release_of(item)))
        self.rng.choice(actions)(item)

    def bind(self, claim):
        patch = {"spec": {"volumeName": f"volume-{claim['metadata']['uid']}"}}
        self.remember(self.space.cluster.patch(path_of(claim), patch, "binder"))

    def finalize(self, item):
        """As a controller would that keeps a database for it. It never lets go."""
        patch = {"metadata": {"finalizers": [FINALIZER]}}
        self.remember(self.space.cluster.patch(path_of(item), patch, "controller"))

    def set_field(self, item):
        self.count += 1
        self.notes[key_of(item)] = note = f"note {self.count}"
        self.remember(self.space.cluster.patch(path_of(item), {"spec": {"note": note}}, "user"))

    def add_child(self, owner):
        self.add_data(key_of(owner).namespace, owner)

    def add_grandchild(self, owner):
        """Through an object that a controller would make again, and that is nobody's data."""
        link = self.new_body(self.rng.choice(["ConfigMap", "Gadget"]), key_of(owner).namespace)
        self.add_child(self.create(owned_by(owner, link, controller=True)))

    def add_shared_child(self, owner):
        namespace = key_of(owner).namespace
        others = [k for k in self.candidates() if k.namespace == namespace and k != key_of(owner)]
        second = self.rng.sample(others, min(1, len(others)))
        self.add_data(namespace, owner, *map(self.world.get, second))

    def add_neighbour(self, item):
        self.add_data(key_of(item).namespace)

    def add_data(self, namespace, *owners):
        kind = self.rng.choice([kind for kind in DATA if kind != "Widget" or self.world.crd])
        body = self.new_body(kind, namespace)
        if key_of(body).plural in CUSTOM:
            body["spec"]["note"] = f"note {self.count}"
        elif self.rng.random() < 0.7:
            body["spec"]["volumeName"] = f"volume-{self.space.name}-{self.count}"
        body["metadata"]["ownerReferences"] = [references(owned_by(o, body))[0] for o in owners]
        self.notes[key_of(body)] = self.create(body)["spec"].get("note")

    def new_body(self, kind, namespace):
        self.count += 1
        return Item(kind, f"theirs-{self.count}", namespace).body(self.space, self.world.api)

    def create(self, body):
        return self.remember(self.space.cluster.apply(path_of(body), body, "user"))

    def remember(self, item):
        self.world.objects[key_of(item)] = item
        return item
