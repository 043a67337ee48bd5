"""spec.healthChecks: CEL expressions that say when an object is ready."""

import pytest
from charts import INTEGER, STRING, chart, crd, version, widget

STATUS = {"type": "object", "properties": {"phase": STRING, "observedGeneration": INTEGER}}


def with_widget(space):
    served = version()
    served["schema"]["openAPIV3Schema"]["properties"]["status"] = STATUS
    served["subresources"] = {"status": {}}
    definition = crd(space.group, versions=[served])
    return chart(files={"crds/w.yaml": definition, "templates/w.yaml": widget(space.group, size=1)})


def install(space, **expressions):
    """Only the group of apiVersion counts."""
    checks = [
        {"apiVersion": "other.example.test/v1", "kind": "Widget", "current": "false"},
        {"apiVersion": f"{space.group}/v9", "kind": "Widget", **expressions},
    ]
    return space.install(with_widget(space), wait=True, healthChecks=checks)


def report(space, **status):
    space.cluster.patch(space.widget_path("own") + "/status", {"status": status})


def test_the_release_waits_until_the_expression_is_true(space):
    release = install(
        space, inProgress="status.phase == 'Starting'", current="status.phase != 'Pending'"
    )
    release.reaches("Progressing", "no such variable: status")

    report(space, phase="Pending")
    release.reaches("Progressing", "`current` is false")
    report(space, phase="Starting")
    release.reaches("Progressing", "`inProgress` is true")
    report(space, phase="Up", observedGeneration=0)
    release.reaches("Progressing", "has not seen this generation")
    report(space, observedGeneration=1)

    release.ready()


def test_failed_ends_the_wait_before_current_is_asked(space):
    release = install(space, failed="status.phase == 'Lost'", current="true")
    release.reaches("Progressing", "Widget")
    report(space, phase="Lost")
    assert f"Widget {space.name}/own" in release.reaches("InstallFailed", "`failed` is true")


@pytest.mark.parametrize(
    ("current", "cause"),
    [
        ("spec.size", "gives neither true nor false"),
        ("size(lists.range(1000000000)) > 0", "cannot be evaluated: it takes too much memory"),
    ],
)
def test_an_expression_without_an_answer_fails_the_revision(space, current, cause):
    install(space, current=current).reaches("InstallFailed", f"`current` {cause}")


def test_a_bad_expression_is_named_and_nothing_is_written(space):
    release = install(space, failed="status.phase = 'Lost'", current="true")

    message = release.reaches("HealthCheckInvalid")

    assert "the expression `failed` for Widget: an unexpected character at byte 14" in message
    assert not space.crd() and not release.settings
    check = {"apiVersion": f"{space.group}/v1", "kind": "Widget", "current": "spec.size == 1"}
    release.edit(healthChecks=[check]).ready()
    release.edit(healthChecks=[{**check, "current": "spec.lenght()"}])
    release.reaches("HealthCheckInvalid", "lenght() is unknown")
    assert release.edit(healthChecks=[check]).ready().status["revision"] == 1


def test_an_entry_without_a_kind_is_for_the_kinds_of_its_group_that_have_none(space):
    for_group = {"apiVersion": f"{space.group}/v1", "current": "spec.size == 2"}
    for_others = {"apiVersion": "other.example.test/v1", "current": "true"}
    release = space.install(with_widget(space), wait=True, healthChecks=[for_others, for_group])
    assert f"Widget {space.name}/own" in release.reaches("Progressing", "`current` is false")

    for_kind = {**for_group, "kind": "Widget", "current": "spec.size == 1"}
    release.edit(healthChecks=[for_group, for_kind]).ready()

    release.edit(healthChecks=[{**for_group, "current": "spec.lenght()"}])
    release.reaches("HealthCheckInvalid", f"`current` for {space.group}/v1")
