"""`keelson run --notify`."""

import json

import pytest
from charts import DEPLOYMENT, chart
from cluster import eventually
from receivers import Alertmanager, Inbox
from space import encode

BROKEN = {"templates/bad.yaml": '{{ fail (print "<!channel> ``` " .Values.password) }}'}


@pytest.fixture
def inbox():
    with Inbox() as made:
        yield made


def notify(space, *receivers):
    return "--notify", str(space.save([{"namespaces": [space.name]} | each for each in receivers]))


def test_each_change_of_state_is_told_once_in_each_format(space, operators, inbox):
    (space.folder / "url").write_text(inbox.url("mounted") + "\r\n")
    flags = notify(
        space,
        *({"type": kind, "url": inbox.url(kind)} for kind in ("webhook", "slack", "teams", "flux")),
        {"type": "webhook", "urlFile": str(space.folder / "url"), "severity": "error"},
        {"type": "webhook", "url": inbox.url("flaky")},
        {"type": "webhook", "url": inbox.url("other"), "selector": "team=other"},
        {"type": "webhook", "url": inbox.url("other"), "namespaces": ["other"]},
    )
    operator = operators(*flags)
    secret = {
        "metadata": {"name": "v"},
        "data": {"values.yaml": encode("password: hunter2-sesame")},
    }
    space.cluster.create(space.path("secrets"), secret)
    release = space.install(chart(), valuesFrom=[{"kind": "Secret", "name": "v"}]).ready()
    release.put_chart(chart("1.1.0", BROKEN))
    failure = inbox.awaits("flaky", "RenderFailed")
    release.reconcile()
    operator.restart(*flags)
    release.reconcile().upgrade(chart("1.2.0"))

    for path in "webhook", "flux", "flaky", "mounted":
        inbox.awaits(path, "Succeeded")
    told = ["Succeeded", "RenderFailed", "Succeeded"]
    assert inbox.reasons("webhook") == inbox.reasons("flux") == inbox.reasons("flaky") == told
    assert inbox.reasons("mounted") == told[1:] and "other" not in inbox.got
    assert (failure["release"], failure["severity"], failure["revision"]) == (
        release.key,
        "error",
        1,
    )
    assert failure["chart"]["version"] == "1.0.0" and "hunter2" not in json.dumps(inbox.got)
    chat = inbox.got["slack"][1]["text"]
    assert "&lt;!channel&gt;" in chat and chat.count("```") == 2
    card = inbox.got["teams"][1]["attachments"][0]["content"]
    assert card["body"][1]["inlines"] == [{"type": "TextRun", "text": failure["message"]}]
    event = inbox.got["flux"][1]
    assert event["involvedObject"]["uid"] == release.get()["metadata"]["uid"]
    assert event["metadata"] == {"keelson.dev/revision": "1.0.0"}


def test_an_alert_fires_while_the_trouble_lasts(space, operators, tmp_path):
    operator = operators()
    release = space.install(chart(files=BROKEN), wait=True)
    release.reaches("RenderFailed")
    with Alertmanager(tmp_path) as manager:

        def shows(*alerts):
            eventually(lambda: manager.alerts() == list(alerts), describe=manager.alerts)

        operator.restart(*notify(space, {"type": "alertmanager", "url": manager.url}))
        shows(("app", "RenderFailed"))
        release.put_chart(chart(files={"templates/app.yaml": DEPLOYMENT}))
        space.roll_out("app")
        shows()
        release.ready()
        space.take_down("app")
        shows(("app", "Unhealthy"))
        release.delete()
        shows()
        assert manager.alerts() == []


def test_receivers_that_hang_fail_or_flood_delay_nobody_and_lose_the_oldest(
    space, operators, inbox
):
    paths = ["hang?token=sesame", "fail?token=sesame", "flood", "webhook"]
    operator = operators(*notify(space, *({"type": "webhook", "url": inbox.url(p)} for p in paths)))
    release = space.install(chart()).ready().upgrade(chart("1.1.0"))
    eventually(lambda: inbox.reasons("flood") == inbox.reasons("webhook") == ["Succeeded"] * 2)

    release.edit(suspend=True).until(lambda resource: resource["status"]["observedGeneration"] == 2)
    [ready] = [each for each in release.status["conditions"] if each["type"] == "Ready"]
    for number in range(300):
        long = ready | {"status": "False", "reason": f"Trouble{number}", "message": '"' * 2000}
        space.cluster.patch(f"{release.path}/status", {"status": {"conditions": [long]}})
    inbox.awaits("webhook", "Trouble299")
    assert operator.metric("keelson_notices_dropped_total") >= 2 * 40
    release.edit(suspend=False).upgrade(chart("1.2.0"))
    operator.stop()
    assert "sesame" not in operator.output()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- {type: mail, url: 'http://a/sesame'}", "receiver 1: type takes webhook, slack"),
        ("- {type: slack}", "either a url or a urlFile"),
        ("- {type: slack, url: 'ftp://a/sesame'}", "no HTTP or HTTPS URL"),
        ("- {type: slack, url: 'http://a/sesame', severity: loud}", "severity takes"),
        ("- {type: slack, url: 'http://a/sesame', namespaces: a}", "namespaces takes a list"),
        ("- {type: slack, 'http://a/sesame'}", "a field other than"),
        ("type: slack", "no list of receivers"),
    ],
)
def test_a_wrong_receiver_is_named_without_its_url(cluster, keelson, tmp_path, text, cause):
    (tmp_path / "n.yaml").write_text(text)
    done = cluster.run(
        keelson, "run", "--listen=127.0.0.1:0", "--notify", tmp_path / "n.yaml", check=False
    )
    assert done.returncode == 1 and cause in done.stderr and "sesame" not in done.stderr
