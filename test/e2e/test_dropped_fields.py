"""A key of the user's that the API server would drop is refused. The chart's own is a warning."""

import pytest
from charts import DEPLOYMENT, chart, crd
from users import FIELDS

POLICY = """\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: db, annotations: {{ toJson (.Values.marks | default dict) }}}
spec:
  podSelector: {}
  ingress: {{ if kindIs "string" .Values.rules }}{{ .Values.rules }}{{ else }}{{ toJson .Values.rules }}{{ end }}
"""
FILES = {"templates/policy.yaml": POLICY}


def rules(word):
    return {"rules": [{word: [{"podSelector": {}}]}]}


def widgets(space, fields, number="1.0.0"):
    body = f"{{apiVersion: {space.group}/v1, kind: Widget, metadata: {{name: own}}, "
    body += "spec: {{ toJson .Values.spec }} }"
    return chart(number, {"crds/w.yaml": crd(space.group, fields), "templates/w.yaml": body})


@pytest.mark.parametrize("case", ["values", "text", "hook", "new namespace"])
def test_a_misspelt_field_is_refused_before_any_write(space, case):
    spec = {"values": {"rules": "[{form: []}]"} if case == "text" else rules("form")}
    if case == "hook":
        spec["values"]["marks"] = {"helm.sh/hook": "post-install"}
    if case == "new namespace":
        spec |= {"targetNamespace": f"{space.name}-new", "createNamespace": True}
    release = space.install(chart(files=FILES), **spec)

    release.reaches("ValuesInvalid", "spec.ingress[0].form of NetworkPolicy")

    assert not release.settings and not release.revisions()
    release.edit(values=rules("from")).ready()


@pytest.mark.parametrize(
    "patch", ["spec: {replica: 3}", "[{op: add, path: /spec/replica, value: 3}]"]
)
def test_so_is_one_of_a_patch(space, patch):
    release = space.install(chart(files={"templates/app.yaml": DEPLOYMENT})).ready()
    release.edit(patches=[{"target": {"kind": "Deployment"}, "patch": patch}])
    release.reaches("ValuesInvalid", "spec.replica of Deployment")


@pytest.mark.parametrize(
    "line, defaults",
    [("copies: {{ .Values.more.copies }}", {}), ("{{ toYaml .Values.more }}", {"copies": 1})],
)
def test_the_charts_own_field_passes_although_the_user_has_a_key_of_its_name(space, line, defaults):
    files = {"templates/app.yaml": f"{DEPLOYMENT}  {line}\n", "values.yaml": {"more": defaults}}
    release = space.install(chart(files=files), values={"more": {"copies": 2}}).ready()
    assert "spec.copies" in release.event("APIWarning")


def test_a_field_that_the_deployed_revision_had_passes(space):
    archive, values = space.save(chart(files=FILES)), space.save(rules("form"))
    space.cluster.run("helm3", "install", "app", archive, "-n", space.name, "-f", values)
    release = space.install(chart(files=FILES), values=rules("form")).ready()
    assert release.upgrade(chart("1.1.0", FILES)).status["revision"] == 3


def test_a_custom_resource_is_judged_by_the_schema_that_the_chart_brings(space):
    release = space.install(widgets(space, FIELDS), values={"spec": {"colour": "red"}})
    release.reaches("ValuesInvalid", "spec.colour of Widget")
    assert not space.crd()
    release.edit(values={"spec": {"colour": None, "size": 1}}).ready()

    wider = widgets(space, FIELDS | {"colour": FIELDS["note"]}, "1.1.0")
    release.change(wider, values={"spec": {"colour": "red"}}).ready()

    assert space.cluster.get(space.widget_path("own"))["spec"]["colour"] == "red"
    release.edit(values={"spec": {"color": "red"}}).reaches("ValuesInvalid", "spec.color of")
