"""`chart.sourceRef`: charts from Flux's artifacts."""

import json

import pytest
from charts import chart
from flux import SOURCES, Kinds
from harness.control_plane import ApiError
from repositories import EVERYTHING, digest_of, install, runs, source_is

URL = "oci://registry.example.test/charts/demo"
DIGEST = "sha256:" + "0123456789abcdef" * 4


@pytest.fixture
def absent(space):
    flux = Kinds(space)
    yield flux
    flux.stop()
    flux.storage.close()


@pytest.fixture
def flux(absent):
    return absent.start()


def reference(kind="OCIRepository", **fields):
    return {"sourceRef": {"kind": kind, "name": "demo", **fields}}


def offer(flux, number="1.0.0"):
    item = flux.put("OCIRepository", "demo", url=URL, ref={"tag": number})
    flux.publish(item, chart(number), f"{number}@{DIGEST}")
    return item


@pytest.mark.parametrize(
    ("kind", "revision", "version"),
    [
        ("OCIRepository", f"v1.0.0_b7@{DIGEST}", "1.0.0+0123456789ab"),
        ("HelmChart", "v1.0.0+b7", "v1.0.0+b7"),
        ("ExternalArtifact", f"latest@{DIGEST}", "1.0.0+0123456789ab"),
        ("ExternalArtifact", "v1.0.0", "v1.0.0+b7"),
    ],
)
def test_the_version_is_what_flux_would_make_it(space, flux, kind, revision, version):
    flux.publish(flux.put(kind, "demo"), chart("v1.0.0+b7"), revision)
    runs(install(space, reference(kind)), version)
    shown = space.keelson("status", "app", "-n", space.name, "-o", "json").stdout
    assert json.loads(shown)["source"] == f"{kind} demo"


def test_a_source_is_followed_by_watch_though_its_kind_comes_and_goes(space, absent, daemon):
    start = daemon.mark()
    release = install(space, reference(), interval="100h")
    for old, new in ("1.0.0", "1.1.0"), ("1.2.0", "1.3.0"):
        release.reaches("ChartNotFound", "does not serve that kind")
        offer(absent.start(), old)
        runs(release, f"{old}+0123456789ab")
        offer(absent, new)
        runs(release, f"{new}+0123456789ab")
        absent.stop()

    assert release.status["history"][-1]["origin"] == URL
    assert "watch interrupted" not in daemon.output(start)


def test_a_new_manifest_for_the_same_archive_is_a_new_version(space, flux):
    item = offer(flux)
    release = install(space, reference(), interval="100h").ready()
    flux.publish(item, chart(), "1.0.0@sha256:" + "f" * 64)
    runs(release, "1.0.0+ffffffffffff")


def test_new_values_apply_while_flux_cannot_reach_the_registry(space, flux):
    item = offer(flux)
    release = install(space, reference()).ready()
    flux.storage.intercept = lambda _: (503, {}, b"")
    flux.report(item, "False", "unexpected status code 503")

    source_is(release, "False", "unexpected status code 503").edit(values={"text": "new"}).ready()

    assert release.settings == {"version": "1.0.0+0123456789ab", "text": "new"}


def test_values_for_a_version_that_flux_lacks_never_meet_the_old_chart(space, flux):
    offer(flux)
    release = install(space, reference()).ready()
    item = flux.put("OCIRepository", "demo", url=URL, ref={"tag": "2.0.0"})
    release.edit(values={"text": "for 2"}).reaches("Progressing", "has not made its artifact")
    flux.report(item, "False", "unexpected status code 503")
    release.reaches("ChartNotFound", "503")
    flux.report(item, "False", "MANIFEST_UNKNOWN: manifest unknown")
    release.reaches("ChartNotFound", "manifest unknown")
    flux.report(item, "False", "no signatures", {"type": "SourceVerified", "status": "False"})
    release.reaches("ChartInvalid", "no signatures")
    assert release.settings["text"] == "none"

    offer(flux, "2.0.0")
    assert runs(release, "2.0.0+0123456789ab").settings["text"] == "for 2"


def test_an_artifact_must_match_its_digest(space, flux):
    item = flux.put("ExternalArtifact", "demo")
    flux.publish(item, chart(), "1.0.0", digest=DIGEST)
    release = install(space, reference("ExternalArtifact"))
    assert digest_of(chart()) not in release.reaches("ChartInvalid", "does not have the digest")

    flux.publish(item, chart(), "1.0.0", digest="blake3:" + "0" * 64)
    release.reaches("ChartInvalid", "no SHA-256 digest")


def test_a_tenant_needs_the_right_to_read_the_source_and_an_allowed_url(spaces, flux, daemon):
    offer(flux)
    tenant = spaces()
    tenant.grant("tenant", EVERYTHING)
    release = install(tenant, reference(namespace=flux.space.name), serviceAccountName="tenant")
    release.reaches("Forbidden", "ocirepositories")

    tenant.grant("tenant", [{**EVERYTHING[0], "resources": ["ocirepositories"]}], cluster_wide=True)
    release.reconcile().reaches("Forbidden", "--allowed-repositories")
    assert flux.storage.requests == []

    daemon.trusted = "nobody"
    daemon.restart("--allowed-repositories", f"{flux.storage.url}/ocirepository")
    release.ready()


def test_plan_reads_the_source_from_the_cluster_unless_the_files_change_it(space, flux, registry):
    offer(flux)
    file = space.save(space.release().manifest(chart=reference()))
    result = space.keelson("plan", "-f", file, "-o", "json", check=False)
    assert json.loads(result.stdout)["chart"]["version"] == "1.0.0+0123456789ab"

    bumped = {"apiVersion": SOURCES, "kind": "OCIRepository", "metadata": {"name": "demo"}}
    spec = {"url": f"oci://{registry.host}/charts/demo", "ref": {"tag": "2.0.0"}}
    files = ["-f", file, "-f", space.save({**bumped, "spec": spec})]
    result = space.keelson("plan", "-n", space.name, *files, "-o", "json", check=False)
    digest = registry.digests["2.0.0"].removeprefix("sha256:")
    assert json.loads(result.stdout)["chart"]["version"] == f"2.0.0+{digest[:12]}"


def test_the_schema_refuses_a_wrong_reference(space):
    for wrong, words in [
        ({"configMap": {"name": "a"}, **reference()}, "exactly one"),
        (reference("GitRepository"), "sourceRef.kind"),
    ]:
        with pytest.raises(ApiError, match=words):
            install(space, wrong)
