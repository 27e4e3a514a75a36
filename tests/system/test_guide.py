"""Runs every command of docs/guide.md, on small stand-ins for the files that it names."""

import csv
import json
import os
import re
import shlex
import shutil
import struct
import subprocess
from pathlib import Path

import meshio
import numpy as np
import pytest
from conftest import ROOT, distances, read_picture, run
from writers import label_table_xml, short, write_dicom, write_nifti, write_ome_tiff

COMMANDS = re.findall(r"^inkvis (.*)$", (ROOT / "docs/guide.md").read_text().replace("\\\n", " "), re.M)
SHAPE = (24, 24, 24)
BALL = 8 - distances(SHAPE, (11.5, 11.5, 11.5))


def write_ct(folder):
    os.mkdir(folder)
    for z, layer in enumerate(np.clip(BALL * 400, -1000, 1200).astype("<i2")):
        words = {2: 1, 0x10: 24, 0x11: 24, 0x100: 16, 0x101: 16, 0x102: 15, 0x103: 1}
        fields = [(8, 0x60, "CS", "CT"), (0x7FE0, 0x10, "OW", layer.tobytes())]
        fields += [(0x20, 0x32, "DS", f"0\\0\\{z}"), (0x20, 0x37, "DS", "1\\0\\0\\0\\1\\0"), (0x28, 0x30, "DS", "1\\1")]
        write_dicom(Path(folder, f"IM{z}"), fields + [short(0x28, number, value) for number, value in words.items()])


def write_flow():
    z, y, x = np.indices(SHAPE) - 11.5
    for step in range(3):
        swirl = np.exp(-((x - step) ** 2 + 3 * y**2) / 40)
        velocity = np.stack([-y * swirl, (x - step) * swirl, 0 * z], axis=-1).astype(">f4").tobytes()
        head = "# vtk DataFile Version 3.0\nflow\nBINARY\nDATASET STRUCTURED_POINTS\n"
        head += "DIMENSIONS 24 24 24\nPOINT_DATA 13824\n"
        pressure = b"\nSCALARS pressure float\nLOOKUP_TABLE default\n" + (z - swirl).astype(">f4").tobytes()
        Path(f"flow_00{step}.vtk").write_bytes(f"{head}VECTORS velocity float\n".encode() + velocity + pressure)


def write_map():
    header = struct.pack("<10i6f3i", 24, 24, 24, 2, 0, 0, 0, 24, 24, 24, 24, 24, 24, 90, 90, 90, 1, 2, 3)
    density = np.exp(BALL - 8).astype("<f4").tobytes()
    Path("map.mrc").write_bytes((header.ljust(208, b"\0") + b"MAP \x44\x44\0\0").ljust(1024, b"\0") + density)


def check_pictures(paths):
    """Each shows something, and a movie moves."""
    pictures = [read_picture(path) for path in paths]
    assert all(picture.shape == (72, 96, 4) for picture in pictures)
    middle = pictures[len(pictures) // 2]
    bright = (middle[..., :3].max(axis=2) > 110) & (middle[..., 3] > 127)
    assert 0.005 < bright.mean() < 0.7
    assert len(pictures) == 1 or np.abs(pictures[0] - pictures[len(pictures) // 4 or 1]).max() > 30


def check_result(words, printed):
    def value(flag, default=None):
        return words[words.index(flag) + 1] if flag in words else default

    output = Path(value("-o", ""))
    if output.suffix == ".mp4":
        subprocess.run(["ffmpeg", "-v", "error", "-i", output, f"{output.stem}_%04d.png"], check=True)
    if words[0] == "render":
        paths = sorted(Path().glob(f"{output.stem}_*.png")) if "--movie" in words else [output]
        assert len(paths) == int(value("--frames", 3 if "--movie" in words else 1))
        check_pictures(paths)
        return
    if "--labels" in words:
        rows = list(csv.DictReader(Path(value("--table")).read_text().splitlines()))
        assert len(rows) == 3 and all(row["mean"] and Path(value("-o").format(**row)).exists() for row in rows)
        return
    if "--json" not in words:
        triangles = int(re.search(r"Triangles +([\d,]+)", printed)[1].replace(",", ""))
        assert f"element face {triangles}\n".encode() in output.read_bytes()[:400] and triangles > 100_000
        return
    # Both stand-ins hold a ball, whose radius follows from the level.
    result = json.loads(printed)
    voxels = 8 - (result["level"] / 400 if words[1] == "scan" else (result["level"] - 128) / 60)
    assert result["volume"] == pytest.approx(4 / 3 * np.pi * (voxels * result["voxel_size"][0]) ** 3, rel=0.08)
    if output.name:
        assert len(meshio.read(output).cells_dict["triangle"]) == result["triangles"]
    if "--table" in words:
        (piece,) = csv.DictReader(Path(value("--table")).read_text().splitlines())
        assert float(piece["volume"]) == pytest.approx(result["volume"])


@pytest.mark.parametrize("command", COMMANDS)
def test_command(command):
    if ".mp4" in command and not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    write_ct("scan")
    write_flow()
    write_map()
    np.save("orbital.npy", np.gradient(np.exp(-((8 - BALL) ** 2) / 30))[0])
    np.save("sample.npy", np.clip(BALL * 60 + 128, 0, 255).astype(np.uint8))
    write_nifti("ct.nii.gz", np.clip(BALL * 400, -1000, 1200))
    write_nifti(
        "organs.nii.gz", (BALL > -1) * (1 + np.indices(SHAPE)[0] // 8), label_table_xml(["liver", "spleen", "aorta"])
    )
    glow = np.clip(BALL * 40, 0, 255)
    write_ome_tiff("cells.ome.tif", nuclei=(0x00FFFFFF, glow), membranes=(0x00FF00FF, np.roll(glow, 3, axis=2)))
    words = shlex.split(re.sub(r"--size \S+", "", command))
    done = run(*words, *(["--size", "96x72"] if words[0] == "render" else []))
    assert "empty" not in done.stderr and "apply" not in done.stderr
    check_result(words, done.stdout)


def test_the_reference_is_current_and_has_every_flag_and_scene_key():
    page = run("reference").stdout
    assert page == (ROOT / "docs/reference.md").read_text(), "run: build/inkvis reference > docs/reference.md"
    listed = set(re.findall(r"^\| `--([a-z-]+)", page, re.M))
    for subcommand in ["info", "extract", "render", "serve", "compare", "devices"]:
        assert set(re.findall(r"^  (?:-\w,)?--([a-z-]+)", run(subcommand, "--help").stdout, re.M)) - listed == {"help"}
    run("extract", "builtin:sphere:8", "--name", "new", "--save-scene", "all.json")
    assert set(json.loads(Path("all.json").read_text())) - listed <= {"inkvis_scene", "file", "layers"}
