"""Charts from Helm repositories and OCI registries."""

import gzip
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from charts import chart, crd
from harness.control_plane import ApiError
from repositories import (
    BASIC,
    ENCODED_LOGIN,
    EVERYTHING,
    LOGIN,
    PASSWORD,
    Identity,
    Registry,
    digest_of,
    install,
    put_secret,
    runs,
    source,
)


@pytest.fixture(scope="module")
def identity(tmp_path_factory):
    return Identity(tmp_path_factory.mktemp("identity"), "server")


def redirect(url):
    return 302, {"Location": url}, b""


def test_the_highest_version_in_range_is_installed_and_followed(space, site):
    files = {"crds/w.yaml": crd(space.group)}
    site.publish([chart(number, files) for number in ("1.2.0", "1.10.0", "1.11.0-rc.1", "2.0.0")])

    release = runs(install(space, source(site.url + "/", version="1.x"), interval="1s"), "1.10.0")
    assert release.status["chart"]["digest"] == digest_of(chart("1.10.0", files))
    assert release.status["history"][-1]["origin"] == f"{site.url}/demo"

    site.publish([chart("1.12.0", files)])
    assert runs(release, "1.12.0").status["revision"] == 2
    runs(release.edit(chart=source(site.url, version="*")), "2.0.0")
    release.edit(chart=source(site.url, version="3.x")).reaches("ChartNotFound", "newest is 2.0.0")
    release.edit(chart=source(site.url, version="soon")).reaches("ChartInvalid", "version")
    release.edit(chart=source(site.url, version="*", name="other"))
    release.reaches("ChartNotFound", "no such chart")


def test_an_unchanged_chart_is_not_downloaded_again(space, site, daemon):
    site.publish([chart()])
    release = install(space, source(site.url)).ready().reconcile()
    assert site.statuses("index.yaml")[-1] == 304

    daemon.restart()
    release.reconcile()
    assert site.statuses(".tgz") == [200]

    release.edit(values={"text": "new"}).ready()
    assert release.settings["text"] == "new"


def test_an_entry_without_a_digest_is_downloaded_when_it_changes(space, site):
    site.put("demo.tgz", chart())
    site.list_one("demo.tgz")
    release = install(space, source(site.url)).ready().reconcile()
    assert site.statuses(".tgz") == [200]

    site.put("demo.tgz", chart("1.1.0"))
    site.list_one("demo.tgz", version="1.1.0")
    runs(release.reconcile(), "1.1.0")


def test_an_archive_must_match_the_index_and_the_pinned_digest(space, site):
    site.put("demo.tgz", chart(description="altered"))
    site.list_one("demo.tgz", digest=digest_of(chart()).removeprefix("sha256:"))
    release = install(space, source(site.url))
    release.reaches("ChartInvalid", f"not {digest_of(chart())}")
    assert release.settings is None

    site.publish([chart("1.1.0"), chart("1.2.0")])
    runs(release.edit(chart=source(site.url, digest=digest_of(chart("1.1.0")))), "1.1.0")
    release.edit(chart=source(site.url, version="1.2.0")).reaches("ChartInvalid", "no version")


@pytest.mark.parametrize("form", ["yaml", "compressed json"])
def test_a_large_index_is_streamed(space, site, form):
    entry = {"version": "9.0.0", "description": "\U0001f680 \x7f\x85" + "words " * 300}
    wanted = {"version": "1.0.0", "urls": ["demo.tgz"], "digest": digest_of(chart())[7:]}
    names = [f"chart-{number}" for number in range(17_000)]
    if form == "yaml":
        filler = f"  - version: 9.0.0\n    description: {'words ' * 300}\n"
        index = "entries:\n" + "".join(f"  {name}:\n{filler}" for name in names)
        index += f"  demo: [{json.dumps(wanted)}]\n"
    else:
        index = json.dumps({"entries": {**dict.fromkeys(names, [entry]), "demo": [wanted]}})
        site.compresses = True
    assert len(index) > 30_000_000
    site.put("index.yaml", index)
    site.put("demo.tgz", chart())

    runs(install(space, source(site.url)), "1.0.0")


def test_a_damaged_index_is_explained(space, site):
    release = install(space, source(site.url))
    release.reaches("ChartNotFound", "404")
    for index, words in [
        ("", "has no entries"),
        ("<html>Sign in</html>", "has no entries"),
        ("entries:\n  demo: [{version: 1.0.0\n", "not YAML: line 3"),
        ("entries: {other: " + "[" * 50_000, "nested more than 100 deep"),
        ("entries: {other: " + "x" * 5_000_000 + "}", "larger than the limit of 4 MiB"),
        ("a: &a [{version: 1.0.0}]\nentries: {demo: *a}", "alias"),
        ("entries: {demo: [{version: 1.0.0}]}", "URL for version 1.0.0"),
        (f"entries:\n demo:\n - version: 1.0.0\n   urls: ['ftp://{site.host}']", "neither an http"),
    ]:
        site.put("index.yaml", index)
        release.reconcile().reaches("ChartNotFound", words, timeout=10)


def test_a_compressed_index_is_held_to_the_limit_and_must_be_whole(space, site):
    lines = gzip.compress(b"entries:\n" + (b" a: " + b"b" * 1020 + b"\n") * (129 << 10), 1)
    site.intercept = lambda _: (200, {"Content-Encoding": "gzip"}, lines)
    release = install(space, source(site.url))
    release.reaches("ChartNotFound", "larger than the limit of 128 MiB")

    site.intercept = lambda _: (200, {"Content-Encoding": "gzip"}, lines[:1000])
    release.reconcile().reaches("ChartNotFound", "cut short")


def test_an_archive_past_the_limit_and_a_loop_of_redirects_are_refused(space, site):
    site.put("demo.tgz", bytes(17 << 20))
    site.list_one("demo.tgz")
    release = install(space, source(site.url))
    release.reaches("ChartInvalid", "larger than the limit")

    site.intercept = lambda _: redirect("/again")
    release.reconcile().reaches("ChartNotFound", "more than 10 times")


def test_the_secret_gives_authority_certificate_and_login_and_is_watched(
    space, sites, identity, tmp_path
):
    client = Identity(tmp_path, "client")
    site = sites(identity=identity, client=client)
    site.publish([chart()])
    site.intercept = lambda request: request.headers["Authorization"] != BASIC and (401, {}, b"")
    release = install(space, source(site.url, "login"), interval="100h")
    release.reaches("ChartNotFound", "login does not exist")

    put_secret(space, {"username": "alone"})
    release.reaches("ChartNotFound", "has the key username but not password")
    put_secret(space, {"password": "wrong"})
    release.reaches("ChartNotFound", "SSL certificate")
    data = {
        "ca.crt": identity.certificate.read_text(),
        "tls.crt": client.certificate.read_text(),
        "tls.key": client.key.read_text(),
    }
    put_secret(space, data)
    release.reaches("ChartNotFound", "401")
    put_secret(space, LOGIN)
    release.ready()

    put_secret(space, {**data, **LOGIN, "tls.key": identity.key.read_text()}, "stolen")
    install(space, source(site.url, "stolen"), "thief").reaches("ChartNotFound", "key")


def test_credentials_reach_no_other_host_and_no_message(space, sites, daemon):
    home, other = sites(), sites()
    other.put("demo.tgz", chart())
    other.list_one(f"{other.url}/demo.tgz")
    put_secret(space, LOGIN)
    home.intercept = lambda request: redirect(
        "/moved/index.yaml" if request.path == "/index.yaml" else f"{other.url}/index.yaml"
    )
    release = install(space, source(home.url, "login")).ready()
    assert home.authorizations() == {BASIC}
    assert other.authorizations() == {None}

    home.intercept = lambda _: redirect(f"{other.url}/{PASSWORD}/{ENCODED_LOGIN}?signature=hush")
    release.reconcile().reaches("ChartNotFound", "404")
    told = json.dumps(release.status) + release.event("ChartNotFound") + daemon.output()
    assert [text for text in (PASSWORD, ENCODED_LOGIN, "hush") if text in told] == []


def test_a_redirect_from_https_to_http_is_refused(space, sites, identity):
    secure, plain = sites(identity=identity), sites()
    secure.intercept = lambda _: redirect(f"{plain.url}/index.yaml")
    put_secret(space, {"ca.crt": identity.certificate.read_text()})

    install(space, source(secure.url, "login")).reaches("ChartNotFound", "not HTTPS")
    assert plain.requests == []


def test_the_proxy_of_the_environment_is_used(space, sites, monkeypatch):
    origin, proxy = "http://charts.example.test", sites()
    proxy.publish([chart()])
    for name in ("http_proxy", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    file = space.save(space.release().manifest(chart=source(origin)))

    result = space.keelson("plan", "-f", file, "-o", "json", check=False)

    assert json.loads(result.stdout)["chart"]["version"] == "1.0.0"
    assert proxy.requests[0][0] == f"{origin}/index.yaml"


def test_a_registry_gives_ranges_and_single_versions(space, registry):
    url = f"oci://{registry.host}/charts"
    release = runs(install(space, source(url, version="^1")), "1.10.0+build.5")
    assert release.status["history"][-1]["origin"] == f"{url}/demo"

    for version, found in [("1.11.0-rc.1", "1.11.0-rc.1"), ("v1.2.0", "1.2.0"), ("*", "2.0.0")]:
        runs(release.edit(chart=source(url, version=version)), found)
    assert release.status["chart"]["digest"] == digest_of(chart("2.0.0"))
    release.edit(chart=source(url, version="3.x")).reaches("ChartNotFound", "no tag")
    release.edit(chart=source(url, version="../x")).reaches("ChartInvalid", "nor a tag")


def test_a_pinned_digest_outlasts_a_moved_tag(space, registry):
    url = f"oci://{registry.host}/{space.name}"
    pinned = registry.push(chart(), space.name)
    moved = chart(description="pushed again")
    registry.push(moved, space.name)

    release = install(space, source(url, version="1.0.0", digest=pinned)).ready()
    assert release.status["chart"]["digest"] == digest_of(chart())
    release.edit(chart=source(url, version="2.x")).reaches("ChartInvalid", "outside")
    release.edit(chart=source(url, version="1.0.0", digest=digest_of(moved))).ready()
    assert release.status["chart"]["digest"] == digest_of(moved)
    release.edit(chart=source(url, digest=digest_of(b""))).reaches("ChartInvalid", "has the digest")


def test_a_registry_takes_a_login_from_a_docker_config(space, identity, tmp_path):
    registry = Registry(tmp_path, identity)
    try:
        registry.push(chart(), "private")
        authority = {"ca.crt": identity.certificate.read_text()}
        put_secret(space, authority)
        release = install(space, source(f"oci://{registry.host}/private", "login"))
        release.reaches("ChartNotFound", "401")

        auths = {"127.0.0.1:1": {"auth": ENCODED_LOGIN}}
        put_secret(space, {".dockerconfigjson": json.dumps({"auths": auths})})
        release.reaches("ChartNotFound", f"no entry for {registry.host}")
        auths[f"https://{registry.host}/v1/"] = {"auth": ENCODED_LOGIN}
        put_secret(space, {".dockerconfigjson": json.dumps({"auths": auths})})
        release.ready()
    finally:
        registry.close()


def guard(front, registry, tokens, storage):
    """Has `front` serve the registry as hosted ones do: tokens, pages, and blobs from elsewhere."""

    def grant(request):
        wanted = {"service": ["a, b"], "scope": ["repository:charts/demo:pull"]}
        is_right = parse_qs(urlsplit(request.path).query) == wanted
        is_known = request.headers["Authorization"] == BASIC
        return (200, {}, b'{"access_token": "t0ken"}') if is_right and is_known else (401, {}, b"")

    def answer(request):
        if request.headers["Authorization"] != "Bearer t0ken":
            challenge = f'Bearer realm="{tokens.url}/token",service="a, b",scope="registry:all:*"'
            return 401, {"WWW-Authenticate": challenge}, b""
        if "/blobs/" in request.path:
            return 307, {"Location": storage.url + request.path}, b""
        if "/tags/" not in request.path:
            return registry.relay(request)
        tags = ["latest", "9", *sorted(number.replace("+", "_") for number in registry.digests)]
        page = int(parse_qs(urlsplit(request.path).query).get("page", [0])[0])
        link = {"Link": f'</v2/charts/demo/tags/list?page={page + 1}>; rel="next"'}
        return 200, link if tags[page + 1 :] else {}, json.dumps({"tags": [tags[page]]}).encode()

    front.intercept, tokens.intercept, storage.intercept = answer, grant, registry.relay


def test_a_hosted_registry_with_tokens_pages_and_redirects(space, sites, registry):
    front, tokens, storage = sites(), sites(), sites()
    guard(front, registry, tokens, storage)
    put_secret(space, LOGIN)

    release = runs(install(space, source(f"oci://{front.host}/charts", "login")), "2.0.0")
    release.reconcile()

    assert front.authorizations() == {None, "Bearer t0ken"}
    assert storage.authorizations() == {None}
    assert storage.statuses("/blobs/") == [200]


def test_a_tenant_fetches_nothing_by_default(space, site):
    site.publish([chart()])
    space.grant("tenant", EVERYTHING)

    release = install(space, source(site.url), serviceAccountName="tenant")

    release.reaches("Forbidden", "--allowed-repositories")
    assert site.requests == []


def test_a_tenant_stays_inside_the_allowed_prefixes(space, sites, registry, daemon):
    site, outside, front, storage = sites(), sites(), sites(), sites()
    guard(front, registry, outside, storage)
    site.publish([chart()], "team/")
    space.grant("tenant", EVERYTHING)
    daemon.trusted = "nobody"
    shorter_port = outside.url[:-1]
    prefixes = [f"{site.url}/team", shorter_port, f"oci://{front.host}/charts"]
    prefixes += [f"oci://{registry.host}/charts/"]
    daemon.restart("--allowed-repositories", ",".join(prefixes))
    release = install(space, source(f"{site.url}/team"), serviceAccountName="tenant").ready()
    runs(release.edit(chart=source(f"oci://{registry.host}/charts", version="*")), "2.0.0")

    for url in [
        outside.url,
        f"{site.url}/team-b",
        f"{site.url}/team/../private",
        f"{site.url}/team/%2e%2e/private",
        f"{site.url}/team/..%2Fprivate",
        f"oci://{registry.host}/charts/../private",
        f"oci://{front.host}/charts",  # its token service is outside
    ]:
        release.edit(chart=source(url)).reaches("Forbidden", "may not fetch")

    release.edit(chart=source(f"{site.url}/team"))
    for url, reason, words in [
        (f"{outside.url}/a.tgz", "Forbidden", "/a.tgz"),
        (f"//{outside.host}/b.tgz", "Forbidden", "/b.tgz"),
        ("../private/c.tgz", "Forbidden", "/c.tgz"),
        (f"{shorter_port}@{outside.host}/d.tgz", "ChartNotFound", "user name"),
    ]:
        site.list_one(url, "team/")
        release.reconcile().reaches(reason, words)
    site.intercept = lambda _: redirect(f"{outside.url}/e.yaml")
    release.reconcile().reaches("Forbidden", "/e.yaml")

    assert outside.requests == []
    assert all(path.startswith("/team/") and "private" not in path for path, *_ in site.requests)


def test_a_wrong_prefix_stops_the_operator_from_starting(space):
    flags = ["--listen", "127.0.0.1:0", "--allowed-repositories", "127.0.0.1/charts"]
    result = space.keelson("run", *flags, check=False)
    assert result.returncode == 1
    assert "--allowed-repositories, prefix 1: it needs http://" in result.stderr


def test_the_schema_refuses_a_wrong_source(space, site):
    for wrong, words in [
        ({}, "exactly one"),
        ({"configMap": {"name": "a"}, **source(site.url)}, "exactly one"),
        (source(f"http://user:word@{site.host}"), "secretRef"),
        (source(f"oci://{site.host}?token=1"), "perhaps a path"),
        (source(site.url, name="../up"), "repository.name"),
        (source(site.url, plainHTTP=True), "plainHTTP"),
    ]:
        with pytest.raises(ApiError, match=words):
            install(space, wrong)


def test_fluxs_keys_and_the_systems_authorities_count_together(
    space, sites, identity, tmp_path, operators, monkeypatch
):
    client = Identity(tmp_path, "client")
    public, private = sites(identity=identity), sites(identity=identity, client=client)
    for site in public, private:
        site.publish([chart()])
    pem = {"caFile": identity.certificate, "certFile": client.certificate, "keyFile": client.key}
    put_secret(space, {key: path.read_text() for key, path in pem.items()})
    put_secret(space, {"ca.crt": client.certificate.read_text()}, "other")
    operator = operators()
    install(space, source(private.url, "login"), "keys").ready()

    monkeypatch.setenv("SSL_CERT_FILE", str(identity.certificate))
    operator.restart()
    for name, secret in ("plain", None), ("added", "other"):
        assert install(space, source(public.url, secret), name).ready().settings


@pytest.mark.parametrize("key", ["127.*.0.1:{port}", "https://127.0.0.1:{port}/team/demo"])
def test_a_docker_config_may_name_a_wildcard_or_a_path(space, site, key):
    site.publish([chart()], "team/")
    port = site.host.split(":")[1]
    wrong = {"username": "other", "password": "wrong"}
    auths = {f"*.1:{port}": wrong, f"{site.host}/te": wrong, key.format(port=port): LOGIN}
    put_secret(space, {".dockerconfigjson": json.dumps({"auths": auths})})
    install(space, source(f"{site.url}/team", "login")).ready()
    assert site.authorizations() == {BASIC}


def test_build_metadata_that_is_named_has_to_match(space, site):
    site.publish([chart("1.0.0+build7")])
    release = install(space, source(site.url, version="1.0.0+build8"))
    release.reaches("ChartNotFound")
    runs(release.edit(chart=source(site.url, version="1.0.0")), "1.0.0+build7")


@pytest.mark.parametrize("heeds_last", [True, False])
def test_a_list_of_tags_that_is_cut_without_a_link_is_read_on(space, site, registry, heeds_last):
    tags = [*(f"0.0.{number:03}" for number in range(99)), "1.2.0", "2.0.0"]

    def answer(request):
        if "/tags/" not in request.path:
            return registry.relay(request)
        last = parse_qs(urlsplit(request.path).query).get("last", [""])[0] if heeds_last else ""
        return 200, {}, json.dumps({"tags": [tag for tag in tags if tag > last][:100]}).encode()

    site.intercept = answer
    release = runs(
        install(space, source(f"oci://{site.host}/charts")), "2.0.0" if heeds_last else "1.2.0"
    )
    assert release.revisions() == [1]
