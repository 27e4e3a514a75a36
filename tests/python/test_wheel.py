"""What the wheel holds, and what it needs."""

import importlib.metadata
import json
import re
import subprocess
import sys
from pathlib import Path

import inkvis
import pytest
from conftest import ROOT

FILES = importlib.metadata.files("inkvis")
COMMAND = Path(sys.executable).with_name("inkvis")

only_wheel = pytest.mark.skipif(
    not any(".libs" in str(file) for file in FILES), reason="scripts/wheel did not build it"
)


def test_the_installed_package_is_tested_and_needs_only_numpy():
    assert Path(sys.prefix) in Path(inkvis.__file__).parents
    assert [re.match(r"\w+", one)[0] for one in importlib.metadata.requires("inkvis")] == ["numpy"]
    assert inkvis.__version__ == importlib.metadata.version("inkvis") == (ROOT / "VERSION").read_text().strip()
    assert {"py.typed", "_core.pyi"} <= {file.name for file in FILES}
    assert any(file.name == "_core.abi3.so" for file in FILES) == (sys.version_info >= (3, 12))


def test_all_that_is_public_has_a_docstring():
    for thing in (getattr(inkvis, name) for name in [*inkvis.__all__, "open"]):
        members = vars(thing).items() if isinstance(thing, type) else []
        assert thing.__doc__ and all(member.__doc__ for name, member in members if not name.startswith("_")), thing


def test_the_command_extracts_and_renders():
    words = [COMMAND, "extract", "builtin:gyroid:20", "--iso", "0.5", "--json"]
    report = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert report["triangles"] == len(inkvis.isosurface("builtin:gyroid:20", 0.5).faces) > 0
    subprocess.run([COMMAND, "render", "builtin:sphere:8", "--size", "32x32", "-o", "p.png"], check=True)
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert subprocess.run([COMMAND, "info", "absent.nii"], capture_output=True).returncode != 0


@only_wheel
def test_the_module_and_the_command_need_only_the_systems_own_libraries():
    for file in (
        file for file in FILES if file.name.startswith(("_core.", "inkvis-command")) and file.suffix != ".pyi"
    ):
        listing = subprocess.run(["ldd", file.locate()], capture_output=True, text=True, check=True).stdout
        outside = {name for name, path in re.findall(r"(\S+)\.so\S* => (.*)", listing) if "site-packages" not in path}
        assert "libc" in outside and outside <= {"libc", "libm", "libgcc_s", "libstdc++", "libz"}


@only_wheel
def test_every_bundled_library_has_its_licence():
    licences = " ".join(file.name.lower() for file in FILES if "bundled" in file.parts)
    libraries = {re.match("lib(gdcm|[a-z]+)", file.name.lower())[0] for file in FILES if "inkvis.libs" in file.parts}
    assert "libtbb" in libraries and all(name in licences for name in [*libraries, "nanobind", "fonts-inter"])


@only_wheel
@pytest.mark.parametrize("name, start", [("a.vti", b'<VTKFile type="ImageData">'), ("a.vtkhdf", b"\x89HDF\r\n\x1a\n")])
def test_a_format_that_is_left_out_says_so(name, start):
    Path(name).write_bytes(start + bytes(100))
    with pytest.raises(OSError, match=f"{name}.*this build cannot read"):
        inkvis.open(name)
