"""The six jobs of docs/guide.md, done with the mouse in the real window, and the slowest frame of each.

usage: window_jobs.py PROGRAM [--size 1280x720] [--jobs a,b] [--pictures DIR] [--input JOB=PATH]...

It needs Xvfb, xdotool, numpy and Pillow. Inputs are made up, unless --input names one for bone, flow, map, sample,
organs, labels (the segmentation for organs) or channels. A flow needs time steps and a velocity.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from window import Window, wait_for
from writers import label_table_xml, write_dicom_series, write_nifti, write_ome_tiff

Steps = Iterator[str]  # A job begins with its file open, and yields the name of each step that it has done.
MADE_UP = {"bone": "scan", "flow": "flow_0.vtk", "map": "map.npy", "sample": "sample.npy", "organs": "ct.nii"}
MADE_UP |= {"labels": "organs.nii", "channels": "cells.ome.tif"}


def write_inputs() -> None:
    z, y, x = np.indices((48, 48, 48)) - 23.5
    ball, noise = 14 - np.sqrt(x**2 + y**2 + z**2), np.random.default_rng(1).normal(size=x.shape)
    write_dicom_series("scan", 1, "Ball on a table", np.clip(np.maximum(ball, y - 20) * 400, -1000, 1200))
    np.save("map.npy", 1 / (1 + np.exp(-ball - 8 * np.sin(x / 3) * np.sin(y / 3) + 6)) + 0.2 * noise)
    np.save("sample.npy", 80 * np.tanh(np.sin(x / 3) + np.sin(y / 3) + np.sin(z / 3)) + 128 + 9 * noise)
    write_nifti("ct.nii", np.clip(np.maximum(np.minimum(ball * 400, 60), (-y - 20) * 400), -1000, 1200) + 9 * noise)
    write_nifti("organs.nii", (ball > 0) * np.digitize(z, [-24, -5, 5]), label_table_xml(["liver", "spleen", "aorta"]))
    nucleus, cell = (np.clip(np.clip(glow * 40, 20, 200) + 4 * noise, 0, 255) for glow in (ball - 4, 4 - abs(ball + 5)))
    write_ome_tiff("cells.ome.tif", nuclei=(0x00FFFFFF, nucleus), membranes=(0x00FF00FF, cell))
    for step in range(6):
        swirl = np.exp(-((x - 2 * step) ** 2 + 2 * y**2 + z**2 / 4) / 80)
        velocity = np.stack([-y * swirl, (x - 2 * step) * swirl, 0 * z], axis=-1).astype(">f4").tobytes()
        head = "# vtk DataFile Version 3.0\nflow\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS 48 48 48\n"
        head += f"SPACING 1 1 1\nPOINT_DATA {x.size}\nVECTORS velocity float\n"
        pressure = b"\nSCALARS pressure float\nLOOKUP_TABLE default\n" + (z - swirl).astype(">f4").tobytes()
        Path(f"flow_{step}.vtk").write_bytes(head.encode() + velocity + pressure)


def press(window: Window, *names: str) -> None:
    for name in names:
        window.click(name)


def give_path(window: Window, button: str, path: Path | str) -> None:
    """A Path is opened, and a str is saved to."""
    window.click(button)
    window.do("type", "--", path)
    window.do("key", "Return", wait=False)
    if isinstance(path, str):
        wait_for(lambda: window.says(f"Saved {Path(path).absolute().with_suffix('')}"), seconds=300)
    wait_for(lambda: window.is_idle() and window.controls().keys() & {"3D view", "Path"} == {"3D view"})


def shown(window: Window, row: str) -> float:
    """A number on the Surface page."""
    texts = wait_for(lambda: row in (now := window.state()["texts"]) and now)
    return float(texts[texts.index(row) + 1].split()[0].replace(",", ""))


def column(path: str, name: str) -> list[float]:
    return [float(row[name]) for row in csv.DictReader(Path(path).read_text().splitlines())]


def triangles_in(path: Path) -> int:
    count = int.from_bytes(path.read_bytes()[80:84], "little")
    assert count > 0 and path.stat().st_size == 84 + 50 * count, f"{path} is not a whole STL file"
    return count


def check_picture(path: Path) -> np.ndarray:
    pixels = np.array(Image.open(path).convert("RGB")).astype(int)
    assert 0.005 < (np.abs(pixels - pixels[:, :1]).max(axis=2) > 30).mean() < 0.9, f"{path} shows nothing"
    return pixels


def bone(window: Window) -> Steps:
    yield "1"
    window.click("Crop tab")
    window.drag("Crop j high", *np.subtract(window.place("Crop j low"), window.place("Crop j high")) // 7)
    yield "2"
    press(window, "Cap", "Surface tab", "Largest piece only")
    wait_for(lambda: shown(window, "Pieces") == 1)
    yield "3"
    budget = int(shown(window, "Triangles")) // 2
    window.fill("Smooth", "20")
    window.fill("Triangle budget", str(budget))
    assert shown(window, "Size") > 0 and shown(window, "Volume") > 0 and shown(window, "Open edges") == 0
    give_path(window, "Export mesh…", "bone.stl")
    assert triangles_in(Path("bone.stl")) == shown(window, "Triangles") <= budget
    yield "4"


def flow(window: Window) -> Steps:
    press(window, "Data tab", *([] if "Play" in window.controls() else ["Numbered files as steps"]))
    yield "1"
    window.choose("Derive", "q")
    before = window.controls()
    window.click("Colour by")
    window.click(max(window.controls().keys() - before, key=window.area))  # The last array.
    yield "2"
    window.point_at("Play")
    window.do("click", 1, "sleep", 2, wait=False)
    window.area("Pause")
    window.do("click", 1)
    window.drag("Time step slider", 30, 0, 0.2, 0.5)
    yield "3"
    press(window, "Figure tab", "Time stamp")
    give_path(window, "Save movie…", "movie.png")
    frames = [check_picture(path) for path in sorted(Path().glob("movie_*.png"))]
    assert len(frames) > 1 and np.abs(frames[0] - frames[-1]).max() > 30
    yield "4"


def density_map(window: Window) -> Steps:
    window.fill("Level in sigmas", "2")
    yield "1"
    window.click("Surface tab")
    window.fill("Hide dust", "100")
    assert shown(window, "Pieces") > 0
    yield "2"
    press(window, "Figure tab", "White", "Scale bar")
    give_path(window, "Save picture…", "map.png")
    assert check_picture(Path("map.png"))[0, 0].min() == 255
    yield "3"


def sample(window: Window) -> Steps:
    window.click("Data tab")
    window.fill("Denoise", "1")
    window.fill("Level", "otsu")
    window.click("Crop tab")
    window.drag("Crop k high", *np.subtract(window.place("Crop k low"), window.place("Crop k high")) // 4)
    yield "1"
    press(window, "Cap", "Surface tab")
    assert 0 < shown(window, "Volume fraction") < 100 and shown(window, "Without caps") < shown(window, "Area")
    yield "2"
    give_path(window, "Export table…", "pieces.csv")
    assert np.isclose(sum(column("pieces.csv", "volume")), shown(window, "Volume"), rtol=1e-3)
    yield "3"


def organs(window: Window, labels: Path) -> Steps:
    window.click("File")
    give_path(window, "Add a layer…", labels)
    window.area("Only these")
    window.click("Slices")
    yield "1"
    # Organs are more colourful than bone, and blocks of pixels leave out lines and edges.
    colour = np.array(Image.fromarray(np.ptp(window.picture("3D view"), axis=2).astype(np.uint8)).reduce(16))
    down, across = (np.array(np.unravel_index(colour.argmax(), colour.shape)) + 0.5) / colour.shape
    window.click("3D view", across, down)
    window.click("Only these")
    yield "2-only"
    press(window, "Show all", "Hide")
    yield "2-hide"
    window.click("Visible", 4, 0.5)  # A row is named after its file, so it is found by its check box.
    window.fill("Level", "200")
    window.click("Volume")
    yield "3"
    window.click("Visible 2", 4, 0.5)
    give_path(window, "Export table…", "organs.csv")
    give_path(window, "Export meshes…", "organs/{name}.stl")
    assert sorted(column("organs.csv", "triangles")) == sorted(map(triangles_in, Path("organs").iterdir()))
    assert min(column("organs.csv", "volume")) > 0 and -1100 < np.median(column("organs.csv", "mean")) < 1000
    yield "4"


def channels(window: Window) -> Steps:
    yield "1"
    window.click("Visible 2", 4, 0.5)
    window.click("Slices")
    window.drag("Slice z", 0, 25, button=3)
    yield "2"
    window.click("Visible", 4, 0.5)
    press(window, "Mesh", "Surface tab")
    assert shown(window, "Area") > 0
    yield "3"
    press(window, "Figure tab", "Legend", "Scale bar")
    give_path(window, "Save picture…", "cells.png")
    check_picture(Path("cells.png"))
    yield "4"


JOBS = {"bone": bone, "flow": flow, "map": density_map, "sample": sample, "organs": organs, "channels": channels}


def run_job(job: str, options: argparse.Namespace, inputs: dict[str, Path]) -> None:
    def note(step: str) -> None:
        slowest[step] = window.state()["slowest_frame_ms"]
        if options.pictures:
            ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).save(options.pictures / f"{job}-{step}.png")

    os.environ["XDG_STATE_HOME"] = str(Path(f"state-{job}").absolute())
    window, slowest = Window([options.program], "^inkvis$", options.size), {}
    try:
        note("0")
        give_path(window, "Open a folder…" if inputs[job].is_dir() else "Open a file…", inputs[job])
        for step in organs(window, inputs["labels"]) if job == "organs" else JOBS[job](window):
            note(step)
        print(f"{job:9} slowest frame {max(slowest.values()):6.1f} ms, in step {max(slowest, key=slowest.get)}")
    except Exception:
        note("failed")
        raise
    finally:
        window.process.kill()
        window.process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--jobs", type=lambda names: names.split(","), default=list(JOBS))
    parser.add_argument("--pictures", type=lambda path: Path(path).resolve())
    parser.add_argument("--input", type=lambda pair: pair.partition("=")[::2], action="append", default=[])
    options = parser.parse_args()
    given = {name: Path(path).resolve(strict=True) for name, path in options.input}
    if unknown := {*options.jobs} - {*JOBS} | {*given} - {*MADE_UP}:
        parser.error(f"no such job: {', '.join(unknown)}")
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    os.environ["INKVIS_SCALE"] = "2" if int(options.size.split("x")[1]) >= 2160 else "1"
    for name in ("DBUS_SESSION_BUS_ADDRESS", "WAYLAND_DISPLAY"):  # They lead to the user's own desktop.
        os.environ.pop(name, None)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{options.size}x24", "-nolisten", "tcp", "-noreset"]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
            os.chdir(folder)
            write_inputs()
            for job in options.jobs:
                run_job(job, options, {name: Path(path) for name, path in MADE_UP.items()} | given)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
