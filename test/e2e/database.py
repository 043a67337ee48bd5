"""A chart whose pod, like a database, stores the first password that it is given on its volume."""

from charts import chart, when
from space import encode
from users import claim

PROGRAM = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void)
{
    char stored[200] = "";
    FILE *file = fopen("/data/password", "wx");
    if (file) {
        fprintf(file, "%s %s", getenv("PASSWORD"), getenv("HOSTNAME"));
        fclose(file);
    }
    fgets(stored, sizeof stored, fopen("/data/password", "r"));
    printf("%s %s\n", getenv("PASSWORD"), stored);
    fflush(stdout);
    signal(SIGTERM, _exit);
    for (;;)
        pause();
}
"""
SECRET = """\
apiVersion: v1
kind: Secret
metadata: {name: db}
data:
  PASSWORD: {{ randAlphaNum 16 | b64enc }}
"""


def provide(space):
    """The program, and a volume on the node."""
    program, folder = space.folder / "database", space.folder / "volume"
    space.cluster.run("cc", "-static", "-Os", "-s", "-o", program, "-xc", "-", text=PROGRAM)
    body = {"metadata": {"name": "program"}, "binaryData": {"db": encode(program.read_bytes())}}
    space.cluster.create(space.path("configmaps"), body)
    folder.mkdir()
    folder.chmod(0o777)
    spec = {
        "capacity": {"storage": "1Gi"},
        "accessModes": ["ReadWriteOnce"],
        "hostPath": {"path": str(folder)},
    }
    space.cluster.create("/api/v1/persistentvolumes", {"metadata": {"name": "db"}, "spec": spec})


def database_chart(number, *more):
    """Each version starts a new pod."""
    container = {
        "name": "main",
        "image": "localhost/pause:1",
        "command": ["/program/db"],
        "envFrom": [{"secretRef": {"name": "db"}}],
        "volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in ("data", "program")],
    }
    volumes = [
        {"name": "data", "persistentVolumeClaim": {"claimName": "db"}},
        {"name": "program", "configMap": {"name": "program", "defaultMode": 0o555}},
    ]
    template = {
        "metadata": {"labels": {"app": "db", "version": number}},
        "spec": {"containers": [container], "volumes": volumes},
    }
    spec = {"selector": {"matchLabels": {"app": "db"}}, "template": template}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "db"}}
    files = {
        "templates/db.yaml": when(".Values.enabled", [claim("db"), deployment | {"spec": spec}]),
        "templates/secret.yaml": when(".Values.enabled", SECRET),
        "templates/more.yaml": list(more),
    }
    return chart(number, files)


def newest_report(space, number):
    """The password that the pod was given, the one on its volume, and the pod that wrote that."""
    pods = space.cluster.get(space.path("pods") + f"?labelSelector=version={number}")["items"]
    for pod in pods:
        if pod["status"]["phase"] == "Running" and "deletionTimestamp" not in pod["metadata"]:
            command = ["kubectl", "logs", "-n", space.name, pod["metadata"]["name"]]
            return space.cluster.run(*command).stdout.split()
    return None
