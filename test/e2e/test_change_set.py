"""The plan and the operator go by one change set, and a write holds only for what was seen."""

import json

import pytest
import yaml
from charts import DEPLOYMENT, chart, configmap, crd, hook_job, widget
from cluster import eventually
from space import encode
from users import FIELDS, add, owned_by, snapshots, widgets_crd

SETTING = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {url: 'db://%s@db'}}"


def plan(space, *arguments):
    result = space.keelson("plan", *arguments, "-o", "json", check=False)
    return json.loads(result.stdout)


def plan_upgrade(release, archive, *others, **spec):
    space = release.space
    files = space.save(yaml.safe_dump_all([release.manifest(**spec), *others]).encode())
    return plan(space, "-f", files, "--chart", space.save(archive))


def steps(result):
    return [(step["wave"], step["action"], step["name"]) for step in result["steps"]]


def as_hook(body, events):
    return body | {"metadata": body["metadata"] | {"annotations": {"helm.sh/hook": events}}}


def writes_to(proxy, name):
    return [each for each in proxy.requests if each.writes and f"/{name}?" in f"{each.path}?"]


def test_the_plan_has_every_step_in_order_and_an_unchanged_object_is_not_written(space, proxy):
    def at(number, *names):
        hook = configmap("hook", {"helm.sh/hook": "pre-install,pre-upgrade"})
        return chart(number, {"templates/all.yaml": [hook, *map(configmap, names)]})

    release = space.install(at("1.0.0", "same", "old")).ready()
    assert steps(plan_upgrade(release, at("1.1.0", "same", "new"))) == [
        ("PreHooks", "Recreate", "hook"),
        ("Apply", "Create", "new"),
        ("Apply", "Change", "app-settings"),
        ("Delete", "Delete", "old"),
    ]
    proxy.requests.clear()
    release.upgrade(at("1.1.0", "same", "new"))
    assert writes_to(proxy, "app-settings") and not writes_to(proxy, "same")


@pytest.mark.parametrize("fault", ["conflict", "invalid"])
def test_a_post_hook_that_cannot_run_refuses_the_upgrade_before_any_write(space, fault):
    own = as_hook(widget(space.group, size=1), "post-install,post-upgrade")
    files = {"crds/w.yaml": widgets_crd(space), "templates/w.yaml": own}
    space.install(chart(files=files), "other").ready()
    invalid = hook_job("job", "post-upgrade")
    invalid["spec"]["backoffLimit"] = -1
    archive = chart("1.1.0", {"templates/h.yaml": own if fault == "conflict" else invalid})
    reason = "ResourceConflict" if fault == "conflict" else "UpgradeFailed"
    release = space.install(chart()).ready()

    assert plan_upgrade(release, archive)["reason"] == reason
    release.put_chart(archive).reaches(reason, "the post-upgrade hook")
    assert release.settings["version"] == "1.0.0" and release.revisions() == [1]


def test_a_first_install_is_refused_whole(space):
    release = space.install(chart(files={"templates/d.yaml": DEPLOYMENT}), values={"replicas": -1})
    release.reaches("InstallFailed", "nothing is written")
    assert not release.settings and not release.revisions()


def test_a_prune_that_the_account_may_not_make_refuses_the_upgrade(space):
    verbs = ["get", "list", "create", "patch", "update"]
    space.grant("deployer", [{"apiGroups": [""], "resources": ["*"], "verbs": verbs}])
    first = chart(files={"templates/c.yaml": configmap("old")})
    release = space.install(first, serviceAccountName="deployer").ready()
    release.put_chart(chart("1.1.0")).reaches("Forbidden", "deleting ConfigMap")
    assert release.settings["version"] == "1.0.0"


@pytest.mark.parametrize("has_stranger", [False, True])
def test_the_plan_and_the_uninstall_agree_on_a_namespace(space, has_stranger):
    name = f"{space.name}-extra"
    inside = widget(space.group, size=1)
    inside["metadata"]["namespace"] = name
    objects = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}, inside]
    files = {"crds/w.yaml": widgets_crd(space), "templates/all.yaml": objects}
    release = space.install(chart(files=files)).ready()
    if has_stranger:
        space.cluster.create(f"/api/v1/namespaces/{name}/secrets", {"metadata": {"name": "mine"}})

    said = steps(plan(space, "--delete", release.key))
    release.delete()

    assert ("Delete", "Retain" if has_stranger else "Delete", name) in said
    left = space.cluster.find(f"/api/v1/namespaces/{name}")
    assert bool(left and "deletionTimestamp" not in left["metadata"]) == has_stranger


@pytest.mark.parametrize("place", ["object", "hook", "crds"])
def test_a_retry_does_not_overwrite_what_somebody_has_created_in_between(space, proxy, place):
    def come_first(method, path):
        if method != "PATCH" or "/raced?" not in path or "dryRun" in path:
            return None
        proxy.fault = lambda method, path: None
        add(space, configmap("raced", owner="somebody"))
        return 500

    body = configmap("raced", owner="chart")
    folder = "crds" if place == "crds" else "templates"
    files = {f"{folder}/c.yaml": as_hook(body, "pre-install") if place == "hook" else body}
    proxy.fault = come_first
    release = space.install(chart(files=files))
    release.reaches("Succeeded" if place == "crds" else "ResourceConflict")
    assert space.find("configmaps", "raced")["data"] == {"owner": "somebody"}


def test_an_update_does_not_reach_an_object_that_was_replaced_since_the_look(space, proxy):
    def replace(method, path):
        if method == "PATCH" and "/app-settings?" in path and "dryRun" not in path:
            proxy.fault = lambda method, path: None
            space.cluster.delete(space.path("configmaps", "app-settings"))
            marks = {"meta.helm.sh/release-name": "other"}
            add(space, configmap("app-settings", marks, owner="somebody"))

    release = space.install(chart()).ready()
    proxy.fault = replace
    release.put_chart(chart("1.1.0")).reaches("ResourceConflict")
    assert release.settings == {"owner": "somebody"}


@pytest.mark.parametrize("status", [401, 404, 500])
@pytest.mark.parametrize("when", ["before the apply", "after it"])
def test_a_failed_list_of_dependents_is_awaited(space, proxy, status, when):
    def fail(method, path):
        is_due = when == "before the apply" or release.settings["version"] == "1.1.0"
        return status if "/widgets?" in path and "watch" not in path and is_due else None

    space.put_crd(widgets_crd(space), "installer")
    release = space.install(chart(files={"templates/c.yaml": configmap("owner")})).ready()
    add(space, owned_by(space.find("configmaps", "owner"), widget(space.group, "mine", note="x")))
    proxy.fault = fail
    release.put_chart(chart("1.1.0"))
    release.until(lambda resource: "listing widgets" in json.dumps(resource["status"]))
    assert space.find("configmaps", "owner")

    proxy.fault = lambda method, path: None
    release.reconcile().ready()
    assert not space.find("configmaps", "owner") and snapshots(space)


def test_a_failed_list_retains_nothing_for_good(space, proxy):
    files = {"crds/w.yaml": widgets_crd(space)}
    release = space.install(chart(files=files | {"templates/w.yaml": widget(space.group)})).ready()
    proxy.fault = lambda method, path: 500 if "/persistentvolumeclaims?" in path else None
    release.put_chart(chart("1.1.0", files)).reaches("Progressing", "persistentvolumeclaims")
    proxy.fault = lambda method, path: None
    release.ready()
    assert not space.cluster.find(space.widget_path("own")) and "retained" not in release.status


def test_a_failed_list_of_autoscalers_scales_nothing_down(space, proxy):
    files = {"templates/d.yaml": DEPLOYMENT}
    release = space.install(chart(files=files), drift="Ignore").ready()
    scaled = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"}
    scaler = {"metadata": {"name": "app"}, "spec": {"maxReplicas": 9, "scaleTargetRef": scaled}}
    scalers = f"/apis/autoscaling/v2/namespaces/{space.name}/horizontalpodautoscalers"
    space.cluster.create(scalers, scaler)
    space.cluster.patch(space.path("deployments", "app"), {"spec": {"replicas": 7}})
    proxy.fault = lambda method, path: 500 if "horizontalpodautoscalers" in path else None
    release.put_chart(chart("1.1.0", files)).reaches("Progressing", "its autoscaler")
    proxy.fault = lambda method, path: None
    release.ready()
    assert space.find("deployments", "app")["spec"]["replicas"] == 7


def test_a_dependent_is_found_whatever_the_order_in_which_its_owners_are_listed(space):
    space.put_crd(widgets_crd(space), "installer")
    release = space.install(chart(files={"templates/c.yaml": configmap("owner")})).ready()
    owner = space.find("configmaps", "owner")
    for name in ("c", "b", "a"):
        owner = add(space, owned_by(owner, widget(space.group, name)))
    release.upgrade(chart("1.1.0"))
    assert "Saved 3 objects" in release.event("SnapshotTaken")


def test_deleting_a_crd_saves_what_its_objects_own(space):
    space.put_crd(crd(space.group, FIELDS, "Gadget"), "installer")
    archive = chart(files={"crds/w.yaml": widgets_crd(space)})
    release = space.install(archive, crds={"onDelete": "Delete"}).ready()
    gadget = widget(space.group, "mine", note="x") | {"kind": "Gadget"}
    add(space, owned_by(space.add_widget(), gadget))
    release.delete()
    eventually(lambda: not space.crd())
    saved = {each["annotations"]["keelson.dev/crd"].split(".")[0] for each in snapshots(space)}
    assert saved == {"widgets", "gadgets"}


@pytest.mark.parametrize("text", ["{{ .Values.word }}", "public"])
def test_the_plan_hides_the_password_that_a_rotation_replaces(space, text):
    def login(word):
        metadata = {"name": "login", "namespace": space.name}
        data = {"values.yaml": encode(f"word: {word}")}
        return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}

    uses = {"valuesFrom": [{"kind": "Secret", "name": "login"}]}
    add(space, login("old-sesame"))
    first = chart(files={"templates/c.yaml": SETTING % "{{ .Values.word }}"})
    release = space.install(first, **uses).ready()
    second = chart("1.1.0", {"templates/c.yaml": SETTING % text})
    result = json.dumps(plan_upgrade(release, second, login("new-sesame"), **uses))
    assert "sesame" not in result and "data.url" in result and '"1.0.0"' in result


def test_an_owner_that_has_gone_does_not_count_as_holding_a_dependent(space):
    space.put_crd(widgets_crd(space), "installer")
    release = space.install(chart(files={"templates/c.yaml": configmap("owner")})).ready()
    going = configmap("going")
    going["metadata"]["finalizers"] = ["example.test/slow"]
    mine = owned_by(space.find("configmaps", "owner"), widget(space.group, "mine", note="x"))
    other = owned_by(add(space, going), mine)
    mine["metadata"]["ownerReferences"] += other["metadata"]["ownerReferences"]
    add(space, mine)
    space.cluster.delete(space.path("configmaps", "going"))
    release.upgrade(chart("1.1.0"))
    assert snapshots(space)


def test_a_successor_is_planned_as_carrying_on(space):
    old = space.install(chart()).ready()
    new = space.release("renamed").put_chart(chart())
    files = space.save(new.manifest(releaseName="app"))
    result = space.keelson("plan", "-f", files, "--delete", old.key, "-o", "json", check=False)
    deleted, successor = map(json.loads, result.stdout.splitlines())
    assert deleted["deletion"] == "HandOver"
    assert (successor["result"], successor["revision"]) == ("unchanged", 1)
