"""Built-in objects, the order of rendering, and the printed manifests."""

import subprocess

import pytest
from harness.helm_output import comparable, helm_version
from sample_charts import chart, manifest, printing

FILES = {"a.txt": "one\ntwo\n", "conf/b.ini": "k=v", "conf/deep/c.ini": "\ufeffx\n\n", "empty": ""}
KINDS = ["Zebra", "Deployment", "Apple", "Service", "Namespace", "ValidatingWebhookConfiguration"]
MIXED = chart(
    {
        "crds/b.yaml": "a: 1\n---\nb: 2\n\n",
        "crds/a.JSON": "{}",
        "crds/README.md": "no",
        "templates/kinds.yaml": "---\n".join(map(manifest, KINDS)),
        "templates/deep/more.yaml": manifest("Service", "first") + "\n\n",
        "templates/hook.yaml": manifest("Job", hook="Pre-Install, post-upgrade"),
        "templates/test.yaml": manifest("Pod", hook="test"),
        "templates/old.yaml": manifest("Secret", hook="crd-install"),
        "templates/empty.yaml": "  \n",
        "templates/_partial.yaml": "{{ fail }}",
        "templates/NOTES.txt": "not: [yaml",
    },
    subcharts=[chart({"crds/c.yml": "c: 1\n", "templates/s.yaml": manifest("Service")}, name="db")],
)


@pytest.mark.parametrize(
    "expression",
    [
        'list (.Files.Get "a.txt") (.Files.Get "none") (.Files.GetBytes "a.txt") (.Files.GetBytes "none")',
        'list (.Files.Lines "a.txt") (.Files.Lines "conf/deep/c.ini") (.Files.Lines "none")',
        'list (.Files.Glob "conf/**").AsConfig (.Files.Glob "**").AsSecrets (.Files.Glob "no").AsConfig',
        *(
            f".Files.Glob `{pattern}`"
            for pattern in [
                "*",
                "**.ini",
                "conf/*",
                "conf/**/*.ini",
                "{a,e}*",
                "[!a]*",
                "?.txt",
                "[a",
                "[a-c].txt",
                "[a-cx].txt",
                "[xa-c].txt",
            ]
        ),
        "list .Release .Template (typeOf .) (typeOf .Values) (typeOf .Files) (len .)",
        "list .Capabilities.KubeVersion .Capabilities.APIVersions .Capabilities.KubeVersion.GitVersion",
        'list (quote .Capabilities.KubeVersion) (.Capabilities.KubeVersion | printf "%s")',
        'list .Capabilities.KubeVersion.String (tpl "{{ .Capabilities.KubeVersion }}" .)',
        'tpl "{{ .v }}" (dict "v" .Capabilities.KubeVersion)',
        'toString .Capabilities | splitList "[" | first',
        '.Capabilities.HelmVersion.Version | splitList "+" | first',
        'list (.Capabilities.APIVersions.Has "apps/v1") (.Capabilities.APIVersions.Has "v1/Pod")',
        'list .Values.AsMap .Values.YAML (.Values.Table "a") (.Values.PathValue "a.b")',
    ],
)
def test_built_in_objects_behave_as_in_helm(template, expression):
    assert "result:" in template.same(printing(expression, values={"a": {"b": 1}}) | FILES)


def test_the_files_cannot_be_changed_as_a_table(template):
    forge = '{{ $_ := set .Values "f" .Files }}{{ $_ := set (.Values.Table "f") "x" 1+1i }}'
    source = chart({"templates/a.yaml": forge + '{{ .Files.Get "x" }}'})
    assert 'there is no map at "f"' in template.both_refuse(source)


def test_an_empty_file_has_no_lines(template):
    source = chart({"templates/a.yaml": 'lines: {{ .Files.Lines "blank" | toJson }}', "blank": ""})
    assert template.run(source).stdout.endswith("lines: []\n")
    if helm_version() >= (4, 3):
        template.same(source)


@pytest.mark.parametrize(
    "flags",
    [
        "--kube-version 1.30",
        "--kube-version v1.34.3-gke.1+x",
        "--kube-version 1",
        "-a a/v1,b/v1 --api-versions c/v1/Kind",
        "--is-upgrade -n other",
        "--create-namespace --dry-run=client --wait --timeout 1m --skip-crds",
        "--atomic --force --hide-notes --render-subchart-notes",
        "--plain-http --pass-credentials --insecure-skip-tls-verify",
        "--name-template other",
    ],
)
def test_flags_reach_the_built_in_objects(template, flags):
    expression = "list .Release .Capabilities.KubeVersion .Capabilities.APIVersions"
    template.agrees(printing(expression, kubeVersion=">=1.30"), *flags.split())


@pytest.mark.parametrize(
    "names", [[], ["-g"], ["--name-template", '{{ "AB" | lower }}'], ["Bad_Name"], ["x" * 54]]
)
def test_the_release_is_named_as_in_helm(keelson, on_disk, names):
    arguments = ["template", *names, on_disk(printing(".Release.Name"))]
    helm, ours = (subprocess.run([p, *arguments], capture_output=True) for p in ("helm", keelson))
    assert (ours.returncode, ours.stdout) == (helm.returncode, helm.stdout)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--include-crds",
        "--no-hooks",
        "--skip-tests",
        "-s templates/test.yaml -s templates/kinds.yaml",
        "-s templates/*/* --show-only charts/db/templates/s.yaml",
        "-s crds/b.yaml --include-crds",
    ],
)
def test_manifests_are_ordered_and_chosen_as_in_helm(template, flags):
    assert "# Source:" in template.same(MIXED, *flags.split())


def test_show_only_refuses_a_template_without_output(template):
    assert "templates/empty.yaml" in template.both_refuse(MIXED, "-s", "templates/empty.yaml")


@pytest.mark.parametrize("flags", [[], ["--release-name", "--include-crds"]])
def test_output_dir_holds_the_files_that_helm_writes(template, tmp_path, flags):
    def written(program):
        folder = tmp_path / ("theirs" if program else "ours")
        result = template.run(MIXED, "--output-dir", folder, *flags, program=program)
        paths = folder.rglob("*.*")
        files = {path.relative_to(folder): comparable(path.read_text()) for path in paths}
        return result.stdout.replace(str(folder), ""), files

    assert written(None) == written("helm")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "---",
        "---\n---\na: 1\n---\n",
        "\n\n  a: 1  \n\n\n---\n\n---\n   \n---\n---\nb: 2\n",
        "a: 1\n--- # remark\nb: 2\n---c: 3\n----: 4",
        "a: 1\r\n---\r\nb: 2\r\n\r\n",
        "# only a comment\n\n",
        "a: |+\n  kept\n\n\n---\nb: |\n  ---\n",
        "a: 1\n...\nb: [",
        "Kind: Namespace\n---\nkind: 5\n---\nkind: Pod\nmetadata:",
        "metadata: {annotations: {helm.sh/hook: }}",
        "metadata: {annotations: {helm.sh/hook: 'test,'}}",
    ],
)
def test_output_is_cut_into_documents_as_in_helm(template, text):
    template.same(chart({"templates/a.yaml": text}))
    template.same(chart({"templates/a.yaml": text, "templates/b.yaml": manifest("Zebra")}))


@pytest.mark.parametrize(
    ("text", "documents"),
    [
        ("a: 1\n---\nb: 2\n", ["a: 1\n", "b: 2"]),
        ("\n a: 1  \n\n \n--- \n\nb: 2\n---\n", ["a: 1  \n\n \n", "b: 2"]),
        ("---\n---\na: 1\n---\n \n---\n---\nb: 2", ["a: 1\n", "b: 2"]),
        ("a: |+\n  kept\n\n---b: 2", ["a: |+\n  kept\n\n", "b: 2"]),
        ("a: 1\r\n---\r\nb: 2", ["a: 1\r\n", "b: 2"]),
    ],
)
def test_a_document_keeps_the_space_before_a_separator(template, text, documents):
    printed = template.run(chart({"templates/a.yaml": text})).stdout
    assert printed == "".join(
        f"---\n# Source: app/templates/a.yaml\n{each}\n" for each in documents
    )


@pytest.mark.parametrize(
    "text",
    ["a: [", "words", "- a", "kind: [a]", "metadata: x", "metadata: {annotations: {a: {}}}"],
)
def test_output_that_is_no_manifest_names_its_template(template, text):
    assert "app/templates/a.yaml" in template.both_refuse(chart({"templates/a.yaml": text}))


def test_templates_run_in_helms_order_and_share_their_values(template):
    def source(name):
        step = f'{{{{ $_ := set .Values "log" (print .Values.log " {name}") }}}}'
        return f'{{{{ define "who" }}}}{name}{{{{ end }}}}{step}log: {{{{ .Values.log }}}} {{{{ include "who" . }}}}'

    names = ["a.yaml", "b.yaml", "deep/a.yaml", "z.yaml"]
    files = {f"templates/{name}": source(name) for name in names}
    subchart = chart({"templates/a.yaml": source("db")}, name="db")
    output = template.same(chart(files, values={"log": "start"}, subcharts=[subchart]))
    assert "deep/a.yaml z.yaml b.yaml a.yaml" in output


def test_the_chart_that_helm_creates_renders_alike(template, tmp_path):
    subprocess.run(["helm", "create", tmp_path / "web"], check=True, capture_output=True)
    switches = "ingress.enabled=true,autoscaling.enabled=true,httpRoute.enabled=true"
    assert "kind: Ingress" in template.same(tmp_path / "web", "--set", switches)


def test_notes_can_refuse_the_values(template):
    message = template.both_refuse(chart({"templates/NOTES.txt": '\n{{ fail "set a password" }}'}))
    assert "app/templates/NOTES.txt:2" in message
    assert "set a password" in message


def test_a_message_cannot_drive_the_terminal(template):
    assert "\\x1b[2k" in template.refusal(printing('fail "\\x1b[2k"')).lower()
