"""Which of a repository's versions a deployed release follows."""

import json

import pytest
import yaml
from charts import chart
from repositories import install, runs, source
from space import condition


def offer(site, *versions):
    entries = [{"name": "demo", "version": v, "urls": [f"{v}.tgz"]} for v in versions]
    for number in versions:
        site.put(f"{number}.tgz", chart(number))
    site.put("index.yaml", yaml.safe_dump({"entries": {"demo": entries}}))


def plan(space, chart_source):
    manifest = space.release().manifest(chart=chart_source)
    result = space.keelson("plan", "-f", space.save(manifest), "-o", "json", check=False)
    return result.returncode, json.loads(result.stdout)


def stays(release, version):
    revision = release.status["revision"]
    status = release.reconcile().reconcile().status
    assert (status["chart"]["version"], status["revision"]) == (version, revision)
    assert condition(release.get(), "Ready")["status"] == "True"


def test_with_no_version_a_release_keeps_to_its_major_and_is_told_once(space, site):
    offer(site, "1.4.0")
    release = runs(install(space, source(site.url)), "1.4.0")

    offer(site, "1.4.0", "1.5.0", "2.0.0")
    assert plan(space, source(site.url))[1]["chart"]["version"] == "1.5.0"
    stays(runs(release.reconcile(), "1.5.0"), "1.5.0")
    assert "2.0.0" in release.event("NewerMajor") and len(release.events("NewerMajor")) == 1
    status, result = plan(space, source(site.url))
    assert status == 0 and "2.0.0" in str(result["notes"])

    runs(release.edit(chart=source(site.url, version="*")), "2.0.0")
    assert "newerMajor" not in release.status["source"]


def test_a_registrys_newer_major_is_not_followed_either(space, registry):
    url = f"oci://{registry.host}/{space.name}"
    registry.push(chart("1.4.0"), space.name)
    release = runs(install(space, source(url)), "1.4.0")
    for number in "1.5.0", "2.0.0":
        registry.push(chart(number), space.name)
    stays(runs(release.reconcile(), "1.5.0"), "1.5.0")
    assert "2.0.0" in release.event("NewerMajor")


@pytest.mark.parametrize(
    ("wanted", "left"), [("1.x", ["1.4.0"]), ("", ["1.4.0", "2.0.0"]), ("1.9.0", [])]
)
def test_a_release_stays_on_what_the_index_has_lost(space, site, wanted, left):
    offer(site, "1.4.0", "1.9.0")
    release = runs(install(space, source(site.url, version=wanted)), "1.9.0")

    offer(site, *left)
    stays(release, "1.9.0")
    assert "1.9.0" in release.event("VersionMissing") and len(release.events("VersionMissing")) == 1
    assert plan(space, source(site.url, version=wanted))[0] == 0
    release.edit(values={"text": "new"}).ready()
    assert release.settings == {"version": "1.9.0", "text": "new"}

    offer(site, "1.4.0")
    runs(release.edit(chart=source(site.url, version="~1.4")), "1.4.0")
    assert "missing" not in release.status["source"]


def test_a_takeover_keeps_to_helms_major_and_does_not_go_down(space, site):
    space.helm("install", "app", space.save(chart("1.4.0")))
    offer(site, "1.0.0", "2.0.0")
    release = install(space, source(site.url))
    release.reaches("ChartNotFound", "1.4.0 is deployed")
    assert release.revisions() == [1]

    offer(site, "1.0.0", "1.4.0", "2.0.0")
    assert plan(space, source(site.url))[1]["chart"]["version"] == "1.4.0"
    runs(release.reconcile(), "1.4.0")
