"""What SOPS has encrypted is never a value."""

import json

import pytest
from charts import chart
from repositories import put_secret
from space import encode

CIPHERTEXT = "ENC[AES256_GCM,data:c2VzYW1l,iv:aXY=,tag:dGFn,type:str]"
FILE = {"kind": "Secret", "name": "login"}
ONE_KEY = FILE | {"targetPath": "text"}


@pytest.mark.parametrize(
    ("content", "spec"),
    [
        (CIPHERTEXT, {"valuesFrom": [ONE_KEY]}),
        (CIPHERTEXT, {"valuesFrom": [ONE_KEY | {"setAs": "Typed"}]}),
        (CIPHERTEXT, {"valuesFrom": [FILE]}),
        (f"text: {CIPHERTEXT}\nsops:\n  mac: {CIPHERTEXT}\n", {"valuesFrom": [FILE]}),
        ("", {"values": {"list": [{"text": CIPHERTEXT}]}}),
        ("", {"patches": [{"patch": f"data:\n  text: {CIPHERTEXT}\n"}]}),
    ],
)
def test_the_operator_refuses_it(space, content, spec):
    put_secret(space, {"values.yaml": content})
    release = space.install(chart(), **spec)
    assert "c2VzYW1l" not in release.reaches("ValuesInvalid", "SOPS")
    assert release.revisions() == []


@pytest.mark.parametrize(
    "content",
    [
        {"data": {"values.yaml": CIPHERTEXT}, "sops": {"mac": CIPHERTEXT}},
        {"data": {"values.yaml": encode(f"text: {CIPHERTEXT}")}},
    ],
)
def test_a_plan_takes_the_clusters_secret_for_an_encrypted_one(space, content):
    put_secret(space, {"values.yaml": "text: sesame"})
    release = space.install(chart(), valuesFrom=[FILE]).ready()
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, **content}
    files = ["-f", space.save(secret), "-f", space.save(release.manifest(valuesFrom=[FILE]))]

    result = json.loads(space.keelson("plan", *files, "-o", "json").stdout)
    assert "Secret login is encrypted" in str(result["notes"])
