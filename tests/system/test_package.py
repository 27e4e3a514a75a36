"""The installed program and libraries, used as another project would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, needs, report

BUILD = Path(PROGRAM).parent
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
NVCC = CACHE["CMAKE_CUDA_COMPILER"] if CACHE.get("CMAKE_CUDA_COMPILER", "").startswith("/") else None

USER = """
#include <cstdio>
#include <inkvis/analysis/builtin.hpp>
#include <inkvis/backend/backend.hpp>
using namespace inkvis;
int main() {
  const auto backend = make_cpu_backend();
  const Buffer samples = generate_field(*backend, Field::gyroid, {20, 20, 20}, SampleType::float32);
  MeshBuffers mesh(backend->memory());
  const auto report = backend->extract({samples.data(), SampleType::float32, {20, 20, 20}, {}}, {.level = 0.5}, mesh);
  std::printf("%lu", report.size.triangles);
}
"""
USER_TARGET = ["add_executable(user main.cpp)", "target_link_libraries(user PRIVATE inkvis::kernels)"]


def call(*words, stream="stdout"):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return getattr(done, stream)


def build(source, *options, target="all"):
    if NVCC:
        options += (f"-DCMAKE_CUDA_COMPILER={NVCC}", f"-DCUDAToolkit_ROOT={Path(NVCC).parents[1]}")
    said = call(
        "cmake",
        "-S",
        source,
        "-B",
        "built",
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={Path.cwd()}/prefix",
        *options,
        stream="stderr",
    )
    if target:
        call("cmake", "--build", "built", "--target", target, "-j", 2)
    return said


def write_project(languages, *lines):
    Path("CMakeLists.txt").write_text(
        "\n".join(["cmake_minimum_required(VERSION 3.25)", f"project(user {languages})", *lines, ""])
    )


def without(*packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in packages]


@pytest.fixture
def fetch():
    """CMake's lines to fetch a git repository of the source as it stands."""
    os.mkdir("origin")
    call("cp", "-r", *(ROOT / name for name in ("CMakeLists.txt", "VERSION", "cmake", "kernels")), "origin")
    git = ["git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Source"]):
        call(*git, *command)
    return [
        "include(FetchContent)",
        f"FetchContent_Declare(inkvis GIT_REPOSITORY {Path('origin').resolve().as_uri()} GIT_TAG main)",
        "FetchContent_MakeAvailable(inkvis)",
    ]


@pytest.mark.skipif(not NVCC, reason="this build has no CUDA")
def test_the_example_builds_against_the_installed_headers():
    call("cmake", "--install", BUILD, "--prefix", "prefix", "--component", "compaction")
    build(ROOT / "examples/compaction")
    assert Path("built/primes").exists()
    if report("devices")["gpus"]:
        assert call("built/primes").startswith("78498 primes below 1000000; the first are 2 3 5 7 11")


def test_the_installed_program_and_kernels_agree():
    call("cmake", "--install", BUILD, "--prefix", "prefix")
    Path("main.cpp").write_text(USER)
    write_project("CXX", "find_package(inkvis REQUIRED COMPONENTS kernels)", *USER_TARGET)
    build(".")
    installed = json.loads(call("prefix/bin/inkvis", "extract", "builtin:gyroid:20", "--json", "--backend", "cpu"))
    assert int(call("built/user")) == installed["triangles"] > 0
    call("prefix/bin/inkvis", "render", "builtin:sphere:8", "--size", "32x32", "-o", "p.png")


def as_this_build():
    """Options under which the fetched libraries compile just as ours did, so that our objects serve."""
    fetched = Path("built/_deps").resolve()
    folders = [f"{fetched}/inkvis-src={ROOT}", f"{fetched}/inkvis-build={BUILD}"]
    launcher = ";".join([sys.executable, str(ROOT / "tests/system/reuse_objects.py"), str(BUILD), *folders, "--"])
    same = ("CMAKE_BUILD_TYPE", "CMAKE_CUDA_ARCHITECTURES", "INKVIS_CUDA", "INKVIS_UNITY", "INKVIS_WERROR")
    launchers = [f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("CXX", "CUDA")]
    return launchers + [f"-D{name}={CACHE[name]}" for name in same if name in CACHE]


def test_a_cxx_project_fetches_the_kernels_without_vtk_or_opengl(fetch):
    """With INKVIS_TEST_FETCH_AFRESH, as in CI, it compiles everything again: unoptimised, and for the oldest card."""
    Path("main.cpp").write_text(USER)
    write_project("CXX", *fetch, *USER_TARGET)
    afresh = ["-DCMAKE_CUDA_ARCHITECTURES=75-virtual", "-DCMAKE_CUDA_FLAGS=-Xcicc -O0"]
    build(".", *(afresh if "INKVIS_TEST_FETCH_AFRESH" in os.environ else as_this_build()), *without("VTK", "OpenGL"))
    assert int(call("built/user")) == report("extract", "builtin:gyroid:20")["triangles"]


@pytest.mark.skipif(not NVCC, reason="this build has no CUDA")
def test_a_cuda_project_fetches_the_header_library_and_builds_nothing_else(fetch):
    example = f"add_executable(primes {ROOT}/examples/compaction/primes.cu)"
    write_project("CXX CUDA", *fetch, example, "target_link_libraries(primes PRIVATE inkvis::compaction)")
    build(".", *without("VTK", "OpenGL", "TBB"))
    assert Path("built/primes").exists() and not list(Path("built").rglob("*.a"))


@pytest.mark.parametrize(
    ("packages", "lost"),
    [
        (["VTK", "HDF5", "TIFF", "glfw3"], [".vti", "VTKHDF", "TIFF", "no window"]),
        (["OpenGL"], ["no window and no `--raster gl`"]),
    ],
)
def test_what_a_missing_library_costs_is_said(packages, lost):
    said = build(ROOT, "--log-level=NOTICE", "-DINKVIS_CUDA=OFF", "-DINKVIS_TESTS=OFF", *without(*packages), target="")
    assert [words for words in lost if words not in said] == []


@needs("dpkg-deb", "dpkg-shlibdeps", "file")
@pytest.mark.skipif("CONDA_PREFIX" in os.environ, reason="conda's libraries belong to no Debian package")
def test_the_debian_package_has_its_parts_and_names_its_libraries():
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd(), "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip")
    (package,) = Path().glob("inkvis_*.deb")
    depends = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libglfw3", "libtbb", "libegl1", "libgl1")) and "-dev" not in depends
    call("dpkg-deb", "--extract", package, "root")
    for name in ("applications/inkvis.desktop", "icons/hicolor/scalable/apps/inkvis.svg", "man/man1/inkvis.1.gz"):
        assert Path("root/usr/share", name).exists(), name
    assert "triangles" in call("root/usr/bin/inkvis", "extract", "builtin:sphere:8", "--json")

    def completions(*words):
        script = '. root/usr/share/bash-completion/completions/inkvis; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))'
        return call("bash", "-c", script + '; _inkvis; echo "${COMPREPLY[@]}"', "-", PROGRAM, *words).split()

    assert completions("ex") == ["extract"]
    assert completions("extract", "--mem") == ["--memory-limit"]
    assert completions("render", "--mode", "m") == ["mesh", "mip"]
