"""Every mode against a reference picture. INKVIS_UPDATE_PICTURES=1 writes them anew; look at any that changes."""

import os
from pathlib import Path

import numpy as np
import pytest
from conftest import distances, read_picture, run, write_vtk
from PIL import Image

PICTURES = {
    "mesh": "",
    "mesh-translucent": "--iso 0.3,0.7 --opacity 0.35,1",
    "mesh-coloured": "--colour-by height --cap --box :,20:,: --scale-bar",
    "mesh-cut": "--iso 0.3,0.7 --opacity 0.5,1 --cap --clip",
    "mesh-cut-coloured": "--colour-by height --clip --silhouettes",
    "mesh-hollow": "--clip --no-solid-cut --no-shadows --no-occlusion",
    "rays": "--mode rays --samples 48",
    "rays-silhouettes": "--mode rays --samples 4 --no-shadows --no-occlusion --silhouettes",
    "rays-clipped": "--mode rays --samples 4 --no-shadows --no-occlusion --iso 0.3,0.7 --cap --clip --orthographic",
    "volume": "--mode volume --samples 4",
    "volume-with-surfaces": "--mode volume --samples 4 --transfer 0.05:0:#3060ff,1:0.3:white --with-surfaces --iso 0.7",
    "mip": "--mode mip --samples 4",
    "slices": "--slices --crosshair 22,20,12",
}


def write_phantom():
    """A ring round a post, and a ball to one side: no two views of it are alike."""
    shape = (36, 40, 48)
    z, y, x = np.indices(shape)
    ring = np.hypot(np.hypot(x - 22, y - 20) - 13, z - 10) / 4
    post = np.hypot(np.hypot(x - 22, y - 20), np.maximum(np.abs(z - 16) - 10, 0)) / 4
    ball = distances(shape, (38, 20, 26)) / 6
    write_vtk("v.vtk", density=np.exp(-(np.minimum.reduce([ring, post, ball]) ** 2)), height=z)


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("raster", ["compute", "gl"])
def test_picture(name, raster):
    write_phantom()
    level = [] if "--iso" in PICTURES[name] else ["--iso", 0.4]
    options = ["--fit", "box", "--colour", "f0c98f", *PICTURES[name].split(), "--raster", raster]
    run("render", "v.vtk", *level, *options, "--size", "240x180", "-o", "p.png")
    reference = Path(__file__).parent / "pictures" / f"{name}.png"
    if os.environ.get("INKVIS_UPDATE_PICTURES") and raster == "compute":
        Image.open("p.png").convert("RGB").save(reference, optimize=True)
    difference = np.abs(read_picture("p.png") - read_picture(reference)).max(axis=2)
    # OpenGL drivers sample the edges of triangles and lines differently, but agree on all that lies between.
    assert (difference > 40).mean() < 0.002 and (difference > 4).mean() < 0.03 and difference.mean() < 0.6
