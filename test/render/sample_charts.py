"""Small charts as dictionaries from path to content."""

import gzip
import io
import tarfile

import yaml

PRINT_VALUES = "values: {{ toJson .Values }}\n"


def chart(files=None, *, name="app", values=None, subcharts=(), **metadata):
    """Without `files`, the chart has one template that prints its values."""
    metadata = {"apiVersion": "v2", "name": name, "version": "1.0.0", **metadata}
    result = {"Chart.yaml": yaml.safe_dump(metadata)}
    if values is not None:
        result["values.yaml"] = values if isinstance(values, str) else yaml.safe_dump(values)
    for subchart in subcharts:
        folder = yaml.safe_load(subchart["Chart.yaml"])["name"]
        result |= {f"charts/{folder}/{path}": content for path, content in subchart.items()}
    return result | ({"templates/values.yaml": PRINT_VALUES} if files is None else files)


def printing(expression, **options):
    """A chart whose one template prints the expression as JSON."""
    return chart({"templates/a.yaml": f"result: {{{{ toJson ({expression}) }}}}\n"}, **options)


def dependency(name, **fields):
    return {"name": name, "version": "*", **fields}


def manifest(kind, name="x", hook=None):
    annotations = f"  annotations:\n    helm.sh/hook: {hook}\n" if hook else ""
    return f"apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{annotations}"


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def archive(files, prefix="app/", tar_format=tarfile.PAX_FORMAT):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tar_format) as tar:
        for path, content in files.items():
            entry = tarfile.TarInfo(prefix + path)
            entry.size = len(as_bytes(content))
            tar.addfile(entry, io.BytesIO(as_bytes(content)))
    return gzip.compress(packed.getvalue(), compresslevel=1, mtime=0)


def write(path, source):
    """Bytes become an archive, and a dictionary a directory. Returns where."""
    if isinstance(source, bytes):
        path = path.with_suffix(".tgz")
        path.write_bytes(source)
        return path
    for name, content in source.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(as_bytes(content))
    return path
