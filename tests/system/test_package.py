"""The installed program and libraries, used as another project would."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, report

BUILD = Path(PROGRAM).parent
NVCC = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(/.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)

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


def call(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source):
    options = [f"-DCMAKE_CUDA_COMPILER={NVCC[1]}", f"-DCUDAToolkit_ROOT={Path(NVCC[1]).parents[1]}"] if NVCC else []
    call("cmake", "-S", source, "-B", "built", "-GNinja", f"-DCMAKE_PREFIX_PATH={Path.cwd()}/prefix", *options)
    call("cmake", "--build", "built")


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
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\nfind_package(inkvis REQUIRED COMPONENTS kernels)\n"
        "add_executable(user main.cpp)\ntarget_link_libraries(user PRIVATE inkvis::kernels)\n"
    )
    build(".")
    installed = json.loads(call("prefix/bin/inkvis", "extract", "builtin:gyroid:20", "--json", "--backend", "cpu"))
    assert int(call("built/user")) == installed["triangles"] > 0
    call("prefix/bin/inkvis", "render", "builtin:sphere:8", "--size", "32x32", "-o", "p.png")
