"""The package as a guest in another program: threads, forks, Ctrl-C and memory."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import inkvis
import numpy as np
import pytest
from conftest import gyroid, in_new_process, noise


def test_threads_get_what_one_alone_would():
    shared = inkvis.isosurface(gyroid(24), 0, cap=True)

    def work(seed):
        values = noise((10 + seed % 7, 16, 20), seed)
        return [
            *inkvis.marching_cubes(values, 0),
            inkvis.isosurface(values, 0, cap=True).largest().smooth(2).vertices,
            shared.smooth(seed % 3).normals,
            inkvis.label_surfaces(values > 0)[1].faces,
            np.asarray(inkvis.render(values, size=(24, 16))),
        ]

    with ThreadPoolExecutor(6) as pool:
        for seed, results in enumerate(pool.map(work, range(18))):
            assert all(map(np.array_equal, results, work(seed)))


def test_other_threads_run_during_a_call():
    values, turns, is_done = noise((100, 100, 100)), [], threading.Event()

    def take_turns():
        while not is_done.wait(1e-4):
            turns.append(None)

    # With so long an interval, the other thread runs only if this one lets go of the lock.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    other = threading.Thread(target=take_turns)
    other.start()
    try:
        inkvis.isosurface(values, 0)
    finally:
        is_done.set()
        sys.setswitchinterval(interval)
    other.join()
    assert len(turns) > 5


@pytest.mark.parametrize(
    "call",
    [
        "inkvis.render(gyroid(64), mode='rays', size=(4000, 4000), samples=60000, backend='cpu')",
        "inkvis.isosurface(noise((150, 150, 150)), 0, backend='cpu', threads=1, smooth=500, triangles=10)",
        "inkvis.label_surfaces(np.rint(noise((200, 200, 200))), smooth=500, backend='cpu', threads=1)",
    ],
)
def test_ctrl_c_ends_a_call_that_would_take_minutes(call):
    said = in_new_process(f"""
        import inkvis, os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()
        signal.alarm(60)
        with pytest.raises(KeyboardInterrupt):
            {call}
        print(len(inkvis.isosurface(ball(), 0).faces) > 0)
    """)
    assert said == "True"


def test_importing_starts_no_cuda_opengl_torch_or_thread():
    said = in_new_process("""
        import os
        threads = len(os.listdir("/proc/self/task"))
        import inkvis
        maps = Path("/proc/self/maps").read_text()
        print([name for name in ("libcuda", "libEGL", "libGL", "libX11", "libtorch") if name in maps])
        print(len(os.listdir("/proc/self/task")) - threads)
    """)
    assert said.split() == ["[]", "0"]


def test_forked_workers_compute_before_and_after_their_parent_has():
    said = in_new_process("""
        import inkvis, multiprocessing
        def work(seed):
            return inkvis.isosurface(noise((130, 130, 130), seed), 2).largest()
        for _ in range(2):
            with multiprocessing.get_context("fork").Pool(2) as pool:
                meshes = pool.map(work, range(3))
            print(all(np.array_equal(mesh.vertices, work(seed).vertices) for seed, mesh in enumerate(meshes)))
    """)
    assert said.split() == ["True", "True"]


def test_the_interpreter_ends_cleanly_while_a_daemon_thread_computes():
    said = in_new_process("""
        import inkvis, threading, time
        def work(values):
            while True:
                inkvis.isosurface(values, 0).smooth(2)
        for side in (8, 20, 130):
            threading.Thread(target=work, args=[gyroid(side)], daemon=True).start()
        time.sleep(0.5)
        print("done")
    """)
    assert said == "done"


def test_memory_is_flat_over_ten_thousand_calls():
    growth = in_new_process("""
        import inkvis, resource
        values = gyroid(12)
        def resident_after(calls):
            for call in range(calls):
                level = call % 50 / 100
                inkvis.marching_cubes(values, level), inkvis.isosurface(values, level, mask=values < 1).vertices
                if call % 20 == 0:
                    inkvis.isosurface(values, level).smooth(1).measure(), inkvis.label_surfaces(values > level)[1]
                    pytest.raises(ValueError, inkvis.marching_cubes, values, 9)
            return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
        before = resident_after(1000)
        print(resident_after(10_000) - before)
    """)
    assert int(growth) < 2**21
