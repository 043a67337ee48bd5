"""Upgrades beside admission webhooks: one that is dead, and one that fills in fields."""

import pytest
from charts import INTEGER, STRING, chart, crd
from cluster import eventually
from harness.control_plane import ApiError
from users import claim

API = "admissionregistration.k8s.io/v1"


def configuration(space, webhook, plural, kind="Validating", **settings):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": [plural]}
    entry = {
        "name": space.group,
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": webhook.client,
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": space.name}},
        "rules": [rule | {"operations": ["CREATE", "UPDATE"]}],
    }
    return {
        "apiVersion": API,
        "kind": f"{kind}WebhookConfiguration",
        "metadata": {"name": space.name},
        "webhooks": [entry | settings],
    }


def path_of(space, kind="validating"):
    return f"/apis/{API}/{kind}webhookconfigurations/{space.name}"


def try_to_create(space, plural, body):
    try:
        return space.cluster.create(space.path(plural) + "?dryRun=All", body)
    except ApiError:
        return None


def account(name, **annotations):
    metadata = {"name": name, "annotations": annotations}
    return {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}


@pytest.mark.parametrize(
    ("blocked", "cure"),
    [("object", "remove"), ("hook", "remove"), ("hook", "loosen"), ("record", "loosen")],
)
def test_an_upgrade_gets_past_the_dead_webhook_that_it_lifts(space, webhook, blocked, cure):
    plural = "secrets" if blocked == "record" else "serviceaccounts"
    webhook.start()
    gate = configuration(space, webhook, plural)
    release = space.install(chart(files={"templates/g.yaml": gate}), timeout="20s").ready()
    webhook.stop()
    eventually(lambda: not try_to_create(space, plural, {"metadata": {"name": "probe"}}))
    marks = {"helm.sh/hook": "pre-upgrade"} if blocked == "hook" else {}
    files = {"templates/a.yaml": account("web", **marks)}
    if cure == "loosen":
        files["templates/g.yaml"] = configuration(space, webhook, plural, failurePolicy="Ignore")

    release.upgrade(chart("1.1.0", files))

    assert space.find("serviceaccounts", "web")
    assert bool(space.cluster.find(path_of(space))) == (cure == "loosen")
    assert "ahead of its turn" in release.event("Unblocked")


def test_a_dead_webhook_on_crds_gives_way_only_to_an_upgrade_that_lifts_it(space, webhook):
    webhook.start()
    rule = {"apiGroups": ["apiextensions.k8s.io"], "apiVersions": ["v1"], "resources": ["*"]}
    only_ours = {"name": "ours", "expression": f"request.name.endsWith('{space.group}')"}
    rules = [rule | {"operations": ["UPDATE"]}]
    gate = configuration(space, webhook, "", rules=rules, matchConditions=[only_ours])
    files = {"templates/g.yaml": gate, "crds/w.yaml": crd(space.group, {"size": INTEGER})}
    release = space.install(chart(files=files), timeout="2s").ready()
    webhook.stop()
    touch = "annotate", "crd", f"widgets.{space.group}", "a=b", "--dry-run=server"
    eventually(lambda: space.cluster.run("kubectl", *touch, check=False).returncode)
    files["crds/w.yaml"] = crd(space.group, {"size": INTEGER, "colour": STRING})

    release.put_chart(chart("1.1.0", files)).reaches("UpgradeFailed", "so none is written")
    assert not release.events("Unblocked") and "colour" not in str(space.crd())

    del files["templates/g.yaml"]
    release.edit(timeout="20s").upgrade(chart("1.2.0", files))
    assert "colour" in str(space.crd()) and not space.cluster.find(path_of(space))
    assert "ahead of its turn" in release.event("Unblocked")


def test_a_webhook_that_is_not_the_dead_one_keeps_its_turn(space, webhook):
    own = configuration(space, webhook, "limitranges", name=f"own.{space.group}")
    release = space.install(chart(files={"templates/g.yaml": own}), timeout="2s").ready()
    dead = path_of(space, "mutating")
    space.cluster.apply(dead, configuration(space, webhook, "serviceaccounts", "Mutating"))
    eventually(lambda: not try_to_create(space, "serviceaccounts", account("probe")))

    release.put_chart(chart("1.1.0", {"templates/a.yaml": account("web")})).reaches("UpgradeFailed")

    assert space.cluster.find(path_of(space)) and not release.events("Unblocked")
    space.cluster.delete(dead)


def test_what_admission_filled_in_for_a_null_outlasts_upgrades_and_repairs(space, webhook):
    def fill(request):
        is_new = request["operation"] == "CREATE"
        return is_new and [{"op": "add", "path": "/spec/storageClassName", "value": "standard"}]

    def at(number, label):
        store = claim("store", **({} if label == "c" else {"storageClassName": None}))
        store["metadata"]["labels"] = {"tier": label}
        return chart(number, {"templates/s.yaml": store})

    def live():
        return space.find("persistentvolumeclaims", "store")

    plural = "persistentvolumeclaims"
    webhook.start(mutate=fill)
    filler = path_of(space, "mutating")
    space.cluster.apply(filler, configuration(space, webhook, plural, "Mutating"))
    eventually(lambda: "storageClassName" in try_to_create(space, plural, claim("p"))["spec"])

    space.install(at("1.0.0", "a")).ready().upgrade(at("1.1.0", "b")).upgrade(at("1.2.0", "c"))
    space.cluster.patch(space.path(plural, "store"), {"metadata": {"labels": {"tier": "edited"}}})

    eventually(lambda: live()["metadata"]["labels"]["tier"] == "c")
    assert live()["spec"]["storageClassName"] == "standard"
    space.cluster.delete(filler)


def test_a_null_in_place_of_the_charts_own_value_clears_it(space):
    def at(number, value):
        return chart(number, {"templates/a.yaml": account("web") | {"imagePullSecrets": value}})

    space.install(at("1.0.0", [{"name": "login"}])).ready().upgrade(at("1.1.0", None))

    assert "imagePullSecrets" not in space.find("serviceaccounts", "web")
