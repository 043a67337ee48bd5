"""`plan --base`: what a change does to the releases that the base's files would install."""

import json
import re

import pytest
from charts import DEPLOYMENT, INTEGER, STRING, chart, configmap, crd, version, when, widget
from reviews import (
    SOURCES,
    helm_release,
    kustomization,
    packed,
    repository,
    steps_of,
    thing,
    write_files,
)
from users import claim

GROUP = "example.test"
BOTH = {"size": INTEGER, "note": STRING}
RANDOM = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {k: {{ randAlpha 9 }} }"
CIPHERTEXT = "ENC[AES256_GCM,data:{},iv:aXY=,tag:dGFn,type:str]"


def holding(*objects, number="1.0.0", name="demo"):
    return chart(number, {f"templates/{i}.yaml": each for i, each in enumerate(objects)}, name)


def values(name, text):
    return thing("v1", "ConfigMap", name, data={"values.yaml": f"text: {text}"})


def test_only_releases_whose_inputs_change_are_fetched_and_planned(review, site):
    site.publish([chart(), chart("1.1.0"), chart(name="other")])
    reader = helm_release(name="reader", valuesFrom=[{"kind": "ConfigMap", "name": "v"}])
    base = {
        "sources.yaml": [repository(site.url), repository("http://127.0.0.1:1", "dead")],
        "app.yaml": helm_release(dependsOn=[{"name": "idle"}, {"name": "elsewhere"}]),
        "idle.yaml": helm_release(name="idle", source="dead"),
        "reader.yaml": reader,
        "v.yaml": values("v", "old"),
    }
    assert (review(base, {}).status, site.requests) == (0, [])

    bumped = helm_release("1.1.0", dependsOn=[{"name": "idle"}, {"name": "elsewhere"}])
    outcome = review(base, {"app.yaml": bumped, "v.yaml": values("v", "new")})

    assert (outcome.status, outcome.verdicts) == (2, {"app": "changes", "reader": "changes"})
    assert outcome.fields() == {"data.version": ("1.0.0", "1.1.0")}
    assert outcome.fields("reader") == {"data.text": ("old", "new")}
    assert (outcome["reader"]["file"], outcome["reader"]["line"]) == ("v.yaml", 3)
    assert outcome.comment.splitlines()[2].startswith("| `default/app` | `demo 1.0.0 -> 1.1.0` |")


def test_a_chart_that_cannot_be_had_is_named_and_hides_no_other_plan(review, site):
    site.publish([chart()])
    sources = [repository(site.url), repository("http://127.0.0.1:1", "dead")]

    def at(text):
        given = {"values": {"text": text}}
        return [
            helm_release(name="far", source="dead", **given),
            helm_release(name="lost", source="nowhere", **given),
            helm_release(dependsOn=[{"name": "far"}], **given),
        ]

    outcome = review({"s.yaml": sources, "r.yaml": at("a")}, {"r.yaml": at("b")})

    assert outcome.verdicts == {"far": "error", "lost": "error", "app": "changes"}
    assert outcome.status == 1 and outcome.comment.count("**Not fetched**") == 2
    assert "HelmRepository default/nowhere is not in the files" in outcome["lost"]["message"]


def test_a_warm_cache_spares_the_downloads(review, site, tmp_path):
    site.publish([chart(), chart("1.1.0")])
    base = {"s.yaml": repository(site.url), "r.yaml": helm_release()}
    for _ in range(2):
        outcome = review(base, {"r.yaml": helm_release("1.1.0")}, "--cache-dir", tmp_path / "kept")
        assert outcome.status == 2
    assert len(site.statuses(".tgz")) == len(site.statuses("index.yaml")) == 2


def test_a_source_with_a_new_tag_is_fetched_directly(review, registry):
    def source(tag):
        spec = {"url": f"oci://{registry.host}/charts/demo", "ref": {"tag": tag}, "insecure": True}
        return thing(SOURCES, "OCIRepository", "demo", spec=spec)

    reference = {"kind": "OCIRepository", "name": "demo"}
    own = thing(
        "keelson.dev/v1alpha1", "ChartRelease", "own", spec={"chart": {"sourceRef": reference}}
    )
    flux = helm_release() | {"spec": {"chartRef": reference}}
    outcome = review(
        {"s.yaml": source("1.2.0"), "r.yaml": [own, flux]}, {"s.yaml": source("2.0.0")}
    )

    assert outcome.fields() == {"data.version": ("1.2.0", "2.0.0")}
    assert outcome.fields("own")["data.version"][1] == "2.0.0+" + registry.digests["2.0.0"][7:19]


def test_a_chart_among_the_files_is_packed_and_its_change_is_found(review):
    wanted = {"chart": "./charts/demo", "sourceRef": {"kind": "GitRepository", "name": "own"}}
    base = {
        "apps/r.yaml": helm_release() | {"spec": {"chart": {"spec": wanted}}},
        "charts/demo/Chart.yaml": {"apiVersion": "v2", "name": "demo", "version": "1.0.0"},
        "charts/demo/templates/c.yaml": configmap("c", a="old"),
    }
    edits = {"charts/demo/templates/c.yaml": configmap("c", a="new")}
    assert review(base, edits, within="apps").fields() == {"data.a": ("old", "new")}


def test_a_named_chart_stands_in_and_a_bare_one_needs_a_single_release(review, tmp_path):
    base = {"r.yaml": packed(chart()) + packed(chart(), "second")}
    (tmp_path / "next.tgz").write_bytes(chart("1.1.0"))

    assert review(base, {}, "--chart", f"second={tmp_path}/next.tgz").verdicts == {
        "second": "changes"
    }
    bare = review(base, {}, "--chart", tmp_path / "next.tgz")
    assert bare.status == 1 and "fits 2 releases" in bare.errors


def test_a_deletion_retains_claims_and_says_what_flux_would_do(review, site):
    site.publish([holding(claim("store"), RANDOM, crd(GROUP))])
    space = thing("v1", "Namespace", "default")
    base = {"s.yaml": repository(site.url), "r.yaml": [helm_release(), space]}

    outcome = review(base, {"r.yaml": None})

    assert outcome.actions() == {"app-settings": "Delete", "store": "Retain", "s": "Retain"}
    said = "\n".join(outcome["app"]["flux"])
    assert "delete PersistentVolumeClaim default/store" in said
    assert f"delete CustomResourceDefinition widgets.{GROUP} with all its objects" in said
    assert "Namespace default leaves the files too" in outcome.comment


def test_flux_would_leave_the_crds_folder_alone_unless_told(review, site):
    site.publish(
        [
            chart(files={"crds/w.yaml": crd(GROUP)}),
            chart("1.1.0", {"crds/w.yaml": crd(GROUP, BOTH)}),
        ]
    )
    for policy, differs in ({}, True), ({"upgrade": {"crds": "CreateReplace"}}, False):
        base = {"s.yaml": repository(site.url), "r.yaml": helm_release(**policy)}
        outcome = review(base, {"r.yaml": helm_release("1.1.0", **policy)})
        assert (outcome.status, "crds/ folder alone" in outcome.comment) == (2, differs)


def test_flux_would_add_a_new_crd_unless_told_to_skip_it(review, site):
    site.publish([chart(), chart("1.1.0", {"crds/w.yaml": crd(GROUP)})])
    for policy, differs in ({}, False), ({"upgrade": {"crds": "Skip"}}, True):
        base = {"s.yaml": repository(site.url), "r.yaml": helm_release(**policy)}
        outcome = review(base, {"r.yaml": helm_release("1.1.0", **policy)})
        assert (outcome.status, "crds/ folder alone" in outcome.comment) == (2, differs)


def test_a_new_release_name_is_an_uninstall_for_flux_and_an_error_for_keelson(review, site):
    site.publish([holding(claim("store"))])

    def at(**spec):
        return [helm_release(**spec), *packed(chart(), "own", **spec)]

    base = {"s.yaml": repository(site.url), "r.yaml": at()}
    outcome = review(base, {"r.yaml": at(targetNamespace="moved")})

    gone, made = (each for each in outcome.results if each["release"] == "default/app")
    assert gone["deletion"] == "Uninstall" and "PersistentVolumeClaim" in gone["flux"][0]
    assert {item["action"] for item in made["objects"]} == {"Create"}
    assert "immutable" in outcome["own"]["message"]


def test_a_crd_change_is_checked_against_what_unchanged_releases_render(review):
    def provider(number, fields):
        return packed(chart(number, {"crds/w.yaml": crd(GROUP, fields)}))

    def user(**spec):
        return packed(holding(widget(GROUP, "theirs", **spec), name="user"), "user")

    base = {"a.yaml": provider("1.0.0", BOTH), "b.yaml": user(note="mine")}
    narrowed = {"a.yaml": provider("1.1.0", {"size": INTEGER})}

    outcome = review(base, narrowed)
    assert (outcome.status, outcome.verdicts) == (3, {"app": "refused"})
    assert "spec.note would be dropped from 1 object (default/theirs)" in outcome.comment

    outcome = review(base, narrowed | {"b.yaml": user(size=1)})
    assert (outcome.status, outcome.verdicts) == (2, {"app": "changes", "user": "changes"})
    assert "could harm objects which are not in the files" in outcome["app"]["warnings"][0]


def test_a_harmed_object_in_the_files_is_annotated_where_it_is_written(review):
    base = {
        "a.yaml": packed(chart(files={"crds/w.yaml": crd(GROUP, BOTH)})),
        "w.yaml": widget(GROUP, "mine", note="x"),
    }
    outcome = review(base, {"a.yaml": packed(chart("1.1.0", {"crds/w.yaml": crd(GROUP)}))})
    places = [re.match(r"::(\w+) file=(.*?),line=(\d+),", line) for line in outcome.annotations]
    assert [place.groups() for place in places][:2] == [
        ("error", "a.yaml", "3"),
        ("error", "w.yaml", "6"),
    ]

    renamed = crd(GROUP, versions=[version("v2", BOTH)])
    outcome = review(base, {"a.yaml": packed(chart("1.1.0", {"crds/w.yaml": renamed}))})
    assert outcome.status == 3 and "w.yaml has Widget mine" in outcome["app"]["message"]


def test_the_kubernetes_version_decides_which_apis_are_served(review):
    def budget(api):
        return packed(holding(thing(api, "PodDisruptionBudget", "b", spec={"minAvailable": 1})))

    old, new = {"r.yaml": budget("policy/v1beta1")}, {"r.yaml": budget("policy/v1")}
    refused = review(new, old, "--kube-version", "1.30")
    assert refused.status == 3 and "policy/v1beta1" in refused["app"]["message"]
    assert "is gone in 1.25" in review({}, old, "--kube-version", "1.24.3")["app"]["warnings"][0]
    assert "Create" not in review(old, new, "--kube-version", "1.30").actions().values()


def test_a_chart_sees_the_apis_that_the_files_and_the_flags_show(review):
    gated = holding(when(f'.Capabilities.APIVersions.Has "{GROUP}/v1"', widget(GROUP)))
    head = {"r.yaml": packed(gated)}
    assert f"show nothing: {GROUP}/v1" in review({}, head).text
    assert "own" in review({}, head, "--api-versions", f"a/v1,{GROUP}/v1").actions()
    assert "own" in review({"w.yaml": widget(GROUP, "other")}, head).actions()

    def at(text):
        provider = chart(files={"crds/w.yaml": crd(GROUP)}, name="crds")
        given = {"values": {"text": text}}
        return {"r.yaml": packed(gated, **given) + packed(provider, "later", **given)}

    assert review(at("a"), at("b")).actions() == {"app-settings": "Change"}


def test_an_immutable_field_is_refused_unless_it_may_be_recreated(review):
    other = holding(DEPLOYMENT.replace("{app:", "{name:"), number="1.1.0")
    base = {"r.yaml": packed(holding(DEPLOYMENT))}
    refused = review(base, {"r.yaml": packed(other)})
    assert refused.status == 3 and "spec.selector cannot be changed" in refused["app"]["message"]
    allowed = review(base, {"r.yaml": packed(other, recreate=[{"kind": "Deployment"}])})
    assert allowed.actions()["app"] == "Recreate"


def test_a_hold_is_shown_without_a_digest_and_a_new_approval_lifts_it(review):
    renamed = chart("1.1.0", {"templates/settings.yaml": configmap("app-settings")})
    base = {"r.yaml": packed(chart(), values={"text": "set"})}
    head = packed(renamed, values={"text": "set"})
    held = review(base, {"r.yaml": head})
    assert held["app"]["reason"] == "AwaitingApproval" and "=sha256:" not in held.everything
    assert any("No longer read: text" in line for line in held.annotations)

    head[1]["metadata"]["annotations"] = {"keelson.dev/approve": "sha256:abc"}
    assert review(base, {"r.yaml": head}).status == 2


@pytest.mark.parametrize(
    "spec, words",
    [
        ({"crds": {"polcy": "Skip"}}, "spec.crds.polcy is not a known field"),
        ({"drift": "Sometimes"}, "spec.drift would be outside its enum"),
        ({"suspend": "${PAUSED}"}, "${PAUSED} looks like a variable"),
        ({"valuesFrom": [{"kind": "ConfigMap", "name": "typo"}]}, "default/typo does not exist"),
    ],
)
def test_a_release_that_the_cluster_would_not_take_is_an_error(review, spec, words):
    outcome = review({"r.yaml": packed(chart())}, {"r.yaml": packed(chart(), **spec)})
    assert outcome.status == 1 and words in outcome["app"]["message"]


def test_an_absent_or_encrypted_secret_is_the_same_on_both_sides(review):
    def sealed(data):
        text = CIPHERTEXT.format(data)
        return thing("v1", "Secret", "v", stringData={"values.yaml": text}, sops={"mac": text})

    def at(number):
        sources = [{"kind": "Secret", "name": "v"}]
        sources.append({"kind": "Secret", "name": "made", "key": "k", "targetPath": "text"})
        return packed(chart(number), valuesFrom=sources)

    base = {"r.yaml": at("1.0.0"), "v.yaml": sealed("YQ==")}
    outcome = review(base, {"r.yaml": at("1.1.0")})
    assert outcome.fields() == {"data.version": ("1.0.0", "1.1.0")}
    assert outcome.text.count("is absent or encrypted") == 2 and "warnings" not in outcome["app"]

    outcome = review(base, {"v.yaml": sealed("Yg==")})
    assert outcome["app"]["warnings"] == [
        "Secret v changes, and the plan cannot show what that does"
    ]
    assert "ENC[" not in outcome.everything


def test_a_secret_that_leaves_the_files_is_missed_unless_something_makes_it(review):
    sources = [{"kind": "Secret", "name": "v", "optional": True}]
    secret = thing("v1", "Secret", "v", stringData={"values.yaml": "text: hunter2"})
    base = {"r.yaml": packed(chart(), valuesFrom=sources), "v.yaml": secret}

    outcome = review(base, {"v.yaml": None})
    assert outcome["app"]["reason"] == "AwaitingApproval" and "hunter2" not in outcome.everything
    assert (
        review(base, {"v.yaml": thing("external-secrets.io/v1", "ExternalSecret", "v")}).status == 0
    )


def test_a_text_of_many_lines_gets_a_line_diff(review):
    def at(word):
        lines = [f"line {i}" for i in range(100)]
        return {
            "r.yaml": packed(chart(), values={"text": "\n".join([*lines[:50], word, *lines[50:]])})
        }

    shown = re.findall(r"(?m)^ {10}(.*)$", review(at("quiet"), at("loud")).text)
    assert shown == ["@@ line 49", "line 48", "line 49", "- quiet", "+ loud", "line 50", "line 51"]


def test_a_long_comment_loses_diffs_and_no_finding(review):
    def at(text, *more):
        big = configmap("{{ .Release.Name }}-big", **{f"k{i}": text * 90 for i in range(150)})
        archive = holding(big, *more)
        return {f"{i}.yaml": packed(archive, f"r{i}") for i in range(4)}

    doomed = [configmap(f"{{{{ .Release.Name }}}}-doomed-{i}") for i in range(30)]
    base = at("a") | {"3.yaml": at("a", doomed)["3.yaml"]}
    comment = review(base, at("b")).comment

    assert 55000 < len(comment) < 65536
    assert comment.splitlines()[2].startswith("| `default/r3` |")
    findings = comment[: comment.index("<details>")]
    assert all(f"r3-doomed-{i}`" in findings for i in range(30))
    assert comment.count("more lines are cut") == 4


def test_an_annotation_cannot_become_another_command(review):
    failing = holding('{{ fail "a\\n::error::b%0A" }}')
    [line] = review({}, {"a,b:c.yaml": packed(failing)}).annotations
    assert line.startswith("::error file=a%2Cb%3Ac.yaml,line=8,title=ChartRelease default/app::")
    assert "a%0A::error::b%250A" in line


def test_an_overlay_is_built_and_its_patch_gets_the_blame(review):
    def patch(text):
        return thing("keelson.dev/v1alpha1", "ChartRelease", "app", spec={"values": {"text": text}})

    base = {
        "base/r.yaml": packed(chart()),
        "base/kustomization.yaml": kustomization("r.yaml"),
        "prod/kustomization.yaml": kustomization(
            "../base", namespace="prod", patches=[{"path": "p.yaml"}]
        ),
        "prod/p.yaml": patch("old"),
    }
    for folder in "prod", ".":
        outcome = review(base, {"prod/p.yaml": patch("new")}, within=folder)
        assert [(each["release"], each["file"], each["line"]) for each in outcome.results] == [
            ("prod/app", "prod/p.yaml", 7)
        ]


def test_the_steps_are_those_of_a_plan_against_a_cluster(review, space):
    def hook(name, events):
        return configmap(name, {"helm.sh/hook": events})

    kept = [
        RANDOM,
        DEPLOYMENT,
        hook("before", "pre-install,pre-upgrade"),
        hook("end", "pre-delete"),
    ]
    old = holding(
        *kept,
        crd(space.group),
        widget(space.group),
        claim("store", volumeName="v"),
        configmap("gone"),
    )
    new = holding(
        *kept, crd(space.group, BOTH), widget(space.group), configmap("new"), number="1.1.0"
    )
    release = space.install(old).ready()
    base, head = {"r.yaml": packed(old)}, {"r.yaml": packed(new, values={"replicas": 2})}

    for edits, flags in [
        (head, ["-f", write_files(space.folder / "head", head)]),
        ({"r.yaml": None}, ["--delete", release.key]),
    ]:
        real = space.keelson("plan", *flags, "-n", space.name, "-o", "json", check=False)
        assert steps_of(review(base, edits, "-n", space.name)["app"]) == steps_of(
            json.loads(real.stdout)
        )
