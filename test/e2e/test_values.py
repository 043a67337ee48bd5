"""Values, patches, and what a template may ask the cluster."""

import json

import pytest
from charts import DEPLOYMENT, chart, configmap, crd, when
from cluster import eventually
from space import encode

ECHO = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: echo}\ndata:\n  values: {{ toJson .Values | quote }}\n"


def echoed(space):
    return json.loads(space.find("configmaps", "echo")["data"]["values"])


def put_secret(space, name, **data):
    body = {
        "apiVersion": "v1",
        "kind": "Secret",
        "data": {key: encode(value) for key, value in data.items()},
    }
    space.cluster.apply(space.path("secrets", name), body)


def test_later_sources_win_and_each_is_watched(space):
    space.cluster.create(
        space.path("configmaps"),
        configmap("base", **{"values.yaml": "\ufeffa: 1\r\nb: 1\r\nc: 1\r\nd: 1\r\n"}),
    )
    put_secret(space, "private", file="b: 2\nc: 2\nd: 2", token="007")
    sources = [
        {"kind": "ConfigMap", "name": "base"},
        {"kind": "Secret", "name": "private", "key": "file"},
        {"kind": "Secret", "name": "private", "key": "token", "targetPath": "auth.example\\.test"},
        {"kind": "ConfigMap", "name": "later", "optional": True},
    ]
    release = space.install(
        chart(files={"templates/e.yaml": ECHO}),
        valuesFrom=sources,
        valuesYAML="c: 3\nd: 3",
        values={"d": 4},
    ).ready()
    assert echoed(space) == {"a": 1, "b": 2, "c": 3, "d": 4, "auth": {"example.test": "007"}}

    put_secret(space, "private", file="b: 5", token="007")
    eventually(lambda: echoed(space)["b"] == 5)
    space.cluster.create(space.path("configmaps"), configmap("later", **{"values.yaml": "a: 6"}))
    eventually(lambda: echoed(space)["a"] == 6)

    space.cluster.delete(space.path("secrets", "private"))
    release.reaches("ValuesInvalid", f"Secret {space.name}/private")


def test_nulls_numbers_and_coerced_keys_are_as_in_helm(space):
    subchart = chart(
        name="sub", files={"values.yaml": {"gone": 1, "stays": 1}, "templates/settings.yaml": ""}
    )
    plain = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: plain}\ndata: {big: '{{ .Values.big }}'}\n"
    archive = chart(
        files={
            "values.yaml": {"gone": 1},
            "charts/sub.tgz": subchart,
            "templates/e.yaml": ECHO,
            "templates/p.yaml": plain,
        }
    )
    text = "gone: null\nsub: {gone: null}\nbig: 1000000\nflags: {y: 1}\nmore: {on: 2}\n"

    release = space.install(archive, valuesYAML=text).ready()

    values = space.save({})
    values.write_text(text)
    assert (
        space.helm("get", "manifest", "app").strip()
        == space.helm("template", "app", space.save(archive), "-f", values).strip()
    )
    assert space.find("configmaps", "plain")["data"] == {"big": "1e+06"}
    assert "gone" not in echoed(space) and "gone" not in echoed(space)["sub"]
    eventually(lambda: any("flags.true" in each for each in release.events("RenderWarning")))


@pytest.mark.parametrize(
    "template",
    [
        "{{ fail .Values.password }}",
        "apiVersion: v1\nkind: Service\nmetadata: {name: s}\nspec: {type: {{ .Values.password }}, ports: [{port: 1}]}",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: [{{ .Values.password }}]}",
        '{{ fail (lookup "v1" "Secret" .Release.Namespace "other").data.key }}',
    ],
    ids=["fail", "refused", "secret", "lookup"],
)
def test_secret_values_reach_no_status_event_or_log(space, daemon, template):
    put_secret(space, "private", **{"values.yaml": "password: hunter2-xyzzy # old\n"})
    put_secret(space, "other", key="plugh-plover")
    release = space.install(
        chart(files={"templates/t.yaml": template}),
        valuesFrom=[{"kind": "Secret", "name": "private"}],
    )

    reason = release.until(
        lambda resource: next(
            (
                item["reason"]
                for item in resource["status"].get("conditions", [])
                if item["reason"].endswith("Failed")
            ),
            None,
        )
    )
    release.event(reason)

    shown = json.dumps([release.status, space.cluster.get(space.path("events"))]) + daemon.output()
    assert "hunter2" not in shown and encode("plugh-plover") not in shown


def test_a_password_kept_by_lookup_is_stable(space, daemon):
    secret = (
        '{{- $old := lookup "v1" "Secret" .Release.Namespace "db" }}\n'
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
        "data: {password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlphaNum 20 | b64enc }}{{ end }}}\n"
    )
    release = space.install(chart("1.0.0", {"templates/db.yaml": secret})).ready()
    password = space.find("secrets", "db")["data"]
    daemon.restart()
    release.upgrade(chart("1.1.0", {"templates/db.yaml": secret}))
    assert space.find("secrets", "db")["data"] == password


def test_an_api_that_appears_later_renders_again(space):
    optional = when(f'.Capabilities.APIVersions.Has "{space.group}/v1/Widget"', configmap("found"))
    release = space.install(chart(files={"templates/o.yaml": optional}), interval="100h").ready()
    space.put_crd(crd(space.group), "test")
    eventually(lambda: space.find("configmaps", "found"))
    release.reaches("Succeeded", "Revision 2")


def test_patches_change_what_is_applied_and_recorded(space):
    patches = [
        {
            "target": {"kind": "Deployment", "namespace": space.name},
            "patch": "- {op: replace, path: /spec/replicas, value: 3}",
        },
        {
            "target": {"name": "app-settings"},
            "patch": "# A comment\r\n---\r\ndata: {text: null, added: 'yes'}\r\n",
        },
        {"target": {"kind": "CustomResourceDefinition"}, "patch": "metadata: {labels: {team: a}}"},
    ]
    release = space.install(
        chart(files={"templates/app.yaml": DEPLOYMENT, "crds/w.yaml": crd(space.group)}),
        patches=patches,
    ).ready()
    assert space.find("deployments", "app")["spec"]["replicas"] == 3
    assert release.settings == {"version": "1.0.0", "added": "yes"}
    assert space.labels()["team"] == "a"
    assert release.reconcile().events("DriftCorrected") == []

    release.edit(patches=[{"patch": "[{op: remove, path: /spec/absent}]"}]).reaches(
        "ValuesInvalid", "spec.patches[0]"
    )


def test_a_variable_that_was_not_substituted_gets_a_hint(space):
    schema = '{"properties": {"replicas": {"type": "integer"}}}'
    release = space.install(
        chart(files={"values.schema.json": schema}), values={"replicas": "${N}"}
    )
    release.reaches("ValuesInvalid", "${N} looks like a variable that was not substituted")
