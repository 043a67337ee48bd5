"""The checker passes a change exactly when the API server takes each object under the new schema.

KEELSON_SEED varies the cases, and KEELSON_ROUNDS says how many sets of them each test tries."""

import collections
import json
import os
import random
import re

import pytest
import random_formats
import random_rules
import random_schemas
from charts import STRING, chart, crd, version, widget
from cluster import eventually
from etcd import stored_crd
from harness.control_plane import ApiError

OBJECTS = 5  # for each case; a finding names up to five
SEEDS = [
    f"{os.environ.get('KEELSON_SEED', '1')}.{index}"
    for index in range(int(os.environ.get("KEELSON_ROUNDS", "1")))
]


def fields_of(cases, side):
    """Each case is a field of its own, inside a parent that only its objects have."""
    return {
        name: {"type": "object", "properties": {"x": case[side]}} for name, case in cases.items()
    }


def put_oracle(space, fields):
    """In a request, the API server takes neither its newest CEL library, nor a rule whose cost it
    cannot bound. It evaluates both once they are stored."""
    space.put_crd(crd(f"oracle.{space.group}", {"unused": STRING}), "test")
    with stored_crd(space.cluster, f"widgets.oracle.{space.group}") as definition:
        definition["spec"]["validation"] = version(fields=fields)["schema"]
    probe = {"metadata": {"name": "probe"}, "spec": {"case0": {}}}
    eventually(lambda: not refusal(space, probe, (400, 404, 503)))


def store_objects(space, cases):
    for name, (_, _, make_value) in cases.items():
        for index in range(OBJECTS):
            body = widget(space.group, f"{name}-{index}", **{name: {"x": make_value()}})
            try:
                yield space.cluster.create(space.widget_path(), body)
            except ApiError as error:
                assert error.status == 422, error


def refusal(space, item, statuses=(400, 422)):
    group = f"oracle.{space.group}"
    body = widget(group, item["metadata"]["name"], **item["spec"])
    path = f"/apis/{group}/v1/namespaces/{space.name}/widgets?dryRun=All&fieldValidation=Strict"
    try:
        space.cluster.create(path, body)
    except ApiError as error:
        assert error.status in statuses, error
        return json.loads(str(error).split(": ", 1)[1])["message"]
    return ""


def judge_both_ways(space, cases, adds_version):
    """Gives each stored object with Keelson's findings and the API server's refusal."""
    old, new = fields_of(cases, 0), fields_of(cases, 1)
    versions = [version("v1", old), version("v2", new, storage=False)] if adds_version else None
    put_oracle(space, new)
    release = space.install(chart("1.0.0", {"crds/w.json": json.dumps(crd(space.group, old))}))
    release.ready()
    stored = list(store_objects(space, cases))
    upgrade = chart("1.1.0", {"crds/w.json": json.dumps(crd(space.group, new, versions=versions))})
    arguments = ["-f", space.save(release.manifest()), "--chart", space.save(upgrade), "-o", "json"]

    result = space.keelson("plan", *arguments, check=False)

    assert result.returncode == 3, result.stderr
    crds = json.loads(result.stdout)["crds"]
    changes = crds["items"][0]["changes"]
    assert not [item for item in changes if item["warning"] and item["change"] != "DefaultChanged"]
    # By itself, a case would have had no objects listed unless one of its changes is checked.
    checked = {change["path"].split(".")[1] for change in changes if change["checked"]}
    found = collections.defaultdict(list)
    for finding in crds["findings"]:
        for name in finding["objects"]:
            if adds_version or finding["path"].split(".")[1] in checked:
                found[name.split("/")[1]].append(finding)
    judged = [(item, found[item["metadata"]["name"]], refusal(space, item)) for item in stored]
    space.cluster.delete(space.crd_path("widgets.oracle"))
    # No CRD can have a rule such as int('a') == 1, whose constants fail when it is compiled.
    compiled = [each for each in judged if "rule compile error" not in each[2]]
    assert len(compiled) > 0.9 * len(judged)
    return compiled


def rule_agrees(item, finding, refused):
    """On whether it is an error or merely false, and for the first object on the message."""
    is_error = "evaluating rule" in refused or "did not match a supported" in refused
    if is_error != finding["message"].endswith("every update would fail"):
        return False
    shown = re.search(r': "(<.*>)"; only', finding["message"])
    is_first = finding["objects"][0].endswith("/" + item["metadata"]["name"])
    return not (shown and is_first) or refused.endswith(shown[1])


def agrees(item, findings, refused):
    holds_old_default = random_schemas.DEFAULT in json.dumps(item["spec"])
    if holds_old_default and "unknown field" in refused:
        return True
    rules = [finding for finding in findings if finding["check"] == "RuleAdded"]
    return bool(findings) == bool(refused) and all(rule_agrees(item, f, refused) for f in rules)


def is_tolerated(cases, item, minor_version):
    ((name, field),) = item["spec"].items()
    return random_formats.is_tolerated(cases[name][1], field.get("x"), minor_version)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("makers", "count", "adds_version"),
    [
        pytest.param([random_schemas], 200, False, id="keywords"),
        pytest.param([random_formats], 100, False, id="formats"),
        pytest.param([random_rules], 150, False, id="rules"),
        pytest.param([random_schemas, random_formats, random_rules], 90, True, id="added-version"),
    ],
)
def test_the_checker_agrees_with_the_api_server(space, makers, count, adds_version, seed):
    if random_rules in makers and space.cluster.minor_version < 34:
        pytest.skip("some of the CEL libraries need Kubernetes 1.34")
    rng = random.Random(f"{seed} {adds_version}")
    cases = {f"case{index}": rng.choice(makers).make_case(rng) for index in range(count)}

    judged = judge_both_ways(space, cases, adds_version)

    disagreements = [
        json.dumps([cases[next(iter(item["spec"]))][:2], item["spec"], findings, refused])
        for item, findings, refused in judged
        if not agrees(item, findings, refused)
        and not (findings and is_tolerated(cases, item, space.cluster.minor_version))
    ]
    refusals = sum(bool(refused) for _, _, refused in judged)
    print(f"{len(judged)} objects of {len(cases)} cases, {refusals} refused")
    assert not disagreements, "\n".join(disagreements)
    assert count / 4 < refusals < len(judged) - count / 2
