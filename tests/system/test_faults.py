"""What the subcommands do when the machine lets them down. test_window_faults.py has the window's faults."""

import ctypes
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import HELPERS, PROGRAM, needs_gpu, report, run, within
from window import wait_for


def obeying_permissions():
    """Root may write anywhere, until it gives up that capability."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def await_writing(child):
    while int(Path(f"/proc/{child.pid}/io").read_text().split()[3]) < 1 << 20:
        assert child.poll() is None
        time.sleep(0.002)


@needs_gpu
def test_a_card_that_is_there_is_used():
    assert report("extract", "builtin:sphere:8", "--backend", "cuda")["backend"] == "cuda"


def test_threads_limits_every_part_of_the_work():
    np.save("v.npy", np.random.default_rng(1).integers(0, 100, (300, 128, 128), dtype=np.uint8))
    options = ["--iso", "99", "--smooth", "5", "--backend", "cpu", "--threads", "1", "-o", "m.ply"]
    # Streaming adds the one thread that reads ahead.
    for more, allowed in (([], 1), (["--memory-limit", "4M"], 2)):
        child = subprocess.Popen([PROGRAM, "extract", "v.npy", *options, *more], stdout=subprocess.DEVNULL)
        most = 0
        while child.poll() is None:
            most = max(most, len(os.listdir(f"/proc/{child.pid}/task")))
        assert child.returncode == 0 and most <= allowed


def test_a_full_disk_leaves_the_old_file():
    Path("m.ply").write_text("old")
    done = run(
        "extract",
        "builtin:gyroid:64",
        "-o",
        "m.ply",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000)),
    )
    assert "m.ply" in done.stderr and "space" in done.stderr
    assert os.listdir() == ["m.ply"] and Path("m.ply").read_text() == "old"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_kill_during_export_leaves_the_old_file(stop):
    Path("m.obj").write_text("old")
    child = subprocess.Popen(
        [PROGRAM, "extract", "builtin:noise:160", "-o", "m.obj"],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    await_writing(child)
    child.send_signal(stop)
    assert child.wait() == -stop
    assert os.listdir() == ["m.obj"] and Path("m.obj").read_text() == "old"


@pytest.mark.parametrize(
    "command", [["extract", "-o", "m.ply"], ["extract", "--table", "t.csv"], ["render", "-o", "p.png"]]
)
def test_a_read_only_folder_is_refused_before_the_volume_is_read(command):
    os.mkdir("kept")
    old = Path("kept", command[2])
    old.write_text("old")
    os.chmod("kept", 0o555)
    done = run(command[0], "missing.nii", command[1], old, status=1, preexec_fn=obeying_permissions)
    os.chmod("kept", 0o755)
    assert f"{old}: cannot write: Permission denied; choose another place" in done.stderr
    assert os.listdir("kept") == [old.name] and old.read_text() == "old"


def test_a_file_larger_than_host_memory_streams_and_one_that_cannot_is_named():
    with open("v.raw", "wb") as file:
        file.seek(512 * 512 * 2048 - 1)
        file.write(b"\x09")
    options = ["v.raw", "--dims", "512x512x2048", "--type", "uint8", "--backend", "cpu", "--iso", 4.5]
    result = report("extract", *options, preexec_fn=within(300 << 20))
    assert result["streamed"] and result["bounds"]["high"] == [511, 511, 2047]
    done = run("extract", *options, "--colour-by", "values", status=1, preexec_fn=within(300 << 20))
    assert "v.raw" in done.stderr and "--crop or --bin" in done.stderr


def test_a_file_that_shrinks_while_it_streams_leaves_the_old_mesh():
    np.save("v.npy", np.random.default_rng(1).integers(0, 100, (4000, 64, 64), dtype=np.uint8))
    Path("m.ply").write_text("old")
    command = [PROGRAM, "extract", "v.npy", "--iso", "50", "--memory-limit", "8M", "-o", "m.ply"]
    child = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    await_writing(child)
    os.truncate("v.npy", 1000)
    assert "v.npy" in child.communicate()[1] and child.returncode == 1
    assert sorted(os.listdir()) == ["m.ply", "v.npy"] and Path("m.ply").read_text() == "old"


@pytest.mark.skipif(not (HELPERS / "old_driver").exists(), reason="this build has no CUDA")
def test_a_driver_that_is_too_old_is_named_and_the_cpu_takes_over(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(HELPERS / "old_driver"), prepend=":")
    words = "supports CUDA up to 11.4, but this build uses"
    assert words in report("devices")["cuda_problem"]
    assert report("extract", "builtin:sphere:8")["backend"] == "cpu"
    assert words in run("extract", "builtin:sphere:8").stderr
    assert "update the driver" in run("extract", "builtin:sphere:8", "--backend", "cuda", status=1).stderr


@needs_gpu
def test_a_cuda_error_ends_a_movie_with_its_cause(monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", str(HELPERS / "libfailing_kernel.so"))
    command = [PROGRAM, "render", "builtin:gyroid:64", "--movie", "level", "--frames", "99999", "--size", "64x48"]
    child = subprocess.Popen([*command, "-o", "p.png"], stderr=subprocess.PIPE, text=True)
    wait_for(Path("p_0002.png").exists)
    Path("fail").touch()
    said = child.communicate(timeout=60)[1]
    assert child.returncode == 1 and "CUDA failed in" in said and "--backend cpu" in said, said


def test_a_limit_that_is_too_low_says_how_far_to_raise_it():
    np.save("v.npy", np.zeros((40, 256, 256), "f4"))
    said = run("extract", "v.npy", "--iso", 1, "--memory-limit", "4M", status=1).stderr
    more = float(said.split("raise --memory-limit by ")[1].split(" MiB")[0])
    assert report("extract", "v.npy", "--iso", 1, "--memory-limit", f"{4 + more}M")["streamed"]


def test_a_gpu_that_is_not_there_is_not_replaced_by_the_cpu():
    assert "CUDA cannot be used" in run("extract", "builtin:sphere:8", "--device", 99, status=1).stderr
    assert "--device does not apply" in run("extract", "builtin:sphere:8", "--device", 0, "--backend", "cpu").stderr


@needs_gpu
def test_a_gpu_is_chosen_by_its_number():
    assert report("extract", "builtin:sphere:8", "--device", 0)["backend"] == "cuda"
