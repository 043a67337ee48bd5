"""`import helm` keeps what lands in a Secret out of its output."""

import json

import yaml
from charts import chart

SECRETS = """\
apiVersion: v1
kind: Secret
metadata: {name: keys}
data:
  plain: {{ .Values.auth.word | b64enc }}
  given: {{ .Values.encoded }}
  docker: {{ dict "auth" (printf "me:%s" .Values.pull | b64enc) | toJson | b64enc }}
stringData:
  url: postgres://app:{{ urlquery .Values.escaped }}@db/{{ .Values.short }}
  json: {{ toJson .Values.users | quote }}
  digest: {{ sha256sum .Values.hashed }}
  base32: {{ b32enc .Values.seed }}
  number: {{ quote .Values.pin }}
  login: {{ htpasswd "me" .Values.adminPassword | quote }}
  template: {{ tpl .Values.templated . | quote }}
---
apiVersion: v1
kind: Secret
metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}
stringData: {word: {{ quote .Values.hooked }} }
"""
HIDDEN = {
    "auth": {"word": "correct horse"},
    "encoded": "c2VzYW1lMTIz",
    "pull": "pull-me-now",
    "escaped": "a b&c/d",
    "short": "x7Q",
    "users": [{"key": 'q"<&>\nr'}],
    "hashed": "only-a-digest",
    "seed": "seedling",
    "pin": 48151623,
    "adminPassword": "salted",
    "templated": "{{ .Release.Name }}:swordfish",
    "hooked": "hook-word",
}
ORDINARY = {"text": "hello", "replicas": 2, "image": {"tag": "1.2.3"}, "enabled": True}


def test_secret_values_go_to_a_private_file_and_the_release_stays_the_same(space, site, tmp_path):
    archive = chart(files={"templates/secrets.yaml": SECRETS})
    site.publish([archive])
    values = HIDDEN | ORDINARY | {"auth": HIDDEN["auth"] | {"mode": "strict"}}
    space.helm("install", "app", space.save(archive), "-f", space.save(values))
    command = ["import", "helm", "app", "-n", space.name, "--repository", site.url]
    assert "--secrets FILE" in space.keelson(*command).stderr

    file = tmp_path / "secrets.yaml"
    file.write_text("old\n" * 1000)
    manifest = yaml.safe_load(space.keelson(*command, "--secrets", file).stdout)
    secret = yaml.safe_load(file.read_text())
    assert manifest["spec"]["values"] == ORDINARY | {"auth": {"mode": "strict"}}
    assert yaml.safe_load(secret["stringData"]["values.yaml"]) == HIDDEN
    assert file.stat().st_mode & 0o777 == 0o600

    space.cluster.kubectl_apply(secret, manifest)
    assert space.release().ready().status["revision"] == 2
    assert json.loads(space.helm("get", "values", "app", "-o", "json")) == values
