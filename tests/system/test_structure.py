"""The folders include each other one way only, in the order that docs/architecture.md lists them."""

import re

import pytest
from conftest import ROOT

FOLDERS = re.findall(r"^\| `((?:kernels|app)/\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


def sources_in(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in {".cpp", ".hpp", ".cu", ".cuh"}]


def folders_included_by(path):
    for library, name in re.findall(r'^#include "(inkvis/)?(\w+)[/.]', path.read_text(), re.M):
        yield f"kernels/{name}" if library else f"app/{name}"


def test_the_manual_lists_every_folder():
    found = {f"{top}/{path.name}" for top in ("kernels", "app") for path in (ROOT / top).iterdir() if path.is_dir()}
    assert found == set(FOLDERS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_uses_only_those_before_it(folder):
    allowed = set(FOLDERS[: FOLDERS.index(folder) + 1]) - ({"kernels/backend"} - {folder})
    for path in sources_in(folder):
        assert set(folders_included_by(path)) <= allowed, path


def test_the_product_reaches_the_lab_in_three_files():
    users = {
        str(path.relative_to(ROOT))
        for folder in set(FOLDERS) - {"kernels/lab", "kernels/backend", "app/lab"}
        for path in sources_in(folder)
        if {"kernels/lab", "app/lab"} & set(folders_included_by(path))
    }
    assert users == {"app/scene/strategies.cpp", "app/ui/lab_panel.cpp", "app/cli/compare.cpp"}


def test_opengl_is_in_one_folder_of_render():
    for path in (ROOT / "app/render").glob("*.?pp"):
        assert not re.search(r'#include [<"](render/gl/|glad|EGL)', path.read_text()), path


@pytest.mark.parametrize("folder", ["kernels", "app/volume", "app/engine", "app/mesh"])
def test_the_engine_names_no_flag(folder):
    for path in sources_in(folder):
        text = path.read_text().replace("gdcmconv --raw", "")  # That flag is another program's.
        assert not re.search(r'"[^"\n]*(?<![\w-])--[a-z]+[^"\n]*"', text), path
