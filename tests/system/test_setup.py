"""What the build does on machines that are not ready for it, with stand-ins for their programs."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT


@pytest.fixture(autouse=True)
def own_programs(monkeypatch, scratch):
    os.mkdir("bin")
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")
    for name in ("CUDAHOSTCXX", "CUDAARCHS", "WSL_DISTRO_NAME", "INKVIS_CUDA"):
        monkeypatch.delenv(name, raising=False)


def stand_in(name, script):
    path = Path("bin", name).resolve()
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def in_setup(script):
    return subprocess.run(["bash", "-euc", f'. "{ROOT}/scripts/setup.sh"; {script}'], capture_output=True, text=True)


def configure_with_nvcc_that_accepts(compiler, *options):
    """Stops where CMake would enable CUDA, and says what it would use."""
    nvcc = stand_in(
        "nvcc",
        f'case "$*" in --version) echo "release 12.0";; --list-gpu-code | *{compiler}*) ;;\n'
        '*) echo "host_config.h:130: error: unsupported GNU version" >&2; exit 1;; esac',
    )
    stand_in("nvidia-smi", "exit 9")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(trial NONE)\nmacro(enable_language)\n"
        'message(NOTICE "CUDA by ${CMAKE_CUDA_HOST_COMPILER} for ${CMAKE_CUDA_ARCHITECTURES}")\nreturn()\nendmacro()\n'
        f"include({ROOT}/cmake/Cuda.cmake)\n"
    )
    return subprocess.run(
        ["cmake", "-B", "built", f"-DCMAKE_CUDA_COMPILER={nvcc}", *options], capture_output=True, text=True
    )


def test_an_nvcc_that_cannot_compile_gives_a_cpu_build_and_the_reason():
    done = configure_with_nvcc_that_accepts("nothing-at-all")
    assert done.returncode == 0 and "unsupported GNU version" in done.stderr and "CPU-only" in done.stderr
    done = configure_with_nvcc_that_accepts("nothing-at-all", "-DINKVIS_CUDA=ON")
    assert done.returncode != 0 and "unsupported GNU version" in " ".join(done.stderr.split())


def test_nvcc_gets_an_older_compiler_and_without_a_card_builds_for_servers():
    older = stand_in("g++-11", "")
    assert f"CUDA by {older} for 75-real;80-real;90" in configure_with_nvcc_that_accepts("g++-11").stderr


@pytest.mark.skipif(not Path("/usr/bin/dpkg").exists(), reason="this is not Debian or Ubuntu")
@pytest.mark.parametrize("knows_versions_at_first", [True, False])
@pytest.mark.parametrize(("cmake", "installs"), [("3.22.1-1ubuntu1", False), ("3.28.3-1build7", True)])
def test_a_distribution_that_is_too_old_is_told_so_before_anything_is_installed(
    cmake, installs, knows_versions_at_first
):
    stand_in("cmake", "exit 127")
    stand_in("sudo", '"$@"')
    stand_in("apt-get", 'echo "$1" >>asked')
    stand_in(
        "apt-cache", f'test -e asked || {str(knows_versions_at_first).lower()} && echo "  Candidate: {cmake}"; true'
    )
    done = in_setup("install_packages a-package-that-is-missing")
    assert (done.returncode == 0) == installs == (Path("asked").exists() and "install" in Path("asked").read_text())
    assert installs or ("Ubuntu 24.04" in done.stderr and "conda" in done.stderr)


@pytest.mark.parametrize(
    ("wsl", "driver", "words"), [(True, True, "WSL-Ubuntu"), (False, True, "toolkit"), (False, False, "ubuntu-drivers")]
)
def test_a_driver_is_advised_only_where_one_is_missing(wsl, driver, words):
    stand_in("nvidia-smi", str(driver).lower())
    machine = f"nvcc_path() {{ false; }}; has_nvidia_card() {{ true; }}; under_wsl() {{ {str(wsl).lower()}; }}"
    said = in_setup(f"{machine}; advise_on_cuda").stderr
    assert words in said and ("ubuntu-drivers" in said) != driver
