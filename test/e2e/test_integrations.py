"""The set-ups for other tools in deploy/examples/integrations."""

import json
import shutil

import yaml
from charts import DEPLOYMENT, chart
from harness.control_plane import ROOT

INTEGRATIONS = ROOT / "deploy/examples/integrations"


def as_lua(value):
    if isinstance(value, dict):
        return (
            "{" + ",".join(f"[{as_lua(key)}]={as_lua(item)}" for key, item in value.items()) + "}"
        )
    if isinstance(value, list):
        return "{" + ",".join(map(as_lua, value)) + "}"
    return "nil" if value is None else json.dumps(value, ensure_ascii=False)


def argo_health(space, resource):
    """Argo CD runs Lua 5.1, with none of the string library."""
    [script] = yaml.safe_load((INTEGRATIONS / "argocd-cm.yaml").read_text())["data"].values()
    program = f"""local function check() {script} end
local health = setfenv(check, {{obj = {as_lua(resource)}, ipairs = ipairs}})()
io.write(health.status, " ", health.message)"""
    return space.cluster.run("lua5.1", "-", text=program).stdout


def test_argo_cds_health_follows_the_release(space):
    release = space.release()
    assert argo_health(space, release.manifest()) == "Progressing Waiting for Keelson"
    release.create(wait=True).reaches("ChartNotFound")
    assert argo_health(space, release.get()).startswith("Degraded ChartNotFound: ")
    release.put_chart(chart(files={"templates/app.yaml": DEPLOYMENT}))
    release.reaches("Progressing", "Deployment")
    assert argo_health(space, release.get()).startswith("Progressing Progressing: ")
    space.roll_out("app")
    healthy = release.ready().get()
    assert argo_health(space, healthy).startswith("Healthy ")
    healthy["metadata"]["generation"] += 1
    assert argo_health(space, healthy).startswith("Progressing ")
    space.take_down("app")
    release.has_health("False")
    assert argo_health(space, release.get()).startswith("Degraded Deployment ")
    space.roll_out("app")
    release.has_health("True")
    release.edit(approval="Always", values={"text": "new"}).reaches("AwaitingApproval")
    assert argo_health(space, release.get()).startswith("Suspended AwaitingApproval: ")
    release.run("suspend", "-m", "at night")
    assert argo_health(space, release.get()) == "Suspended at night"
    assert argo_health(space, release.edit(suspend=True).get()).startswith("Suspended ")


def test_kustomize_puts_generated_names_into_a_release(space, tmp_path):
    shutil.copy(INTEGRATIONS / "kustomizeconfig.yaml", tmp_path)
    release = space.release().put_chart(chart())
    manifest = release.manifest(valuesFrom=[{"kind": "Secret", "name": "values"}])
    kustomization = {
        "namespace": space.name,
        "resources": [space.save(manifest).name],
        "secretGenerator": [{"name": "values", "literals": ["values.yaml=text: generated"]}],
        "configurations": ["kustomizeconfig.yaml"],
    }
    (tmp_path / "kustomization.yaml").write_text(json.dumps(kustomization))

    space.cluster.run("kubectl", "apply", "-k", tmp_path)

    assert release.ready().settings["text"] == "generated"
