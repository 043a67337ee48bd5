"""A value that a chart generates into a Secret or a ConfigMap keeps its value."""

import base64
import csv
import datetime
import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from charts import chart, hook_job, when
from cluster import eventually
from harness.control_plane import ROOT
from space import encode
from test_same_objects import Installation, crd_paths, install_with_helm, play_node, remove

SECRET = """\
{{- $word := .Values.word | default (randAlphaNum 16) }}
apiVersion: v1
kind: Secret
metadata: {name: s}
data:
  word: {{ b64enc $word }}
  url: {{ printf "db://%s:%s@db" (.Values.user | default "shop") $word | b64enc }}
  auth: {{ htpasswd "admin" $word | b64enc }}
stringData:
  token: {{ randAlphaNum 24 | sha256sum | quote }}
"""
HOOK = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: hook
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
binaryData:
  seed: {{ randBytes 24 | quote }}
"""
USER = """\
apiVersion: v1
kind: ServiceAccount
metadata:
  name: user
  annotations:
    checksum/secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum | quote }}
    rollme: {{ randAlphaNum 12 | quote }}
"""
TLS = """\
{{- $ca := genCA "ca" 365 }}
{{- $own := genSignedCert "web" nil (list (.Values.host | default "web")) 365 $ca }}
apiVersion: v1
kind: Secret
metadata: {name: tls}
data:
  tls.crt: {{ b64enc $own.Cert }}
  tls.key: {{ b64enc $own.Key }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: client
  annotations: {caBundle: {{ b64enc $ca.Cert }}}
"""
FILES = {"templates/secret.yaml": SECRET, "templates/hook.yaml": HOOK, "templates/user.yaml": USER}
SHOP = chart(files=FILES)


def data(space, name="s"):
    items = space.find("secrets", name)["data"].items()
    return {key: base64.b64decode(value).decode() for key, value in items}


def note(space, name, key):
    return space.find("serviceaccounts", name)["metadata"]["annotations"][key]


def generated(space):
    return data(space), space.find("configmaps", "hook")["binaryData"]


def rotate(release, text):
    release.cluster.patch(release.path, {"metadata": {"annotations": {"keelson.dev/rotate": text}}})
    return release


def reaches_revision(release, revision):
    release.until(lambda resource: resource["status"].get("revision") == revision)
    return release.ready()


def plan(space, release, archive, **spec):
    arguments = ["-f", space.save(release.manifest(**spec)), "--chart", space.save(archive)]
    return json.loads(space.keelson("plan", *arguments, "-o", "json", check=False).stdout)


def test_an_upgrade_keeps_the_values_and_their_checksum_but_not_rollme(space, daemon):
    release = space.install(SHOP).ready()
    before = generated(space), note(space, "user", "checksum/secret")
    rollme = note(space, "user", "rollme")
    changes = plan(space, release, SHOP, values={"idle": 1})["objects"]
    assert "Secret" not in json.dumps(changes)

    release.edit(values={"idle": 1}).ready()

    assert (generated(space), note(space, "user", "checksum/secret")) == before
    assert note(space, "user", "rollme") != rollme
    assert release.status["history"][0]["generated"]["secrets"] == [f"/Secret/{space.name}/s"]
    shown = json.dumps([release.get(), space.cluster.get(space.path("events"))]) + daemon.output()
    assert data(space)["word"] not in shown


def test_what_the_user_sets_wins_and_stays_when_it_is_no_longer_set(space):
    release = space.install(SHOP).ready()
    first = data(space)

    release.edit(values={"user": "other"}).ready()
    assert data(space) == {**first, "url": f"db://other:{first['word']}@db"}

    release.edit(values={"word": "my p@ss"}).ready()
    chosen = data(space)
    assert chosen["word"] == "my p@ss" and chosen["auth"] != first["auth"]

    release.edit(values={"word": None}).ready()
    assert data(space) == chosen


def test_a_takeover_keeps_the_live_values_and_not_those_of_a_forged_record(space):
    space.helm("install", "app", space.save(SHOP))
    before = generated(space)
    release = space.release()
    manifest = release.record(1)["manifest"]
    release.forge_record(1, manifest=manifest.replace(encode(before[0]["word"]), encode("forged")))
    assert "may restart pods once" in " ".join(plan(space, release, SHOP)["notes"])

    space.install(SHOP).ready()

    assert generated(space) == before


def test_a_secret_of_another_release_is_no_source(space):
    space.helm("install", "other", space.save(chart(files={"templates/secret.yaml": SECRET})))
    theirs = data(space)["word"]

    space.install(SHOP, takeOwnership=True).ready()

    assert data(space)["word"] != theirs


def test_a_reinstall_takes_the_values_of_the_secret_that_it_finds(space):
    kept = SECRET.replace("{name: s}", "{name: s, annotations: {helm.sh/resource-policy: keep}}")
    archive = chart(files={"templates/secret.yaml": kept})
    release = space.install(archive).ready()
    before = data(space)

    release.delete().create().ready()

    assert data(space) == before


def test_each_new_text_of_the_annotation_rotates_once(space):
    release = space.install(SHOP).ready()
    first = data(space)

    reaches_revision(rotate(release, "one"), 2)
    second = data(space)
    assert all(second[key] != first[key] for key in first)

    rotate(release, None).reconcile()
    rotate(release, "one").reconcile()
    assert release.status["revision"] == 2
    release.edit(deletionPolicy="Orphan").delete()
    restored = release.manifest()
    restored["metadata"]["annotations"] = {"keelson.dev/rotate": "one"}
    space.cluster.create(space.releases, restored)
    release.ready().edit(values={"idle": 1}).ready()
    assert data(space) == second


READ_BACK = """\
{{- $live := lookup "v1" "Secret" .Release.Namespace "s" }}
{{- if and .Release.IsUpgrade (not $live) }}{{ fail "no password" }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: s}
data:
  word: {{ if $live }}{{ $live.data.word }}{{ else }}{{ randAlpha 9 | b64enc | quote }}{{ end }}
"""


def test_a_chart_that_reads_its_secret_back_keeps_its_checksum_and_can_be_rotated(space):
    release = space.install(chart(files={**FILES, "templates/secret.yaml": READ_BACK})).ready()
    before = data(space), note(space, "user", "checksum/secret")

    release.edit(values={"idle": 1}).ready()
    assert (data(space), note(space, "user", "checksum/secret")) == before
    assert release.status["history"][0]["generated"]["secrets"] == [f"/Secret/{space.name}/s"]

    reaches_revision(rotate(release, "one"), 3)
    assert data(space) != before[0]


def test_renew_makes_the_values_anew_at_each_revision(space):
    release = space.install(SHOP, generatedValues="Renew").ready()
    first = data(space)["word"]

    release.edit(values={"idle": 1}).ready()

    assert data(space)["word"] != first


@pytest.mark.parametrize(
    ("policy", "reason"), [({"onFailure": "Rollback"}, "RolledBack"), ({}, "UpgradeFailed")]
)
def test_a_password_that_was_never_applied_is_not_kept(space, policy, reason):
    check = when(".Values.word", hook_job("check", "pre-upgrade"))
    release = space.install(chart(files={**FILES, "templates/j.yaml": check}), **policy).ready()
    before = data(space)
    release.edit(values={"word": "never applied"})
    space.finish_job("check", succeeded=False)
    release.reaches(reason)

    release.edit(values={"word": None, "idle": 1}).ready()

    assert data(space) == before


def test_a_secret_that_cannot_be_read_gets_no_new_password(space, proxy):
    space.helm("install", "app", space.save(SHOP))
    before = data(space)
    proxy.fault = lambda method, path: (
        503 if method == "GET" and "/secrets/s?" in path + "?" else None
    )

    release = space.install(SHOP)

    release.reaches("Progressing", "reading the generated values")
    proxy.fault = lambda method, path: None
    release.ready()
    assert data(space) == before


def test_an_authority_outside_the_secret_stays_until_the_names_change(space):
    release = space.install(chart(files={"templates/tls.yaml": TLS})).ready()
    before = data(space, "tls"), note(space, "client", "caBundle")

    release.edit(values={"idle": 1}).ready()
    assert (data(space, "tls"), note(space, "client", "caBundle")) == before

    release.edit(values={"host": "other"}).ready()
    authority = space.save(base64.b64decode(note(space, "client", "caBundle")))
    own = space.save(data(space, "tls")["tls.crt"].encode())
    verify = ["openssl", "verify", "-CAfile", authority, "-verify_hostname", "other", own]
    subprocess.run(verify, check=True, capture_output=True)


def aging_certificate(folder, seconds):
    """Self-signed for `web`. The last third of its life begins in so many seconds."""
    (folder / "index").touch()
    (folder / "ca.cnf").write_text(
        "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nnew_certs_dir=.\nrand_serial=yes\n"
        "default_md=sha256\npolicy=names\n[names]\ncommonName=supplied\n"
    )
    due = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=seconds)
    start, end = (f"{due + datetime.timedelta(days=days):%y%m%d%H%M%SZ}" for days in (-2, 1))
    for command in (
        "req -new -newkey ed25519 -nodes -keyout key -subj /CN=web -out csr",
        f"ca -batch -notext -config ca.cnf -selfsign -keyfile key -in csr -out crt "
        f"-startdate {start} -enddate {end}",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    return {"crt": (folder / "crt").read_text(), "key": (folder / "key").read_text()}


def test_a_steady_release_renews_a_certificate_in_the_last_third_of_its_life(space, tmp_path):
    template = (
        '{{ $own := genSelfSignedCert "web" nil nil 1 }}\napiVersion: v1\nkind: Secret\n'
        "metadata: {name: tls}\ndata: {crt: {{ b64enc $own.Cert }}, key: {{ b64enc $own.Key }}}"
    )
    old = aging_certificate(tmp_path, 20)
    space.cluster.create(space.path("secrets"), {"metadata": {"name": "tls"}, "stringData": old})
    release = space.install(chart(files={"templates/t.yaml": template}), takeOwnership=True).ready()
    assert data(space, "tls") == old

    reaches_revision(release, 2)

    assert data(space, "tls")["crt"] != old["crt"]
    assert release.reconcile().status["revision"] == 2


def unrepeatable_charts():
    """Each chart, with the values files for which two renders differ."""
    folder = Path(os.environ.get("KEELSON_CHARTS", ROOT.parent / "shared/charts"))
    listing = folder / "observed.tsv"
    lines = listing.read_text().splitlines() if listing.exists() else []
    choices = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        if row["repeatable"] == "no":
            choices.setdefault(row["chart"], []).append(row["values"])
    return [pytest.param(name, files, id=name) for name, files in choices.items()]


def bundles_in(value):
    if isinstance(value, dict):
        return [value.get("caBundle"), *bundles_in(list(value.values()))]
    return (
        [found for item in value for found in bundles_in(item) if found]
        if isinstance(value, list)
        else []
    )


def must_stay(space, crds_before, with_pods=True):
    """The data, pod templates and caBundles of the release's live objects and hooks."""
    installation = Installation(space, crds_before)
    found = {}
    for path in installation.paths | installation.others:
        item = None if "sh.helm.release" in path else space.cluster.find(path)
        if not item:
            continue
        if item["kind"] in ("Secret", "ConfigMap"):
            for key, value in {**item.get("data", {}), **item.get("binaryData", {})}.items():
                found[f"{path} {key}"] = value
        elif with_pods and path in installation.paths:
            template = item.get("spec", {}).get("template", {})
            template.get("metadata", {}).get("annotations", {}).pop("rollme", None)
            found[path] = template, bundles_in(item)
    return found


def changed(before, after):
    return sorted(key for key in before if before[key] != after.get(key))


def deploy(space, release):
    def is_current():
        resource = release.get()
        seen = resource.get("status", {}).get("observedGeneration")
        ready = play_node(space, release)
        return (
            ready
            and seen == ready["observedGeneration"] == resource["metadata"]["generation"]
            and ready
        )

    ready = eventually(is_current, 240, lambda: release.status)
    assert ready["status"] == "True", ready["message"]


def upgrade_idly(space, release, crds_before, name):
    before = must_stay(space, crds_before)
    revision = release.status["revision"]
    # This chart puts all its values into a Secret, so it gets only a comment.
    comment = {"valuesYAML": release.get()["spec"].get("valuesYAML", "") + "\n# idle\n"}
    idle = comment if name.startswith("jupyterhub") else {"values": {"global": {"idle": "1"}}}
    deploy(space, release.edit(**idle))
    assert release.status["revision"] == revision + 1
    return changed(before, must_stay(space, crds_before))


@pytest.mark.long
@pytest.mark.parametrize(("name", "choices"), unrepeatable_charts())
def test_a_public_chart_keeps_its_values(space, shared_charts, monkeypatch, name, choices):
    crds_before = crd_paths(space)
    # Helm 3 differs from Helm 4 and Keelson in the white space that ends a document.
    monkeypatch.setattr("test_same_objects.HELM3", "helm")
    values = install_with_helm(space, shared_charts, name, choices, crds_before)
    by_helm = must_stay(space, crds_before, with_pods=False)
    packed = space.keelson("pack", shared_charts / name, "--name", "app-chart", "-n", space.name)
    for item in yaml.load_all(packed.stdout, yaml.CSafeLoader):
        space.cluster.create(space.path("configmaps"), item)
    # No pod answers the chart's webhooks, so they must select nothing.
    webhooks = {path for path in Installation(space, crds_before).paths if "webhookconf" in path}
    patches = []
    for path in webhooks:
        live = space.cluster.get(path)
        selector = {"matchLabels": {"no": "object"}}
        operations = [
            {"op": "add", "path": f"/webhooks/{index}/objectSelector", "value": selector}
            for index in range(len(live["webhooks"]))
        ]
        target = {"kind": live["kind"], "name": live["metadata"]["name"]}
        patches.append({"target": target, "patch": json.dumps(operations)})
        space.cluster.patch(
            path, {"webhooks": [{**hook, "objectSelector": selector} for hook in live["webhooks"]]}
        )

    changes = {}
    for occasion in "takeover", "install":
        release = space.release().create(valuesYAML=values, patches=patches)
        try:
            deploy(space, release)
            if occasion == "takeover":
                changes[occasion] = changed(by_helm, must_stay(space, crds_before, with_pods=False))
            changes[f"upgrade after the {occasion}"] = upgrade_idly(
                space, release, crds_before, name
            )
        finally:
            release.edit(deletionPolicy="Orphan").delete()
            Installation(space, crds_before).remove()
            remove(space, webhooks)
    assert {occasion: keys for occasion, keys in changes.items() if keys} == {}
