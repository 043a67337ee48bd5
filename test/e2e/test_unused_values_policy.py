"""Values that nothing reads: in `plan`, in events, and under `unusedValues: Fail`."""

import json

from charts import chart

DEFAULTS = {"values.yaml": {"size": "1Gi", "storage": {"size": "1Gi"}}}


def reading(number, path, defaults=DEFAULTS):
    template = (
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {v: {{ .Values.%s }} }}"
    )
    return chart(number, {**defaults, "templates/c.yaml": template % path})


def planned(space, release, archive, **spec):
    arguments = ["-f", space.save(release.manifest(**spec)), "--chart", space.save(archive)]
    result = space.keelson("plan", *arguments, "-o", "json", check=False)
    return result.returncode, json.loads(result.stdout)


def test_unused_values_are_named_in_an_event_and_in_the_plan_without_their_content(space):
    archive = reading("1.0.0", "storage.size")
    values = {"storage": {"sise": "confidential"}}
    release = space.install(archive, values=values, unusedValues="Fail").ready()
    assert release.event("UnusedValues") == (
        "Nothing in revision 1 reads these values: storage.sise (did you mean storage.size?)"
    )
    status, plan = planned(space, release, archive, values=values)
    assert status == 0
    place = {"file": plan["file"], "line": 1}
    assert plan["unusedValues"] == [
        {"path": "storage.sise", "readBefore": False, "hint": "storage.size"} | place
    ]
    assert "confidential" not in json.dumps(plan)


def test_fail_refuses_only_a_value_that_the_deployed_revision_read(space):
    spec = {"values": {"size": "9Gi", "idle": 1}, "unusedValues": "Fail"}
    release = space.install(reading("1.0.0", "size"), **spec).ready()
    renamed = reading("1.1.0", "storage.size")

    status, plan = planned(space, release, renamed, **spec)
    assert (status, plan["reason"]) == (3, "ValuesInvalid")
    assert {value["path"]: value["readBefore"] for value in plan["unusedValues"]} == {
        "idle": False,
        "size": True,
    }
    message = release.put_chart(renamed).reaches("ValuesInvalid", "would not: size.")
    assert "9Gi" not in message
    assert (release.status["revision"], space.find("configmaps", "c")["data"]) == (1, {"v": "9Gi"})

    release.edit(unusedValues="Warn").reaches("AwaitingApproval", "revision read: size.")
    release.edit(approval="Never").ready()
    release.until(lambda _: any("no longer reads" in m for m in release.events("UnusedValues")))
    release.change(reading("1.2.0", "storage.size"), unusedValues="Fail").ready()


def test_a_key_that_the_chart_drops_is_caught_after_helm_too(space):
    old = reading("1.0.0", "size")
    space.helm("install", "app", space.save(old), "--set", "size=9Gi,idle=1")
    renamed = reading("1.1.0", "storage.size", {"values.yaml": {"storage": {"size": "1Gi"}}})
    release = space.install(renamed, values={"size": "9Gi", "idle": 1}, unusedValues="Fail")
    release.reaches("ValuesInvalid", "would not: size (did you mean storage.size?).")


def test_ignore_reports_nothing_and_the_policy_makes_no_revision(space):
    archive = reading("1.0.0", "size")
    release = space.install(archive, values={"idle": 1}, unusedValues="Ignore").ready()
    assert release.edit(unusedValues="Fail").ready().status["revision"] == 1
    assert release.events("UnusedValues") == []
    assert "app" in space.helm("list")


def test_a_number_that_is_printed_with_an_exponent_is_warned_of(space):
    release = space.release()
    _, plan = planned(space, release, chart(), values={"text": 1000000})
    assert "the value text is a whole number" in plan["warnings"][0]
    release.put_chart(chart()).create(values={"text": 1000000}).ready()
    assert "the value text is a whole number" in release.event("RenderWarning")
