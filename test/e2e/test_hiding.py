"""No output shows what depends on a secret, and the rest still shows."""

import base64
import hashlib
import json
import os
import random
import string
from urllib.parse import quote_plus

import pytest
from charts import DEPLOYMENT, chart, hook_job
from cluster import eventually
from space import encode
from users import claim

FILE = [{"kind": "Secret", "name": "v"}]
FUNCTIONS = {
    "urlquery": quote_plus,
    "b64enc": encode,
    "b32enc": lambda text: base64.b32encode(text.encode()).decode(),
    "upper": str.upper,
    "lower": str.lower,
    "swapcase": str.swapcase,
    "sha256sum": lambda text: hashlib.sha256(text.encode()).hexdigest(),
    "trunc 9": lambda text: text[:9],
    "trunc -7": lambda text: text[-7:],
    "repeat 2": lambda text: text * 2,
    'replace "a" "4"': lambda text: text.replace("a", "4"),
    'printf "<%s>"': lambda text: f"<{text}>",
    "b64enc | b64dec": str,
    'dict "k" | toYaml | fromYaml | values | first': str,
    'list "x" | toJson | fromJsonArray | last': str,
    'include "same"': str,
    'required "no"': str,
}
HELPER = {"templates/_same.tpl": '{{ define "same" }}{{ . }}{{ end }}'}
SOURCES = [
    ".Values.auth.password",
    "keys .Values.tokens | first",
    '(lookup "v1" "Secret" .Release.Namespace "found").data.k | b64dec',
]


def put_secret(space, name="v", **data):
    data = {key.replace("_", "."): encode(text) for key, text in data.items()}
    body = {"apiVersion": "v1", "kind": "Secret", "data": data}
    space.cluster.apply(space.path("secrets", name), body)


def put_values(space, **values):
    put_secret(space, values_yaml=json.dumps(values))


def settings(name, *lines):
    return f"---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n" + "".join(
        f"  {line}\n" for line in lines
    )


def plan(space, release, archive, *flags, **spec):
    arguments = ["-f", space.save(release.manifest(**spec)), "--chart", space.save(archive)]
    result = space.keelson("plan", *arguments, *flags, check=False)
    return result.stdout + result.stderr


def fields(space, release, archive, *flags, **spec):
    result = json.loads(plan(space, release, archive, "-o", "json", *flags, **spec))
    changed = [field for item in result["objects"] for field in item.get("fields", [])]
    return {field["path"]: (field.get("before"), field.get("after")) for field in changed}


def told(space, daemon, start):
    statuses = [item.get("status") for item in space.cluster.get(space.releases)["items"]]
    events = [item["message"] for item in space.cluster.get(space.path("events"))["items"]]
    texts = [json.dumps(statuses, ensure_ascii=False), *events, daemon.output(start)]
    return "\n".join([*texts, daemon.fetch("/metrics")[1]])


class Chains:
    """Makes expressions that pass a secret through functions, and remembers what they give."""

    def __init__(self, dice, space):
        self.dice = dice
        self.secrets = [self.draw() for _ in SOURCES]
        self.images = set(self.secrets)
        password, token, found = self.secrets
        put_values(space, auth={"password": password}, tokens={token: "reader"}, replicas=1)
        put_secret(space, "found", k=found)

    def draw(self):
        rest = self.dice.choices(string.ascii_letters + "#&/:@ +", k=self.dice.choice([0, 9, 24]))
        core = f"{self.dice.choice('QXZ')}{self.dice.randint(2, 9)}{self.dice.choice('jqz')}"
        return self.dice.choice(["", "#"]) + "".join(rest).strip() + core

    def make(self, *ending):
        index = self.dice.randrange(len(SOURCES))
        names = self.dice.choices(list(FUNCTIONS), k=self.dice.randint(0, 3))
        image = self.secrets[index]
        for name in names:
            image = FUNCTIONS[name](image)
            self.images.add(image)
        for name in ending:
            image = FUNCTIONS[name](image)
        self.images.add(image)
        return " | ".join([SOURCES[index], *names, *ending])

    def word(self):
        return "{{ " + self.make("sha256sum", "trunc 9") + " }}"

    def objects(self):
        lines = [f"f{i}: {{{{ {self.make()} | quote }}}}" for i in range(8)]
        lines += [f"k{i}-{self.word()}: public" for i in range(2)]
        return settings("c", *lines) + settings(f"n-{self.word()}", "a: b") + self.remembered()

    def remembered(self):
        """Objects that the status has to name: one is retained, and one holds a generated value."""
        spec = claim("x", volumeName="volume")["spec"]
        return (
            "---\napiVersion: v1\nkind: PersistentVolumeClaim\n"
            f"metadata:\n  name: p-{self.word()}\nspec: {json.dumps(spec)}\n"
            f"---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: s-{self.word()}\n"
            "stringData:\n  k: {{ randAlphaNum 12 | quote }}\n"
        )

    def assert_absent(self, output):
        for image in self.images:
            for form in (image, json.dumps(image)[1:-1]):
                # Three characters also turn up in digests and in the names of namespaces.
                pieces = output.split(form)
                for before, after in zip(pieces, pieces[1:], strict=False):
                    is_chance = len(form) < 6 and (before[-1:].isalnum() or after[:1].isalnum())
                    assert is_chance, f"{before[-200:]}[[{form}]]{after[:80]}"


@pytest.mark.parametrize("turn", range(int(os.environ.get("KEELSON_ROUNDS", "1")) * 3))
def test_a_secret_shows_nowhere_after_any_chain_of_functions(space, daemon, turn):
    start = daemon.mark()
    chains = Chains(random.Random(f"{os.environ.get('KEELSON_SEED', '1')}/{turn}"), space)

    def pack(version, text):
        return chart(version, {**HELPER, "templates/a.yaml": text})

    release = space.install(pack("1.0.0", chains.objects()), valuesFrom=FILE).ready()
    label = f'{{{{ {chains.make()} | printf "%s!" | quote }}}}'
    rejected = f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n  labels:\n    l: {label}\n"
    failing = f'{{{{ {chains.make()} | printf "no luck with %s here" | fail }}}}'
    outputs = []
    for archive, reason, text in [
        (pack("1.1.0", chains.objects()), "Succeeded", "1.1.0"),
        (pack("1.2.0", failing), "RenderFailed", "no luck with"),
        (pack("1.3.0", rejected), "UpgradeFailed", "Invalid value"),
    ]:
        for form in ("text", "json", "markdown"):
            outputs.append(plan(space, release, archive, "-o", form, valuesFrom=FILE))
            assert text in outputs[-1]
        release.put_chart(archive).reaches(reason, text)
        outputs.append(told(space, daemon, start))
    outputs.append(space.keelson("plan", "--delete", "app", "-n", space.name, check=False).stdout)
    release.delete()
    chains.assert_absent("\n".join([*outputs, told(space, daemon, start)]))


def test_a_secret_name_is_masked_in_the_status_and_still_protects_its_object(space, daemon):
    start = daemon.mark()
    put_values(space, tenant="zq7x4k")
    spec = json.dumps(claim("x", volumeName="volume")["spec"])
    text = (
        '{{ $name := printf "of-%s" .Values.tenant }}\n'
        '{{ if not (lookup "v1" "ConfigMap" .Release.Namespace $name) }}\n'
        + settings("{{ $name }}", "a: b")
        + "{{ end }}\n{{ if .Release.IsInstall }}\n---\napiVersion: v1\n"
        f"kind: PersistentVolumeClaim\nmetadata:\n  name: {{{{ $name }}}}\nspec: {spec}\n{{{{ end }}}}"
    )
    release = space.install(chart(files={"templates/a.yaml": text}), valuesFrom=FILE).ready()

    release.upgrade(chart("1.1.0", {"templates/a.yaml": text})).reconcile()

    assert space.find("configmaps", "of-zq7x4k")
    assert {item["kind"] for item in release.status["retained"]} == {
        "ConfigMap",
        "PersistentVolumeClaim",
    }
    assert "zq7x4k" not in told(space, daemon, start)
    release.edit(disposable=[{"kind": "PersistentVolumeClaim"}]).ready().delete()
    left = space.find("persistentvolumeclaims", "of-zq7x4k")
    assert not left or "deletionTimestamp" in left["metadata"]


def test_what_does_not_depend_on_a_secret_still_shows(space):
    put_values(space, replicas=1, enabled=True, user="app", mode="fast")
    text = '{{ if and .Values.enabled (eq .Values.mode "fast") }}\n' + DEPLOYMENT + "{{ end }}"
    archive = chart(files={"templates/a.yaml": text})
    release = space.install(archive, valuesFrom=FILE).ready()
    assert "Revision 1 is deployed" in release.reaches("Succeeded")

    put = {"valuesFrom": FILE, "values": {"image": "example.test/app:2"}}
    assert fields(space, release, archive, **put) == {
        "spec.template.spec.containers[0].image": ("example.test/app:1", "example.test/app:2")
    }
    failing = chart(files={"templates/a.yaml": '{{ fail "1 of them is true" }}'})
    release.put_chart(failing).reaches("RenderFailed", "1 of them is true")


def test_the_old_side_stays_hidden_after_its_secret_is_gone(space):
    put_values(space, pin=42)
    old = chart(files={"templates/a.yaml": settings("c", "p: {{ add .Values.pin 1 | quote }}")})
    release = space.install(old, valuesFrom=FILE).ready()
    new = chart(files={"templates/a.yaml": settings("c", "p: none")})
    assert fields(space, release, new) == {"data.p": ("(hidden)", "none")}


def test_the_old_side_of_a_revision_by_helm_is_not_shown(space):
    space.helm("install", "app", space.save(chart()), "--set", "text=earlier")
    changed = fields(space, space.release(), chart(), values={"text": "later"})
    assert changed["data.text"] == ("(hidden)", "later")


@pytest.mark.parametrize(
    "value, expression",
    [
        (encode("open-sesame"), "b64dec .Values.v"),
        ('{"db": {"word": "open-sesame"}}', "(fromJson .Values.v).db.word"),
        ("me:open-sesame", 'index (splitList ":" .Values.v) 1'),
        ("1.2.3-open-sesame", "(semver .Values.v).Prerelease"),
        ("", 'printf "open-sesame-%s" (randAlphaNum 8)'),
        ("", '(genCA "open-sesame" 1).Cert'),
    ],
)
def test_a_parsed_or_generated_secret_is_hidden_and_its_neighbour_is_not(space, value, expression):
    put_values(space, v=value)
    old = chart(files={"templates/a.yaml": settings("c", "q: a")})
    release = space.install(old, valuesFrom=FILE).ready()
    text = settings("c", f"p: {{{{ {expression} | quote }}}}", "q: b")
    changed = fields(space, release, chart(files={"templates/a.yaml": text}), valuesFrom=FILE)
    assert changed == {"data.p": (None, "(hidden)"), "data.q": ("a", "b")}


@pytest.mark.parametrize("is_abroad", [False, True])
def test_an_uninstall_hides_a_secret_that_a_job_has_encoded(space, spaces, daemon, is_abroad):
    start, word = daemon.mark(), "Tr0ub4dor&3/horse"
    target = spaces() if is_abroad else space
    put_values(space, password=word)
    archive = chart(files={"templates/j.yaml": hook_job("backup", "pre-delete")})
    release = space.install(archive, valuesFrom=FILE, targetNamespace=target.name).ready()
    release.delete(wait=False)
    forms = [
        word,
        *(FUNCTIONS[name](word) for name in ("urlquery", "b64enc", "upper", "sha256sum")),
    ]
    failed = {"status": "True", "reason": "Test", "message": "tried " + " or ".join(forms)}
    kinds = ["FailureTarget", "Failed"][space.cluster.minor_version <= 30 :]
    status = {"startTime": "2030-01-01T00:00:00Z", "failed": 1}
    status["conditions"] = [{"type": kind, **failed} for kind in kinds]
    eventually(lambda: target.find("jobs", "backup"))
    space.cluster.patch(target.path("jobs", "backup") + "/status", {"status": status})
    eventually(lambda: "tried *** or *** or *** or *** or ***" in told(space, daemon, start))
    release.edit(deletionPolicy="Orphan").gone()


def test_a_record_in_another_namespace_lacks_the_values_from_secrets(space, spaces):
    target = spaces()
    put_values(space, text="shown-there", cloud={"key": "never-read"})
    archive = chart(files={"templates/NOTES.txt": "{{ .Values.cloud.key }}"})
    put = {"valuesFrom": FILE, "values": {"own": 1}, "targetNamespace": target.name}
    release = space.install(archive, **put).ready()
    record = target.release().record(1)
    assert record["config"] == {"own": 1}
    assert "never-read" not in json.dumps(record)
    assert "inputs" not in record["keelson_digest_keys"]

    renamed = chart("1.1.0", {"templates/NOTES.txt": "{{ .Values.other }}"})
    release.put_chart(renamed).reaches("AwaitingApproval", "cloud.key")


@pytest.mark.parametrize("is_abroad", [False, True])
def test_digests_are_keyed_and_a_plan_without_the_key_agrees(space, spaces, is_abroad):
    put_values(space, text="first")
    put = {"valuesFrom": FILE, "approval": "Always"}
    put |= {"targetNamespace": spaces().name} if is_abroad else {}
    archive, keyless = chart(), ["-o", "json", "--operator-namespace", space.name]
    release = space.install(archive, **put).ready()
    [entry] = release.status["history"]
    assert entry["inputs"].startswith("hmac-sha256:") and entry["record"].startswith("hmac-sha256:")
    assert json.loads(plan(space, release, archive, *keyless, **put))["result"] == "unchanged"

    metadata = {"name": "v", "namespace": space.name}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
    secret["stringData"] = {"values.yaml": json.dumps({"text": "second"})}
    planned = json.loads(plan(space, release, archive, "-f", space.save(secret), *keyless, **put))
    put_values(space, text="second")
    release.reaches("AwaitingApproval", planned["digest"])


def test_plain_digests_are_keyed_without_a_new_revision(space):
    values = {"values.yaml": json.dumps({"text": "first"})}
    body = {"apiVersion": "v1", "kind": "ConfigMap", "data": values}
    space.cluster.apply(space.path("configmaps", "v"), body)
    release = space.install(chart(), valuesFrom=[{"kind": "ConfigMap", "name": "v"}]).ready()
    assert release.status["history"][0]["inputs"].startswith("sha256:")
    release.forge_record(1, keelson_secrecy={})
    put_values(space, text="first")

    release.edit(valuesFrom=FILE).ready().reconcile()

    [entry] = release.status["history"]
    assert entry["inputs"].startswith("hmac-sha256:") and entry["record"].startswith("hmac-sha256:")
    assert release.revisions() == [1]


def test_direction_controls_are_escaped_in_every_format(space):
    release = space.install(chart()).ready()
    for form in ("text", "json", "markdown"):
        output = plan(space, release, chart(), "-o", form, values={"text": "a\u202eb\u2066c"})
        assert "data.text" in output and not {"\u202e", "\u2066"} & set(output)
