"""`step: Minor`."""

import json
from types import SimpleNamespace

import pytest
from charts import DEPLOYMENT, INTEGER, STRING, chart, configmap, crd, version
from cluster import eventually
from harness.control_plane import ApiError
from space import BUNDLE_VERSION, condition

FROM_CRDS = {"from": [{"name": "crds"}]}


def at(site, number, name="demo", **spec):
    source = {"configMap": None, "repository": {"url": site.url, "name": name, "version": number}}
    return {"chart": source, "step": "Minor", "maxHistory": 0, **spec}


def create(space, spec, name="app"):
    return space.release(name).create(
        **spec | {"chart": {"repository": spec["chart"]["repository"]}}
    )


def versions(space, name="app"):
    history = json.loads(space.helm("history", name, "-o", "json"))
    return [item["chart"].rsplit("-", 1)[1] for item in history]


def plan(space, *manifests):
    for manifest in manifests:
        manifest["spec"]["chart"].pop("configMap")
    files = [word for manifest in manifests for word in ("-f", space.save(manifest))]
    result = space.keelson("plan", *files, "-o", "json", check=False)
    return result.returncode, [json.loads(line) for line in result.stdout.splitlines()]


def test_an_upgrade_passes_through_each_minor_and_a_downgrade_does_not(space, site):
    numbers = ["1.0.0", "1.0.2", "1.1.0", "1.1.3", "1.2.0-rc.1", "2.0.0", "2.1.0", "2.1.1"]
    site.publish([chart(n, {"templates/c.yaml": configmap(f"of-{n}")}) for n in numbers])
    release = create(space, at(site, "1.0.0")).ready()

    status, [result] = plan(space, release.manifest(**at(site, "2.1.0")))
    assert (status, result["route"]) == (2, ["1.1.3", "2.0.0", "2.1.0"])
    assert (result["chart"]["version"], result["revision"]) == ("2.1.0", 4)
    assert {item["name"]: item["action"] for item in result["objects"]} == {
        "app-settings": "Change",
        "of-2.1.0": "Create",
        "of-1.0.0": "Prune",
    }

    release.edit(**at(site, "2.1.0")).ready()
    assert versions(space) == ["1.0.0", "1.1.3", "2.0.0", "2.1.0"]
    assert len(release.events("Succeeded")) <= 2
    assert versions(release.edit(**at(site, "1.0.2")).ready().space)[4:] == ["1.0.2"]


def test_the_route_is_found_among_a_registrys_tags(space, registry):
    for number in "0.36.2", "0.37.0", "0.37.7", "1.0.8+build.1", "1.1.0-rc.1", "1.1.1", "1.2.0":
        registry.push(chart(number), space.name)
    folder = SimpleNamespace(url=f"oci://{registry.host}/{space.name}")
    release = create(space, at(folder, "0.36.2")).ready()

    release.edit(**at(folder, "1.1.1")).ready()

    assert versions(space) == ["0.36.2", "0.37.7", "1.0.8+build.1", "1.1.1"]


def test_a_release_of_helms_is_taken_over_step_by_step(space, site):
    site.publish([chart(number) for number in ("1.1.0", "1.2.0")])
    space.helm("install", "app", space.save(chart("1.0.0")))
    _, [result] = plan(space, space.release().manifest(**at(site, "1.2.0")))
    assert result["route"] == ["1.1.0", "1.2.0"]
    create(space, at(site, "1.2.0")).ready()
    assert versions(space) == ["1.0.0", "1.1.0", "1.2.0"]


def test_each_step_waits_for_its_workload_and_the_status_shows_the_route(space, site):
    app = DEPLOYMENT.replace('example.test/app:1" }}', 'example.test/app:1" }}{{ .Chart.Version }}')
    site.publish([chart(n, {"templates/app.yaml": app}) for n in ("1.0.0", "1.1.0", "1.2.0")])
    release = create(space, at(site, "1.0.0")).ready()
    release.edit(**at(site, "1.2.0", wait=True))
    for revision, ahead in (2, ["1.1.0", "1.2.0"]), (3, ["1.2.0"]):
        release.until(
            lambda now, wanted=revision: now["status"]["history"][-1]["revision"] == wanted
        )
        release.reaches("Progressing", "Deployment")
        assert release.status["route"]["next"] == ahead
        assert " -> ".join(ahead) in space.keelson("status", "app", "-n", space.name).stdout
        space.roll_out("app")
    assert "next" not in release.ready().status["route"]


def test_a_failed_step_stops_the_walk(space, site):
    stuck = chart("1.1.0", {"templates/app.yaml": DEPLOYMENT})
    site.publish([chart("1.0.0"), stuck, chart("1.2.0")])
    release = create(space, at(site, "1.0.0")).ready()
    release.edit(**at(site, "1.2.0", wait=True, timeout="1s", onFailure="Rollback"))
    release.reaches("RolledBack", "1.1.0")
    assert versions(space) == ["1.0.0", "1.1.0", "1.0.0"]
    again = at(site, "1.2.0", wait=True, timeout="1s", onFailure="Rollback")
    status, [result] = plan(space, release.manifest(**again))
    assert status == 0 and "rolled back" in result["notes"][-1]
    site.publish([chart("1.1.1")])
    assert release.reconcile().ready().status["chart"]["version"] == "1.2.0"


@pytest.mark.parametrize("picky", ["1.1.0", "1.2.0", "1.3.0"])
def test_values_that_do_not_fit_the_whole_route_are_refused_at_once(space, site, picky):
    schema = {"values.schema.json": json.dumps({"properties": {"text": INTEGER}})}
    numbers = ("1.0.0", "1.1.0", "1.2.0", "1.3.0")
    site.publish([chart(number, schema if number == picky else {}) for number in numbers])
    release = create(space, at(site, "1.0.0")).ready()
    release.edit(**at(site, "1.3.0", values={"text": "a"})).reaches("ValuesInvalid", picky)
    assert versions(space) == ["1.0.0"]


def test_it_needs_a_repository_without_a_digest(space, site):
    pinned = {"url": site.url, "name": "demo", "digest": "sha256:" + "0" * 64}
    for spec in {}, {"chart": {"repository": pinned}}:
        with pytest.raises(ApiError, match="step: Minor needs"):
            space.release().create(step="Minor", **spec)


def test_a_step_must_be_the_version_that_the_index_says(space, site):
    site.publish([chart("1.0.0")])
    release = create(space, at(site, "1.0.0")).ready()
    site.put("liar.tgz", chart("1.0.1"))
    site.list_one("liar.tgz", version="1.1.0")
    release.edit(**at(site, "1.1.0")).reaches("ChartInvalid", "1.0.1")


def test_the_next_step_waits_until_the_storage_is_migrated(space, site, webhook):
    old, new = version("v1"), version("v2", {"count": INTEGER})
    both = crd(
        space.group, versions=[old | {"storage": False}, new], conversion=webhook.conversion()
    )
    definitions = {
        "1.0.0": crd(space.group),
        "1.1.0": both,
        "1.2.0": crd(space.group, versions=[new]),
    }
    site.publish([chart(n, {"crds/w.yaml": definition}) for n, definition in definitions.items()])
    release = create(space, at(site, "1.0.0")).ready()
    space.add_widget(size=3)

    release.edit(**at(site, "1.2.0", step="Any"))
    release.reaches("CRDChangeUnsafe", "spec.step: Minor would pass through 1.1.0")
    assert plan(space, release.manifest(**at(site, "1.2.0")))[0] == 2
    release.edit(step="Minor").reaches("Progressing", "migrated")
    release.until(
        lambda now: (
            "under way"
            not in now["status"]["crds"].get("migration", {}).get("message", "under way")
        )
    )
    assert versions(space) == ["1.0.0", "1.1.0"]

    webhook.start()
    release.reconcile().ready()
    assert space.cluster.get(space.widget_path("theirs", "v2"))["spec"] == {"count": 3}


def test_a_plan_refuses_a_route_whose_later_step_would_lose_a_field(space, site):
    fields = {"1.0.0": {"colour": STRING}, "1.1.0": {"colour": STRING}, "1.2.0": {"size": INTEGER}}
    site.publish([chart(n, {"crds/w.yaml": crd(space.group, each)}) for n, each in fields.items()])
    release = create(space, at(site, "1.0.0")).ready()
    space.add_widget(colour="red")
    status, [result] = plan(space, release.manifest(**at(site, "1.2.0")))
    assert (status, result["reason"]) == (3, "CRDChangeUnsafe")
    assert result["message"].startswith("the route stops after 1.1.0")
    assert "spec.step" not in release.edit(**at(site, "1.2.0")).reaches("CRDChangeUnsafe")
    assert versions(space) == ["1.0.0", "1.1.0"]


@pytest.fixture
def pair(space, site):
    numbers = ("0.8.0", "0.9.0", "1.0.0", "1.1.0")
    site.publish(
        [chart(n, {"crds/w.yaml": crd(space.group)}, name="crds") for n in numbers]
        + [
            chart(n, {"templates/app.yaml": DEPLOYMENT.replace("app:1", f"app:{n}")})
            for n in numbers
        ]
    )
    provider = create(space, at(site, "0.8.0", "crds"), "crds")
    return provider, create(space, at(site, "0.8.0", crds=FROM_CRDS)).ready()


@pytest.mark.parametrize("depends_on", [[], [{"name": "crds"}]])
def test_crds_and_their_controller_take_turns_across_a_major(space, site, pair, depends_on):
    provider, user = pair
    wanted = at(site, "1.1.0", crds=FROM_CRDS, dependsOn=depends_on, wait=True)
    status, results = plan(
        space, user.manifest(**wanted), provider.manifest(**at(site, "1.1.0", "crds"))
    )
    assert (status, [item["route"] for item in results]) == (2, [["0.9.0", "1.0.0", "1.1.0"]] * 2)

    user.edit(**wanted)
    provider.edit(**at(site, "1.1.0", "crds"))
    for number in ("0.9.0", "1.0.0", "1.1.0"):
        eventually(
            lambda n=number: f"app:{n}" in json.dumps(space.find("deployments", "app")["spec"])
        )
        if number != "1.1.0":
            provider.reaches("OutsideVersionWindow")
        assert space.labels()[BUNDLE_VERSION] == number
        space.roll_out("app")
    provider.ready()
    assert condition(user.ready().reconcile().get(), "Ready")["status"] == "True"


def test_a_controller_that_does_not_step_jumps_when_its_crds_have_arrived(space, site, pair):
    provider, user = pair
    user.edit(**at(site, "1.1.0", step="Any"))
    provider.edit(**at(site, "1.1.0", "crds")).ready()
    user.ready()
    assert (versions(space), len(versions(space, "crds"))) == (["0.8.0", "1.1.0"], 4)


def test_crds_that_would_jump_past_a_stepping_controller_are_told_to_step(space, site, pair):
    provider, user = pair
    user.edit(**at(site, "1.1.0"))
    provider.edit(**at(site, "1.1.0", "crds", step="Any"))
    provider.reaches("OutsideVersionWindow", "spec.step: Minor would pass through 0.9.0, 1.0.0")
