"""Archives, directories and Chart.yaml."""

import gzip
import tarfile

import pytest
from sample_charts import archive, chart, dependency, printing

LIST_FILES = "files: [{{ range $name, $_ := .Files }}{{ quote $name }}, {{ end }}]\n"
HEAD = "apiVersion: v2\nname: app\nversion: 1.0.0\n"


@pytest.mark.parametrize("form", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_long_paths_survive_in_every_tar_format(template, form):
    path = "d" * 90 + "/é" + "f" * 80
    files = chart({"templates/a.yaml": LIST_FILES, path: "x" * 512})
    assert path in template.same(archive(files, tar_format=form))


def test_an_archive_may_be_several_gzip_members(template):
    tar = gzip.decompress(archive(chart(values={"a": 1})))
    assert '"a":1' in template.same(gzip.compress(tar[:700]) + gzip.compress(tar[700:]))


def test_paths_in_an_archive_are_shortened(template):
    files = chart({"templates/a.yaml": LIST_FILES, "./a//b/../c": ""})
    assert '"a/c"' in template.same(archive(files))


@pytest.mark.parametrize("path", ["../evil", "a/../../evil", "/etc/evil", "c:/evil"])
def test_a_path_cannot_leave_the_chart(template, path):
    assert "outside the chart" in template.both_refuse(archive(chart() | {path: "x"}))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (archive(chart())[:120], "truncated"),
        (gzip.compress(gzip.decompress(archive(chart()))[:1100]), "truncated"),
        (b"name: app\n", "not a gzip file"),
        (gzip.compress(b"text " * 500), "not a tar file"),
        (archive({"values.yaml": "a: 1"}), "no Chart.yaml"),
        (archive(chart(), prefix=""), "outside the chart"),
    ],
    ids=["cut gzip", "cut tar", "text", "gzipped text", "no Chart.yaml", "no directory"],
)
def test_a_bad_archive_is_refused_with_its_cause(template, content, cause):
    assert cause in template.both_refuse(content)


def test_a_wrong_gzip_checksum_is_noticed(template):
    content = bytearray(archive(chart()))
    content[-6] ^= 1
    assert "damaged" in template.refusal(bytes(content))


def test_subcharts_load_from_archives_inside_archives(template):
    inner = archive(chart(name="inner", values={"depth": 2}))
    middle = archive(chart(name="middle") | {"charts/inner-1.0.0.tgz": inner})
    hidden = {"charts/_off/x": "", "charts/.off.tgz": "", "charts/middle.tgz.prov": "signed"}
    top = chart() | hidden | {"charts/middle.tgz": middle, "templates/f.yaml": LIST_FILES}
    assert "app/charts/middle/charts/inner/templates" in template.same(archive(top))


def test_a_stray_file_among_the_subcharts_is_refused(template):
    assert "charts/README.md" in template.both_refuse(chart() | {"charts/README.md": "x"})


def test_a_directory_named_like_an_archive_is_refused(template):
    assert "charts/db.tgz" in template.both_refuse(chart(subcharts=[chart(name="db.tgz")]))


@pytest.mark.parametrize(
    "rules",
    [
        "*.txt",
        "# note\n\n  docs/  \n",
        "/a.txt",
        "docs/*.md",
        "deep/",
        "a.txt/",
        "[ab].???",
        "*.md\r\nb.txt\r\n",
        "\ufeffa.txt",
        "!*.yaml",
        "![Ctv]*",
        "docs/**",
        "[a",
        "[!a].txt",
        "[^a].txt",
        "[a-b].txt",
        "[[:alpha:]].txt",
        r"\a.tx[\t]",
        "[a-]",
        "[]",
        "a\\",
    ],
)
def test_helmignore_leaves_out_what_helm_does(template, rules):
    names = ["a.txt", "b.txt", "docs/a.txt", "docs/r.md", "docs/deep/r.md", "templates/.swap"]
    files = dict.fromkeys(names, "{{") | {"templates/values.yaml": LIST_FILES, ".helmignore": rules}
    template.agrees(chart(files))


def test_a_symbolic_link_is_followed_with_a_warning(template, on_disk, tmp_path):
    (tmp_path / "outside").write_text("linked")
    path = on_disk(printing('.Files.Get "link"'))
    (path / "link").symlink_to(tmp_path / "outside")
    result = template.agrees(path)
    assert "linked" in result.stdout
    assert "symbolic link" in result.stderr


def test_a_loop_of_links_ends(template, on_disk):
    path = on_disk(chart())
    (path / "loop").symlink_to(".")
    assert "loop/loop" in template.refusal(path)


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "appVersion: 1.10\nkeywords: [1, yes, a]\nannotations: {a: 1, b: ~}",
        HEAD + 'description: "two\\nlines\\tand\\u0007a bell\\u200b"\nunknown: [1]',
        HEAD + "maintainers: [{name: a, email: b, url: c}]\nsources: [x]\ndeprecated: true",
        HEAD + "home: h\nicon: i\ntype: application\ncondition: c\ntags: t\nkubeVersion: '>=1'",
        HEAD + "AppVersion: case\nkeywords:\nmaintainers: []\ndependencies: []",
        HEAD + "annotations: {}\nsources: []",
        "name: old\nversion: v1.2",
        "\ufeff" + HEAD.replace("\n", "\r\n"),
    ],
)
def test_templates_see_chart_yaml_as_in_helm(template, text):
    assert '"IsRoot":true' in template.same(printing(".Chart") | {"Chart.yaml": text})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("apiVersion: v2\nversion: 1.0.0", "name is required"),
        ("apiVersion: v2\nname: app", "version is required"),
        (HEAD.replace("1.0.0", "one"), "not a semantic version"),
        (HEAD.replace("app", "a/b"), "must not be a path"),
        (HEAD.replace("app", ".."), "must not be a path"),
        (HEAD.replace("v2", "v3"), "must be v1 or v2"),
        (HEAD + "type: plugin", "application or library"),
        (HEAD + "type: library", "library chart"),
        (HEAD + "keywords: a", "keywords must be a list"),
        (HEAD + "maintainers: [~]", "maintainers must be a list of maps"),
        (HEAD + "deprecated: 'yes'", "true or false"),
        (HEAD + "dependencies: [{name: a, alias: a.b}]", "alias"),
        (HEAD + "dependencies: [{name: a}, {name: a}]", "two dependencies"),
        (HEAD + "dependencies: [{name: a}]", "missing from charts/"),
        (HEAD + "kubeVersion: <1.20", "asks for Kubernetes <1.20"),
        ("- a", "map of fields"),
        ("a: [", "Chart.yaml: yaml: line"),
    ],
)
def test_a_bad_chart_yaml_is_refused_with_its_cause(template, text, cause):
    assert cause in template.both_refuse(chart() | {"Chart.yaml": text})


@pytest.mark.parametrize("api_version", ["v1", "v2"])
def test_requirements_yaml_lists_the_dependencies(template, api_version):
    files = chart(apiVersion=api_version, subcharts=[chart(name="db")]) | {
        "requirements.yaml": "dependencies: [{name: db, version: 1.x, alias: store}]",
        "requirements.lock": "digest: x",
        "Chart.lock": "digest: x",
        "templates/files.yaml": LIST_FILES,
    }
    assert "charts/store/" in template.same(files)


@pytest.mark.parametrize(
    ("listed", "name"),
    [("", "db"), ("[]", "db"), ("[{name: db}]", "store"), ("[{alias: ''}]", "db")],
)
def test_requirements_yaml_is_laid_over_chart_yaml(template, listed, name):
    app = chart(subcharts=[chart(name="db")], dependencies=[dependency("db", alias="store")])
    assert f"charts/{name}/" in template.same(
        app | {"requirements.yaml": f"dependencies: {listed}"}
    )


@pytest.mark.parametrize("name", ["Chart.lock", "requirements.lock"])
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("generated: 2024-02-29T10:00:00.123456789+02:00\nversion: [1]", 0),
        ("generated:", 0),
        ("generated: 2024-02-29", 1),
        ("generated: ''", 1),
        ("digest: [1]", 1),
        ("dependencies: none", 1),
    ],
)
def test_a_lock_file_has_fields_of_its_own(template, name, text, status):
    assert template.agrees(chart() | {name: text}).returncode == status


def test_a_library_chart_lends_only_its_partials(template):
    library = chart(
        {"templates/_h.tpl": '{{ define "hello" }}hi{{ end }}', "templates/a.yaml": "{{ broken"},
        name="lib",
        type="library",
    )
    app = printing('include "hello" .', subcharts=[library], dependencies=[dependency("lib")])
    assert '"hi"' in template.same(app)
