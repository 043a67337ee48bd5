"""C16: version windows, from both sides."""

import pytest
from charts import chart, crd
from cluster import eventually
from space import BUNDLE_VERSION

FROM = {"from": [{"name": "crds"}]}


def crds_chart(space, number):
    return chart(number, {"templates/w.yaml": crd(space.group)}, "demo-crds")


@pytest.fixture
def pair(space):
    user = space.install(chart("0.5.0"), crds=FROM)
    assert f"{space.name}/crds" in user.reaches("DependencyNotReady")
    provider = space.install(crds_chart(space, "0.5.0"), "crds", crds={"downgrade": True})
    return provider.ready(), user.ready()


def test_a_controller_waits_for_its_crds(space, pair):
    provider, user = pair
    user.put_chart(chart("0.6.0")).reaches("OutsideVersionWindow", "0.6.x to 0.7.x, not 0.5.0")
    assert user.settings["version"] == "0.5.0"

    provider.upgrade(crds_chart(space, "0.6.1"))
    assert user.ready().settings["version"] == "0.6.0"


def test_crds_do_not_leave_a_deployed_controller_behind(space, pair):
    provider, user = pair
    provider.upgrade(crds_chart(space, "0.6.0"))
    provider.put_chart(crds_chart(space, "0.7.0")).reaches("OutsideVersionWindow", user.key)
    assert (space.labels()[BUNDLE_VERSION], provider.settings["version"]) == ("0.6.0", "0.6.0")

    user.upgrade(chart("0.6.0"))
    provider.ready()


@pytest.mark.parametrize("number", ["0.6.0", "0.9.0", "1.0.0", "0.4.0", "0.1.0"])
@pytest.mark.parametrize("first", ["provider", "user"])
def test_one_commit_that_moves_both_does_not_deadlock(space, pair, number, first):
    provider, user = pair
    moves = [
        lambda: provider.put_chart(crds_chart(space, number)),
        lambda: user.put_chart(chart(number)),
    ]
    for move in moves if first == "provider" else reversed(moves):
        move()
    provider.ready()
    user.ready()

    crds_moved = int(space.crd()["metadata"]["resourceVersion"])
    user_moved = int(space.find("configmaps", "app-settings")["metadata"]["resourceVersion"])
    assert (user_moved < crds_moved) == (number == "0.4.0")
    assert space.labels()[BUNDLE_VERSION] == number


def test_the_window_reads_the_live_crd_and_not_the_providers_chart(space, pair):
    provider, user = pair
    provider.change(crds_chart(space, "0.2.0"), crds={"downgrade": False}).ready()
    assert provider.actions == {"widgets": "KeptNewer"}
    user.put_chart(chart("0.2.0")).reaches("OutsideVersionWindow", "not 0.5.0")


def test_a_range_or_a_wider_window_replaces_the_default(space, pair):
    provider, user = pair
    user.change(
        chart("7.0.0"), crds={"from": [{"name": "crds", "version": ">=0.5.0 <0.8.0"}]}
    ).ready()
    provider.upgrade(crds_chart(space, "0.7.9"))
    provider.put_chart(crds_chart(space, "0.8.0")).reaches("OutsideVersionWindow", "<0.8.0")

    user.change(chart("0.9.0"), crds={**FROM, "window": {"behind": 2}}).ready()
    provider.ready()


def test_a_charts_own_crds_have_a_window_only_if_it_is_set(space):
    def archive(number):
        return chart(number, {"crds/w.yaml": crd(space.group)})

    release = space.install(archive("1.5.0")).ready().upgrade(archive("1.1.0"))
    release.edit(crds={"window": {"ahead": 2}}).reaches("OutsideVersionWindow", "not 1.5.0")
    release.upgrade(archive("1.3.0"))


def test_a_release_leaves_to_its_provider_the_crds_that_both_ship(space, pair):
    provider, user = pair
    before = space.crd()
    user.upgrade(chart("0.5.1", {"crds/w.yaml": crd(space.group, {"other": {"type": "string"}})}))
    assert user.status["crds"]["items"][0]["owner"] == provider.key
    assert space.crd() == before


def test_a_tenant_without_rights_to_the_crd_cannot_hold_it_back(space, spaces, pair):
    provider, user = pair
    user.delete()
    other = spaces()
    other.grant("deployer", [{"apiGroups": [""], "resources": ["*"], "verbs": ["*"]}])
    tenant = other.install(
        chart("0.5.0"),
        serviceAccountName="deployer",
        crds={"from": [{"name": "crds", "namespace": space.name}]},
    ).ready()

    provider.upgrade(crds_chart(space, "0.9.0"))
    tenant.reaches("OutsideVersionWindow")

    provider.edit(crds={"onDelete": "Delete"}).ready().delete()
    eventually(lambda: not space.crd())
