"""The less usual forms of repositories and registries that Helm fetches from."""

import json
import threading
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from charts import chart
from cluster import eventually
from repositories import LOGIN, digest_of, install, put_secret, runs, source


def test_an_index_may_point_to_a_registry(space, sites, registry):
    site, front = sites(), sites()
    front.intercept = registry.relay
    put_secret(space, LOGIN)
    chart_url = f"oci://{front.host}/charts/demo"
    site.list_one(f"{chart_url}:1.2.0", version="1.2.0", digest=digest_of(chart("1.2.0"))[7:])
    release = runs(install(space, source(site.url, "login", version="*")), "1.2.0")
    assert release.status["history"][-1]["origin"] == f"{site.url}/demo"

    site.list_one(chart_url, version="1.10.0+build.5")
    runs(release.reconcile(), "1.10.0+build.5")
    site.list_one(f"{chart_url}@{registry.digests['2.0.0']}", version="2.0.0")
    runs(release.reconcile(), "2.0.0")
    site.list_one(f"{chart_url}:1.2.0", version="1.2.0", digest=digest_of(b"stale"))
    release.edit(chart=source(site.url, version="1.x")).reaches("ChartInvalid", "as in the index")
    runs(release.edit(chart=source(site.url, digest=registry.digests["1.2.0"])), "1.2.0")
    assert front.authorizations() == {None}


def test_an_image_index_is_followed_to_the_chart(space, registry):
    name = f"{space.name}/demo"
    pushed = registry.push(chart(), space.name)
    inner = registry.put_manifest(name, None, registry.manifest(name, pushed))
    image = registry.put_image(name, None)
    outer = registry.put_index(name, "1.0.0", image, inner)
    url = f"oci://{registry.host}/{space.name}"

    release = runs(install(space, source(url, version="1.0.0")), "1.0.0")
    release.edit(chart=source(url, digest=outer["digest"])).ready()
    registry.put_index(name, "1.0.0", image)
    release.edit(chart=source(url, digest=None)).reaches("ChartInvalid", "not a Helm chart")


def test_the_tags_of_images_beside_a_chart_are_passed_over(space, registry):
    registry.push(chart(), space.name)
    registry.push(chart("v1.5.0"), space.name)
    for tag in ["latest", "3", "v2.0.0", "2024.01.15", "1.9.0"]:
        registry.put_image(f"{space.name}/demo", tag)

    runs(install(space, source(f"oci://{registry.host}/{space.name}")), "1.0.0")


def test_a_chart_whose_versions_start_with_v_is_followed_and_not_downgraded(space, registry):
    registry.push(chart("v1.1.0"), space.name)
    release = runs(install(space, source(f"oci://{registry.host}/{space.name}")), "v1.1.0")

    registry.push(chart("1.0.0"), space.name)
    registry.push(chart("v1.2.0"), space.name)
    runs(release.reconcile(), "v1.2.0")


def test_a_registry_without_head_is_asked_with_get(space, site, registry):
    site.intercept = lambda it: (405, {}, b"") if it.command == "HEAD" else registry.relay(it)
    runs(install(space, source(f"oci://{site.host}/charts", version="1.2.0")), "1.2.0")


@pytest.mark.parametrize("login", [LOGIN, {"auth": "MDAwMDo=", "identitytoken": "r3fresh/+"}])
def test_a_token_is_asked_for_with_the_scope_of_the_challenge(space, sites, registry, login):
    """As Azure's registry does: listing tags is a right of its own."""
    front, tokens = sites(), sites()

    def grant(request):
        form = request.rfile.read(int(request.headers.get("Content-Length", 0))).decode()
        fields = parse_qs(form or urlsplit(request.path).query)
        is_known = request.headers["Authorization"] and not form
        if "identitytoken" in login:
            sent = fields.get("grant_type"), fields.get("refresh_token")
            is_known = form and sent == (["refresh_token"], [login["identitytoken"]])
        token = json.dumps({"access_token": fields["scope"][0]}).encode()
        return (200, {}, token) if is_known else (401, {}, b"")

    def answer(request):
        scope = "repository:mirror/demo:" + (
            "metadata_read" if "/tags/" in request.path else "pull"
        )
        if request.headers["Authorization"] == f"Bearer {scope}":
            return registry.relay(request)
        challenge = f'Bearer realm="{tokens.url}/token",service="hosted",scope="{scope}"'
        return 401, {"WWW-Authenticate": challenge}, b""

    front.intercept, tokens.intercept = answer, grant
    put_secret(space, {".dockerconfigjson": json.dumps({"auths": {front.host: login}})})

    runs(install(space, source(f"oci://{front.host}/charts", "login")), "2.0.0")


def test_the_urls_in_an_index_may_have_spaces_and_queries(space, site):
    def serve(request):
        request.path = unquote(request.path)
        return None

    site.intercept = serve
    site.put("my charts/démo 1.tgz", chart())
    site.put("my charts/demo 2.tgz", chart("2.0.0"))
    site.list_one("my charts/démo 1.tgz?a=b c")
    release = runs(install(space, source(site.url, version="*")), "1.0.0")
    site.list_one(f"{site.url}/my charts/demo 2.tgz?d=e", version="2.0.0")
    runs(release.reconcile(), "2.0.0")

    assert [urlsplit(path).query for _, path in site.log if ".tgz" in path] == ["a=b c", "d=e"]


def test_the_query_of_a_repository_goes_to_its_relative_urls_and_is_never_shown(space, sites):
    site, other = sites(), sites()
    site.intercept = lambda request: not request.path.endswith("?sig=hush") and (403, {}, b"")
    site.publish([chart()], "my%20charts/")
    release = install(space, source(f"{site.url}/my charts?sig=hush")).ready()
    assert release.status["history"][-1]["origin"] == f"{site.url}/my charts/demo"

    site.list_one(f"//{other.host}/demo.tgz", "my%20charts/", version="1.1.0")
    release.reconcile().reaches("ChartNotFound", "404")
    assert {path for _, path in other.log} == {"/demo.tgz"}
    shown = space.keelson("status", "app", "-n", space.name, "-o", "json", check=False).stdout
    assert site.url in shown
    assert "hush" not in json.dumps(release.status) + shown


def test_a_pinned_digest_wins_over_a_stale_one_in_the_index(space, site):
    site.put("demo.tgz", chart())
    site.list_one("demo.tgz", digest=digest_of(b"an earlier build")[7:])

    release = install(space, source(site.url, digest=digest_of(chart()))).ready().reconcile()

    assert site.statuses(".tgz") == [200]
    release.edit(chart=source(site.url, digest=digest_of(b""))).reaches(
        "ChartInvalid", "no version"
    )


def test_retry_after_is_honoured_by_every_release_of_the_repository(space, site):
    site.publish([chart()], "other/")
    limit = 429, {"Retry-After": "3600"}, b""
    site.intercept = lambda request: request.path == "/index.yaml" and limit

    first = install(space, source(site.url))
    first.reaches("ChartNotFound", "is not asked again before")
    first.reconcile()
    install(space, source(site.url), "second").reaches("ChartNotFound", "Retry-After")
    install(space, source(f"{site.url}/other"), "other").ready()

    assert site.statuses("/index.yaml").count(429) == 1


def test_a_repository_is_asked_again_once_retry_after_has_passed(space, site):
    site.publish([chart()])
    site.intercept = lambda _: not site.requests and (503, {"Retry-After": "1"}, b"")
    install(space, source(site.url)).ready()


@pytest.mark.parametrize("stage", ["index", "half an index", "archive"])
def test_silent_repositories_delay_no_other(space, site, stage):
    """None of the silent requests has timed out by the time the other release is ready."""
    asked, over = [], threading.Event()

    def stall(request):
        is_index = request.path.endswith(".yaml")
        if not request.path.startswith("/silent") or (is_index and stage == "archive"):
            return None
        if stage == "half an index":
            request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\nentries:\n")
        asked.append(request.path)
        over.wait()
        return None

    site.intercept = stall
    site.publish([chart()], "good/")
    try:
        for number in range(12):
            site.list_one("demo.tgz", f"silent-{number}/", digest=digest_of(chart())[7:])
            install(space, source(f"{site.url}/silent-{number}"), f"silent-{number}")
        eventually(lambda: len(asked) >= 12)
        install(space, source(f"{site.url}/good")).ready()
        assert len(asked) == 12
    finally:
        over.set()
