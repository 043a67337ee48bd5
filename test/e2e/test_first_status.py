"""A custom resource whose CRD prints a Ready column."""

from charts import chart, crd, version, widget

COLUMN = {"name": "Ready", "type": "string", "jsonPath": ".status.conditions[0].status"}


def reporting(space):
    served = version() | {"subresources": {"status": {}}, "additionalPrinterColumns": [COLUMN]}
    status = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served["schema"]["openAPIV3Schema"]["properties"]["status"] = status
    return crd(space.group, versions=[served])


def with_widget(space):
    return chart(files={"templates/w.yaml": widget(space.group, size=1)})


def test_it_is_awaited_even_by_an_account_that_may_not_read_crds(space):
    space.put_crd(reporting(space), "test")
    space.grant("deployer", [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}])
    release = space.install(with_widget(space), wait=True, serviceAccountName="deployer")
    release.reaches("Progressing", "has not written a status yet")

    status = {"conditions": [{"type": "Ready", "status": "True"}]}
    space.cluster.patch(space.widget_path("own") + "/status", {"status": status})
    release.ready()


def test_a_deployed_revision_is_not_judged_again(space):
    space.put_crd(crd(space.group), "test")
    release = space.install(with_widget(space), wait=True).ready()
    space.put_crd(reporting(space), "test")
    assert release.reconcile().ready().status["revision"] == 1
