"""Several operators in one cluster: replicas under a Lease, and shards."""

import json
import signal
import time

from charts import DEPLOYMENT, INTEGER, chart, configmap, crd, version
from cluster import eventually
from space import OWNER

LEASE_TERM = 10


def await_lead(operator, timeout=60):
    eventually(lambda: operator.metric("keelson_leader") == 1, timeout, operator.summary)
    return operator


def into_shard(release, shard):
    release.cluster.patch(release.path, {"metadata": {"labels": {"shard": shard}}})
    return release


def test_a_standby_writes_nothing_and_takes_over_within_20_s_of_a_kill(space, operators, proxies):
    leader = await_lead(operators("--leader-elect"))
    proxy = proxies()
    standby = operators("--leader-elect", kubeconfig=proxy.kubeconfig)
    release = space.install(chart("1.0.0")).ready()
    assert [standby.fetch(path)[0] for path in ("/healthz", "/readyz")] == [200, 200]
    assert standby.metric("keelson_leader") == 0
    assert "keelson_release_ready{" not in standby.fetch("/metrics")[1]
    assert not any(request.writes for request in proxy.requests)

    leader.kill()
    release.put_chart(chart("1.1.0"))

    await_lead(standby, 20)
    assert release.ready().status["revision"] == 2


def test_a_clean_exit_frees_the_lease_and_the_standby_goes_on_with_the_revision(space, operators):
    leader = await_lead(operators("--leader-elect"))
    standby = operators("--leader-elect")
    release = space.install(chart(files={"templates/app.yaml": DEPLOYMENT}), wait=True)
    release.reaches("Progressing", "Deployment")
    holder = space.cluster.get(space.leases + "/keelson")["spec"]["holderIdentity"]

    leader.stop()

    assert space.cluster.get(space.leases + "/keelson")["spec"]["holderIdentity"] != holder
    await_lead(standby, LEASE_TERM / 2)
    space.roll_out("app")
    assert release.ready().status["revision"] == 1


def test_a_paused_leader_sends_nothing_when_it_resumes(space, operators, proxies):
    proxy = proxies()
    leader = await_lead(operators("--leader-elect", kubeconfig=proxy.kubeconfig))
    standby = operators("--leader-elect")
    many = [configmap(f"c{index}") for index in range(100)]

    def pause_in_mid_apply(method, path):
        if method == "PATCH" and "/configmaps/c50" in path:
            leader.process.send_signal(signal.SIGSTOP)

    proxy.fault = pause_in_mid_apply
    release = space.install(chart("1.0.0", {"templates/many.yaml": many}))
    await_lead(standby)
    release.upgrade(chart("1.1.0"))

    resumed = time.monotonic()
    leader.process.send_signal(signal.SIGCONT)

    assert leader.await_exit() == 1
    assert "was not renewed in time" in leader.output()
    assert [request for request in proxy.requests if request.time > resumed] == []
    assert not space.find("configmaps", "c99")


def test_a_leader_that_cannot_renew_stops_before_the_standby_starts(space, operators, proxies):
    old, new = proxies(), proxies()
    leader = await_lead(operators("--leader-elect", kubeconfig=old.kubeconfig))
    standby = operators("--leader-elect", kubeconfig=new.kubeconfig)
    space.install(chart(), interval="1s").ready()

    old.fault = lambda method, path: 500 if "/leases" in path else None

    assert leader.await_exit() == 1
    await_lead(standby)
    assert old.requests[-1].time < next(each.time for each in new.requests if each.writes)


def test_a_leader_whose_lease_is_deleted_makes_it_again_and_keeps_it(space, operators):
    leader = await_lead(operators("--leader-elect"))
    standby = operators("--leader-elect")
    eventually(lambda: "standing by" in standby.output())
    path = space.leases + "/keelson"
    holder = space.cluster.get(path)["spec"]["holderIdentity"]

    space.cluster.delete(path)

    assert eventually(lambda: space.cluster.find(path))["spec"]["holderIdentity"] == holder
    assert [each.metric("keelson_leader") for each in (leader, standby)] == [1, 0]


def test_every_change_to_a_crd_or_a_record_names_a_resource_version(space, proxy):
    def archive(number, api):
        definition = crd(space.group, versions=[version(api, {"size": INTEGER})])
        return chart(number, {"crds/w.yaml": definition})

    release = space.install(archive("1.0.0", "v1"), maxHistory=1, crds={"onDelete": "Delete"})
    release.ready()
    space.add_widget(size=1)
    release.upgrade(archive("2.0.0", "v2")).delete()

    seen = set()
    for request in proxy.requests:
        kind = next((k for k in ("definitions/", "sh.helm.release") if k in request.path), None)
        if kind and request.writes:
            body = json.loads(request.body)
            assert (body.get("preconditions") or body["metadata"])["resourceVersion"], request
            seen.add((kind, request.method))
    assert len(seen) == 5, seen


def test_a_status_that_another_process_has_written_is_not_written_over(space, proxy):
    release = space.install(chart("1.0.0")).ready()
    seen = []

    def write_first(method, path):
        if method == "PATCH" and "/status" in path and len(seen) < 2:
            seen.append(release.status["history"][0]["origin"])
            history = [{**release.status["history"][0], "origin": "theirs"}]
            space.cluster.patch(release.path + "/status", {"status": {"history": history}})

    proxy.fault = write_first
    release.put_chart(chart("1.1.0"))

    eventually(lambda: len(seen) == 2)
    release.ready()
    assert seen[1] == "theirs"


def test_shards_have_a_lease_each_and_reconcile_only_their_own(space, operators):
    first = await_lead(operators("--leader-elect", "--selector", "shard=a"))
    second = await_lead(operators("--leader-elect", "--selector", "shard in (b, c)"))
    assert len(space.cluster.get(space.leases)["items"]) == 2

    nobodys = space.install(chart(), "nobodys")
    release = into_shard(space.install(chart("1.0.0")), "a").ready()
    series = f'keelson_release_ready{{namespace="{space.name}",name="app"}}'
    eventually(lambda: (first.metric(series), second.metric(series)) == (1, None))
    assert release.key not in second.output()

    into_shard(release, "b")
    eventually(lambda: (first.metric(series), second.metric(series)) == (None, 1))
    first.stop()
    assert release.upgrade(chart("1.1.0")).status["revision"] == 2
    assert nobodys.status == {"observedGeneration": -1}


def test_a_shard_respects_the_crds_and_the_readiness_of_another(space, operators):
    operators("--selector", "shard=a")
    operators("--selector", "shard=b")
    files = {"crds/w.yaml": crd(space.group)}
    user = space.install(chart(name="user"), "user", crds={"from": [{"name": "app"}]})
    into_shard(user, "b").reaches("DependencyNotReady")

    owner = space.install(chart(files=files), crds={"onDelete": "Delete"})
    into_shard(owner, "a").ready()
    user.ready()
    twin = into_shard(space.install(chart(files=files), "twin"), "b").ready()
    assert twin.actions == {"widgets": "Shared"}

    theirs = space.add_widget(size=1)
    owner.delete()
    eventually(lambda: space.labels().get(OWNER) == "twin")
    space.assert_survives(theirs)
