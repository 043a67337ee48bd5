"""The dry run of a revision's objects: a rejection writes nothing, and nothing that works is refused."""

import pytest
from charts import DEPLOYMENT, INTEGER, chart, configmap, crd, hook_job, widget
from cluster import eventually
from policy import denying

RBAC = "rbac.authorization.k8s.io"


def immutable(value):
    return {**configmap("frozen", value=value), "immutable": True}


def upgrade_with(space, rejected):
    """It changes a CRD, runs a hook and changes an object before it comes to the rejected one."""
    files = {
        "crds/w.yaml": crd(space.group, {"size": INTEGER, "new": INTEGER}),
        "templates/hook.yaml": configmap("hook", {"helm.sh/hook": "pre-upgrade"}),
    }
    return chart("1.1.0", files | {"templates/x.yaml": rejected})


def assert_untouched(space, release):
    assert space.fields() == {"size"} and not space.find("configmaps", "hook")
    assert release.settings["version"] == "1.0.0" and not space.cluster.find(release.record_path(2))


@pytest.mark.parametrize("fault", ["invalid", "immutable", "no namespace"])
def test_a_rejected_object_leaves_nothing_half_applied(space, fault):
    first = chart(files={"crds/w.yaml": crd(space.group), "templates/x.yaml": immutable("1")})
    release = space.install(first).ready()
    homeless = configmap("lost") | {"metadata": {"name": "lost", "namespace": f"{space.name}-no"}}
    rejected, cause = {
        "invalid": (DEPLOYMENT.replace("default 1", "default -1"), "spec.replicas"),
        "immutable": (immutable("2"), "immutable"),
        "no namespace": (homeless, "not found"),
    }[fault]

    release.put_chart(upgrade_with(space, rejected)).reaches("UpgradeFailed", cause)

    assert_untouched(space, release)


def test_a_policys_denial_is_foreseen_and_the_upgrade_follows_when_it_is_lifted(space):
    release = space.install(chart(files={"crds/w.yaml": crd(space.group)})).ready()
    denied = configmap("denied")
    rule = f"object.metadata.namespace == '{space.name}' && object.metadata.name == 'denied'"
    with denying(space, "", "configmaps", rule, space.path("configmaps"), denied):
        release.put_chart(upgrade_with(space, denied)).reaches("UpgradeFailed", "house rules")
        assert_untouched(space, release)
    release.ready()


def test_a_first_install_with_crds_is_checked_and_the_annotation_skips_that(space):
    files = {"crds/w.yaml": crd(space.group), "templates/d.yaml": DEPLOYMENT}
    release = space.install(chart(files=files), values={"replicas": -1})
    release.reaches("InstallFailed", "dry run")
    assert not space.crd()

    skip = {"metadata": {"annotations": {"keelson.dev/skip-dry-run": "true"}}}
    space.cluster.patch(release.path, skip)

    eventually(space.crd)


@pytest.mark.parametrize("events", ["test", "test,pre-install"])
def test_a_first_install_is_checked_whatever_its_hooks(space, events):
    hook = configmap("hook", {"helm.sh/hook": events})
    files = {"templates/hook.yaml": hook, "templates/d.yaml": DEPLOYMENT}
    release = space.install(chart(files=files), values={"replicas": -1}, test=True)

    release.reaches("InstallFailed", "spec.replicas")

    assert not space.cluster.find(release.record_path(1))
    assert not space.find("configmaps", "hook")
    release.edit(values={"replicas": 1}).ready()


def test_an_object_may_need_a_namespace_a_crd_or_a_role_of_the_same_revision(space):
    groups = ["", RBAC, "apiextensions.k8s.io", space.group]
    verbs = ["get", "list", "watch", "create", "update", "patch", "delete"]
    space.grant("deployer", [{"apiGroups": groups, "resources": ["*"], "verbs": verbs}], True)
    first = chart(files={"crds/w.yaml": crd(space.group), "templates/w.yaml": widget(space.group)})
    release = space.install(first, serviceAccountName="deployer").ready()
    name = f"{space.name}-new"
    rule = {"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}
    role = {"apiVersion": f"{RBAC}/v1", "kind": "Role", "metadata": {"name": "r"}}
    objects = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}},
        configmap("inside") | {"metadata": {"name": "inside", "namespace": name}},
        role | {"rules": [rule]},
        role | {"kind": "RoleBinding", "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "r"}},
        widget(space.group, new=1),
    ]

    release.upgrade(upgrade_with(space, objects))

    assert space.cluster.get(space.widget_path("own"))["spec"] == {"new": 1}


def test_a_pre_upgrade_job_may_clear_the_way_but_cannot_make_an_object_valid(space):
    def at(number, value, name="frozen"):
        frozen = immutable(value) | {"metadata": {"name": name}}
        return chart(number, {"templates/x.yaml": [frozen, hook_job("clear", "pre-upgrade")]})

    release = space.install(at("1.0.0", "1")).ready()
    release.put_chart(at("1.1.0", "2", "Not_A_Name")).reaches("UpgradeFailed", "metadata.name")
    assert not space.find("jobs", "clear")

    release.put_chart(at("1.2.0", "2"))
    eventually(lambda: space.find("jobs", "clear"))
    space.cluster.delete(space.path("configmaps", "frozen"))
    space.finish_job("clear")

    release.ready()
    assert space.find("configmaps", "frozen")["data"] == {"value": "2"}


def test_a_pod_may_need_the_account_that_the_revision_creates(space):
    release = space.install(chart()).ready()
    spec = {"serviceAccountName": "runner", "containers": [{"name": "c", "image": "a.test/a:1"}]}
    objects = [
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "runner"}},
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "runner"}, "spec": spec},
    ]

    release.upgrade(chart("1.1.0", {"templates/x.yaml": objects}))

    assert space.find("pods", "runner")
