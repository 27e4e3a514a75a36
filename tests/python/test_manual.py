"""The code in the notebook, the README and the manual runs as it is written."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import RADIUS, ROOT, ball


def run_blocks(blocks):
    names = {}
    for block in blocks:
        exec(block, names)
    return names


def test_the_notebook_makes_what_it_says():
    cells = json.loads((ROOT / "examples/python/tour.ipynb").read_text())["cells"]
    names = run_blocks("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert names["mesh"].measure()["volume"] == pytest.approx(names["rough"].measure()["volume"], rel=0.01)
    assert sorted(path.name for path in Path().iterdir()) == ["channel_1.ply", "channel_2.ply", "lattice.stl"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_pages_code_finds_a_ball_of_bone(page):
    nibabel = pytest.importorskip("nibabel")
    nibabel.Nifti1Image(300 + 100 * ball(), np.eye(4)).to_filename("scan.nii.gz")
    nibabel.Nifti1Image((ball() > 0).astype(np.uint8) * 5, np.eye(4)).to_filename("organs.nii.gz")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    if any("import torch" in block for block in blocks):
        pytest.importorskip("torch")
    assert run_blocks(blocks)["mesh"].measure()["volume"] == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.02)
    assert Path("bone.stl").stat().st_size > 1000
