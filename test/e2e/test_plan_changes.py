"""`keelson plan` as a merge gate: several releases as one change, deletions, rights and Markdown."""

import json
import re

import pytest
import yaml
from charts import DEPLOYMENT, INTEGER, STRING, chart, configmap, crd, hook_job, widget
from cluster import eventually
from reviews import helm_release, packed, repository, thing, write_files
from space import encode

READ_ALL = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]
EDIT_CORE = [{"apiGroups": [""], "resources": ["configmaps", "secrets"], "verbs": ["*"]}]
FROM_CRDS = {"from": [{"name": "crds"}]}


def proposed(space, name, archive, **spec):
    """The two objects that a pull request holds for a release."""
    metadata = {"name": f"{name}-chart", "namespace": space.name}
    source = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
    return [
        source | {"binaryData": {"c.tgz": encode(archive)}},
        space.release(name).manifest(**spec),
    ]


def run(space, objects, *flags):
    files = ["-f", space.save(yaml.safe_dump_all(objects).encode())] if objects else []
    return space.keelson("plan", "-n", space.name, *files, *flags, check=False)


def plan(space, objects, *flags):
    """The exit status, and the results by name in the order printed."""
    result = run(space, objects, *flags, "-o", "json")
    plans = [json.loads(line) for line in result.stdout.splitlines()]
    assert plans, result.stderr
    return result.returncode, {item["release"].split("/")[1]: item for item in plans}


def actions(result):
    return {item["name"]: item["action"] for item in result["objects"]}


def crd_chart(space, number, **fields):
    return chart(number, {"crds/w.yaml": crd(space.group, fields or None)}, name="crds")


def acting_as(space, account):
    config = yaml.safe_load(space.cluster.kubeconfig.read_text())
    config["users"][0]["user"]["as"] = f"system:serviceaccount:{space.name}:{account}"
    return ["--kubeconfig", space.save(config)]


def test_an_exported_list_with_managed_fields_is_unchanged(space):
    space.install(chart()).ready()
    space.install(chart(), "other").ready()
    export = ["get", "chartreleases", "-n", space.name, "-o", "yaml", "--show-managed-fields"]
    (space.folder / "all").mkdir()
    (space.folder / "all/list.yaml").write_text(space.cluster.run("kubectl", *export).stdout)
    status, results = plan(space, [], "-f", space.folder / "all")
    assert (status, list(results)) == (0, ["app", "other"])


@pytest.mark.parametrize("reason", ["InstallFailed", "UpgradeFailed"])
def test_an_object_that_the_api_server_rejects_is_refused(space, reason):
    archive = chart(files={"templates/app.yaml": DEPLOYMENT})
    if reason == "UpgradeFailed":
        space.install(archive).ready()
    status, results = plan(space, proposed(space, "app", archive, values={"replicas": -1}))
    assert (status, results["app"]["reason"]) == (3, reason)
    assert "spec.replicas" in results["app"]["message"]


def test_a_release_sees_the_crds_and_the_namespace_that_others_bring(space):
    elsewhere = f"{space.name}-new"
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": elsewhere}}
    user = chart(files={"templates/w.yaml": widget(space.group, size=1)})
    change = [
        *proposed(space, "app", user, crds=FROM_CRDS, targetNamespace=elsewhere),
        *proposed(space, "base", chart(files={"templates/n.yaml": namespace})),
        *proposed(space, "crds", crd_chart(space, "1.0.0")),
    ]
    status, results = plan(space, change)
    assert (status, list(results)) == (2, ["crds", "app", "base"])
    assert actions(results["app"]) == {"app-settings": "Create", "own": "Create"}
    assert not space.crd() and not space.cluster.find(f"/api/v1/namespaces/{elsewhere}")

    status, results = plan(space, change[:2])
    assert (status, results["app"]["reason"]) == (3, "DependencyNotReady")


@pytest.mark.parametrize("number", ["1.1.0", "1.5.0"])
def test_a_controller_and_its_crds_are_bumped_in_one_change(space, number):
    provider = space.install(crd_chart(space, "1.0.0"), "crds")
    user = space.install(chart(files={"templates/w.yaml": widget(space.group)}), crds=FROM_CRDS)
    user.ready()
    crds = crd_chart(space, number, size=INTEGER, colour=STRING)
    coloured = chart(number, {"templates/w.yaml": widget(space.group, colour="red")})
    change = proposed(space, "app", coloured, crds=FROM_CRDS) + proposed(space, "crds", crds)

    status, results = plan(space, change)

    assert status == 2, results
    [own] = [item for item in results["app"]["objects"] if item["name"] == "own"]
    assert own["fields"] == [{"path": "spec.colour", "after": "red"}]
    assert plan(space, change[:2])[1]["app"]["reason"] == "OutsideVersionWindow"
    space.cluster.kubectl_apply(*change, flags=["--server-side", "--force-conflicts"])
    provider.put_chart(crds).ready()
    user.put_chart(coloured).ready()


def test_two_releases_that_want_one_object_conflict(space):
    archive = chart(files={"templates/c.yaml": configmap("wanted")})
    status, results = plan(space, proposed(space, "a", archive) + proposed(space, "b", archive))
    assert (status, results["a"]["result"]) == (3, "changes")
    assert results["b"]["reason"] == "ResourceConflict"


def test_depends_on_counts_and_the_changes_are_still_shown(space):
    change = proposed(space, "app", chart(), dependsOn=[{"name": "base"}])
    status, results = plan(space, change)
    assert (status, results["app"]["reason"]) == (3, "DependencyNotReady")
    assert actions(results["app"]) == {"app-settings": "Create"}
    status, results = plan(space, change + proposed(space, "base", chart()))
    assert (status, list(results)) == (2, ["base", "app"])


def test_one_error_hides_no_other_release(space):
    broken = [space.release("first").manifest(), space.release("second").manifest(wiat=True)]
    change = broken + proposed(space, "third", chart())
    status, results = plan(space, change)
    assert (status, [item["result"] for item in results.values()]) == (
        1,
        ["error"] * 2 + ["changes"],
    )
    result = run(space, change)
    assert "first-chart does not exist" in result.stderr and "wiat" in result.stderr
    assert f"+ ConfigMap {space.name}/third-settings" in result.stdout


def test_a_release_whose_namespace_is_to_come_is_checked_and_planned(space):
    change = proposed(space, "app", chart())
    for item in change:
        item["metadata"]["namespace"] = f"{space.name}-new"
    assert plan(space, change)[0] == 2
    change[1]["spec"]["wiat"] = True
    assert "wiat" in plan(space, change)[1]["app"]["message"]


def test_a_note_that_holds_for_every_release_is_printed_once(space):
    change = proposed(space, "a", chart()) + proposed(space, "b", chart(), suspend=True)
    for output in "text", "markdown":
        printed = run(space, change, "-o", output).stdout
        assert (printed.count("cannot find out"), printed.count("is suspended")) == (1, 1)


def test_a_deletion_shows_what_goes_and_what_stays(space):
    files = {
        "crds/w.yaml": crd(space.group),
        "templates/w.yaml": widget(space.group),
        "templates/hook.yaml": hook_job("bye", "pre-delete"),
    }
    release = space.install(chart(files=files), crds={"onDelete": "DeleteIfUnused"}).ready()
    status, results = plan(space, [], "--delete", "app")
    assert (status, results["app"]["deletion"]) == (2, "Uninstall")
    assert actions(results["app"]) == {"own": "Delete", "app-settings": "Delete"}
    assert results["app"]["hooks"] == [{"event": "pre-delete", "kind": "Job", "name": "bye"}]
    assert [item["action"] for item in results["app"]["crds"]["items"]] == ["Deleted"]

    space.add_widget()
    assert "stays, since it has objects" in run(space, [], "--delete", release.key).stdout
    release.edit(crds={"onDelete": "Delete"})
    assert "with 1 other object, saved first" in run(space, [], "--delete", "app").stdout
    release.edit(deletionPolicy="Orphan")
    _, results = plan(space, [], "--delete", "app")
    assert (results["app"]["deletion"], results["app"]["objects"]) == ("Orphan", [])
    assert release.ready().settings and space.crd()


def test_a_deletion_waits_for_a_dependent_unless_that_goes_too(space):
    space.install(chart(), "base")
    space.install(chart(), dependsOn=[{"name": "base"}]).ready()
    status, results = plan(space, [], "--delete", "base")
    assert (status, results["base"]["reason"]) == (3, "DependencyNotReady")
    assert plan(space, [], "--delete", "base", "--delete", "app")[0] == 2
    assert plan(space, [], "--delete", "absent")[0] == 1


def test_with_read_rights_it_gives_the_verdict_and_says_what_it_could_not_try(space):
    space.install(crd_chart(space, "1.0.0", size=INTEGER, colour=STRING), "crds").ready()
    space.add_widget(colour="red")
    space.grant("reader", READ_ALL, cluster_wide=True)
    reader = acting_as(space, "reader")

    wider = crd_chart(space, "1.1.0", size=INTEGER, colour=STRING, shape=STRING)
    status, results = plan(space, proposed(space, "crds", wider), *reader)
    assert (status, actions(results["crds"])) == (2, {"crds-settings": "Change"})
    assert re.search(
        "may not dry-run writes to configmaps, customresourcedefinitions",
        " ".join(results["crds"]["notes"]),
    )
    status, results = plan(space, proposed(space, "crds", crd_chart(space, "1.1.0")), *reader)
    assert (status, results["crds"]["reason"]) == (3, "CRDChangeUnsafe")

    as_account = proposed(space, "app", chart(), serviceAccountName="deployer")
    status, results = plan(space, as_account, *reader)
    assert status == 2 and "may not impersonate" in " ".join(results["app"]["notes"])
    space.grant("blind", [])
    assert run(space, as_account, *acting_as(space, "blind")).returncode == 1


def test_it_judges_with_the_running_operators_rights_and_repositories(space, operators, site):
    site.publish([chart()])
    remote = [space.release().manifest(chart={"repository": {"url": site.url, "name": "demo"}})]
    where = ["--operator-namespace", space.name]
    status, results = plan(space, remote, *where)
    assert status == 2 and "cannot find out" in results["app"]["notes"][0]

    operators("--leader-elect", trusted="elsewhere")
    eventually(lambda: space.cluster.find(f"{space.leases}/keelson"))
    local = proposed(space, "app", chart())
    status, results = plan(space, local, *where)
    assert (status, results["app"]["reason"]) == (3, "Forbidden")

    binding = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "RoleBinding",
        "metadata": {"name": "to-come"},
        "roleRef": {
            "apiGroup": "rbac.authorization.k8s.io",
            "kind": "ClusterRole",
            "name": "admin",
        },
        "subjects": [{"kind": "ServiceAccount", "name": "default"}],
    }
    status, results = plan(space, [*local, binding], *where)
    assert status == 2 and "gives rights to" in results["app"]["notes"][0]

    space.grant("default", EDIT_CORE)
    status, results = plan(space, local, *where)
    assert (status, results["app"].get("notes")) == (2, None)
    status, results = plan(space, remote, *where)
    assert status == 3 and "--allowed-repositories" in results["app"]["message"]
    release = space.release()
    space.cluster.create(space.releases, remote[0])
    assert release.reaches("Forbidden") == results["app"]["message"]


def outside_code(markdown):
    without_blocks = re.sub(r"(?ms)^(`{3,})diff\n.*?^\1`*$", "", markdown)
    return re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", without_blocks)


def test_in_markdown_the_text_of_charts_and_users_stays_text(space):
    trap = "`` ```\n```\n<img src=x> @everyone [link](http://example.test) |"
    space.install(chart()).ready()
    failing = chart(files={"templates/f.yaml": f"{{{{ fail {json.dumps(trap)} }}}}"})
    change = proposed(space, "app", chart(), values={"text": trap, trap: 1})
    result = run(space, change + proposed(space, "bad", failing), "-o", "markdown")
    assert result.returncode == 1
    assert result.stdout.count("@everyone") == 3
    assert re.search(r"(?m)^\+ +<img src=x>", result.stdout)
    outside = outside_code(result.stdout)
    assert not re.search("@|<img|link|`", outside)
    rows = [line for line in result.stdout.splitlines() if line.startswith("|")]
    assert [row.count("|") for row in rows] == [8] * 4


def test_a_comment_that_would_be_too_long_is_cut_and_says_so(space):
    many = {f"key-{number}": "x" * 150 for number in range(600)}
    space.install(chart(files={"templates/c.yaml": configmap("c", a="b")})).ready()
    change = proposed(space, "app", chart("1.1.0", {"templates/c.yaml": configmap("c", **many)}))
    comment = run(space, change, "-o", "markdown").stdout
    assert 30000 < len(comment) < 65536
    assert "more lines are cut" in outside_code(comment)


def plan_files(space, files, *flags):
    folder = write_files(space.folder / "repository", files)
    result = space.keelson(
        "plan", "-f", folder, "-n", space.name, "-o", "json", *flags, check=False
    )
    results = [json.loads(line) for line in result.stdout.splitlines()]
    return {each["release"].split("/")[1]: each for each in results}


def test_a_release_that_reads_a_changed_configmap_is_planned_without_its_file(space):
    def values(name, text):
        return thing("v1", "ConfigMap", name, space.name, data={"values.yaml": f"text: {text}"})

    for name in "reader", "idle":
        space.cluster.apply(space.path("configmaps", name), values(name, "old"))
        space.install(chart(), name, valuesFrom=[{"kind": "ConfigMap", "name": name}]).ready()

    results = plan_files(space, {"v.yaml": [values("reader", "new"), values("idle", "old")]})

    assert list(results) == ["reader"] and results["reader"]["file"] == "v.yaml"
    assert results["reader"]["objects"][0]["fields"][0]["after"] == "new"


def test_a_helm_release_is_planned_against_what_helm_has_installed(space, site):
    site.publish([chart(), chart("1.1.0")])
    space.helm("install", "app", space.save(chart()))
    for number, verdict in ("1.0.0", "unchanged"), ("1.1.0", "changes"):
        release = helm_release(number, dependsOn=[{"name": "still-with-flux"}])
        result = plan_files(space, {"r.yaml": [repository(site.url), release]})["app"]
        assert (result["result"], result["previous"]["version"]) == (verdict, "1.0.0"), result


def test_the_api_servers_warnings_are_shown(space):
    service = thing("v1", "Service", "s", spec={"ports": [{"port": 80}], "bogus": 1})
    archive = chart(files={"templates/a.yaml": service})
    warnings = plan_files(space, {"r.yaml": packed(archive)})["app"]["warnings"]
    assert any("bogus" in warning for warning in warnings), warnings
