"""A read that fails is no answer: nothing is refused, written or planned on the strength of it."""

import pytest
from charts import INTEGER, STRING, chart, crd


def failing(part, method="GET"):
    return lambda asked, path: 503 if asked == method and part in path else None


def test_objects_that_cannot_be_listed_for_a_while_do_not_refuse_a_crd_change(space, proxy):
    def with_fields(number, fields):
        return chart(number, {"crds/w.yaml": crd(space.group, fields)})

    release = space.install(with_fields("1.0.0", {"size": INTEGER, "note": STRING})).ready()
    proxy.fault = failing(f"/apis/{space.group}/v1/widgets")

    release.put_chart(with_fields("1.1.0", {"size": INTEGER}))

    release.reaches("Progressing", "checking the objects of CRD")
    assert "note" in space.fields()
    proxy.fault = lambda method, path: None
    release.ready()
    assert "note" not in space.fields()
    assert release.events("CRDChangeUnsafe") == []


def test_a_namespace_that_cannot_be_read_is_not_taken_to_exist(space, proxy):
    absent = f"{space.name}-absent"
    proxy.fault = lambda method, path: 503 if path.endswith(f"/namespaces/{absent}") else None

    release = space.install(chart(), targetNamespace=absent)

    release.reaches("Progressing", f"reading namespace {absent}")
    assert not release.status.get("history")
    proxy.fault = lambda method, path: None
    release.reaches("InstallFailed", f"namespace {absent} does not exist")


@pytest.mark.parametrize(
    ("method", "part", "message"),
    [
        ("GET", "/leases", "reading the operator's settings"),
        ("GET", "signing-key", "reading Keelson's signing keys"),
        ("GET", "/api/v1/namespaces/{namespace} ", "reading namespace"),
        ("POST", "selfsubjectaccessreviews", "whether you may act as"),
    ],
)
def test_a_plan_that_could_not_look_is_an_error(space, proxies, method, part, message):
    proxy = proxies()
    fails = failing(part.format(namespace=space.name), method)
    proxy.fault = lambda asked, path: fails(asked, f"{path} ")
    manifest = space.save(space.release().manifest(serviceAccountName="deployer"))
    flags = ["--chart", space.save(chart()), "--kubeconfig", proxy.kubeconfig, "-o", "json"]

    result = space.keelson("plan", "-f", manifest, *flags, check=False)

    assert result.returncode == 1, result.stdout
    assert message in result.stdout + result.stderr
