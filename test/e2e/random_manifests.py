"""Random manifests with the oddities that real charts have. Each object is valid when created."""

import json
from functools import partial

from charts import INTEGER, STRING, crd, version, widget
from workloads import service, thing, workload

ABSENT = object()
PORT = {"type": "object", "required": ["name"], "properties": {"name": STRING, "size": INTEGER}}
KEYED = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
FIELDS = {
    "text": STRING,
    "notes": {"type": "object", "additionalProperties": STRING},
    "ports": {"type": "array", "items": PORT, **KEYED},
}
# The first of each is the API server's default.
ROLLING_UPDATES = {
    "StatefulSet": [{"partition": 0}, {"partition": 1}],
    "DaemonSet": [{"maxSurge": 0, "maxUnavailable": 1}, {"maxUnavailable": 2}],
}


def definition(group):
    newer = FIELDS | {"mode": STRING | {"default": "strict"}}
    return crd(group, versions=[version("v1beta1", FIELDS, storage=False), version("v1", newer)])


def fields(dice, **choices):
    """One of the choices for each field, or none."""
    picked = {name: dice.choice([ABSENT, *options]) for name, options in choices.items()}
    return {name: value for name, value in picked.items() if value is not ABSENT}


def some(dice, make, names, repeats=True):
    count = dice.randrange(1, 4)
    chosen = dice.choices(names, k=count) if repeats else dice.sample(names, count)
    return [make(name) for name in chosen]


def random_container(dice):
    def variable(name):
        source = {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
        return {"name": name, **dice.choice([{"value": "1"}, {"value": "2"}, source])}

    def port(number):
        return {"containerPort": number, **fields(dice, protocol=["TCP", "UDP"])}

    return fields(
        dice,
        env=[None, some(dice, variable, "ABCD"), some(dice, variable, "ABCD", repeats=False)],
        ports=[some(dice, port, [80, 81, 82])],
        args=[None, ["a"], ["a", "a"]],
        resources=[None, {}, {"limits": {"cpu": 1}}, {"requests": {"cpu": "500m"}, "limits": None}],
        securityContext=[{"runAsUser": 7}, {"runAsUser": 8, "fsGroup": 7}, {"privileged": False}],
        livenessProbe=[{"httpGet": {"port": 80}}, {"exec": {"command": ["true"]}}, None],
    )


def random_workload(dice, kind):
    def volume(name):
        sources = [{"emptyDir": {}}, {"configMap": {"name": "c"}}, {"secret": {"secretName": "s"}}]
        return {"name": name, **dice.choice(sources)}

    def alias(address):
        return {"ip": address, "hostnames": [dice.choice(["a.test", "b.test"])]}

    pod = fields(
        dice,
        volumes=[None, some(dice, volume, "abc", repeats=False)],
        hostAliases=[some(dice, alias, ["10.0.0.1", "10.0.0.2", "10.0.0.3"])],
        nodeSelector=[None, {}, {"a": "1"}, {"a": "1", "b": "2"}],
    )
    if kind == "Deployment":
        surge = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 2}}
        recreate = {"type": "Recreate", **fields(dice, rollingUpdate=[None])}
        spec = fields(dice, strategy=[recreate, surge, {}], replicas=[2, 3, None])
    else:
        rolling = {"type": "RollingUpdate", **fields(dice, rollingUpdate=ROLLING_UPDATES[kind])}
        spec = fields(dice, updateStrategy=[{"type": "OnDelete"}, rolling, rolling])
    return workload(random_container(dice), pod, kind, **spec)


def random_service(dice):
    def port(number):
        return {"name": f"p{number}", "port": number, **fields(dice, targetPort=[8080, "http"])}

    spec = fields(
        dice,
        type=["ClusterIP", "NodePort"],
        sessionAffinity=["ClientIP", "None"],
        selector=[None, {"app": "web"}, {"app": "web", "tier": "front"}],
    )
    ports = some(dice, port, [80, 81, 82], repeats=False)
    if dice.random() < 0.3:
        ports[0] |= {"nodePort": None, "containerPort": 80}
    return service(*ports, **spec)


def random_secret(dice):
    def keys(*values):
        return {key: dice.choice(values) for key in dice.sample("abc", dice.randrange(3))}

    return thing("v1", "Secret", "s", **fields(dice, data=[keys("MQ==")], stringData=[keys(*"23")]))


def random_widget(dice, group):
    def port(name):
        return {"name": name, **fields(dice, size=[1, 2, None], colour=["red"])}

    spec = fields(
        dice,
        text=["a", "b", None],
        notes=[None, {"a.b/c": "1"}, {"d": "2", "e": None}],
        ports=[None, some(dice, port, "abc", repeats=False)],
        misplaced=[1],
    )
    return widget(group, api=dice.choice(["v1beta1", "v1"]), **spec)


def random_manifest(dice, group, fits):
    makers = [
        *(
            partial(random_workload, dice, kind)
            for kind in ("Deployment", "StatefulSet", "DaemonSet")
        ),
        partial(random_service, dice),
        partial(random_secret, dice),
        partial(random_widget, dice, group),
    ]
    return [next(filter(fits, iter(make, None))) for make in makers]


def repeats_a_key(value):
    if isinstance(value, dict):
        return any(map(repeats_a_key, value.values()))
    if not isinstance(value, list):
        return False
    entries = [entry for entry in value if isinstance(entry, dict)]
    keys = [entry.get("name") or entry.get("containerPort") or entry["ip"] for entry in entries]
    return len(set(keys)) < len(keys) or any(map(repeats_a_key, entries))


def helm_may_differ(first, second):
    """Whether the change is among the differences that docs/development/applying.md lists."""
    leaves_string_data = set(first.get("stringData", {})) - set(second.get("stringData", {}))
    has_null = "null" in json.dumps([first, second])
    return bool(leaves_string_data) or has_null or repeats_a_key(first) or repeats_a_key(second)
