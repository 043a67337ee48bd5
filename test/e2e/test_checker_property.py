"""The checker passes a change exactly when the API server takes each object under the new schema."""

import json
import os
import random

from charts import chart, crd, widget
from cluster import ApiError
from random_schemas import DEFAULT, make_pair, make_value

CASES = 400
OBJECTS = 3  # for each case; a finding names up to five


def refusal(space, group, item):
    body = widget(group, item["metadata"]["name"], **item["spec"])
    path = f"/apis/{group}/v1/namespaces/{space.name}/widgets?dryRun=All&fieldValidation=Strict"
    try:
        space.cluster.create(path, body)
    except ApiError as error:
        assert error.status in (400, 422), error
        return str(error)
    return None


def test_the_checker_agrees_with_the_api_server(space):
    rng = random.Random(int(os.environ.get("KEELSON_SEED", "1")))
    pairs = {f"case{index}": make_pair(rng) for index in range(CASES)}
    # Each case is a field of its own, inside a parent that only its objects have.
    old, new = (
        {name: {"type": "object", "properties": {"x": pair[side]}} for name, pair in pairs.items()}
        for side in (0, 1)
    )
    oracle = f"oracle.{space.group}"
    space.put_crd(crd(oracle, new), "test")
    release = space.install(
        chart("1.0.0", {"crds/w.json": json.dumps(crd(space.group, old))})
    ).ready()
    stored = []
    for name, (schema, _) in pairs.items():
        for index in range(OBJECTS):
            try:
                stored.append(
                    space.add_widget(f"{name}-{index}", **{name: {"x": make_value(rng, schema)}})
                )
            except ApiError as error:
                assert error.status in (422, 500), error

    upgrade = space.save(chart("1.1.0", {"crds/w.json": json.dumps(crd(space.group, new))}))
    result = space.keelson(
        "plan", "-f", space.save(release.manifest()), "--chart", upgrade, "-o", "json", check=False
    )

    assert result.returncode == 3, result.stderr
    crds = json.loads(result.stdout)["crds"]
    found = {name.split("/")[1] for finding in crds["findings"] for name in finding["objects"]}
    checked = {
        change["path"].split(".")[1] for change in crds["items"][0]["changes"] if change["checked"]
    }
    disagreements = []
    for item in stored:
        name, [case] = item["metadata"]["name"], item["spec"]
        refused = refusal(space, oracle, item)
        holds_old_default = DEFAULT in json.dumps(item["spec"]) and "unknown field" in (
            refused or ""
        )
        if bool(refused) != (name in found and case in checked) and not holds_old_default:
            disagreements.append(json.dumps([pairs[case], item["spec"], name in found, refused]))
    space.cluster.delete(space.crd_path("widgets.oracle"))
    assert not disagreements, "\n".join(disagreements)
    assert CASES / 4 < len(found) < len(stored) - CASES
