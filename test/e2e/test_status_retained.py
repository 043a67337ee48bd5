"""`keelson status --retained`, and the retained objects in the table of releases."""

import json

from charts import chart, configmap, widget
from users import add, claim, widgets_crd

ROLES = "/apis/rbac.authorization.k8s.io/v1/clusterroles"


def marked(body, namespace, reason="it holds data", label=True):
    annotations = {
        "keelson.dev/retained": reason,
        "meta.helm.sh/release-name": "gone",
        "meta.helm.sh/release-namespace": namespace,
    }
    labels = {"keelson.dev/retained-from": "gone"} if label else {}
    return {**body, "metadata": {**body["metadata"], "annotations": annotations, "labels": labels}}


def retained(space, *flags, check=True):
    return space.keelson("status", "--retained", "-n", space.name, *flags, check=check)


def names(space, *flags):
    return {row["name"] for row in json.loads(retained(space, "-o", "json", *flags).stdout)}


def test_what_no_release_lists_is_shown_with_its_release_and_reason(space, spaces):
    files = {"crds/w.yaml": widgets_crd(space)}
    own = {"templates/w.yaml": widget(space.group, size=1)}
    release = space.install(chart(files=files | own)).ready()
    space.add_widget("own", note="mine")
    release.upgrade(chart("1.1.0", files))
    other = spaces()
    add(space, marked(claim("data"), space.name, label=False))
    add(space, marked(widget(space.group, "old"), space.name, label=False))
    add(other, marked(configmap("abroad"), space.name))
    add(other, marked(configmap("theirs"), other.name))
    hook = marked(configmap("hook"), space.name)
    hook["metadata"]["annotations"] = {
        "keelson.dev/retained": "why",
        "keelson.dev/created-for": f"{space.name}/earlier",
    }
    add(space, hook)

    assert names(space) == {"data", "old", "abroad", "hook"}
    assert names(space, "earlier") == {"hook"}
    assert names(space, "-A") & {"theirs", "data", "own"} == {"theirs", "data"}
    listed = retained(space)
    command = f"kubectl delete persistentvolumeclaims data -n {space.name}"
    row = f"{space.name}/gone PersistentVolumeClaim {space.name} data it holds data {command}"
    assert row.split() in [line.split() for line in listed.stdout.splitlines()]
    assert not listed.stderr
    table = space.keelson("status", "-n", space.name).stdout
    assert table.splitlines()[-1].split()[:4] == [f"{space.name}/app", "Widget", space.name, "own"]
    assert space.keelson("completion", "--words", "status", "--ret").stdout == "--retained\n"
    assert "--watch" in retained(space, "--watch", check=False).stderr


def test_the_printed_command_deletes_an_object_whatever_its_name(space):
    for name in ("it's $(echo x) \\", "-A", "line\nbreak\x1b[2Jé"):
        role = {"metadata": {"name": name + space.name}}
        space.cluster.create(ROLES, marked(role, space.name, reason="\x1b[2J\nwhy"))

    text = retained(space).stdout

    assert "\x1b" not in text and len(text.splitlines()) == 1 + 3
    for line in text.splitlines()[1:]:
        space.cluster.run("bash", "-c", line[line.index("kubectl delete") :])
    assert not names(space)


def test_a_missing_right_is_a_note_and_another_failure_an_error(space, proxies):
    add(space, marked(configmap("kept"), space.name))
    proxy = proxies()
    flags = ("--kubeconfig", proxy.kubeconfig)
    proxy.fault = lambda _, path: 403 if "limit=" in path and space.name not in path else None

    tenant = retained(space, *flags)

    assert f"configmaps kept -n {space.name} --kubeconfig {proxy.kubeconfig}" in tenant.stdout
    assert len(tenant.stderr.splitlines()) == 1 and "you may not list" in tenant.stderr
    proxy.fault = lambda _, path: 500 if "/secrets" in path else None
    failed = retained(space, *flags, check=False)
    assert (failed.returncode, failed.stdout) == (1, "") and "listing secrets" in failed.stderr
