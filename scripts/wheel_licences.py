"""Copies a wheel to a folder, with the licence of every library that it holds, and prints the copy's path.

Usage: wheel_licences.py WHEEL FOLDER NVCC, where NVCC is empty for a build without CUDA.
"""

import importlib.metadata
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

#: The name of each, and its text.
Licences = Iterator[tuple[str, bytes]]

# These are compiled in, so the wheel has no file to know them by.
DEBIAN_PARTS = ["fonts-inter", "libcli11-dev", "libimgui-dev", "libstb-dev", "libutfcpp-dev", "nlohmann-json3-dev"]
PYTHON_PARTS = ["glad2", "nanobind"]


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def package_of(library: Path) -> str:
    """auditwheel has put a hash into its name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.so)", "", library.name)
    return output_of("dpkg-query", "--search", f"*/{name}").partition(":")[0]


def debian_licences(packages: set[str]) -> Licences:
    for package in sorted(packages):
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        yield output_of("dpkg-query", "--show", "--showformat=${Package}_${Version}\n", package).split()[0], text
        for common in map(bytes.decode, re.findall(rb"/usr/share/common-licenses/([\w.-]*\w)", text)):
            yield common, Path("/usr/share/common-licenses", common).read_bytes()


def installed_file(package: str, name: str) -> bytes:
    files = [file for file in importlib.metadata.files(package) or [] if file.name == name]
    return min(files, key=lambda file: len(file.parts)).read_binary()


def python_licences() -> Licences:
    for package in PYTHON_PARTS:
        yield package, installed_file(package, "LICENSE")
    # nanobind holds this hash map, whose licence is the first comment of its header.
    yield "robin-map", installed_file("nanobind", "robin_map.h").partition(b"#ifndef")[0]


def cuda_licences(nvcc: Path) -> Licences:
    """NVIDIA's installer, its Debian packages and its wheels each keep the runtime's licence in another place."""
    toolkit = nvcc.resolve().parents[1]
    found = [
        *toolkit.glob("EULA.txt"),
        *toolkit.glob("**/*cuda_runtime*.dist-info/**/[Ll]icense.txt"),
        *Path("/usr/share/doc").glob("*cudart*/copyright"),
    ]
    if not found:
        sys.exit(f"inkvis: the CUDA runtime's licence was not found; put its EULA.txt in {toolkit}")
    yield "cuda-runtime", found[0].read_bytes()


def main(wheel: str, folder: str, nvcc: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        output_of(sys.executable, "-m", "wheel", "unpack", wheel, "--dest", scratch)
        (root,) = Path(scratch).iterdir()
        (licences,) = root.glob("*.dist-info/licenses")
        bundled = {package_of(library) for library in root.glob("*.libs/*")}
        # The package of Boost's headers has their version in its name.
        boost = {output_of("dpkg-query", "--search", "/usr/include/boost/beast.hpp").partition(":")[0]}
        found = [*debian_licences(bundled | boost | set(DEBIAN_PARTS)), *python_licences()]
        (licences / "bundled").mkdir()
        for name, text in [*found, *(cuda_licences(Path(nvcc)) if nvcc else [])]:
            (licences / "bundled" / f"{name.replace(':', '_')}.txt").write_bytes(text)
        output_of(sys.executable, "-m", "wheel", "pack", root, "--dest-dir", folder)
    print(Path(folder, Path(wheel).name))


if __name__ == "__main__":
    main(*sys.argv[1:])
