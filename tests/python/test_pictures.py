"""render and show."""

import http.client
import io
import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inkvis
import numpy as np
import pytest
from conftest import ball, in_new_process

PLAIN = {"size": (120, 90), "transparent": True, "outline": False, "scale_bar": False, "backend": "cpu"}


def seen(picture):
    pixels = np.asarray(picture)
    return pixels[pixels[..., 3] == 255][:, :3].astype(int)


def test_a_bare_mask_lies_on_the_image_of_its_shape():
    image, mask = inkvis.Volume(ball(), spacing=(3, 1, 2), origin=(9, 8, 7), unit="mm"), ball() > -1

    def drawn(data):
        return np.asarray(inkvis.render(image, 0, layers=[{"data": data, "labels": "all", "opacity": 0.5}], **PLAIN))

    assert np.array_equal(drawn(mask), drawn(inkvis.Volume(mask, image.affine)))


def test_a_mask_in_another_order_of_memory_gets_no_warning(caplog):
    cube = ball((24, 24, 24))
    image = inkvis.Volume(np.asfortranarray(cube), spacing=(2, 2, 2))
    assert len(seen(inkvis.render(image, 0, layers=[{"data": cube > -1, "labels": "all"}], **PLAIN))) > 100
    assert "does not lie" not in caplog.text


def test_an_opened_segmentation_is_added_as_labels():
    header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 37 30 24\nspacings: 1 1 1\nencoding: raw\n"
    names = "Segment0_Name:=ball\nSegment0_Color:=1 0 0\nSegment0_LabelValue:=1\nSegment0_Layer:=0\n\n"
    Path("s.seg.nrrd").write_bytes((header + names).encode() + (ball() > 0).tobytes())
    red, green, _ = seen(inkvis.render(ball().T, 5, layers=[inkvis.open("s.seg.nrrd")], legend=False, **PLAIN)).mean(0)
    assert red > 2 * green


@pytest.mark.parametrize("mode", ["mesh", "rays", "volume", "mip"])
def test_an_array_looks_as_its_file_does_in_the_command(mode):
    image = pytest.importorskip("PIL.Image")
    np.save("ball.npy", ball().T.copy())
    flags = f"--mode {mode} --iso 0,3 --opacity 0.5,1 --box 0:12,:,: --size 120x90 --backend cpu --raster compute"
    subprocess.run([sys.executable, "-m", "inkvis", "render", "ball.npy", *flags.split(), "-o", "p.png"], check=True)
    wanted = np.asarray(image.open("p.png").convert("RGBA"), int)
    options = {"mode": mode, "opacity": [0.5, 1], "size": (120, 90), "backend": "cpu"}
    for given, box in (
        (ball(), np.s_[:13, :, :]),
        ("ball.npy", np.s_[:, :, :13]),
        (inkvis.open("ball.npy"), "0:12,:,:"),
    ):
        pixels = np.asarray(inkvis.render(given, [0, 3], box=box, **options))
        assert (pixels.shape, pixels.dtype) == ((90, 120, 4), np.uint8)
        assert np.abs(pixels - wanted).mean() < 0.5 and wanted[..., :3].std() > 5


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ({"measure": [(5, 14, 18), (17, 15, 20)]}, {"measure": "5,14,18/17,15,20"}),
        ({"measure": np.arange(12).reshape(2, 2, 3) * 2}, {"measure": "0,2,4/6,8,10;12,14,16/18,20,22"}),
        ({"views": ["front", "low=10,-60"], "view": "low", "fit": "box"}, {"azimuth": 10, "elevation": -60}),
        ({"slice": (1, 1, 0), "slab": 4.0}, {"slice": "1,1,0", "slab": "4"}),
    ],
)
def test_the_settings_of_figures_take_python_values(given, text):
    options = PLAIN | {"size": (240, 180)}
    first, second, plain = (np.asarray(inkvis.render(ball(), 0, **options, **one)) for one in (given, text, {}))
    assert np.array_equal(first, second) and not np.array_equal(first, plain)


def test_layers_have_their_own_places_and_colours():
    other = {"data": inkvis.Volume(ball(), origin=(20, 0, 0)), "level": 0, "colour": "#0000ff"}
    pixels = seen(inkvis.render(ball(), 0, colour=(1, 0, 0), layers=[other], view="front", **PLAIN))
    red, blue = np.sum(pixels[:, 0] > pixels[:, 2]), np.sum(pixels[:, 2] > pixels[:, 0])
    assert red == pytest.approx(blue, rel=0.1) and red > 100


def test_an_array_is_coloured_by_another():
    ramp = {"data": np.broadcast_to(np.arange(24.0)[:, None, None], ball().shape), "name": "ramp"}
    options = {"colour_by": "ramp", "colour_range": (11, 11.6), "view": "front", **PLAIN}
    pixels = np.asarray(inkvis.render(ball(), 0, layers=[ramp], **options), int)
    columns = np.flatnonzero((pixels[..., 3] == 255).any(axis=0))
    low, high = (seen(pixels[:, part]).mean(axis=0) for part in np.array_split(columns, 2))
    assert high[1] > low[1] + 50


def test_labels_take_the_colours_that_are_given():
    pixels = seen(inkvis.render((ball() > 0) * 2**50, labels="all", label_colours={2**50: (0, 1, 0)}, **PLAIN))
    assert len(pixels) > 100 and (pixels.argmax(axis=1) == 1).all()


def test_a_picture_saves_and_displays_the_same_pixels():
    image = pytest.importorskip("PIL.Image")
    picture = inkvis.render(ball(), 0, **PLAIN)
    picture.save(Path("ball.PNG"))
    for file in ("ball.PNG", io.BytesIO(picture._repr_png_())):
        assert np.array_equal(image.open(file).convert("RGBA"), picture)


def test_show_gives_a_picture_without_a_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False), monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.warns(UserWarning, match="no display"):
        assert inkvis.show(ball(), 0, size=(40, 30)).size == (40, 30)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_show_embeds_the_page_in_a_notebook_until_it_is_closed(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    viewer = inkvis.show(ball(), 0, size=(900, 500))
    address = urllib.parse.urlsplit(viewer.url)
    assert f'<iframe src="{viewer.url}" title="inkvis" width="900" height="500"' in viewer._repr_html_()
    assert address.query not in repr(viewer)
    connection = http.client.HTTPConnection(address.netloc)
    connection.request("GET", "/?" + address.query)
    assert b"<canvas>" in connection.getresponse().read()
    with pytest.warns(UserWarning, match=f"port {address.port} cannot be used"):
        assert inkvis.show(ball(), 0, port=address.port).size == (800, 600)
    with multiprocessing.get_context("fork").Pool(1):
        viewer.close()
    assert not is_listening(address.port) and not list(tmp_path.glob("inkvis-*"))


def test_a_notebooks_viewer_keeps_a_dict_of_names_until_it_is_closed(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    viewer = inkvis.show(ball() > 0, labels="ball", label_names={1: "ball"})
    assert ["ball" in table.read_text() for table in tmp_path.rglob("*.csv")] == [True]
    viewer.close()
    assert not list(tmp_path.rglob("*.csv"))


def test_a_notebooks_viewer_ends_with_a_kernel_that_is_killed(tmp_path):
    code = "import inkvis, os, sys; sys.modules['ipykernel'] = 0; print(inkvis.show('builtin:sphere:8').url, flush=1)"
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", code + "; os.kill(os.getpid(), 9)"], capture_output=True, env=environment
    )
    port, deadline = urllib.parse.urlsplit(done.stdout.decode()).port, time.monotonic() + 30
    assert port and done.returncode == -9
    while is_listening(port):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_show_checks_its_keywords_and_leaves_no_file_if_the_display_is_gone(monkeypatch):
    monkeypatch.setenv("DISPLAY", "gone")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(ValueError, match="^mode"):
        inkvis.show(ball(), mode="pretty")
    with pytest.warns(UserWarning, match="no display"):
        assert inkvis.show(ball(), size=(40, 30)).size == (40, 30)
    assert os.listdir() == []


@pytest.fixture
def display():
    if not shutil.which("Xvfb") or not shutil.which("xdotool"):
        pytest.skip("not installed: Xvfb xdotool")
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"], stdout=subprocess.PIPE, text=True
    )
    yield ":" + server.stdout.readline().strip()
    server.terminate()
    server.wait()


def test_show_opens_the_window_on_an_array_and_leaves_nothing_behind(display):
    grab = pytest.importorskip("PIL.ImageGrab").grab
    os.mkdir("temporary")
    environment = os.environ | {"DISPLAY": display, "TMPDIR": str(Path("temporary").resolve()), "HOME": os.getcwd()}
    code = """
        import inkvis
        print(inkvis.show(inkvis.Volume(ball(), spacing=(1, 2, 1), unit="mm"), 0, colour=(0, 1, 0), cap=True))
    """
    with ThreadPoolExecutor(1) as pool:
        said = pool.submit(in_new_process, code, env=environment)

        def green_pixels():
            pixels = np.asarray(grab(xdisplay=display), int)
            return np.sum(pixels[..., 1] > 2 * pixels[..., [0, 2]].max(axis=-1) + 40)

        while green_pixels() < 10_000:
            assert not said.done(), said.result()
            time.sleep(0.1)
        quit_keys = "xdotool search --name array.nrrd windowfocus --sync key --window 0 ctrl+q".split()
        subprocess.run(quit_keys, env=environment, check=True)
        assert said.result() == "None"
    assert os.listdir("temporary") == []
