"""What the tests of stores share. A file is right if its mesh has the bytes of the same samples' mesh from a .npy."""

import json
from pathlib import Path

import numpy as np
import zarr
from conftest import report, run

SHAPE = (13, 18, 23)


def noise(dtype="u2", shape=SHAPE, seed=1):
    return np.random.default_rng(seed).integers(0, 100, shape).astype(dtype)


def mesh_bytes(*arguments, level=49.5):
    run("extract", *arguments, "--iso", level, "--backend", "cpu", "-o", "mesh.ply")
    return Path("mesh.ply").read_bytes()


def assert_holds(samples, *arguments, level=49.5, shared=()):
    np.save("expected.npy", np.ascontiguousarray(samples))
    expected = mesh_bytes("expected.npy", *shared, level=level)
    assert len(expected) > 1000
    assert mesh_bytes(*arguments, *shared, level=level) == expected


def refusal(*arguments, status=1):
    said = run("extract", *arguments, "--iso", 49.5, "--backend", "cpu", "-o", "refused.ply", status=status).stderr
    assert not Path("refused.ply").exists()
    assert str(arguments[0]) in said
    return said


def placement(*arguments):
    info = report("info", *arguments)
    return info["origin"], info["spacing"], info["unit"]


def edit_json(path, change):
    document = json.loads(Path(path).read_text())
    change(document)
    Path(path).write_text(json.dumps(document))


def write_image(group, levels, version="0.4", names="zyx", steps=None, unit="micrometer", **options):
    """A multiscale image. A level is an array, or the shape of one whose chunks are all absent."""
    datasets = []
    for number, level in enumerate(levels):
        if isinstance(level, tuple):
            group.create_array(str(number), shape=level, dtype="u1", **options)
        else:
            group.create_array(str(number), data=level, **options)
        scale = steps[number] if steps else [2.0**number if name in "zyx" else 1.0 for name in names]
        shift = [(step - 1) / 2 for step in scale] if not steps else [0.0] * len(names)
        transformations = [{"type": "scale", "scale": scale}, {"type": "translation", "translation": shift}]
        datasets.append({"path": str(number), "coordinateTransformations": transformations})
    kinds = {"t": {"type": "time"}, "c": {"type": "channel"}}
    axes = [{"name": name, **kinds.get(name, {"type": "space", **({"unit": unit} if unit else {})})} for name in names]
    set_ome(group, version, multiscales=[{"axes": axes, "datasets": datasets, "version": version}])
    return group


def set_ome(group, version, **attributes):
    if version == "0.5":
        group.attrs["ome"] = {"version": version, **group.attrs.get("ome", {}), **attributes}
    else:
        group.attrs.update(attributes)


def new_group(path, version="0.4"):
    return zarr.open_group(path, mode="w", zarr_format=3 if version == "0.5" else 2)


def write_pyramid(path, side, levels, ball):
    """Mostly absent chunks. At level k, a ball of radius `ball` round the middle has the value 200 - 20 k."""
    group = write_image(new_group(path, "0.5"), [(side >> k,) * 3 for k in range(levels)], "0.5", chunks=(32, 32, 32))
    for k in range(levels):
        middle, radius = side >> (k + 1), max(ball >> k, 1)
        offsets = np.indices((2 * radius,) * 3) - radius + 0.5
        part = slice(middle - radius, middle + radius)
        group[str(k)][part, part, part] = ((offsets**2).sum(0) < radius**2) * np.uint8(200 - 20 * k)
    return path
